-- Ids and their sequences are kept: users hold them, and lock files are named by them.

ALTER TABLE walls RENAME TO destinations;
ALTER TABLE messages RENAME COLUMN wall TO destination;
ALTER TABLE profile_facts RENAME COLUMN wall TO destination;
ALTER TABLE snapshots RENAME COLUMN wall TO destination;
ALTER TABLE conclusion_copies RENAME COLUMN conclusion TO fact;
ALTER TABLE conclusion_copies RENAME TO fact_copies;
ALTER TABLE given RENAME TO injected;

-- Whose memory local-only settings use, once they have had a server. Until then they have a destination.
CREATE TABLE local_homes (
    workspace TEXT NOT NULL,
    user_peer TEXT NOT NULL,
    destination INTEGER NOT NULL,
    PRIMARY KEY (workspace, user_peer)
) WITHOUT ROWID;
INSERT INTO local_homes SELECT workspace, user_peer, max(id) FROM destinations
    GROUP BY workspace, user_peer HAVING min(endpoint) <> '';

-- How many messages are in each state but delivered, so that the footer need not count them.
CREATE TABLE undelivered_counts (
    destination INTEGER NOT NULL,
    state TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (destination, state)
) WITHOUT ROWID;
INSERT INTO undelivered_counts SELECT destination, state, count(*) FROM messages
    WHERE state <> 'delivered' GROUP BY state, destination;
CREATE TRIGGER count_added AFTER INSERT ON messages WHEN new.state <> 'delivered' BEGIN
    INSERT INTO undelivered_counts VALUES (new.destination, new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER count_moved AFTER UPDATE OF destination, state ON messages BEGIN
    UPDATE undelivered_counts SET count = count - 1 WHERE destination = old.destination AND state = old.state;
    INSERT INTO undelivered_counts SELECT new.destination, new.state, 1 WHERE new.state <> 'delivered'
        ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER count_removed AFTER DELETE ON messages BEGIN
    UPDATE undelivered_counts SET count = count - 1 WHERE destination = old.destination AND state = old.state;
END;

-- The id of the prompt that began its turn. Null in a row of format 1.
ALTER TABLE messages ADD COLUMN turn TEXT;

-- Why the whole message is out of memory for now: 'undo', or 'forgotten'.
ALTER TABLE messages ADD COLUMN hidden_by TEXT;
-- Its text with the sentences that only resemble a forgotten or replaced fact. Null if it has none.
ALTER TABLE messages ADD COLUMN unhidden TEXT;
CREATE INDEX messages_with_hidden_text ON messages (id) WHERE unhidden IS NOT NULL;

-- Its folder's name when it was first seen. Null until a project of format 1 is used again.
ALTER TABLE projects ADD COLUMN name TEXT;

CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    destination INTEGER NOT NULL,
    -- The agent peer in directional mode; empty in unified mode.
    observer TEXT NOT NULL,
    -- The session that format 1 sent it to.
    session TEXT,
    directory TEXT,
    state TEXT NOT NULL CHECK (state IN ('local', 'queued', 'delivered', 'set_aside', 'seen')),
    created_at INTEGER NOT NULL,
    attempted_at INTEGER,
    settles_at INTEGER,
    error TEXT,
    -- It stands although it says a forgotten or replaced fact, and more.
    outlives INTEGER NOT NULL DEFAULT 0,
    folded TEXT NOT NULL,
    content TEXT NOT NULL,
    scope TEXT NOT NULL DEFAULT 'user' CHECK (scope IN ('user', 'project')),
    -- Where it was learnt: the project, the chat, and the id of the prompt.
    project INTEGER,
    source_chat TEXT,
    source_turn TEXT,
    pinned INTEGER NOT NULL DEFAULT 0,
    -- A JSON list of paths from the top of the project.
    files TEXT NOT NULL DEFAULT '[]',
    replaced_by INTEGER,
    -- When Honcho stored it, by Honcho's clock. Null for one that format 1 sent.
    sent_at INTEGER,
    -- When to delete a replaced fact in Honcho; null once that is done, or if there is nothing to delete.
    delete_at INTEGER,
    -- Why a retired fact is not listed: 'undo', or 'erased' if it only waits for its deletion in Honcho.
    hidden_by TEXT
);
INSERT INTO facts (id, destination, observer, session, directory, state, created_at, attempted_at, settles_at,
    error, outlives, folded, content) SELECT * FROM conclusions;
UPDATE facts SET project = (SELECT project FROM session_claims WHERE session = facts.session);
DELETE FROM sqlite_sequence WHERE name = 'facts';
UPDATE sqlite_sequence SET name = 'facts' WHERE name = 'conclusions';
DROP TABLE conclusions;
CREATE UNIQUE INDEX facts_by_text ON facts (destination, observer, folded, iif(scope = 'project', project, 0));
CREATE INDEX facts_by_state ON facts (destination, state, id);
CREATE INDEX facts_by_time ON facts (destination, observer, created_at);
CREATE INDEX facts_pinned ON facts (destination) WHERE pinned;
CREATE INDEX facts_to_delete ON facts (destination) WHERE delete_at IS NOT NULL;

-- What a turn did to the facts, in order, so that an undo can reverse it and a redo repeat it.
CREATE TABLE turn_saves (
    id INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    turn TEXT NOT NULL,
    fact INTEGER NOT NULL,
    -- The fact did not stand before.
    is_new INTEGER NOT NULL,
    replaced INTEGER,
    -- A JSON list of the messages that state the replaced fact.
    restating TEXT NOT NULL,
    is_undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX turn_saves_by_chat ON turn_saves (chat);
CREATE INDEX turn_saves_by_fact ON turn_saves (fact);
CREATE TRIGGER saved_fact_removed AFTER DELETE ON facts BEGIN
    DELETE FROM turn_saves WHERE fact = old.id;
END;

ALTER TABLE forgotten RENAME TO forgotten_1;
CREATE TABLE forgotten (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    destination INTEGER NOT NULL,
    -- Both as Honcho has it, so a project's fact names its project.
    folded TEXT NOT NULL,
    content TEXT NOT NULL,
    forgotten_at INTEGER NOT NULL,
    -- A JSON list of Honcho's ids for it.
    copies TEXT NOT NULL DEFAULT '[]',
    -- When to delete it in Honcho; null once that is done, or if there is nothing to delete.
    delete_at INTEGER,
    -- The project of a project's fact; otherwise 0.
    project INTEGER NOT NULL DEFAULT 0,
    -- The id of the prompt that asked for it to be forgotten.
    request_turn TEXT,
    UNIQUE (destination, folded, project)
);
INSERT INTO forgotten (id, destination, folded, content, forgotten_at, copies, delete_at) SELECT * FROM forgotten_1;
DELETE FROM sqlite_sequence WHERE name = 'forgotten';
UPDATE sqlite_sequence SET name = 'forgotten' WHERE name = 'forgotten_1';
DROP TABLE forgotten_1;
CREATE INDEX forgotten_by_request ON forgotten (request_turn) WHERE request_turn IS NOT NULL;

-- One row, which changes whenever what is withheld does. It tells a process that its screen is stale.
CREATE TABLE screen_revision (revision INTEGER NOT NULL);
INSERT INTO screen_revision VALUES (random());
CREATE TRIGGER forgotten_added AFTER INSERT ON forgotten BEGIN
    UPDATE screen_revision SET revision = random();
END;
CREATE TRIGGER forgotten_removed AFTER DELETE ON forgotten BEGIN
    UPDATE screen_revision SET revision = random();
END;
CREATE TRIGGER forgotten_message_added AFTER INSERT ON forgotten_messages BEGIN
    UPDATE screen_revision SET revision = random();
END;
CREATE TRIGGER destination_added AFTER INSERT ON destinations BEGIN
    UPDATE screen_revision SET revision = random();
END;
CREATE TRIGGER destination_renamed AFTER UPDATE OF endpoint, workspace, user_peer ON destinations BEGIN
    UPDATE screen_revision SET revision = random();
END;
CREATE TRIGGER scoped_fact_added AFTER INSERT ON facts WHEN new.scope = 'project' BEGIN
    UPDATE screen_revision SET revision = random();
END;
CREATE TRIGGER fact_standing_changed AFTER UPDATE OF replaced_by, outlives ON facts BEGIN
    UPDATE screen_revision SET revision = random();
END;
CREATE TRIGGER screened_fact_removed AFTER DELETE ON facts
    WHEN old.scope = 'project' OR old.replaced_by IS NOT NULL OR old.outlives BEGIN
    UPDATE screen_revision SET revision = random();
END;

ALTER TABLE profile_facts ADD COLUMN dated INTEGER;

CREATE INDEX messages_prompts_by_project ON messages (project, destination, created_at, chat, branch) WHERE kind = 'prompt';

-- A hash of each error that a tool call met, and the key of that call's note. The output is never stored.
CREATE TABLE failures (signature INTEGER NOT NULL, key TEXT NOT NULL, PRIMARY KEY (signature, key)) WITHOUT ROWID;

-- The project that an item is labelled with, and why it was given.
ALTER TABLE injected ADD COLUMN project TEXT;
ALTER TABLE injected ADD COLUMN reason TEXT;
DROP INDEX given_by_chat;
CREATE INDEX injected_by_turn ON injected (chat, turn);
-- The bytes that a turn's items were given as. Without a row they are rendered again.
CREATE TABLE injected_blocks (chat TEXT NOT NULL, turn TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (chat, turn));
CREATE TRIGGER injected_changed AFTER UPDATE OF content ON injected BEGIN
    DELETE FROM injected_blocks WHERE chat = old.chat AND turn = old.turn;
END;
CREATE TRIGGER injected_removed AFTER DELETE ON injected BEGIN
    DELETE FROM injected_blocks WHERE chat = old.chat AND turn = old.turn;
END;

-- What a chat said before this time is no longer in its requests.
ALTER TABLE chats ADD COLUMN compacted_at INTEGER NOT NULL DEFAULT 0;

DROP TABLE message_terms;
DROP TABLE conclusion_terms;

-- The index. All of it is derived from messages and facts, and can be built again.

-- What is searched together. Facts have project 0.
CREATE TABLE partitions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  destination INTEGER NOT NULL,
  holds TEXT NOT NULL CHECK (holds IN ('chats', 'tools', 'facts')),
  project INTEGER NOT NULL,
  -- How many passages it has ever had, and has now.
  added INTEGER NOT NULL DEFAULT 0,
  size INTEGER NOT NULL DEFAULT 0,
  -- Some passage is indexed under more than its stems.
  has_variants INTEGER NOT NULL DEFAULT 0,
  UNIQUE (destination, holds, project)
);

CREATE TABLE passages (
  -- From the top: the partition, 31 bits that count up within it, and a bit for a statement of the user's.
  id INTEGER PRIMARY KEY,
  message INTEGER,
  fact INTEGER,
  chat TEXT,
  said_at INTEGER NOT NULL,
  is_prompt INTEGER NOT NULL,
  -- In bytes of the content.
  start INTEGER NOT NULL,
  end INTEGER NOT NULL,
  -- Sorted hashes of four bytes each.
  stems BLOB NOT NULL,
  variants BLOB NOT NULL
);
CREATE INDEX passages_by_message ON passages (message) WHERE message IS NOT NULL;
CREATE INDEX passages_by_fact ON passages (fact) WHERE fact IS NOT NULL;
CREATE INDEX passages_in_order ON passages (id >> 32, chat, said_at, message) WHERE chat IS NOT NULL;
CREATE VIRTUAL TABLE passage_terms USING fts5(terms, content='', contentless_delete=1, detail=none, tokenize=ascii);
-- A look-up reads a page of each segment from its start, so small pages make it quick.
INSERT INTO passage_terms (passage_terms, rank) VALUES ('pgsz', 500), ('usermerge', 2);

-- Standing rules that the user stated in passing. The span has the rule's context, and the stems do not.
CREATE TABLE rules (
  partition INTEGER NOT NULL,
  message INTEGER NOT NULL,
  chat TEXT NOT NULL,
  said_at INTEGER NOT NULL,
  start INTEGER NOT NULL,
  end INTEGER NOT NULL,
  strength INTEGER NOT NULL,
  stems BLOB NOT NULL,
  is_change INTEGER NOT NULL
);
CREATE INDEX rules_by_message ON rules (message);
CREATE INDEX rules_by_time ON rules (partition, said_at);

-- A passage that is out of a model's reach has none.
CREATE TABLE vectors (passage INTEGER NOT NULL, model INTEGER NOT NULL, vector BLOB NOT NULL, UNIQUE (passage, model));
-- The model has been through the partition's passages from `oldest` to `newest`.
CREATE TABLE embedded (
  model INTEGER NOT NULL,
  partition INTEGER NOT NULL,
  oldest INTEGER NOT NULL,
  newest INTEGER NOT NULL,
  PRIMARY KEY (model, partition)
) WITHOUT ROWID;
-- The signs of the vectors of 512 ids together, which are quicker to scan than rows. Null when out of date.
CREATE TABLE sign_blocks (model INTEGER NOT NULL, block INTEGER NOT NULL, signs BLOB, UNIQUE (model, block));
CREATE INDEX sign_blocks_stale ON sign_blocks (model, block) WHERE signs IS NULL;

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    DELETE FROM passage_terms WHERE rowid = old.id;
    DELETE FROM vectors WHERE passage = old.id;
    UPDATE partitions SET size = size - 1 WHERE id = old.id >> 32;
END;
CREATE TRIGGER vector_removed AFTER DELETE ON vectors BEGIN
    UPDATE sign_blocks SET signs = NULL WHERE model = old.model AND block = old.passage >> 9;
END;
-- A project of another machine. It waits, as a project of its own, until a folder here fits its marks.
CREATE TABLE foreign_projects (
    key TEXT PRIMARY KEY,
    project INTEGER NOT NULL,
    -- A hash of its remote, the end of its path, or else its Honcho session.
    repository TEXT,
    tail TEXT,
    session TEXT,
    is_waiting INTEGER NOT NULL
) WITHOUT ROWID;
-- Facts that were forgotten on another machine, by the SHA-256 of their folded text.
CREATE TABLE forgotten_digests (digest TEXT PRIMARY KEY, forgotten_at INTEGER NOT NULL) WITHOUT ROWID;
-- How many sessions the user had in Honcho. Null until their memory has been brought down from there.
ALTER TABLE destinations ADD COLUMN sessions_listed INTEGER;
-- How many of a session's messages have been brought down, and when it was last found to have no more.
CREATE TABLE pulls (
    destination INTEGER NOT NULL,
    session TEXT NOT NULL,
    read INTEGER NOT NULL DEFAULT 0,
    last_id TEXT,
    checked_at INTEGER NOT NULL DEFAULT 0,
    -- Some were excluded, so an import reads them all again.
    has_gaps INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (destination, session)
) WITHOUT ROWID;
-- These two find a message that comes back without its key.
CREATE INDEX messages_by_remote_id ON messages (remote_id) WHERE remote_id IS NOT NULL;
CREATE INDEX messages_by_time ON messages (created_at);

-- Rows that the index does not have yet.
CREATE TABLE unindexed_messages (id INTEGER PRIMARY KEY);
CREATE TABLE unindexed_facts (id INTEGER PRIMARY KEY);
INSERT INTO unindexed_messages SELECT id FROM messages WHERE content IS NOT NULL;
INSERT INTO unindexed_facts SELECT id FROM facts;

CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
    INSERT OR IGNORE INTO unindexed_messages VALUES (new.id);
END;
-- A row that stays in its partition keeps its passages, and their vectors.
CREATE TRIGGER message_changed AFTER UPDATE OF content, hidden_by, destination, project ON messages
WHEN new.content IS NOT old.content OR new.hidden_by IS NOT old.hidden_by OR NOT EXISTS (
    SELECT 1 FROM passages JOIN partitions ON partitions.id = passages.id >> 32
    WHERE message = old.id AND destination = new.destination AND project = new.project
) BEGIN
    DELETE FROM passages WHERE message = old.id;
    DELETE FROM rules WHERE message = old.id;
    INSERT OR IGNORE INTO unindexed_messages SELECT new.id WHERE new.content IS NOT NULL AND new.hidden_by IS NULL;
END;
CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN
    DELETE FROM passages WHERE message = old.id;
    DELETE FROM rules WHERE message = old.id;
END;
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    INSERT OR IGNORE INTO unindexed_facts VALUES (new.id);
END;
CREATE TRIGGER fact_changed AFTER UPDATE OF content, replaced_by, destination ON facts
WHEN new.content IS NOT old.content OR new.replaced_by IS NOT old.replaced_by OR NOT EXISTS (
    SELECT 1 FROM passages JOIN partitions ON partitions.id = passages.id >> 32
    WHERE fact = old.id AND destination = new.destination
) BEGIN
    DELETE FROM passages WHERE fact = old.id;
    INSERT OR IGNORE INTO unindexed_facts SELECT new.id WHERE new.replaced_by IS NULL;
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    DELETE FROM passages WHERE fact = old.id;
END;

CREATE INDEX messages_undone ON messages (chat) WHERE hidden_by = 'undo';
-- Chats that no longer take their switch from the chat that they were forked from.
CREATE TABLE settled_forks (id TEXT PRIMARY KEY) WITHOUT ROWID;
-- How many of a chat's secrets have each length and mix of letters, digits and signs. No secret, and no hash of one.
CREATE TABLE secret_shapes (
    chat TEXT NOT NULL,
    shape INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (chat, shape)
) WITHOUT ROWID;

-- Honcho cannot delete a message, so its copy gets a mark that says what is withheld from it.
CREATE TABLE marks (
    destination INTEGER NOT NULL,
    -- The message's key, or Honcho's id for one that the store never had.
    key TEXT NOT NULL,
    session TEXT,
    remote_id TEXT,
    -- What is withheld gives away a forgotten or replaced fact.
    is_of_fact INTEGER NOT NULL DEFAULT 0,
    -- How often the message has changed since its copy was marked.
    changes INTEGER NOT NULL DEFAULT 1,
    -- The time of the last mark that the message here agrees with.
    marked_at INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (destination, key)
) WITHOUT ROWID;
CREATE INDEX marks_due ON marks (destination) WHERE changes > 0;

-- What Honcho's rewordings are withheld for, where the words themselves must not be kept.
CREATE TABLE hashed_gists (
    cause TEXT NOT NULL,
    gist TEXT NOT NULL,
    project INTEGER,
    -- The message whose mark it comes from. Null for a fact that was purged.
    remote_id TEXT UNIQUE
);
CREATE TRIGGER hashed_gist_added AFTER INSERT ON hashed_gists BEGIN
    UPDATE screen_revision SET revision = random();
END;
CREATE TRIGGER hashed_gist_removed AFTER DELETE ON hashed_gists BEGIN
    UPDATE screen_revision SET revision = random();
END;

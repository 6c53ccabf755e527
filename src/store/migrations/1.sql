-- Never edit a released migration: add the next one. Times are epoch milliseconds.

-- The endpoint is empty for local-only memory.
CREATE TABLE walls (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint TEXT NOT NULL,
  workspace TEXT NOT NULL,
  user_peer TEXT NOT NULL,
  -- Why Honcho was last found unusable, while it is.
  trouble TEXT,
  -- Honcho's Retry-After, which binds every process.
  quiet_until INTEGER NOT NULL DEFAULT 0,
  UNIQUE (endpoint, workspace, user_peer)
);

CREATE TABLE projects (id INTEGER PRIMARY KEY, suffix TEXT NOT NULL);
CREATE TABLE project_aliases (alias TEXT PRIMARY KEY, project INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE session_claims (session TEXT PRIMARY KEY, project INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE chats (
  id TEXT PRIMARY KEY,
  parent TEXT,
  directory TEXT NOT NULL,
  worktree TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX chats_by_parent ON chats (parent) WHERE parent IS NOT NULL;
CREATE TABLE private_chats (id TEXT PRIMARY KEY) WITHOUT ROWID;
-- OpenCode message ids that are never stored or imported: said while memory was off, or forgotten.
CREATE TABLE skipped (id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  wall INTEGER NOT NULL,
  -- OpenCode's message id, a colon, and the piece's ordinal.
  key TEXT NOT NULL,
  chat TEXT NOT NULL,
  project INTEGER NOT NULL,
  branch TEXT,
  session TEXT NOT NULL,
  agent_peer TEXT NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('prompt', 'reply', 'tool')),
  state TEXT NOT NULL CHECK (state IN ('local', 'queued', 'delivered', 'set_aside', 'dropped')),
  created_at INTEGER NOT NULL,
  -- Set before a request leaves. From then on the message is looked up before it is sent.
  attempted_at INTEGER,
  -- When a miss can be trusted. Null until someone learns that the attempt has ended.
  settles_at INTEGER,
  -- Failures of its batches that a message could be the cause of, and those that it drew alone.
  failures INTEGER NOT NULL DEFAULT 0,
  strikes INTEGER NOT NULL DEFAULT 0,
  error TEXT,
  delivered_at INTEGER,
  remote_id TEXT,
  metadata TEXT NOT NULL,
  -- Null once pruned, deleted or forgotten. The key stays, so that nothing is sent twice.
  content TEXT,
  UNIQUE (wall, key)
);
CREATE INDEX messages_undelivered ON messages (state, wall, session, id) WHERE state <> 'delivered';
CREATE INDEX messages_by_chat ON messages (chat);
CREATE INDEX messages_prompts ON messages (wall, session, created_at) WHERE kind = 'prompt';
CREATE INDEX messages_prunable ON messages (delivered_at) WHERE state = 'delivered' AND content IS NOT NULL;

CREATE TABLE conclusions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  wall INTEGER NOT NULL,
  -- The agent peer in directional mode; empty in unified mode.
  observer TEXT NOT NULL,
  -- Null for one that was only seen in Honcho's answers.
  session TEXT,
  directory TEXT,
  state TEXT NOT NULL CHECK (state IN ('local', 'queued', 'delivered', 'set_aside', 'seen')),
  created_at INTEGER NOT NULL,
  attempted_at INTEGER,
  settles_at INTEGER,
  error TEXT,
  -- It stands although it contains the text of a forgotten fact.
  outlives INTEGER NOT NULL DEFAULT 0,
  folded TEXT NOT NULL,
  content TEXT NOT NULL,
  UNIQUE (wall, observer, folded)
);
CREATE INDEX conclusions_by_state ON conclusions (wall, state, id);
CREATE INDEX conclusions_outliving ON conclusions (wall) WHERE outlives;
-- Honcho may hold several copies of one text.
CREATE TABLE conclusion_copies (remote_id TEXT PRIMARY KEY, conclusion INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX copies_by_conclusion ON conclusion_copies (conclusion);

CREATE TABLE forgotten (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  wall INTEGER NOT NULL,
  folded TEXT NOT NULL,
  content TEXT NOT NULL,
  forgotten_at INTEGER NOT NULL,
  -- A JSON list of Honcho's ids for it.
  copies TEXT NOT NULL DEFAULT '[]',
  -- When to delete it in Honcho; null once that is done, or if there is nothing to delete.
  delete_at INTEGER,
  UNIQUE (wall, folded)
);

-- The ids, local and Honcho's, under which forgotten messages were shown. Their text is not kept.
CREATE TABLE forgotten_messages (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- Honcho's last profile. The session is empty except for its summary.
CREATE TABLE profile_facts (
  wall INTEGER NOT NULL,
  observer TEXT NOT NULL,
  session TEXT NOT NULL,
  section TEXT NOT NULL,
  content TEXT NOT NULL
);
CREATE INDEX profile_facts_by_owner ON profile_facts (wall, observer, session);

-- What each chat was given since its last compaction. The snapshot's turn is empty.
CREATE TABLE snapshots (
  chat TEXT PRIMARY KEY,
  -- The endpoint, workspace and user that it was taken behind.
  wall TEXT NOT NULL,
  profile_owed INTEGER NOT NULL,
  used_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE given (
  chat TEXT NOT NULL,
  turn TEXT NOT NULL,
  section TEXT NOT NULL,
  content TEXT NOT NULL,
  dated INTEGER,
  origin TEXT
);
CREATE INDEX given_by_chat ON given (chat);
CREATE INDEX given_by_origin ON given (origin) WHERE origin IS NOT NULL;

-- Hashed terms alone, under the row's id.
CREATE VIRTUAL TABLE message_terms USING fts5(terms, content='', contentless_delete=1, detail=none, tokenize=ascii);
CREATE VIRTUAL TABLE conclusion_terms USING fts5(terms, content='', contentless_delete=1, detail=none, tokenize=ascii);

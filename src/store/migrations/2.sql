-- Ids and their sequences are kept: users hold them, and lock files are named by them.

ALTER TABLE walls RENAME TO destinations;
ALTER TABLE messages RENAME COLUMN wall TO destination;
ALTER TABLE forgotten RENAME COLUMN wall TO destination;
ALTER TABLE profile_facts RENAME COLUMN wall TO destination;
ALTER TABLE snapshots RENAME COLUMN wall TO destination;
ALTER TABLE conclusions RENAME COLUMN wall TO destination;
ALTER TABLE conclusions RENAME TO facts;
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

-- Rows that the index does not have yet.
CREATE TABLE unindexed_messages (id INTEGER PRIMARY KEY);
CREATE TABLE unindexed_facts (id INTEGER PRIMARY KEY);

CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
    INSERT OR IGNORE INTO unindexed_messages VALUES (new.id);
END;
CREATE TRIGGER message_changed AFTER UPDATE OF content ON messages BEGIN
    DELETE FROM message_terms WHERE rowid = old.id;
    INSERT OR IGNORE INTO unindexed_messages SELECT new.id WHERE new.content IS NOT NULL;
END;
CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN
    DELETE FROM message_terms WHERE rowid = old.id;
END;
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    INSERT OR IGNORE INTO unindexed_facts VALUES (new.id);
END;
CREATE TRIGGER fact_changed AFTER UPDATE OF content ON facts BEGIN
    DELETE FROM conclusion_terms WHERE rowid = old.id;
    INSERT OR IGNORE INTO unindexed_facts VALUES (new.id);
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    DELETE FROM conclusion_terms WHERE rowid = old.id;
END;

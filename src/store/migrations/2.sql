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

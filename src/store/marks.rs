//! Which of Honcho's copies are due a mark, and which marks have been followed here.

use rusqlite::{Connection, params};

use super::{Cached, Sql, read_attempt};
use crate::fact::Attempt;
use crate::identity::Id;
use crate::redact::Redacted;

/// A copy that says more, or less, than its message does here.
pub struct Due {
    pub destination: i64,
    pub key: String,
    /// `None` if only Honcho's id is known.
    pub session: Option<Id>,
    /// `None` if its attempt had no answer.
    pub remote_id: Option<Id>,
    pub is_of_fact: bool,
    changes: i64,
    pub marked_at: i64,
    /// `None` if it has been erased.
    pub text: Option<Redacted>,
    pub is_hidden: bool,
    /// Set if this machine has sent the message.
    pub attempt: Option<Attempt>,
}

/// The message has changed. Nothing is due unless Honcho may have it.
pub fn queue(db: &Connection, message: i64, is_of_fact: bool) -> Sql<()> {
    let sql = "INSERT INTO marks (destination, key, session, remote_id, is_of_fact)
        SELECT destination, key, session, remote_id, ?2 FROM messages
        WHERE id = ?1 AND (remote_id IS NOT NULL OR attempted_at > 0)
        ON CONFLICT DO UPDATE SET changes = changes + 1, is_of_fact = max(is_of_fact, ?2),
          session = excluded.session, remote_id = excluded.remote_id";
    db.run(sql, params![message, is_of_fact]).map(drop)
}

/// For a message that only Honcho has, which is withheld whole.
pub fn queue_by_id(db: &Connection, destination: i64, remote_id: &str) -> Sql<()> {
    let sql = "INSERT OR IGNORE INTO marks (destination, key, remote_id) VALUES (?1, ?2, ?2)";
    db.run(sql, params![destination, remote_id]).map(drop)
}

/// A message whose copy should have a mark.
pub struct Wanted {
    pub message: i64,
    pub session: Id,
    pub remote_id: Option<String>,
    pub is_of_fact: bool,
    /// 0 if it has had none, as under format 1.
    pub marked_at: i64,
}

/// By session. Text that is gone for another reason, such as a purge, is no cause to withhold it.
pub fn wanted(db: &Connection, destination: i64) -> Sql<Vec<Wanted>> {
    let sql = "SELECT id, messages.session, messages.remote_id, unhidden IS NOT NULL, ifnull(marked_at, 0)
        FROM messages LEFT JOIN marks USING (destination, key) WHERE destination = ?1
        AND (hidden_by IS NOT NULL OR messages.remote_id IN forgotten_messages OR marked_at > 0)
        ORDER BY messages.session";
    db.all(sql, [destination], |row| {
        let (message, session, remote_id, is_of_fact, marked_at) = row.try_into()?;
        Ok(Wanted { message, session, remote_id, is_of_fact, marked_at })
    })
}

pub fn clear(db: &Connection) -> Sql<()> {
    db.run("DELETE FROM marks", []).map(drop)
}

/// A message that changed on its way has arrived.
pub(super) fn requeue(db: &Connection, message: i64) -> Sql<()> {
    let sql = "UPDATE marks SET changes = changes + 1, session = messages.session, remote_id = messages.remote_id
        FROM messages WHERE messages.id = ?1 AND marks.destination = messages.destination AND marks.key = messages.key";
    db.run(sql, [message]).map(drop)
}

pub fn due(db: &Connection, destination: i64) -> Sql<Vec<Due>> {
    let sql = "SELECT key, marks.session, marks.remote_id, is_of_fact, changes, marked_at,
        content, hidden_by IS NOT NULL, attempted_at, settles_at
        FROM marks INDEXED BY marks_due LEFT JOIN messages USING (destination, key)
        WHERE destination = ?1 AND changes > 0";
    db.all(sql, [destination], |row| {
        let (key, session, remote_id, is_of_fact, changes, marked_at, text, is_hidden) = row.try_into()?;
        let attempt = read_attempt(row, 8)?;
        Ok(Due {
            destination,
            key,
            session,
            remote_id,
            is_of_fact,
            changes,
            marked_at,
            text,
            is_hidden,
            attempt,
        })
    })
}

impl Due {
    pub fn set_marked_at(&self, db: &Connection, time: i64) -> Sql<()> {
        let sql = "UPDATE marks SET marked_at = ?3 WHERE destination = ?1 AND key = ?2";
        db.run(sql, params![self.destination, self.key, time]).map(drop)
    }

    pub fn has_changed_again(&self, db: &Connection) -> Sql<bool> {
        let sql = "SELECT changes FROM marks WHERE destination = ?1 AND key = ?2";
        Ok(db.value(sql, params![self.destination, self.key])? != Some(self.changes))
    }

    /// A change that came since it was read stays due.
    pub fn finish(&self, db: &Connection) -> Sql<()> {
        let sql = "UPDATE marks SET changes = 0 WHERE destination = ?1 AND key = ?2 AND changes = ?3";
        db.run(sql, params![self.destination, self.key, self.changes]).map(drop)
    }
}

/// Notes a mark that has come down. False if it is known, or if a change here has yet to join it.
pub fn note(db: &Connection, destination: i64, key: &str, marked_at: i64) -> Sql<bool> {
    let sql = "INSERT INTO marks (destination, key, changes, marked_at) VALUES (?1, ?2, 0, ?3)
        ON CONFLICT DO UPDATE SET marked_at = ?3 WHERE marked_at < ?3 AND changes = 0";
    Ok(db.run(sql, params![destination, key, marked_at])? > 0)
}

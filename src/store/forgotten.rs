//! Forgotten facts. They are withheld by their text, since Honcho keeps copies per session and
//! collection and may derive them again.

use std::ops::Range;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::facts::Fact;
use super::local_id::LocalId;
use super::messages::{self, Message};
use super::{Cached, Sql, chats, conclusions};
use crate::identity::Id;
use crate::redact::{Redacted, Redactor};
use crate::text::fold::{Haystack, fold};

const MARKER: &str = "[forgotten]";
/// Forgetting the message "run the tests" must not blank those words everywhere else.
const SHORTEST_MESSAGE: usize = 16;

#[derive(Default)]
pub struct Forgotten {
    facts: Vec<String>,
    /// Saved conclusions that contain a forgotten one, such as its correction.
    outliving: Vec<String>,
}

impl Forgotten {
    pub fn load(db: &Connection, wall: i64) -> Sql<Self> {
        let column = |sql| db.all(sql, [wall], |row| row.get(0));
        Ok(Self {
            facts: column("SELECT folded FROM forgotten WHERE wall = ?1")?,
            outliving: column("SELECT folded FROM conclusions WHERE wall = ?1 AND outlives")?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.facts.is_empty()
    }

    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        if self.is_empty() {
            return Vec::new();
        }
        let haystack = Haystack::new(text);
        let allowed = haystack.find(&self.outliving);
        let mut spans = haystack.find(&self.facts);
        spans.retain(|span| {
            !allowed.iter().any(|outer| outer != span && outer.start <= span.start && span.end <= outer.end)
        });
        spans.sort_by_key(|span| span.start);
        spans
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.spans(text).is_empty()
    }

    /// The facts that may be shown. Prose that mentions a forgotten one is still worth having without it.
    pub fn screen<'a>(&self, facts: impl IntoIterator<Item = &'a Fact>) -> Vec<Fact> {
        let screen = |fact: &Fact| match (self.is_in(&fact.content), fact.section.is_prose()) {
            (false, _) => Some(fact.clone()),
            (true, true) => Some(Fact {
                content: Redactor::default().text(&self.withhold(&fact.content)),
                ..fact.clone()
            }),
            (true, false) => None,
        };
        facts.into_iter().filter_map(screen).collect()
    }

    /// `text` with a marker in place of each forgotten fact.
    pub fn withhold(&self, text: &str) -> String {
        let (mut result, mut done) = (String::new(), 0);
        for span in self.spans(text) {
            if span.start >= done {
                result.push_str(&text[done..span.start]);
                result.push_str(MARKER);
            }
            done = done.max(span.end);
        }
        result + &text[done..]
    }
}

fn add(db: &Connection, wall: i64, content: &Redacted, copies: &[String], delete_at: Option<i64>) -> Sql<()> {
    let folded = fold(content);
    let sql = "INSERT INTO forgotten (wall, folded, content, copies, delete_at) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT DO UPDATE SET copies = ?4, delete_at = ?5 WHERE ?5 IS NOT NULL";
    db.run(sql, params![wall, folded, content, json!(copies), delete_at])?;
    let sql = "UPDATE conclusions SET outlives = 1 WHERE wall = ?1 AND state <> 'seen' AND instr(folded, ?2)";
    db.run(sql, params![wall, folded]).map(drop)
}

/// Forgets a conclusion here, and from `delete_at` in Honcho.
pub fn forget_conclusion(db: &Connection, wall: i64, content: &Redacted, delete_at: Option<i64>) -> Sql<()> {
    let copies = conclusions::remove(db, wall, &fold(content))?;
    add(db, wall, content, &copies, delete_at)
}

/// Forgets every piece of a message, and the excerpts of it that chats were given.
pub fn forget_message(db: &Connection, message: &Message) -> Sql<()> {
    chats::skip(db, messages::id_in(&message.key))?;
    for piece in messages::pieces_of(db, message)? {
        messages::erase(db, piece.id)?;
        let sql = "DELETE FROM given WHERE origin = ?1 RETURNING content";
        let excerpts: Vec<Redacted> =
            db.all(sql, [LocalId::Message(piece.id).to_string()], |row| row.get(0))?;
        for text in excerpts.iter().chain([&piece.content]).filter(|text| text.len() >= SHORTEST_MESSAGE) {
            add(db, piece.wall, text, &[], None)?;
        }
    }
    Ok(())
}

/// A conclusion that is saved on purpose stands, whatever was forgotten before.
pub(super) fn allow(db: &Connection, wall: i64, conclusion: i64) -> Sql<()> {
    let sql =
        "DELETE FROM forgotten WHERE wall = ?1 AND folded = (SELECT folded FROM conclusions WHERE id = ?2)";
    db.run(sql, [wall, conclusion])?;
    let sql = "UPDATE conclusions SET outlives = EXISTS
               (SELECT 1 FROM forgotten f WHERE f.wall = ?1 AND instr(conclusions.folded, f.folded)) WHERE id = ?2";
    db.run(sql, [wall, conclusion]).map(drop)
}

/// A forgotten conclusion that Honcho may still hold.
pub struct Deletion {
    pub id: i64,
    pub content: Redacted,
    pub copies: Vec<Id>,
    pub due_at: i64,
}

pub fn deletions(db: &Connection, wall: i64) -> Sql<Vec<Deletion>> {
    let sql =
        "SELECT id, content, copies, delete_at FROM forgotten WHERE wall = ?1 AND delete_at IS NOT NULL";
    db.all(sql, [wall], |row| {
        let copies: Value = row.get(2)?;
        let copies =
            copies.as_array().into_iter().flatten().filter_map(|id| Id::parse(id.as_str()?)).collect();
        Ok(Deletion { id: row.get(0)?, content: row.get(1)?, copies, due_at: row.get(3)? })
    })
}

pub fn deleted(db: &Connection, id: i64) -> Sql<()> {
    db.run("UPDATE forgotten SET delete_at = NULL, copies = '[]' WHERE id = ?1", [id]).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_correction_outlives_the_fact_that_it_contains() {
        let forgotten = Forgotten {
            facts: vec![fold("Prefers tabs.")],
            outliving: vec![fold("Prefers tabs in Makefiles only.")],
        };
        assert_eq!(
            forgotten.withhold("Ann prefers tabs. She prefers tabs in Makefiles only."),
            "Ann [forgotten]. She prefers tabs in Makefiles only."
        );
    }
}

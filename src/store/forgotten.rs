//! Forgotten facts. They are withheld by their text, since Honcho keeps copies per session and
//! collection and may derive them again.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use rusqlite::{Connection, params};
use serde_json::{Value, json};
use unicode_segmentation::UnicodeSegmentation;

use super::facts::{Fact, Section};
use super::local_id::LocalId;
use super::messages::{self, Message};
use super::{Cached, Sql, State, chats, conclusions};
use crate::clock;
use crate::identity::Id;
use crate::redact::{Redacted, Redactor};
use crate::text::fold::{Haystack, fold};
use crate::text::terms::{Term, occurrences};

const MARKER: &str = "[forgotten]";
/// The turn that asks to forget a fact goes on for a while, and usually repeats it.
const AFTERMATH_MS: i64 = 120_000;

#[derive(Default)]
pub struct Forgotten {
    /// Folded.
    facts: Vec<String>,
    /// Each fact's terms, and the time until which a message that has them restates it.
    gists: Vec<(HashSet<Term>, i64)>,
    /// Saved conclusions that contain a forgotten one, such as its correction.
    outliving: Vec<String>,
    message_ids: Vec<String>,
}

fn terms(text: &str) -> HashSet<Term> {
    occurrences(text).iter().map(|found| found.term).collect()
}

impl Forgotten {
    pub fn load(db: &Connection, wall: i64) -> Sql<Self> {
        Self::behind(db, Some(wall))
    }

    /// For a chat's own history, which stays whatever the settings say now.
    pub fn anywhere(db: &Connection) -> Sql<Self> {
        Self::behind(db, None)
    }

    fn behind(db: &Connection, wall: Option<i64>) -> Sql<Self> {
        let sql =
            "SELECT folded, content, user_peer, forgotten_at FROM forgotten JOIN walls ON walls.id = wall
                   WHERE wall = ifnull(?1, wall)";
        let rows = db.all(sql, [wall], |row| <(String, String, String, i64)>::try_from(row))?;
        // A conclusion names the user, where the user said "I".
        let split = |(folded, content, user, time): (_, String, _, i64)| {
            (folded, (&terms(&content) - &terms(&format!("user {user}")), time + AFTERMATH_MS))
        };
        let (facts, gists) = rows.into_iter().map(split).unzip();
        let sql = "SELECT folded FROM conclusions WHERE outlives AND wall = ifnull(?1, wall)";
        let outliving = db.all(sql, [wall], |row| row.get(0))?;
        let message_ids = db.all("SELECT id FROM forgotten_messages", [], |row| row.get(0))?;
        Ok(Self { facts, gists, outliving, message_ids })
    }

    pub fn exists(db: &Connection) -> Sql<bool> {
        let sql = "SELECT 1 FROM forgotten UNION ALL SELECT 1 FROM forgotten_messages";
        Ok(db.value::<i64>(sql, [])?.is_some())
    }

    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        if self.facts.is_empty() {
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

    /// Whether a message says a forgotten fact in other words, as the one that it came from does, and
    /// the request to forget it: two thirds of the fact's terms, within a few sentences. What is said
    /// later is new, and may well be the correction.
    pub fn is_restated_in(&self, message: &str, said_at: i64) -> bool {
        !self.restating_words(message, said_at).is_empty()
    }

    /// The bytes at which the words of each restatement start.
    fn restating_words(&self, message: &str, said_at: i64) -> BTreeSet<usize> {
        let mut gists =
            self.gists.iter().filter(|(gist, until)| said_at <= *until && !gist.is_empty()).peekable();
        let found = if gists.peek().is_some() { occurrences(message) } else { Vec::new() };
        let mut words = BTreeSet::new();
        for (gist, _) in gists {
            let hits: Vec<_> = found.iter().filter(|one| gist.contains(&one.term)).collect();
            for first in 0..hits.len() {
                let near = hits[first..].iter().take_while(|one| one.at < hits[first].at + 400);
                if near.clone().map(|one| one.term).collect::<HashSet<_>>().len() * 3 >= gist.len() * 2 {
                    words.extend(near.map(|one| one.at));
                }
            }
        }
        words
    }

    /// A message from before a fact was forgotten, without the fact or the sentences that restate it.
    /// `None` if it has neither.
    pub fn withhold_from_earlier(&self, message: &str, said_at: i64) -> Option<String> {
        if !self.is_restated_in(message, said_at) {
            return None;
        }
        let message = self.withhold(message);
        let words = self.restating_words(&message, said_at);
        let screen = |(at, sentence): (usize, &str)| match words.range(at..at + sentence.len()).next() {
            Some(_) => format!("{MARKER}{}", &sentence[sentence.trim_end().len()..]),
            None => sentence.to_owned(),
        };
        Some(message.split_sentence_bound_indices().map(screen).collect())
    }

    /// The same for a message on its way to Honcho. What is said afterwards, however soon, may be the correction.
    pub fn withhold_from_waiting(&self, message: &str, said_at: i64) -> Option<String> {
        self.withhold_from_earlier(message, said_at + AFTERMATH_MS + 1)
    }

    pub fn has_message(&self, id: &str) -> bool {
        self.message_ids.iter().any(|known| known == id)
    }

    /// The facts that may be shown. Prose that mentions a forgotten one is still worth having without it.
    pub fn screen<'a>(&self, facts: impl IntoIterator<Item = &'a Fact>) -> Vec<Fact> {
        let screen = |fact: &Fact| match fact.section {
            Section::Prompt | Section::Reply
                if self.is_restated_in(&fact.content, fact.dated.unwrap_or(0)) =>
            {
                None
            }
            _ if !self.is_in(&fact.content) => Some(fact.clone()),
            section => section.is_prose().then(|| Fact {
                content: Redactor::default().text(&self.withhold(&fact.content)),
                ..fact.clone()
            }),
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

    /// As [`Self::withhold`], for text that may be the result of an earlier `honcho_search`.
    pub fn withhold_from_history(&self, text: &str) -> String {
        let mut result: Value = serde_json::from_str(text).unwrap_or_default();
        let mut changed = false;
        for item in result.get_mut("items").and_then(Value::as_array_mut).into_iter().flatten() {
            let field = |name| item[name].as_str().unwrap_or_default();
            let Some(said_at) = clock::parse(field("createdAt")) else { continue };
            if self.has_message(field("id")) || self.is_restated_in(field("content"), said_at) {
                (item["content"], changed) = (json!(MARKER), true);
            }
        }
        if changed { self.withhold(&format!("{result:#}")) } else { self.withhold(text) }
    }
}

/// Forgets a conclusion here, and says whether Honcho is to be asked to delete it. It is not asked
/// about one that never left, since asking would send the text.
pub fn forget_conclusion(db: &Connection, id: i64, settle_ms: i64) -> Sql<bool> {
    let Some(conclusion) = conclusions::get(db, id)? else { return Ok(false) };
    let (wall, folded) = (conclusion.wall, fold(&conclusion.content));
    let copies = conclusions::remove(db, wall, &folded)?;
    let delete_at = match conclusion.attempt {
        // A write that may still land has to land before it can be deleted.
        Some(attempt) if conclusion.state == State::Queued => {
            Some(attempt.settles_at.unwrap_or(clock::now() + settle_ms))
        }
        _ => (!copies.is_empty()).then_some(0),
    };
    let sql = "INSERT OR REPLACE INTO forgotten (wall, folded, content, forgotten_at, copies, delete_at)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    db.run(sql, params![wall, folded, conclusion.content, clock::now(), json!(copies), delete_at])?;
    let sql = "UPDATE conclusions SET outlives = 1 WHERE wall = ?1 AND state <> 'seen' AND instr(folded, ?2)";
    db.run(sql, params![wall, folded])?;
    Ok(delete_at.is_some())
}

/// If Honcho's conclusion is a forgotten one, derived again or worded alike, has it deleted too.
pub(super) fn delete_copy(db: &Connection, wall: i64, content: &str, remote_id: &str) -> Sql<bool> {
    let sql = "UPDATE forgotten SET delete_at = ifnull(delete_at, 0),
               copies = iif(instr(copies, json_quote(?3)), copies, json_insert(copies, '$[#]', ?3))
               WHERE wall = ?1 AND folded = ?2";
    Ok(db.run(sql, params![wall, fold(content), remote_id])? > 0)
}

/// Forgets every piece of a message, and the excerpts of it that chats were given.
pub fn forget_message(db: &Connection, message: &Message) -> Sql<()> {
    chats::skip(db, messages::id_in(&message.key))?;
    for piece in messages::pieces_of(db, message)? {
        let local_id = LocalId::Message(piece.id).to_string();
        messages::erase(db, piece.id)?;
        db.run("DELETE FROM given WHERE origin = ?1", [&local_id])?;
        piece.remote_id.iter().chain([&local_id]).try_for_each(|id| hide_message(db, id))?;
    }
    Ok(())
}

pub fn hide_message(db: &Connection, id: &str) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO forgotten_messages VALUES (?1)", [id]).map(drop)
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
            ..Forgotten::default()
        };
        assert_eq!(
            forgotten.withhold("Ann prefers tabs. She prefers tabs in Makefiles only."),
            "Ann [forgotten]. She prefers tabs in Makefiles only."
        );
    }
}

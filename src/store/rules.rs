//! The standing rules that the index found in prompts.

use std::ops::Range;

use rusqlite::{Connection, params};

use super::passages::{Source, pack, span_at, terms_at};
use super::{Cached, Sql};
use crate::text::terms::Term;

pub struct StatedRule {
    pub message: i64,
    pub span: Range<usize>,
    /// Zero for a task that does away with what its stems name. It is given only beside a rule on that.
    pub strength: u8,
    pub is_change: bool,
    /// Sorted.
    pub stems: Vec<Term>,
}

pub fn add(db: &Connection, partition: i64, prompt: &Source, rule: &StatedRule) -> Sql<()> {
    let (start, end) = (rule.span.start.cast_signed(), rule.span.end.cast_signed());
    let row = params![
        partition,
        rule.message,
        prompt.chat,
        prompt.said_at,
        start,
        end,
        rule.strength,
        pack(&rule.stems),
        rule.is_change
    ];
    db.run("INSERT INTO rules VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)", row).map(drop)
}

/// Newest first, but for those stated in `chat` from the time `since`.
pub fn newest(db: &Connection, partition: i64, chat: &str, since: i64, limit: u32) -> Sql<Vec<StatedRule>> {
    let sql = "SELECT message, start, end, strength, stems, is_change FROM rules
               WHERE partition = ?1 AND (chat <> ?2 OR said_at < ?3) AND chat NOT IN private_chats
               ORDER BY said_at DESC, rowid DESC LIMIT ?4";
    db.all(sql, params![partition, chat, since, limit], |row| {
        Ok(StatedRule {
            message: row.get(0)?,
            span: span_at(row, 1)?,
            strength: row.get(3)?,
            stems: terms_at(row, 4)?,
            is_change: row.get(5)?,
        })
    })
}

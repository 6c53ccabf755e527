//! A passage's words, as they were said.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use rusqlite::{Connection, Result};

use crate::redact::Redacted;
use crate::store::messages;
use crate::store::passages::Passage;

#[derive(Clone, Debug)]
pub struct Quote {
    pub message: i64,
    pub chat: String,
    pub is_prompt: bool,
    pub said_at: i64,
    /// The whole message, and the part of it that is quoted.
    pub content: Arc<Redacted>,
    pub span: Range<usize>,
}

impl Quote {
    pub fn text(&self) -> &str {
        &self.content[self.span.clone()]
    }

    pub fn redacted(&self) -> Redacted {
        self.content.slice(self.span.clone())
    }
}

/// Reads each message once.
pub struct Quotes<'a> {
    db: &'a Connection,
    contents: RefCell<HashMap<i64, Arc<Redacted>>>,
}

impl<'a> Quotes<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self { db, contents: RefCell::default() }
    }

    pub fn of(&self, passage: &Passage) -> Result<Quote> {
        let content = match self.contents.borrow_mut().entry(passage.source) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let message = messages::get(self.db, passage.source)?;
                new.insert(Arc::new(message.map(|message| message.content).unwrap_or_default())).clone()
            }
        };
        Ok(Quote {
            message: passage.source,
            chat: passage.chat.clone().unwrap_or_default(),
            is_prompt: passage.is_prompt,
            said_at: passage.said_at,
            span: content.get(passage.span.clone()).map_or(0..0, |_| passage.span.clone()),
            content,
        })
    }
}

//! Facts from the store: what covers Honcho's delay in deriving, its outages, and having no account.

use super::question;
use crate::context::ProjectContext;
use crate::fact::Fact;
use crate::fact::{MemoryItem, Section};
use crate::redact::{Redacted, Redactor};
use crate::retrieve::words::Query;
use crate::store::Pending;
use crate::store::destinations::ResolvedTarget;
use crate::store::facts::Filter;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Kind, Message};

use crate::text::estimate_tokens;
use crate::text::fold::fold;

/// More than a turn is given, since the chat may have some of them already.
const MATCHED_MESSAGES: usize = 12;
const EXCERPT_CHARS: usize = 480;
/// In some scripts that many characters would outweigh a turn's whole budget.
const EXCERPT_TOKENS: usize = 200;
/// How many prompts back a question about the user looks for what they said of themselves.
const SELF_REACH: u32 = 300;

/// A fact as it is given in `project`.
pub fn from_fact(section: Section, fact: &Fact, project: i64) -> MemoryItem {
    MemoryItem {
        origin: Some(LocalId::Conclusion(fact.id).to_string()),
        dated: Some(fact.created_at),
        project: fact.label_in(project),
        ..MemoryItem::new(section, fact.content.clone())
    }
}

pub fn from_message(message: &Message, passage: usize) -> MemoryItem {
    let mut content = excerpt(&message.content, passage, EXCERPT_CHARS);
    let tokens = estimate_tokens(&content);
    if tokens > EXCERPT_TOKENS {
        content = excerpt(&message.content, passage, content.chars().count() * EXCERPT_TOKENS / tokens);
    }
    let section = if message.kind == Kind::Prompt { Section::Prompt } else { Section::Reply };
    MemoryItem {
        dated: Some(message.created_at),
        origin: Some(LocalId::Message(message.id).to_string()),
        ..MemoryItem::new(section, content)
    }
}

#[derive(Default)]
pub struct Matches {
    pub saved: Vec<MemoryItem>,
    /// Conclusions from Honcho's earlier answers, to stand in when it gives none.
    pub seen: Vec<MemoryItem>,
    /// From this project's other chats.
    pub messages: Vec<MemoryItem>,
}

pub fn matches(
    context: &ProjectContext,
    resolved: &ResolvedTarget,
    chat: &str,
    prompt: &Redacted,
) -> Pending<Matches> {
    let (destination, resolved, chat) = (context.destination.clone(), resolved.clone(), chat.to_owned());
    let is_about_self = question::asks_about_self(prompt);
    let (query, limit) = (Query::for_prompt(prompt), context.settings.max_conclusions);
    let asked = fold(&prompt.excerpt(EXCERPT_CHARS));
    context.store().read(move |db| {
        let conclusions = |seen| -> rusqlite::Result<Vec<MemoryItem>> {
            let found = query.conclusions(
                db,
                &destination,
                Filter { holding_in: Some(resolved.project), seen, scope: None },
                limit,
            )?;
            Ok(found
                .into_iter()
                .map(|found| from_fact(Section::Conclusion, &found.row, resolved.project))
                .collect())
        };
        // The same question, asked before, is no answer to it.
        let is_echo = |message: &Message| fold(&message.content.excerpt(EXCERPT_CHARS)) == asked;
        let wanted = |message: &Message| {
            message.destination == resolved.destination && message.chat != chat && !is_echo(message)
        };
        let found = query.messages(db, Some(resolved.project), MATCHED_MESSAGES, wanted)?;
        let mut messages: Vec<_> =
            found.iter().map(|found| from_message(&found.row, found.passage)).collect();
        // "What do you know about me?" shares no word with its answer.
        if is_about_self {
            let prompts = messages::earlier_prompts(db, &resolved, &chat, SELF_REACH)?;
            let telling = prompts.iter().filter(|prompt| question::speaks_of_self(&prompt.content));
            messages.extend(telling.take(limit).map(|prompt| from_message(prompt, 0)));
        }
        Ok(Matches { saved: conclusions(false)?, seen: conclusions(true)?, messages })
    })
}

/// The whole text if it is short. Otherwise up to `chars`, from the sentence at the byte `passage`.
pub fn excerpt(text: &Redacted, passage: usize, chars: usize) -> Redacted {
    if text.chars().nth(chars).is_none() {
        return text.clone();
    }
    let earliest = text.floor_char_boundary(passage.saturating_sub(chars / 3));
    let lead = &text[earliest..passage];
    let after = |stop: &str| lead.rfind(stop).map(|at| earliest + at + stop.len());
    let sentence = ["\n", ". ", "? ", "! ", "。"].into_iter().filter_map(after).max();
    let start = sentence.unwrap_or(earliest);
    let end = text.floor_char_boundary(start + chars * 4 + 4);
    let ellipsis = if start > 0 && sentence.is_none() { "…" } else { "" };
    Redactor::default().text(&format!("{ellipsis}{}", &text[start..end])).excerpt(chars)
}

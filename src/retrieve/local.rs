//! Facts from the store: what covers Honcho's delay in deriving, its outages, and having no account.

use rusqlite::Connection;

use super::candidates::{Effort, Reader};
use super::hits::{self, Hits};
use super::meaning::Meaning;
use super::query::Query;
use super::search::{Match, Purpose, Search};
use super::{question, rules};
use crate::context::ProjectContext;
use crate::fact::Fact;
use crate::fact::State;
use crate::fact::{MemoryItem, Section};
use crate::redact::{Redacted, Redactor};
use crate::store::destinations::ResolvedTarget;
use crate::store::facts::Filter;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Kind, Message};
use crate::store::passages::{self, Holds, Partition, Passage};
use crate::store::{self, StoreError, chats};

use crate::text::estimate_tokens;

/// How many of the newest stated rules a snapshot chooses from.
const RULE_REACH: u32 = 500;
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
        files: if fact.project == Some(project) { fact.files.clone() } else { Vec::new() },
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
    /// From this project's other chats, and from what compaction has taken out of this one.
    pub hits: Hits,
    /// "What do you know about me?" shares no word with its answer.
    pub about_self: Vec<MemoryItem>,
    /// The query's, which Honcho's conclusions are judged by too.
    pub meaning: Option<Meaning>,
}

pub async fn matches(
    context: &ProjectContext,
    resolved: &ResolvedTarget,
    chat: &str,
    turn: &str,
    query: &Query,
) -> Result<Matches, StoreError> {
    let (query, limit) = (query.clone(), context.settings.max_conclusions);
    let meaning = Meaning::begin(context, &query).await;
    let (account, resolved, chat) = (context.destination.clone(), resolved.clone(), chat.to_owned());
    let prompt = messages::key(turn, 0);
    let read = context.store().read(move |db| {
        // The prompt is stored already, and would make its own words look less rare.
        let partitions = passages::before(db, chats_of(db, &resolved)?, resolved.destination, &prompt)?;
        let in_request_from = chats::compacted_at(db, &chat)?;
        let private = chats::all_private(db)?;
        let is_out_of_sight = |passage: &Passage| match &passage.chat {
            Some(own) if *own == chat => Ok(passage.said_at < in_request_from),
            other => Ok(!other.as_ref().is_some_and(|other| private.contains(other))),
        };
        let reader = Reader::new(db, &partitions, &is_out_of_sight, Effort::PROMPT);
        let hits = hits::find(reader, &query, || meaning.as_ref())?;
        let (destination, meaning) = (resolved.destination, meaning.as_ref());
        let search =
            Search { db, destination, query: &query, meaning, purpose: Purpose::Recall, limit: limit * 2 };
        let facts =
            search.facts(&account, Filter { holding_in: Some(resolved.project), seen: true, scope: None })?;
        let conclusions = |seen: bool| {
            let item = |found: &Match<Fact>| MemoryItem {
                reason: Some(found.score.reason()),
                ..from_fact(Section::Conclusion, &found.row, resolved.project)
            };
            facts.iter().filter(|found| seen == (found.row.state == State::Seen)).map(item).collect()
        };
        let mut about_self = Vec::new();
        if question::asks_about_self(&query.text) {
            let prompts = messages::earlier_prompts(db, &resolved, &chat, SELF_REACH)?;
            let telling = prompts.iter().filter(|prompt| question::speaks_of_self(&prompt.content));
            about_self.extend(telling.take(limit).map(|prompt| from_message(prompt, 0)));
        }
        Ok(Matches {
            saved: conclusions(false),
            seen: conclusions(true),
            hits,
            about_self,
            meaning: meaning.cloned(),
        })
    });
    read.await
}

fn chats_of(db: &Connection, resolved: &ResolvedTarget) -> rusqlite::Result<Vec<Partition>> {
    let mut partitions = passages::partitions(db, Some(resolved.destination), Some(resolved.project))?;
    partitions.retain(|partition| partition.holds == Holds::Chats);
    Ok(partitions)
}

/// The rules stated in the project's other chats, the most wanted first, and a few more than `tokens` hold.
pub fn stated_rules(
    db: &Connection,
    resolved: &ResolvedTarget,
    chat: &str,
    tokens: usize,
) -> rusqlite::Result<Vec<MemoryItem>> {
    let Some(partition) = chats_of(db, resolved)?.pop() else { return Ok(Vec::new()) };
    let (mut items, mut bytes) = (Vec::new(), 0);
    let stated = store::rules::newest(db, partition.id, chat, chats::compacted_at(db, chat)?, RULE_REACH)?;
    let templated = rules::templated(&stated);
    for rule in rules::order(stated) {
        let Some(message) = messages::get(db, rule.message)?.filter(|_| bytes < tokens * 5) else { break };
        if templated.contains(&rule.message) && message.content.trim().len() > rule.span.len() {
            continue;
        }
        bytes += rule.span.len();
        items.push(MemoryItem {
            dated: Some(message.created_at),
            origin: Some(LocalId::Message(message.id).to_string()),
            ..MemoryItem::new(Section::Rule, message.content.slice(rule.span))
        });
    }
    Ok(items)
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

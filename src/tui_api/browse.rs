//! What a chat was given, and the facts and messages to look through.

use serde::Serialize;

use crate::fact::{MemoryItem, Scope, Section};
use crate::memory::search::{FoundConclusion, Reach, Search};
use crate::memory::{Author, Memory, Result};
use crate::store::{injected, messages};
use crate::text::{printable, shortened};
use crate::view::record;
use crate::view::report::{self, Report, Row, Tone};

/// Honcho's largest page.
const MOST_CONCLUSIONS: usize = 100;
const MOST_MATCHES: usize = 20;
const PROMPT_CHARS: usize = 56;
const LISTED_CHARS: usize = 200;

/// What to call an item, and why it is given if it records no reason of its own.
fn kind(section: Section) -> (&'static str, &'static str) {
    match section {
        Section::Pinned => ("Pinned", "you pinned it"),
        Section::Card => ("Your card", "every chat starts with Honcho's card of you"),
        Section::Saved => ("Saved", "it was saved, and holds here"),
        Section::Profile => ("Profile", "Honcho knows this of you"),
        Section::Conclusion => ("Conclusion", "it is close to this prompt"),
        Section::Answer => ("Honcho said", "perTurn is chat"),
        Section::Agent => ("The agent", "agentObserveMe is on"),
        Section::Summary => ("Summary", "it is Honcho's summary of this session"),
        Section::HandOff => ("Last work", "it is where the last work here stopped"),
        Section::Prompt => ("You said", "you said it lately"),
        Section::Fix => ("Earlier fix", "a tool met the same error"),
        Section::Rule => ("Your rule", "you stated it in passing"),
        Section::User => ("You said", "it is close to this prompt"),
        Section::Reply | Section::Assistant => ("Agent said", "it is close to this prompt"),
    }
}

/// One line of a list, to be picked.
#[derive(Serialize)]
pub struct Entry {
    /// `None` for Honcho's own words, which have no id.
    id: Option<String>,
    text: String,
    about: String,
}

impl From<&FoundConclusion> for Entry {
    fn from(fact: &FoundConclusion) -> Self {
        Self {
            id: Some(fact.id.clone()),
            text: shortened(&fact.content, LISTED_CHARS),
            about: printable(&record::standing(fact)),
        }
    }
}

#[derive(Serialize)]
pub struct Given {
    #[serde(flatten)]
    report: Report,
    /// The latest first.
    items: Vec<Entry>,
}

/// Turn by turn, since the chat's last compaction.
pub async fn given(memory: &Memory) -> Result<Given> {
    let chat = memory.chat.as_ref().map_or("", |chat| chat.root()).to_owned();
    let read = memory
        .context
        .store()
        .read(move |db| Ok((injected::read(db, &chat)?, messages::prompts_in(db, &chat, u32::MAX)?)));
    let (given, prompts) = read.await?;
    let mut turns = vec![("At the start".to_owned(), given.snapshot.unwrap_or_default())];
    for (turn, items) in given.turns {
        let prompt = prompts.iter().find(|prompt| prompt.key == messages::key(&turn, 0));
        let quoted = prompt.map(|prompt| format!("With “{}”", shortened(&prompt.content, PROMPT_CHARS)));
        turns.push((quoted.unwrap_or_else(|| "Later".into()), items));
    }
    turns.retain(|(_, items)| !items.is_empty());
    let mut sections: Vec<_> =
        turns.iter().map(|(heading, items)| report::Section::new(heading, rows(items))).collect();
    if sections.is_empty() {
        let note =
            "Nothing so far. Memory comes with a chat's prompts, and starts afresh after a compaction.";
        sections.push(vec![Row::note(note).tone(Tone::Muted)].into());
    }
    let entry = |item: &MemoryItem| Entry {
        id: item.origin.clone(),
        text: shortened(&item.content, LISTED_CHARS),
        about: kind(item.section).0.into(),
    };
    let items = turns.iter().rev().flat_map(|(_, items)| items).map(entry).collect();
    Ok(Given { report: Report { title: "What this chat was given".into(), sections }, items })
}

/// A reason that several items share is said once, after the last of them.
fn rows(items: &[MemoryItem]) -> Vec<Row> {
    let runs = items.chunk_by(|one, other| (one.section, &one.reason) == (other.section, &other.reason));
    let rows = runs.flat_map(|run| {
        let (label, usual) = kind(run[0].section);
        let why =
            Row::new("", format!("Why: {}", run[0].reason.as_deref().unwrap_or(usual))).tone(Tone::Muted);
        run.iter().map(move |item| Row::new(label, &*item.content)).chain([why])
    });
    rows.collect()
}

#[derive(Serialize)]
pub struct Matches {
    items: Vec<Entry>,
    /// Why the list may be incomplete.
    warning: Option<String>,
}

/// Facts, then messages. An empty query lists the newest facts.
pub async fn find(memory: &Memory, query: &str) -> Result<Matches> {
    let limit = if query.trim().is_empty() { MOST_CONCLUSIONS } else { MOST_MATCHES };
    let search = Search { limit, reach: Reach::Workspace, ..Search::new(query, Author::User) };
    let found = memory.search(&search).await?;
    // The last word may be half typed.
    let mut facts = memory.facts_containing(query.trim(), MOST_MATCHES).await?;
    facts.retain(|fact| found.conclusions.iter().all(|other| other.content != fact.content));
    let mut items: Vec<_> = facts.iter().chain(&found.conclusions).map(Entry::from).collect();
    items.extend(found.items.iter().map(|said| Entry {
        id: Some(said.id.clone()),
        text: shortened(&said.content, LISTED_CHARS),
        about: printable(&format!("{}, said by {}", record::day(&said.created_at), said.peer_id)),
    }));
    Ok(Matches {
        items,
        warning: found.note.filter(|_| memory.context.honcho.is_some()).as_deref().map(printable),
    })
}

pub async fn replaced(memory: &Memory) -> Result<Vec<Entry>> {
    Ok(memory.replaced(MOST_CONCLUSIONS).await?.conclusions.iter().map(Entry::from).collect())
}

/// One fact or message, and what can be done with it.
#[derive(Serialize)]
pub struct Details {
    report: Report,
    /// `None` for a message.
    fact: Option<Editable>,
}

#[derive(Serialize)]
struct Editable {
    text: String,
    scope: Scope,
    pinned: bool,
    replaced: bool,
}

pub async fn details(memory: &Memory, id: &str) -> Result<Details> {
    let record = memory.record(id).await?;
    let fact = record.conclusion.as_ref().map(|fact| Editable {
        text: printable(&fact.content),
        scope: fact.scope,
        pinned: fact.pinned,
        replaced: record.replaced_by.is_some(),
    });
    Ok(Details { report: record::describe(&record), fact })
}

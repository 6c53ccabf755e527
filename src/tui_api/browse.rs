//! What a chat was given, and the conclusions to look through.

use serde::Serialize;

use crate::clock;
use crate::fact::MemoryItem;

use crate::memory::search::Search;
use crate::memory::{Author, Memory, Result};
use crate::store::injected::{self};
use crate::store::messages;
use crate::text::{printable, shortened};
use crate::view::report::{Report, Row, Section, Tone};

/// Honcho's largest page.
const MOST_CONCLUSIONS: usize = 100;
const PROMPT_CHARS: usize = 56;

fn kind(section: crate::fact::Section) -> &'static str {
    match section {
        crate::fact::Section::Pinned => "Pinned",
        crate::fact::Section::HandOff => "Last work",
        crate::fact::Section::Card => "Your card",
        crate::fact::Section::Saved => "Saved",
        crate::fact::Section::Profile => "Profile",
        crate::fact::Section::Conclusion => "Conclusion",
        crate::fact::Section::Answer => "Honcho said",
        crate::fact::Section::Agent => "The agent",
        crate::fact::Section::Summary => "Summary",
        crate::fact::Section::Prompt | crate::fact::Section::Rule | crate::fact::Section::User => "You said",
        crate::fact::Section::Reply | crate::fact::Section::Assistant => "Agent said",
    }
}

/// Turn by turn, since the chat's last compaction.
pub async fn given(memory: &Memory) -> Result<Report> {
    let chat = memory.chat.as_ref().map_or("", |chat| chat.root()).to_owned();
    let read = memory.context.store().read(move |db| {
        let given = injected::read(db, &chat)?;
        let prompts = messages::prompts_in(db, &chat, u32::MAX)?;
        let section = |heading: &str, facts: &[MemoryItem]| {
            let kept = facts.iter();
            Section::new(heading, kept.map(|fact| Row::new(kind(fact.section), &*fact.content)).collect())
        };
        let mut sections = vec![section("At the start", &given.snapshot.unwrap_or_default())];
        for (turn, facts) in &given.turns {
            let key = messages::key(turn, 0);
            let heading = prompts
                .iter()
                .find(|prompt| prompt.key == key)
                .map_or("With a later prompt".into(), |prompt| {
                    format!("With “{}”", shortened(&prompt.content, PROMPT_CHARS))
                });
            sections.push(section(&heading, facts));
        }
        Ok(sections)
    });
    let mut sections = read.await?;
    sections.retain(|section| !section.rows.is_empty());
    if sections.is_empty() {
        let note =
            "Nothing so far. Memory comes with a chat's prompts, and starts afresh after a compaction.";
        sections.push(vec![Row::note(note).tone(Tone::Muted)].into());
    }
    Ok(Report { title: "What this chat was given".into(), sections })
}

#[derive(Serialize)]
pub struct Conclusion {
    id: String,
    text: String,
    day: Option<String>,
}

#[derive(Serialize)]
pub struct Conclusions {
    items: Vec<Conclusion>,
    /// There may be more, which a search finds.
    truncated: bool,
    /// Why the list may be incomplete.
    warning: Option<String>,
}

/// An empty query lists the newest.
pub async fn conclusions(memory: &Memory, query: &str) -> Result<Conclusions> {
    let found =
        memory.search(&Search { limit: MOST_CONCLUSIONS, ..Search::new(query, Author::User) }).await?;
    let items = found.conclusions.into_iter().map(|found| Conclusion {
        text: printable(&found.content),
        day: clock::parse(&found.created_at).map(clock::day),
        id: found.id,
    });
    Ok(Conclusions {
        truncated: items.len() == MOST_CONCLUSIONS,
        items: items.collect(),
        warning: found.note.filter(|_| memory.context.honcho.is_some()).as_deref().map(printable),
    })
}

//! What a chat was given, and the conclusions to look through.

use serde::Serialize;

use super::printable::{printable, shortened};
use super::report::{Report, Row, Section, Tone};
use crate::clock;
use crate::memory::search::Reach;
use crate::memory::{Memory, Result};
use crate::store::facts::{self, Fact};
use crate::store::forgotten::Forgotten;
use crate::store::messages;

/// Honcho's largest page.
const MOST_CONCLUSIONS: usize = 100;
const PROMPT_CHARS: usize = 56;

fn kind(section: facts::Section) -> &'static str {
    match section {
        facts::Section::Card => "Your card",
        facts::Section::Saved => "Saved",
        facts::Section::Profile => "Profile",
        facts::Section::Conclusion => "Conclusion",
        facts::Section::Answer => "Honcho said",
        facts::Section::Agent => "The agent",
        facts::Section::Summary => "Summary",
        facts::Section::Prompt => "You said",
        facts::Section::Reply => "Agent said",
    }
}

/// Turn by turn, since the chat's last compaction.
pub async fn given(memory: &Memory) -> Result<Report> {
    let (wall, chat) =
        (memory.scope.wall.clone(), memory.chat.as_ref().map_or("", |chat| chat.root()).to_owned());
    let read = memory.scope.store().read(move |db| {
        let (given, forgotten) = (facts::given(db, &chat)?, Forgotten::load(db, wall.find(db)?)?);
        let prompts = messages::prompts_in(db, &chat, u32::MAX)?;
        let section = |heading: &str, facts: &[Fact]| {
            let kept = facts.iter().filter(|fact| !forgotten.is_in(&fact.content));
            Section::new(heading, kept.map(|fact| Row::new(kind(fact.section), &*fact.content)).collect())
        };
        let mut sections = vec![section("At the start", &given.snapshot.unwrap_or_default())];
        for (turn, facts) in &given.turns {
            let key = messages::key(turn, 0);
            let heading = prompts
                .iter()
                .find(|prompt| prompt.key == key)
                .map_or("With a later prompt".into(), |prompt| {
                    format!("With “{}”", shortened(&forgotten.withhold(&prompt.content), PROMPT_CHARS))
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
    let found = memory.search(query, Reach::Session, MOST_CONCLUSIONS).await?;
    let items = found.conclusions.into_iter().map(|found| Conclusion {
        text: printable(&found.content),
        day: clock::parse(&found.created_at).map(clock::day),
        id: found.id,
    });
    Ok(Conclusions {
        truncated: items.len() == MOST_CONCLUSIONS,
        items: items.collect(),
        warning: found.note.filter(|_| memory.scope.honcho.is_some()).as_deref().map(printable),
    })
}

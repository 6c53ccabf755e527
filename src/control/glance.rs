//! The footer item and the sidebar section. They come from the store, so they never wait for Honcho.

use serde::Serialize;

use super::printable::shortened;
use super::report::{Row, Tone, count, sentence};
use super::tally::{Count, Signs, Tally};
use crate::honcho::HonchoError;
use crate::memory::Memory;
use crate::redact::Redacted;
use crate::scope::consent::{self, Off, Use};
use crate::store::facts::{self, Fact};
use crate::store::forgotten::Forgotten;
use crate::store::outbox::{self, Backlog};
use crate::store::{StoreError, conclusions, messages};

/// With these the footer takes at most half of 80 columns, and a fact two lines of the sidebar.
const NAME_CHARS: usize = 12;
const FACT_CHARS: usize = 64;
const MOST_FACTS: usize = 5;

#[derive(Serialize)]
struct Footer {
    mark: &'static str,
    text: String,
    tone: Tone,
}

#[derive(Serialize)]
pub struct Glance {
    footer: Footer,
    sidebar: Vec<Row>,
    /// A newer count is on its way, so it is worth looking again soon.
    counting: bool,
}

#[derive(Default)]
struct Stored {
    off: Option<Off>,
    queue: Backlog,
    trouble: Option<String>,
    saved: usize,
    snapshot: Option<usize>,
    recalled: Vec<Fact>,
}

impl Glance {
    fn inactive(state: &str, tone: Tone, why: &impl std::fmt::Display) -> Self {
        let footer = Footer { mark: "○", text: format!("honcho {state}"), tone };
        Self { footer, sidebar: vec![Row::note(shortened(&sentence(why), 200)).tone(tone)], counting: false }
    }

    pub fn paused(why: &impl std::fmt::Display) -> Self {
        Self::inactive("paused · see /honcho", Tone::Error, why)
    }

    pub fn off(off: Off) -> Self {
        let state = match off {
            Off::Chat => "off in this chat",
            Off::Project => "off in this project",
            _ => "off",
        };
        Self::inactive(state, Tone::Muted, &off)
    }

    pub async fn take(memory: &Memory, tally: &Tally, changed: bool) -> Self {
        let scope = &memory.scope;
        if let Err(off) = consent::in_project(&scope.settings, &scope.project, Use::Recall) {
            return Self::off(off);
        }
        let stored = match read(memory).await {
            Ok(Stored { off: Some(off), .. }) => return Self::off(off),
            Ok(stored) => stored,
            Err(error) => return Self::paused(&error),
        };
        let Some(honcho) = &scope.honcho else {
            let text = format!("honcho local only · {}", count(stored.saved, "conclusion"));
            return Self {
                footer: Footer { mark: "◐", text, tone: Tone::Plain },
                sidebar: sidebar(&stored),
                counting: false,
            };
        };
        let signs =
            Signs { changed, is_sending: stored.queue.waiting > 0, in_trouble: stored.trouble.is_some() };
        let (total, counting) = tally.read(scope, honcho, signs);
        Self {
            footer: footer(&scope.settings.peer_name, total.as_ref(), &stored),
            sidebar: sidebar(&stored),
            counting,
        }
    }
}

async fn read(memory: &Memory) -> Result<Stored, StoreError> {
    let (store, wall, chat) = (memory.scope.store(), memory.scope.wall.clone(), memory.chat.clone());
    // Looking must not be what creates the store.
    if !store.path().exists() {
        return Ok(Stored::default());
    }
    let read = store.read(move |db| {
        let id = wall.find(db)?;
        let mut stored = Stored {
            queue: outbox::backlog(db, id)?,
            trouble: wall.trouble(db)?.map(Redacted::into_string),
            saved: conclusions::count(db, &wall)?,
            ..Stored::default()
        };
        if let Some(chat) = &chat {
            stored.off = consent::in_chat(db, chat)?.err();
            let (mut given, forgotten) = (facts::given(db, chat.root())?, Forgotten::load(db, id)?);
            let kept = |facts: Vec<Fact>| facts.into_iter().filter(|fact| !forgotten.is_in(&fact.content));
            stored.snapshot = given.snapshot.map(|facts| kept(facts).count());
            // A turn that recalled nothing leaves no trace, so the last entry may be an earlier turn's.
            let latest = messages::prompts_in(db, chat.root(), 1)?.pop();
            let last = given
                .turns
                .pop()
                .filter(|(turn, _)| latest.is_none_or(|prompt| messages::id_in(&prompt.key) == turn));
            stored.recalled = last.into_iter().flat_map(|(_, facts)| kept(facts)).collect();
        }
        Ok(stored)
    });
    read.await
}

fn footer(name: &str, total: Option<&Count>, stored: &Stored) -> Footer {
    let (name, Backlog { waiting, set_aside, .. }) = (shortened(name, NAME_CHARS), stored.queue);
    let (mark, tone, text) = match total {
        Some(Err(HonchoError::Unauthorized | HonchoError::SignIn(_))) => {
            ("○", Tone::Error, "needs /honcho:login".into())
        }
        _ if stored.trouble.is_some() || matches!(total, Some(Err(_))) => (
            "○",
            Tone::Warning,
            if waiting > 0 { format!("offline · {waiting} waiting") } else { "offline".into() },
        ),
        _ if set_aside > 0 => ("●", Tone::Warning, format!("{name} · {set_aside} set aside")),
        Some(Ok(total)) => ("●", Tone::Good, format!("{name} · {}", count(*total, "conclusion"))),
        _ => ("●", Tone::Muted, name),
    };
    Footer { mark, text: format!("honcho {text}"), tone }
}

fn sidebar(stored: &Stored) -> Vec<Row> {
    let muted = |text: String| Row::note(text).tone(Tone::Muted);
    let Some(snapshot) = stored.snapshot else { return vec![muted("Nothing recalled yet".into())] };
    let mut rows = vec![muted(format!("{} at the start", count(snapshot, "fact")))];
    rows.push(muted(match stored.recalled.len() {
        0 => "Nothing new for the last turn".into(),
        facts => format!("{facts} more for the last turn"),
    }));
    let facts = stored.recalled.iter().take(MOST_FACTS);
    rows.extend(facts.map(|fact| Row::new("•", shortened(&fact.content, FACT_CHARS))));
    if stored.recalled.len() > MOST_FACTS {
        rows.push(muted("/honcho:memory has them all".into()));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_footer_tells_each_state_within_half_of_80_columns() {
        let queue = |waiting, set_aside| Stored {
            queue: Backlog { waiting, set_aside, ..Backlog::default() },
            ..Stored::default()
        };
        let troubled = Stored { trouble: Some("timed out".into()), ..queue(3, 0) };
        for (name, total, stored, expected) in [
            ("ann", None, queue(0, 0), "● honcho ann"),
            ("ann", Some(Ok(1)), queue(2, 0), "● honcho ann · 1 conclusion"),
            (
                "\x1b[2Jannabelle-maria",
                Some(Ok(1280)),
                queue(0, 0),
                "● honcho annabelle-m… · 1280 conclusions",
            ),
            ("ann", Some(Ok(128)), troubled, "○ honcho offline · 3 waiting"),
            ("ann", Some(Err(HonchoError::Timeout)), queue(0, 0), "○ honcho offline"),
            ("ann", Some(Err(HonchoError::Unauthorized)), queue(1, 0), "○ honcho needs /honcho:login"),
            ("ann", Some(Ok(128)), queue(0, 2), "● honcho ann · 2 set aside"),
        ] {
            let Footer { mark, text, .. } = footer(name, total.as_ref(), &stored);
            assert_eq!(format!("{mark} {text}"), expected);
            assert!(expected.chars().count() <= 40);
        }
    }
}

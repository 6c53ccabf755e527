//! The footer item and the sidebar section. They come from the store, so they never wait for Honcho.

use serde::Serialize;

use super::conclusion_counter::{ConclusionCounter, Count, Signs};
use super::report::{Row, Tone};
use super::status::Stored;
use crate::context::consent::{Off, Use};
use crate::honcho::HonchoError;
use crate::memory::Memory;
use crate::store::StoreError;
use crate::store::outbox::Backlog;
use crate::text::{count, sentence, shortened};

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
pub struct FooterAndSidebar {
    footer: Footer,
    sidebar: Vec<Row>,
    /// A newer count is on its way, so it is worth looking again soon.
    counting: bool,
}

impl FooterAndSidebar {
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

    pub async fn take(memory: &Memory, counter: &ConclusionCounter, changed: bool) -> Self {
        let context = &memory.context;
        if let Err(off) = context.allows(Use::Recall) {
            return Self::off(off);
        }
        // Looking must not be what creates the store.
        let read = async {
            Ok::<_, StoreError>(if context.store().path().exists() {
                Stored::read(memory).await?.1
            } else {
                Stored::default()
            })
        };
        let stored = match read.await {
            Ok(Stored { off: Some(off), .. }) => return Self::off(off),
            Ok(stored) => stored,
            Err(error) => return Self::paused(&error),
        };
        let Some(honcho) = &context.honcho else {
            let text = format!("honcho local only · {}", count(stored.facts, "conclusion"));
            return Self {
                footer: Footer { mark: "◐", text, tone: Tone::Plain },
                sidebar: sidebar(&stored),
                counting: false,
            };
        };
        let signs =
            Signs { changed, is_sending: stored.queue.waiting > 0, in_trouble: stored.trouble.is_some() };
        let (total, counting) = counter.read(context, honcho, signs);
        Self {
            footer: footer(&context.settings.peer_name, total.as_ref(), &stored),
            sidebar: sidebar(&stored),
            counting,
        }
    }
}

fn footer(name: &str, total: Option<&Count>, stored: &Stored) -> Footer {
    let (name, Backlog { waiting, set_aside, .. }) = (shortened(name, NAME_CHARS), stored.queue);
    let (mark, tone, text) = match total {
        Some(Err(HonchoError::Unauthorized | HonchoError::SignIn(_))) => {
            ("○", Tone::Error, "needs /honcho:login".into())
        }
        Some(Err(error)) if error.is_about_credential() => ("○", Tone::Error, "needs /honcho:setup".into()),
        _ if stored.trouble.is_some() || matches!(total, Some(Err(error)) if !error.is_about_request()) => (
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
        let troubled = Stored { trouble: Some(crate::redact::Redacted::literal("timed out")), ..queue(3, 0) };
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
            ("ann", Some(Err(HonchoError::OutOfScope)), queue(0, 0), "○ honcho needs /honcho:setup"),
            ("ann", Some(Err(HonchoError::Refused { status: 422 })), queue(0, 0), "● honcho ann"),
            ("ann", Some(Ok(128)), queue(0, 2), "● honcho ann · 2 set aside"),
        ] {
            let Footer { mark, text, .. } = footer(name, total.as_ref(), &stored);
            assert_eq!(format!("{mark} {text}"), expected);
            assert!(expected.chars().count() <= 40);
        }
    }
}

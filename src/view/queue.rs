//! What has not reached Honcho, and what to do about it.

use super::report::{Row, Tone};
use crate::store::outbox::Backlog;
use crate::text::{count, sentence};

const ALONE: &str = "on this machine alone";
const BRING_HERE: &str = "go back to those settings, or run `opencode-honcho flush --here`";

/// Items that stay where they are until the user acts.
pub struct Stuck {
    label: &'static str,
    tone: Tone,
    /// How many there are, and why.
    pub state: String,
    pub fix: &'static str,
}

impl Stuck {
    pub fn row(&self) -> Row {
        Row::new(self.label, format!("{}. {}", self.state, sentence(&self.fix))).tone(self.tone)
    }
}

/// With no Honcho, staying on this machine is what was asked for.
pub fn stuck(backlog: Backlog, has_honcho: bool) -> impl Iterator<Item = Stuck> {
    let (local, elsewhere) = (if has_honcho { backlog.local } else { 0 }, backlog.local_elsewhere);
    let (send, bring) = if has_honcho {
        (BRING_HERE, BRING_HERE)
    } else {
        (
            "go back to those settings to send them",
            "run `opencode-honcho flush --here --all` to use them here",
        )
    };
    let upload = "run /honcho:import, which uploads all that is not excluded or forgotten";
    let retry = "run `opencode-honcho flush --retry`";
    [
        ("Held", backlog.held, "held for another endpoint, workspace or user", send, Tone::Warning),
        ("Set aside", backlog.set_aside, "set aside, refused by Honcho", retry, Tone::Warning),
        ("Kept here", local, ALONE, upload, Tone::Plain),
        ("Elsewhere", elsewhere, "on this machine alone, under other settings", bring, Tone::Plain),
    ]
    .into_iter()
    .filter(|(_, number, ..)| *number > 0)
    .map(|(label, number, state, fix, tone)| Stuck { label, tone, state: items(number, state), fix })
}

pub fn kept_here(number: u32) -> Row {
    Row::new("Kept here", items(number, ALONE))
}

pub fn items(number: u32, state: &str) -> String {
    format!("{} {state}", count(number as usize, "item"))
}

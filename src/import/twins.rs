//! Recognises a message that comes both with its key and without, as from history and an export of format 1.
//!
//! The two may differ in time, since live capture stamps a reply when it ends, and in text, since each
//! was redacted by the rules of its day.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use super::classify::LONGEST_REPLY;
use super::matching::HOOK_DELAY;
use crate::store::messages::Kind;
use crate::store::twins::Candidate;

/// A text this long is not said twice by chance.
const DISTINCTIVE_CHARS: usize = 40;

static OMISSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\[(redacted|forgotten|[\d,]+ lines? pasted)\]").expect("the pattern is valid")
});

pub struct Arrival<'a> {
    pub is_prompt: bool,
    pub created_at: i64,
    pub session: &'a str,
    pub text: &'a str,
}

/// When the twin of a message can have been stamped.
pub fn period(is_prompt: bool, created_at: i64) -> RangeInclusive<i64> {
    let gap = if is_prompt { HOOK_DELAY.cast_signed() } else { LONGEST_REPLY };
    created_at - gap..=created_at + gap
}

impl Arrival<'_> {
    /// The position of its twin. The caller takes that out, since "yes" twice is two messages.
    pub fn twin_among(&self, candidates: &[Candidate]) -> Option<usize> {
        let rank = |(at, candidate)| Some((self.difference(candidate)?, at));
        candidates.iter().enumerate().filter_map(rank).min().map(|(_, at)| at)
    }

    /// In text, and then in time. `None` if it is another message.
    fn difference(&self, other: &Candidate) -> Option<(u8, u64)> {
        if (other.kind == Kind::Prompt) != self.is_prompt
            || !period(self.is_prompt, self.created_at).contains(&other.created_at)
        {
            return None;
        }
        let (gap, is_same_session) =
            (self.created_at.abs_diff(other.created_at), other.session == self.session);
        let text = match &other.content {
            Some(text) if text.trim() == self.text.trim() => 0,
            Some(text) if is_abridged(text, self.text) || is_abridged(self.text, text) => 1,
            // It was forgotten or pruned, and must not come back.
            None if is_same_session && gap <= HOOK_DELAY => 2,
            _ => return None,
        };
        (gap == 0 || is_same_session || text == 0 && self.text.len() >= DISTINCTIVE_CHARS)
            .then_some((text, gap))
    }
}

/// Whether `short` is `whole` with parts left out.
fn is_abridged(short: &str, whole: &str) -> bool {
    let kept: Vec<_> = OMISSION.split(short).map(str::trim).collect();
    let [first, later @ ..] = kept.as_slice() else { return false };
    let Some(rest) = whole.trim_start().strip_prefix(first) else { return false };
    !later.is_empty()
        && kept.iter().any(|part| part.contains(char::is_alphanumeric))
        && later.iter().try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: &str = "The billing worker retries its webhooks five times.";

    #[test]
    fn a_twin_is_near_in_time_and_says_the_same() {
        for (case, is_prompt, text, (stored, session, later), expected) in [
            ("imported", true, "yes", (Some("yes"), "other", 0), true),
            ("stamped by the hook", true, "yes", (Some("yes"), "shop", 40), true),
            ("said again", true, "yes", (Some("yes"), "shop", 90_000), false),
            ("said in another project", true, "yes", (Some("yes"), "other", 40), false),
            ("something else", true, "yes", (Some("no"), "shop", 0), false),
            ("stamped at its end", false, "Done.", (Some("Done."), "shop", 90_000), true),
            ("under another session's name", false, LONG, (Some(LONG), "other", 90_000), true),
            ("redacted since", true, "Use [redacted] here", (Some("Use hunter2 here"), "shop", 40), true),
            ("redacted in a word", true, "At a:[redacted]@db", (Some("At a:pw@db"), "shop", 40), true),
            (
                "its words elsewhere",
                false,
                "Set it to [redacted].",
                (Some("I had to. Set it up."), "shop", 90_000),
                false,
            ),
            ("a paste", true, "Why?\n[90 lines pasted]", (Some("Why?\nat main"), "shop", 0), true),
            ("nothing to go by", true, "[redacted]", (Some("Use hunter2"), "shop", 40), false),
            ("forgotten", true, "I keep newts", (None, "shop", 40), true),
        ] {
            let candidate = Candidate {
                id: 1,
                kind: if is_prompt { Kind::Prompt } else { Kind::Reply },
                created_at: later,
                session: session.into(),
                content: stored.map(Into::into),
            };
            let arrival = Arrival { is_prompt, created_at: 0, session: "shop", text };
            assert_eq!(arrival.twin_among(&[candidate]).is_some(), expected, "{case}");
        }
    }
}

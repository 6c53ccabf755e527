//! Which of a chat's messages the incumbent uploaded.
//!
//! Its messages have no key. They are unredacted, cut, and joined with synthetic parts; its live
//! capture lost some, and its import sent a chat again whenever the chat changed.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::capture::text::{self, Part};
use crate::store::messages::Kind;

/// Short of the incumbent's cut at 24,997 UTF-16 units, whatever the script.
const COMPARED_CHARS: usize = 12_000;
/// On 2.x a prompt was stamped by the hook, not with its own time.
pub const HOOK_DELAY: u64 = 60_000;

/// Stands for a text, so that the incumbent's unredacted uploads are not kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// Honcho removes NULs.
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        let end = text
            .char_indices()
            .filter(|(_, c)| *c != '\0')
            .nth(COMPARED_CHARS)
            .map_or(text.len(), |(at, _)| at);
        let mut hasher = DefaultHasher::new();
        text[..end].replace('\0', "").hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// A message in OpenCode's history.
pub struct Original {
    kind: Kind,
    created_at: i64,
    forms: Vec<Fingerprint>,
}

impl Original {
    pub fn new(kind: Kind, created_at: i64, parts: &[Part]) -> Self {
        let shown: Vec<_> =
            parts.iter().filter(|part| !part.ignored).map(|part| part.text.as_str()).collect();
        // Plugins add parts at the end, some of them after the incumbent has looked.
        let joined = (1..=shown.len()).map(|count| text::join(shown[..count].iter().copied()));
        let forms = joined.chain([text::written(parts)]).filter(|form| !form.is_empty());
        Self { kind, created_at, forms: forms.map(|form| Fingerprint::of(&form)).collect() }
    }
}

/// A message in Honcho that names its chat and nothing more.
pub struct Upload {
    /// `None` when its peer is not one of today's two.
    pub kind: Option<Kind>,
    pub created_at: i64,
    pub text: Fingerprint,
    pub is_imported: bool,
}

/// For each original, the position in `uploads` of a copy of it. Both are oldest first.
pub fn pair(originals: &[Original], uploads: &[&Upload]) -> Vec<Option<usize>> {
    let (mut by_text, mut by_time) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (at, original) in originals.iter().enumerate().filter(|(_, original)| !original.forms.is_empty()) {
        by_time.entry(original.created_at).or_default().push(at);
        original.forms.iter().for_each(|form| by_text.entry(*form).or_default().push(at));
    }
    // Each may have sent the same message, so they are counted apart.
    let [live, imported] = [false, true].map(|is_imported| {
        let mut paired = vec![None; originals.len()];
        let mut open: Vec<_> =
            (0..uploads.len()).filter(|at| uploads[*at].is_imported == is_imported).collect();
        for rule in [Rule::TextAndTime, Rule::TextNearby, Rule::Time, Rule::TextInOrder] {
            open.retain(|&position| {
                let upload = uploads[position];
                let gap = |at: usize| originals[at].created_at.abs_diff(upload.created_at);
                let alike = if rule == Rule::Time {
                    by_time.get(&upload.created_at)
                } else {
                    by_text.get(&upload.text)
                };
                let fitting = alike.into_iter().flatten().copied().filter(|&at| {
                    upload.kind.is_none_or(|kind| kind == originals[at].kind) && gap(at) <= rule.widest_gap()
                });
                let mut free = fitting.clone().filter(|&at| paired[at].is_none());
                let chosen =
                    if rule == Rule::TextNearby { free.min_by_key(|&at| gap(at)) } else { free.next() };
                match chosen {
                    Some(at) => paired[at] = Some(position),
                    // Otherwise it is one more copy of a message that has one.
                    None => return rule.widest_gap() > 0 || fitting.count() == 0,
                }
                false
            });
        }
        paired
    });
    live.into_iter().zip(imported).map(|(live, imported)| live.or(imported)).collect()
}

/// What an upload must share with an original besides its role, surest first.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    TextAndTime,
    TextNearby,
    Time,
    TextInOrder,
}

impl Rule {
    fn widest_gap(self) -> u64 {
        match self {
            Self::TextAndTime | Self::Time => 0,
            Self::TextNearby => HOOK_DELAY,
            Self::TextInOrder => u64::MAX,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: i64 = 60_000;

    /// Prompts ten minutes apart, as (text, synthetic) parts; uploads as (text, minute, imported).
    fn found(history: &[&[(&str, bool)]], uploads: &[(&str, i64, bool)]) -> Vec<bool> {
        let part = |&(text, synthetic): &(&str, bool)| Part { text: text.into(), synthetic, ignored: false };
        let originals: Vec<_> = (history.iter().zip(0..))
            .map(|(parts, n)| {
                Original::new(Kind::Prompt, n * 10 * MINUTE, &parts.iter().map(part).collect::<Vec<_>>())
            })
            .collect();
        let uploads: Vec<_> = (uploads.iter())
            .map(|&(text, minute, is_imported)| Upload {
                kind: Some(Kind::Prompt),
                created_at: minute * MINUTE,
                text: Fingerprint::of(text),
                is_imported,
            })
            .collect();
        pair(&originals, &uploads.iter().collect::<Vec<_>>()).iter().map(Option::is_some).collect()
    }

    #[test]
    fn repeats_are_counted() {
        let yes: &[_] = &[("yes", false)];
        for (case, uploads, expected) in [
            ("nothing", &[][..], [false, false, false]),
            (
                "in order when times say nothing",
                &[("yes", 999, false), ("yes", 999, false)],
                [true, true, false],
            ),
            ("an outage lost the first two", &[("yes", 20, false)], [false, false, true]),
            ("stamped by the hook", &[("yes", 9, false)], [false, true, false]),
            ("imported twice", &[("yes", 0, true), ("yes", 0, true), ("yes", 10, true)], [true, true, false]),
            ("live and imported", &[("yes", 1, false), ("yes", 0, true)], [true, false, false]),
            ("an undone prompt", &[("no", 5, false)], [false, false, false]),
            ("edited by another plugin", &[("YES", 10, false)], [false, true, false]),
        ] {
            assert_eq!(found(&[yes, yes, yes], uploads), expected, "{case}");
        }
    }

    #[test]
    fn an_upload_may_be_cut_or_joined_with_synthetic_parts() {
        let (long, emoji) = ("x".repeat(30_000), "😀".repeat(20_000));
        let attached: &[_] = &[(" see this ", false), ("<file>", true), ("recalled", true)];
        for (parts, upload) in [
            (attached, "see this\n<file>\nrecalled".to_owned()),
            (attached, "see this\n<file>".to_owned()),
            (attached, "see this".to_owned()),
            (&[("rules", true), ("go", false)], "rules\ngo".to_owned()),
            (&[("a\0b", false)], "ab".to_owned()),
            (&[(&long, false)], format!("{}...", &long[..24_997])),
            (&[(&emoji, false)], format!("{}...", "😀".repeat(12_498))),
        ] {
            assert_eq!(found(&[&[("see", false)], parts], &[(&upload, 999, true)]), [false, true]);
        }
    }

    #[test]
    fn a_reply_does_not_stand_for_a_prompt() {
        let parts = [Part { text: "ok".into(), synthetic: false, ignored: false }];
        let originals = [Original::new(Kind::Prompt, 0, &parts), Original::new(Kind::Reply, 5, &parts)];
        let upload =
            Upload { kind: Some(Kind::Reply), created_at: 0, text: Fingerprint::of("ok"), is_imported: true };
        assert_eq!(pair(&originals, &[&upload]), [None, Some(0)]);
    }
}

//! Honcho cannot delete or edit a message, but it can change its metadata. A mark there tells other
//! machines which parts to withhold. It has only their positions.

use std::ops::Range;

use rusqlite::{Connection, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::gist::{self, Gist, is_spent};
use super::statement::Names;
use super::write::Eraser;
use crate::honcho::wire;
use crate::redact::Redacted;
use crate::store::forgotten::{self, Cause};
use crate::store::local_id::LocalId;
use crate::store::{injected, messages};

const FIELD: &str = "withheld";
/// Honcho compares only fields at the top of the metadata.
const TIME_FIELD: &str = "withheldAt";

#[derive(Serialize, Deserialize, Clone, Default)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    /// In bytes of UTF-8, in order. None are left after a redo.
    spans: Vec<Range<usize>>,
    /// They give away a fact, so what Honcho has derived from them is withheld too.
    pub is_of_fact: bool,
    #[serde(skip)]
    pub at: i64,
}

impl Mark {
    /// One that cannot be read withholds all of the message.
    pub fn on(copy: &wire::Message) -> Option<Self> {
        let at = copy.metadata[TIME_FIELD].as_i64()?;
        let read = Self::deserialize(&copy.metadata[FIELD]).ok().filter(|mark| mark.fits(&copy.content));
        Some(Self { at, ..read.unwrap_or_else(|| Self::lacking(&copy.content, None, false)) })
    }

    /// The parts of Honcho's `copy` that `shown` lacks.
    pub fn lacking(copy: &str, shown: Option<&str>, is_of_fact: bool) -> Self {
        let spans = match shown {
            Some(shown) => gist::spans(copy, &Names::default(), |_, part| !shown.contains(part.trim())),
            None => std::iter::once(0..copy.len()).collect(),
        };
        Self { spans, is_of_fact, at: 0 }
    }

    /// Honcho's filter for the messages that have been marked from `time` on.
    pub fn filter_since(time: i64) -> Value {
        json!({ "metadata": { TIME_FIELD: { "gte": time } } })
    }

    fn fits(&self, text: &str) -> bool {
        self.spans.iter().all(|span| text.get(span.clone()).is_some())
            && self.spans.is_sorted_by(|earlier, later| earlier.end <= later.start)
    }

    /// Withholds what `other` does, too.
    pub fn join(&mut self, other: &Self) {
        self.is_of_fact |= other.is_of_fact;
        self.spans.extend(other.spans.iter().cloned());
        self.spans.sort_by_key(|span| span.start);
        self.spans.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.spans == other.spans && (self.is_empty() || self.is_of_fact == other.is_of_fact)
    }

    pub fn added_to(&self, mut metadata: Value) -> Value {
        (metadata[FIELD], metadata[TIME_FIELD]) = (json!(self), json!(self.at));
        metadata
    }

    /// What may be shown of a copy.
    pub fn shown_of(copy: &wire::Message) -> String {
        Self::on(copy).unwrap_or_default().applied_to(&copy.content)
    }

    pub fn applied_to(&self, text: &str) -> String {
        gist::masked_plain(text, &self.spans)
    }

    /// The parts of `text` that give away a fact, one to a line.
    pub fn giveaways_in(&self, text: &str) -> String {
        let spans = self.spans.iter().filter(|_| self.is_of_fact);
        spans.map(|span| &text[span.clone()]).collect::<Vec<_>>().join("\n")
    }
}

/// Gives a stored message the text that another machine's mark has left of it.
pub fn revise(db: &Connection, destination: i64, key: &str, shown: &Redacted) -> Result<()> {
    let Some(message) = messages::by_key(db, destination, key)?.filter(|stored| stored.content != *shown)
    else {
        return Ok(());
    };
    messages::rewrite(db, message.id, shown, shown, is_spent(shown))?;
    injected::withdraw(db, &LocalId::Message(message.id).to_string())
}

/// Withholds what Honcho has derived from the `giveaways` of the user's message `remote_id`.
pub fn withhold_derived(db: &Connection, remote_id: &str, giveaways: &Redacted) -> Result<()> {
    forgotten::remove_hashed(db, remote_id)?;
    if giveaways.is_empty() {
        return Ok(());
    }
    let gist = Gist::new(giveaways, &Names::of(&forgotten::user_peers(db)?));
    forgotten::add_hashed(db, Cause::Marked, &json!(gist.hashed()), None, Some(remote_id))?;
    Eraser::new(db, giveaways, None)?.remove_what_follows(db)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copy(content: &str, metadata: Value) -> wire::Message {
        let none = String::new;
        let content = content.into();
        wire::Message {
            id: none(),
            peer_id: none(),
            session_id: none(),
            content,
            metadata,
            created_at: none(),
        }
    }

    fn through_honcho(text: &str, mark: &Mark) -> String {
        Mark::shown_of(&copy(text, mark.added_to(json!({}))))
    }

    #[test]
    fn another_machine_is_shown_no_more_than_this_one() {
        for (text, shown, there) in [
            ("Größe zählt. I live in Tromsø. Thanks", Some("Größe zählt. [forgotten] Thanks"), None),
            ("I use npm, but they use pnpm.", Some("[forgotten], but they use pnpm."), None),
            ("我喜欢绿茶。修好它。", Some("[forgotten]修好它。"), None),
            ("As it was.\n\n  Twice.", Some("As it was.\n\n  Twice."), None),
            ("Hi. Try hunter2 there.", Some("Hi. Try [redacted] there."), Some("Hi. [forgotten]")),
            ("Undone.", None, Some("[forgotten]")),
        ] {
            assert_eq!(Some(&*through_honcho(text, &Mark::lacking(text, shown, true))), there.or(shown));
        }
    }

    #[test]
    fn the_marks_of_two_machines_join() {
        let text = "One. Two. Three. Four.";
        let mut mark = Mark::lacking(text, Some("One. Two."), false);
        mark.join(&Mark::lacking(text, Some("Two. Four."), true));
        assert_eq!(through_honcho(text, &mark), "[forgotten] Two. [forgotten] [forgotten]");
        mark.join(&Mark::lacking(text, None, false));
        assert_eq!(mark.giveaways_in(text), text);
    }

    #[test]
    fn a_damaged_mark_withholds_everything() {
        let span = |start: usize, end: usize| json!({ "start": start, "end": end });
        for spans in
            [json!("all"), json!([span(0, 99)]), json!([span(1, 2)]), json!([span(3, 4), span(0, 2)])]
        {
            let metadata = json!({ FIELD: { "spans": spans, "isOfFact": false }, TIME_FIELD: 1 });
            assert_eq!(Mark::shown_of(&copy("é is a letter", metadata)), "[forgotten]", "{spans}");
        }
    }
}

//! The one screen for text that we do not own: Honcho's answers, imports, and the host's history.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::Arc;

use hashlink::LruCache;
use parking_lot::Mutex;
use rusqlite::{Connection, Result};
use serde_json::Value;

use super::gist::{self, Gist, MARKER};
use super::statement::{Names, Statement};
use crate::fact::unqualified;
use crate::redact::Redacted;
use crate::store::forgotten::{self, Cause, Withheld};
use crate::text::fold::{digest, fold};

/// About as many texts as a very long chat has.
const MOST_CLEAN: usize = 20_000;

/// Building one reads every withheld fact, so it is kept until they change.
static LATEST: Mutex<Option<Arc<Screen>>> = Mutex::new(None);

/// Where a text is from, which decides what applies to it.
#[derive(Clone, Copy)]
pub enum Source {
    /// Honcho's view of the user, on its way to this project.
    Honcho { project: i64 },
    /// The part of that which Honcho has worded itself.
    Derived { project: i64 },
    /// A message of this project, or of an unknown one. What is said after forgetting is new.
    Message { project: Option<i64>, said_at: i64 },
    /// Anything else: whatever was forgotten applies.
    Anywhere,
}

impl Source {
    /// A conclusion in Honcho is lasting if someone saved it.
    pub fn of_conclusion(project: i64, is_lasting: bool) -> Self {
        if is_lasting { Self::Honcho { project } } else { Self::Derived { project } }
    }
}

struct Entry {
    gist: Gist,
    row: Withheld,
}

impl Entry {
    fn applies_to(&self, source: Source) -> bool {
        let holds_in = |project| self.row.project.is_none_or(|own| own == project);
        match (self.row.cause, source) {
            (Cause::Forgotten, Source::Message { project, said_at }) => {
                project.is_none_or(holds_in) && said_at <= self.row.until
            }
            (Cause::Forgotten, _)
            | (Cause::Replaced, Source::Honcho { .. })
            | (Cause::Replaced | Cause::Marked, Source::Derived { .. }) => true,
            (Cause::Scoped, Source::Honcho { project } | Source::Derived { project }) => !holds_in(project),
            _ => false,
        }
    }

    fn is_stated_by(&self, sentence: &Statement) -> bool {
        let is_marked = self.row.cause == Cause::Marked;
        self.gist.matches(sentence, if is_marked { Statement::follows_from } else { Statement::states })
    }
}

pub struct Screen {
    pub revision: i64,
    pub names: Names,
    entries: Vec<Entry>,
    /// The entries that have each word, and each whole text. So the cost follows the text, not the list.
    by_key: HashMap<String, Vec<usize>>,
    /// Saved facts that say a withheld one and more, such as its correction.
    outliving: Vec<Gist>,
    message_ids: HashSet<String>,
    /// Facts that were forgotten on another machine, with when. Only their very words can be recognised.
    digests: HashMap<String, i64>,
    /// The entries whose words are not kept. Saving a fact again cannot lift one, so they apply only to
    /// what Honcho has derived.
    hashed: Option<Box<Screen>>,
    /// Hashes of history that has passed before.
    clean: (RandomState, Mutex<LruCache<u64, ()>>),
}

impl Screen {
    pub fn load(db: &Connection) -> Result<Arc<Self>> {
        let revision = forgotten::revision(db)?;
        if let Some(screen) = LATEST.lock().clone().filter(|screen| screen.revision == revision) {
            return Ok(screen);
        }
        let names = Names::of(&forgotten::user_peers(db)?);
        let outliving = forgotten::outliving(db)?.iter().map(|fact| Gist::new(fact, &names)).collect();
        let message_ids = forgotten::message_ids(db)?.into_iter().collect();
        let digests = forgotten::digests(db)?.into_iter().collect();
        let hashed: Vec<_> = (forgotten::hashed(db)?.into_iter())
            .filter_map(|row| Some(Entry { gist: serde_json::from_str(&row.content).ok()?, row }))
            .collect();
        let hashed = (!hashed.is_empty()).then(|| Box::new(Self::with(hashed, Names::default())));
        let screen = Self {
            revision,
            outliving,
            message_ids,
            digests,
            hashed,
            ..Self::of(forgotten::withheld(db)?, names)
        };
        Ok(LATEST.lock().insert(Arc::new(screen)).clone())
    }

    pub fn of(rows: Vec<Withheld>, names: Names) -> Self {
        let entries = rows.into_iter().map(|row| Entry { gist: Gist::new(&row.content, &names), row });
        Self::with(entries.collect(), names)
    }

    fn with(entries: Vec<Entry>, names: Names) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for (at, Entry { gist, .. }) in entries.iter().enumerate() {
            for key in gist.keys().chain([gist.folded.as_str()]).collect::<HashSet<_>>() {
                by_key.entry(key.to_owned()).or_default().push(at);
            }
        }
        let clean = (RandomState::new(), Mutex::new(LruCache::new(MOST_CLEAN)));
        Self {
            revision: 0,
            names,
            entries,
            by_key,
            outliving: Vec::new(),
            message_ids: HashSet::new(),
            digests: HashMap::new(),
            hashed: None,
            clean,
        }
    }

    /// Whether this id, ours or Honcho's, names a message that is not to be shown as it was.
    pub fn has_message(&self, id: &str) -> bool {
        self.message_ids.contains(id)
    }

    fn candidates<'a>(
        &'a self,
        keys: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = (usize, &'a Entry)> {
        let mut found: Vec<_> = keys.filter_map(|key| self.by_key.get(key)).flatten().collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|at| (*at, &self.entries[*at]))
    }

    /// The positions of the entries that one sentence states.
    fn stated(&self, sentence: &Statement, text: &str, source: Source) -> Vec<usize> {
        let positions = self.matching(sentence, &fold(text), source);
        if positions.is_empty() || self.outlives(sentence) { Vec::new() } else { positions }
    }

    fn matching(&self, sentence: &Statement, folded: &str, source: Source) -> Vec<usize> {
        let is_stated = |(_, entry): &(usize, &Entry)| {
            entry.applies_to(source) && (entry.gist.folded == folded || entry.is_stated_by(sentence))
        };
        self.candidates(sentence.keys().chain([folded])).filter(is_stated).map(|(at, _)| at).collect()
    }

    fn outlives(&self, sentence: &Statement) -> bool {
        let mut facts = self.outliving.iter().filter_map(Gist::whole);
        facts.any(|fact| sentence.len() >= fact.len() && sentence.states(fact))
    }

    fn states_hashed(&self, sentence: &Statement, text: &str, source: Source) -> bool {
        let hashed = self.hashed.as_ref().filter(|_| matches!(source, Source::Derived { .. }));
        hashed.is_some_and(|hashed| !hashed.matching(&sentence.hashed(), &digest(text), source).is_empty())
            && !self.outlives(sentence)
    }

    fn spans(&self, text: &str, source: Source) -> Vec<Range<usize>> {
        if self.is_empty() {
            return Vec::new();
        }
        if self.has_digest_of(text, source) {
            return std::iter::once(0..text.len()).collect();
        }
        gist::spans(text, &self.names, |sentence, text| self.is_stated(sentence, text, source))
    }

    fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.digests.is_empty() && self.hashed.is_none()
    }

    fn is_stated(&self, sentence: &Statement, text: &str, source: Source) -> bool {
        self.has_digest_of(text, source)
            || !self.stated(sentence, text, source).is_empty()
            || self.states_hashed(sentence, text, source)
    }

    fn has_digest_of(&self, text: &str, source: Source) -> bool {
        let said_at = if let Source::Message { said_at, .. } = source { said_at } else { i64::MIN };
        !self.digests.is_empty() && self.digests.get(&digest(text)).is_some_and(|until| said_at <= *until)
    }

    /// Whether any of `text` states a withheld fact.
    pub fn withholds(&self, text: &str, source: Source) -> bool {
        !self.spans(unqualified(text).1, source).is_empty()
    }

    /// `text` with a marker in place of each sentence that states a withheld fact.
    pub fn mask(&self, text: &Redacted, source: Source) -> Redacted {
        gist::masked(text, &self.spans(text, source))
    }

    /// The same for the messages of a turn, in order. `about` gathers what its prompt states, which
    /// the rest of the turn then gives away with less.
    pub fn mask_in_turn(
        &self,
        text: &Redacted,
        source: Source,
        is_prompt: bool,
        about: &mut TurnTopics,
    ) -> Redacted {
        if self.is_empty() {
            return text.clone();
        }
        if is_prompt {
            about.0.clear();
            gist::spans(text, &self.names, |sentence, text| {
                about.0.extend(self.stated(sentence, text, source));
                false
            });
        }
        let is_match = |sentence: &Statement, text: &str| {
            about.0.iter().any(|at| self.entries[*at].gist.matches(sentence, Statement::mentions))
                || self.is_stated(sentence, text, source)
        };
        gist::masked(text, &gist::spans(text, &self.names, is_match))
    }

    /// The forgotten facts that `fact` would bring back in `project`, by their rows.
    pub fn forgotten_as(&self, fact: &Gist, project: i64) -> Vec<i64> {
        let source = Source::Message { project: Some(project), said_at: i64::MIN };
        let entries = self.candidates(fact.keys().chain([fact.folded.as_str()])).map(|(_, entry)| entry);
        entries
            .filter(|entry| entry.applies_to(source) && entry.gist.is_same_as(fact))
            .map(|entry| entry.row.id)
            .collect()
    }

    /// The first part of a new `text` that would bring a forgotten fact back, in any project.
    pub fn forgotten_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        if self.is_empty() {
            return None;
        }
        let holds_one = |sentence: &Statement, text: &str| {
            let folded = fold(text);
            let is_held = |(_, entry): (usize, &Entry)| {
                let is_in = |sentence| entry.gist.matches(sentence, Statement::holds);
                let mut standing = self.outliving.iter().filter_map(Gist::whole);
                entry.applies_to(Source::Anywhere)
                    && (entry.gist.folded == folded || is_in(sentence))
                    && !standing
                        .any(|fact| is_in(fact) && sentence.len() >= fact.len() && sentence.states(fact))
            };
            self.has_digest_of(text, Source::Anywhere)
                || self.candidates(sentence.keys().chain([folded.as_str()])).any(is_held)
        };
        let sentence = gist::spans(text, &self.names, holds_one).into_iter().next().map(|span| &text[span]);
        // It may be spread over several sentences or lines.
        sentence.or_else(|| holds_one(&Statement::new(text, &self.names), text).then_some(text))
    }

    /// Whether `sentence` has to do with anything that is forgotten or replaced.
    pub(super) fn bears_on(&self, sentence: &Statement) -> bool {
        let mut entries = self
            .candidates(sentence.keys())
            .map(|(_, entry)| entry)
            .filter(|entry| entry.row.cause != Cause::Scoped);
        entries.any(|entry| {
            entry.gist.matches(sentence, Statement::mentions)
                || entry.gist.matches(sentence, Statement::echoes)
        })
    }

    /// A text of a chat's history, which may be one of our tools' results, without what is forgotten.
    pub fn mask_history(&self, text: String) -> String {
        let (hasher, clean) = &self.clean;
        let hash = hasher.hash_one(&text);
        if clean.lock().get(&hash).is_some() {
            return text;
        }
        let mut value = match serde_json::from_str(&text) {
            Ok(result @ Value::Object(_)) => result,
            _ => Value::String(text.clone()),
        };
        if !self.mask_value(&mut value) {
            clean.lock().insert(hash, ());
            return text;
        }
        if let Value::String(masked) = value { masked } else { format!("{value:#}") }
    }

    /// Says whether anything changed.
    fn mask_value(&self, value: &mut Value) -> bool {
        match value {
            Value::String(text) => {
                let spans = self.spans(text, Source::Anywhere);
                *text = gist::masked_plain(text, &spans);
                !spans.is_empty()
            }
            Value::Object(item)
                if item.get("id").and_then(Value::as_str).is_some_and(|id| self.has_message(id)) =>
            {
                item.insert("content".into(), MARKER.into());
                true
            }
            Value::Object(fields) => {
                fields.values_mut().fold(false, |changed, value| self.mask_value(value) | changed)
            }
            Value::Array(items) => {
                items.iter_mut().fold(false, |changed, value| self.mask_value(value) | changed)
            }
            _ => false,
        }
    }
}

/// The forgotten facts that a turn's prompt states.
#[derive(Default)]
pub struct TurnTopics(Vec<usize>);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact::Redactor;

    fn screen(cause: Cause, content: &str, project: Option<i64>) -> Screen {
        Screen::of(
            vec![Withheld { id: 1, cause, content: content.into(), project, until: 100 }],
            Names::of(&["ann".into()]),
        )
    }

    #[test]
    fn a_correction_outlives_the_fact_that_it_contains() {
        let mut screen = screen(Cause::Forgotten, "Prefers tabs.", None);
        screen.outliving.push(Gist::new("Prefers tabs in Makefiles only.", &screen.names));
        assert_eq!(
            screen.mask_history("Ann prefers tabs. She prefers tabs in Makefiles only.".into()),
            "[forgotten] She prefers tabs in Makefiles only."
        );
    }

    #[test]
    fn a_new_text_holds_a_forgotten_fact_whatever_else_it_says() {
        const HOME: &str = "Ann lives at 12 Elm Grove in Bristol.";
        for (fact, text, expected) in [
            (HOME, "Ann lives at 12 Elm Grove in Bristol and works from home on Fridays.", true),
            (HOME, "Parcels for Ann go to 12 Elm Grove, by the side door.", true),
            (HOME, "Street: Elm Grove\nNumber: 12\nCity: Bristol", true),
            (HOME, "Ann gave a talk in Bristol.", false),
            ("Ann is pregnant.", "Ann likes tea and is pregnant.", true),
            ("Prefers tabs.", "Writes Go, prefers tabs and hates YAML.", true),
            ("Prefers tabs.", "Prefers spaces over tabs.", false),
            ("Ann's manager is Priya Nandakumar.", "Priya Nandakumar reviews billing.", false),
        ] {
            assert_eq!(
                screen(Cause::Forgotten, fact, Some(1)).forgotten_in(text).is_some(),
                expected,
                "{text}"
            );
            assert_eq!(screen(Cause::Replaced, fact, None).forgotten_in(text), None);
        }
    }

    #[test]
    fn a_standing_fact_excuses_only_the_forgotten_one_that_it_holds() {
        let mut screen = screen(Cause::Forgotten, "Ann lives in Tromsø.", None);
        let text = "Ann prefers tabs in Makefiles and lives in Tromsø.";
        screen.outliving.push(Gist::new("Ann prefers tabs in Makefiles.", &screen.names));
        assert_eq!(screen.forgotten_in(text), Some(text));
        screen.outliving.push(Gist::new(text, &screen.names));
        assert_eq!(screen.forgotten_in(text), None);
    }

    #[test]
    fn each_cause_applies_where_it_should() {
        let message = |project, said_at| Source::Message { project: Some(project), said_at };
        for (cause, project, source, expected) in [
            (Cause::Forgotten, None, message(2, 100), true),
            (Cause::Forgotten, None, message(2, 101), false),
            (Cause::Forgotten, Some(1), message(2, 100), false),
            (Cause::Forgotten, None, Source::Anywhere, true),
            (Cause::Replaced, None, Source::Honcho { project: 1 }, true),
            (Cause::Replaced, None, Source::Anywhere, false),
            (Cause::Scoped, Some(1), Source::Honcho { project: 1 }, false),
            (Cause::Scoped, Some(1), Source::Honcho { project: 2 }, true),
        ] {
            let screen = screen(cause, "Push straight to main", project);
            assert_eq!(
                screen.withholds("ann pushes straight to main", source),
                expected,
                "{cause:?} {project:?}"
            );
        }
    }

    #[test]
    fn only_the_clause_that_states_it_goes() {
        let text = Redactor::default().text("Tidy up.\nI use npm, but the team is on pnpm.\n\nThanks");
        let masked = screen(Cause::Forgotten, "User uses npm", None).mask(&text, Source::Anywhere);
        assert_eq!(&*masked, "Tidy up.\n[forgotten], but the team is on pnpm.\n\nThanks");
    }
}

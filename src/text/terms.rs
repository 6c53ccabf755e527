//! The terms that search by words matches on.
//!
//! A word is stemmed, without its accents. An identifier counts whole and by its parts, so
//! `parse_config` finds `parseConfig` and "config". Unspaced scripts go by pairs of characters.
//!
//! A few words are too few to tell Spanish from Portuguese, so no stemmer could be chosen for them.
//! Words that are not English also match by how they start, and by what a compound has inside it.
//!
//! Stores keep these terms, so changing a rule here needs a migration that indexes again.

use std::fmt;
use std::hash::Hasher;

use rust_stemmers::{Algorithm, Stemmer};

use super::real;
use super::stop_words::{self, StopWord, is_stop_character};
use super::words::{self, Language, is_unspaced};

/// Longer runs are encoded data, which nobody asks about.
const LONGEST_WORD: usize = 64;
/// How many first letters two words share, and how much of a match that is.
const STARTS: [(usize, f32); 3] = [(4, 0.6), (5, 0.8), (7, 1.0)];
/// A part of a compound is known by this many letters, and follows at least [`SHORTEST_HEAD`].
const PART: usize = 5;
const SHORTEST_HEAD: usize = 4;
const PART_WEIGHT: f32 = 0.8;

/// A term is kept as a hash: it cannot be read as query syntax, and the index holds no text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Term(pub u32);

#[derive(Clone, Copy)]
enum Kind {
    Stem,
    Start,
    Inside,
    Root,
}

impl Term {
    #[expect(clippy::cast_possible_truncation, reason = "a hash")]
    fn new(kind: Kind, text: &str) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(&[kind as u8]);
        hasher.write(text.as_bytes());
        let hash = hasher.finish();
        Self((hash ^ (hash >> 32)) as u32)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

#[derive(Clone)]
pub struct Occurrence {
    pub term: Term,
    /// The byte at which its word starts.
    pub at: usize,
    /// A whole identifier, which is telling even alone.
    pub identifier: bool,
    /// The word, if it is one that may be inflected or compounded.
    letters: Option<String>,
}

impl Occurrence {
    fn starts(&self) -> impl Iterator<Item = (&str, f32)> {
        let word = self.letters.as_deref().unwrap_or_default();
        // All that "baza", "bazy" and "bazie" share.
        let short = Some(self.root()).filter(|root| root.chars().count() == 3 && root.len() < word.len());
        let starts = STARTS.iter().filter_map(move |&(length, weight)| Some((first(word, length)?, weight)));
        starts.chain(short.map(|root| (root, STARTS[1].1)))
    }

    /// Without the vowels at its end, which in many languages are all that inflects.
    fn root(&self) -> &str {
        let word = self.letters.as_deref().unwrap_or_default();
        word.trim_end_matches('σ').trim_end_matches(|c| "aeiouyаеиоуыюяαεηιου".contains(c))
    }

    /// Two words with one such root match in full. A longer one has a start that does.
    fn whole_root(&self) -> Option<Term> {
        let is_telling = (STARTS[0].0..STARTS[2].0).contains(&self.root().chars().count());
        is_telling.then(|| Term::new(Kind::Root, self.root()))
    }

    fn insides(&self) -> impl Iterator<Item = &str> {
        let word = self.letters.as_deref().unwrap_or_default();
        word.char_indices().skip(SHORTEST_HEAD).filter_map(|(at, _)| first(&word[at..], PART))
    }

    /// What to look up for the word's other forms, each with how much of a match it is.
    pub fn variants(&self) -> Vec<(Term, f32)> {
        let starts = self.starts().map(|(start, weight)| (Term::new(Kind::Start, start), weight));
        // Inside never meets inside, or all words with one ending would match.
        let as_part = self.letters.as_deref().and_then(|word| first(word, PART));
        let as_part = as_part.map(|start| (Term::new(Kind::Inside, start), PART_WEIGHT));
        let parts = self.insides().map(|part| (Term::new(Kind::Start, part), PART_WEIGHT));
        starts.chain(self.whole_root().map(|root| (root, 1.0))).chain(as_part).chain(parts).collect()
    }
}

fn first(word: &str, letters: usize) -> Option<&str> {
    word.char_indices().nth(letters - 1).map(|(at, c)| &word[..at + c.len_utf8()])
}

/// What a text is indexed under, sorted.
#[derive(Clone, Debug)]
pub struct Terms {
    /// One for each of its words, repeats included.
    pub stems: Vec<Term>,
    /// What other forms of those words look up.
    pub variants: Vec<Term>,
}

impl Terms {
    pub fn of(text: &str) -> Self {
        let language = words::language(text);
        let found = occurrences_in(text, language);
        let mut variants = Vec::new();
        for word in found.iter().filter(|_| language == Language::Other) {
            variants.extend(word.starts().map(|(start, _)| Term::new(Kind::Start, start)));
            variants.extend(word.whole_root());
            variants.extend(word.insides().map(|part| Term::new(Kind::Inside, part)));
        }
        let mut stems: Vec<_> = found.iter().map(|word| word.term).collect();
        stems.sort_unstable();
        variants.sort_unstable();
        Self { stems, variants }
    }

    pub fn count(&self, term: Term) -> usize {
        let count = |terms: &[Term]| {
            terms[terms.partition_point(|&other| other < term)..]
                .iter()
                .take_while(|&&other| other == term)
                .count()
        };
        count(&self.stems) + count(&self.variants)
    }
}

/// How many terms two sorted lists have in common.
pub fn shared(one: &[Term], other: &[Term]) -> usize {
    let (mut a, mut b, mut shared) = (0, 0, 0);
    while a < one.len() && b < other.len() {
        let (x, y) = (one[a].0, other[b].0);
        (a, b, shared) = (a + usize::from(x <= y), b + usize::from(y <= x), shared + usize::from(x == y));
    }
    shared
}

/// From 0 to 1, for two sorted lists.
pub fn likeness(one: &[Term], other: &[Term]) -> f32 {
    real(shared(one, other)) / real(one.len() * other.len()).sqrt().max(1.0)
}

pub fn occurrences(text: &str) -> Vec<Occurrence> {
    occurrences_in(text, words::language(text))
}

fn occurrences_in(text: &str, language: Language) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for span in words::spans(text) {
        let (at, word) = (span.start, &text[span]);
        if word.starts_with(is_unspaced) {
            push_pairs(&mut found, word, at);
        } else if word.chars().nth(LONGEST_WORD).is_none() {
            push_word(&mut found, word, at, language);
        }
    }
    found
}

fn push_pairs(found: &mut Vec<Occurrence>, run: &str, mut at: usize) {
    for piece in run.split_inclusive(is_stop_character) {
        let word = piece.trim_end_matches(is_stop_character);
        let pairs = word.char_indices().filter_map(|(start, _)| Some((start, first(&word[start..], 2)?)));
        let alone = (word.chars().count() == 1).then_some((0, word));
        found.extend(pairs.chain(alone).map(|(start, pair)| Occurrence {
            term: Term::new(Kind::Stem, pair),
            at: at + start,
            identifier: false,
            letters: None,
        }));
        at += piece.len();
    }
}

fn push_word(found: &mut Vec<Occurrence>, word: &str, at: usize, language: Language) {
    let parts = parts_of(word);
    if parts.len() > 1 {
        found.push(Occurrence { term: stem(&parts.concat()), at, identifier: true, letters: None });
    }
    for part in parts.into_iter().filter(|part| part.chars().nth(1).is_some()) {
        if stop_words::classify(&part)
            .is_none_or(|kind| kind == StopWord::Ambiguous && language != Language::Other)
        {
            let inflects = language != Language::English && part.chars().all(char::is_alphabetic);
            found.push(Occurrence {
                term: stem(&part),
                at,
                identifier: false,
                letters: inflects.then_some(part),
            });
        }
    }
}

fn stem(word: &str) -> Term {
    let is_cyrillic = word.starts_with(|c| matches!(c, '\u{0400}'..='\u{04ff}'));
    let stemmer = Stemmer::create(if is_cyrillic { Algorithm::Russian } else { Algorithm::English });
    Term::new(Kind::Stem, &stemmer.stem(word))
}

/// Splits at underscores and where lower case meets upper case.
fn parts_of(word: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let (mut start, mut after_lower) = (0, false);
        for (at, c) in piece.char_indices() {
            if after_lower && c.is_uppercase() {
                parts.push(words::plain(&piece[start..at]));
                start = at;
            }
            after_lower = c.is_lowercase();
        }
        parts.push(words::plain(&piece[start..]));
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the words of `asked` find `said`.
    fn matched(asked: &str, said: &str) -> usize {
        let said = Terms::of(said);
        let finds = |word: &&Occurrence| {
            said.stems.contains(&word.term)
                || word.variants().iter().any(|(term, _)| said.variants.contains(term))
        };
        occurrences(asked).iter().filter(finds).count()
    }

    #[test]
    fn texts_share_the_terms_that_a_reader_would_expect() {
        for (one, other, shared) in [
            ("deploying databases", "We deploy the database", 2),
            ("parse_config", "parseConfig()", 3),
            ("TypeScript", "typescript", 1),
            ("我们用什么数据库", "这个项目的数据库是Postgres", 2),
            ("データベースは何ですか", "データベースを使います", 5),
            ("我的猫", "猫很可爱", 1),
            ("what do you want", "do what you want", 0),
            ("the interface", "an interesting internal matter", 0),
            ("the MIT license", "It is under MIT", 1),
        ] {
            assert_eq!(matched(one, other), shared, "{one} / {other}");
        }
    }

    #[test]
    fn a_word_finds_its_other_forms_in_any_european_language() {
        for (asked, said, shared) in [
            ("Как запустить миграцию?", "Миграции запускаем только через make", 2),
            ("migración", "Las migraciones van aparte", 1),
            ("configuracion", "La configuración está en Vault", 1),
            ("configuracio\u{301}n", "La configuración está en Vault", 1),
            ("Comment déployer ?", "Les déploiements se font le lundi", 1),
            ("Wo ist die Verbindung?", "Die Datenbankverbindungen sind begrenzt", 1),
            ("Rechnungsnummer", "Die Nummer ist fortlaufend", 1),
            ("Größe", "Die GRÖSSE ist fest", 1),
            ("Qual è la porta?", "Le porte sono chiuse", 1),
            ("Gdzie jest baza?", "Hasło do bazy jest w sejfie", 1),
            ("Hoe werkt de wachtrij?", "De berichtenwachtrij is niet duurzaam", 1),
            ("Missä tietokanta on?", "Tietokannan portti ei ole vakio", 1),
            ("Test nasıl çalıştırılır?", "TESTLERİ make ile çalıştırıyoruz", 2),
            ("Πού είναι η βάση;", "Ο κωδικός της βάσης είναι στο νέφος", 1),
            ("las animaciones", "Las migraciones van aparte", 0),
        ] {
            assert_eq!(matched(asked, said), shared, "{asked} / {said}");
        }
    }
}

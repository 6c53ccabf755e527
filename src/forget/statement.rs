//! Whether a sentence says what a fact says, going by its words.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::identity::short_hash;

/// Who a fact can be about, beside the user's own name.
const SUBJECTS: &str = "i me my we our you your user they their he she his her 我 你";
const NEGATIONS: &str = "not no never nor cannot dont doesnt nicht kein keine pas nunca не 不 没";
/// These can stand between a subject and what is said of it.
const LINKS: &str = "a an the am is are was were be been has have had own owns do does did also always still only just really \
    usually mostly currently now m re ve s to longer 的 是 在 了 用 户";
const FILLERS: &str = "and or but so that this these those it its in on at of for with by from as about into over than \
    then there here if when while because will would shall should can could may might must ll d please ok okay yes \
    got noted note said say says mentioned stated told learnt learned remember remembered forget forgot forgotten \
    saved know what which who how why where";
/// These count, and stand between a subject and its object too.
const QUANTITIES: &str = "one two three four five several many some";
const QUESTION_OPENERS: &str = "what which who how why where can could should would do does did";
/// Verbs that mean the same in a fact, and say little without their object.
const PREDICATES: [&str; 4] = [
    "use uses used using",
    "prefer prefers preferred preference like likes liked love loves enjoy enjoys favourite favorite favours favors",
    "live lives lived living based resides reside located",
    "work works worked working employed",
];
const SUFFIXES: [&str; 7] = ["ing", "ies", "ed", "es", "s", "e", "y"];
/// Cutting words short joins most of their forms, in any language.
const STEM_CHARS: usize = 6;
/// So many of a fact's names and numbers give it away in any wording. Two may be just a person's name.
const TELLING_DETAILS: usize = 3;

fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The words by which the user may be named.
#[derive(Default, Clone)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn of(peers: &[String]) -> Self {
        Self(peers.iter().flat_map(|peer| peer.split(['-', '_'])).map(str::to_lowercase).collect())
    }
}

#[derive(Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "each is a feature of its own")]
struct Term {
    stem: String,
    is_predicate: bool,
    /// A name or a number.
    is_particular: bool,
    follows_subject: bool,
    is_negated: bool,
}

impl Term {
    fn could_be_in(&self, lower: &str) -> bool {
        if self.is_predicate {
            return self.stem.split(' ').any(|form| lower.contains(form));
        }
        let key = self.stem.trim_end_matches(['+', '#']).split('\'').next().unwrap_or_default();
        let is_word = |(at, _): (usize, &str)| {
            let after = &lower[at + key.len()..];
            let ending = after.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
            !lower[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
                && (key.len() >= STEM_CHARS || ending.is_empty() || SUFFIXES.contains(&ending))
        };
        let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric());
        lower.contains(key) && (!is_plain || lower.match_indices(key).any(is_word))
    }
}

/// One sentence, or one clause of it.
#[derive(Default, Serialize, Deserialize)]
pub struct Statement {
    terms: Vec<Term>,
    is_personal: bool,
    asks: bool,
}

impl Statement {
    pub fn new(text: &str, names: &Names) -> Self {
        let mut statement = Self::default();
        let (mut follows_subject, mut is_negated) = (false, false);
        for (position, (at, written)) in text.unicode_word_indices().enumerate() {
            let lower = written.to_lowercase().replace('’', "'");
            let (word, clitic) = lower.split_once('\'').unwrap_or((&lower, ""));
            statement.asks |= position == 0 && among(word, QUESTION_OPENERS) && clitic != "t";
            if clitic == "t" || among(word, NEGATIONS) {
                is_negated = true;
            } else if among(word, SUBJECTS) || names.0.contains(word) {
                (statement.is_personal, follows_subject) = (true, clitic.is_empty() || among(clitic, LINKS));
            } else if among(word, FILLERS) {
                follows_subject = false;
            } else if !among(word, LINKS) {
                let predicate = PREDICATES.iter().find(|forms| among(word, forms));
                // C, C++ and C# are three languages.
                let after = &text[at + written.len()..];
                let signs = &after[..after.len() - after.trim_start_matches(['+', '#']).len()];
                let word = if clitic.len() > 2 { clitic } else { word };
                statement.terms.push(Term {
                    stem: predicate.map_or_else(|| stem(word) + signs, |forms| (*forms).to_owned()),
                    is_predicate: predicate.is_some(),
                    is_particular: written.contains(char::is_numeric)
                        || written.chars().skip(usize::from(position == 0)).any(char::is_uppercase),
                    follows_subject,
                    is_negated: std::mem::take(&mut is_negated),
                });
                follows_subject &= among(word, QUANTITIES);
            }
        }
        statement.asks &= text.contains('?') || !statement.terms.first().is_some_and(|term| term.is_negated);
        statement
    }

    /// It compares with other hashed ones as it would with their words.
    pub fn hashed(&self) -> Self {
        let terms = self.terms.iter().map(|term| Term { stem: short_hash(&term.stem), ..*term });
        Self { terms: terms.collect(), ..*self }
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// The starts of its telling words, in lower case. A text that holds none of them cannot match it.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter(|term| !term.is_predicate).map(|term| term.stem.as_str())
    }

    fn has(&self, term: &Term) -> bool {
        self.terms.iter().any(|own| own.stem == term.stem)
    }

    fn shared_with(&self, other: &Self) -> usize {
        let shared = self.terms.iter().filter(|term| other.has(term));
        shared.map(|term| &term.stem).collect::<HashSet<_>>().len()
    }

    /// Whether this says what `fact` says. Another claim on the same topic does not.
    pub fn states(&self, fact: &Self) -> bool {
        let reach = fact.len() * 2 + 4;
        let starts = (0..self.len()).filter(|at| fact.has(&self.terms[*at]));
        !self.asks
            && starts
                .map(|at| &self.terms[at..self.len().min(at + reach)])
                .any(|near| self.states_in(near, fact))
    }

    /// Whether this could have been derived from the sentence `source`, which may say more.
    pub fn follows_from(&self, source: &Self) -> bool {
        self.states(source) || self.len() > 1 && source.states(self)
    }

    /// Whether the text `lower` has enough of this fact's words to state it. It is far quicker than
    /// [`Self::states`], and true wherever that is.
    pub fn could_be_stated_in(&self, lower: &str) -> bool {
        let details = self.terms.iter().filter(|term| term.is_particular);
        let share = if details.clone().count() >= 2 { 2 } else { 3 };
        let spare = (self.len() / share).max(1).min(self.len().saturating_sub(2));
        let mut missing = self.terms.iter().filter(|term| !term.is_particular && !term.could_be_in(lower));
        details.into_iter().all(|term| term.could_be_in(lower)) && missing.nth(spare).is_none()
    }

    fn states_in(&self, near: &[Term], fact: &Self) -> bool {
        let last = near.iter().rposition(|term| fact.has(term)).unwrap_or(0);
        let is_negated = |terms: &[Term]| terms.iter().any(|term| term.is_negated);
        let is_near = |term: &&Term| near.iter().any(|own| own.stem == term.stem);
        let missing: Vec<_> = fact.terms.iter().filter(|term| !is_near(term)).collect();
        let extra: Vec<_> = self.terms.iter().filter(|term| !fact.has(term)).collect();
        let (shared, details) =
            (fact.len() - missing.len(), fact.terms.iter().filter(|t| t.is_particular).count());
        if missing.is_empty() {
            // Two common words also meet by chance, as in "use npm to install it".
            let is_telling = fact.len() > 2 || details == 2 || extra.is_empty() || near[0].follows_subject;
            return is_telling && is_negated(&near[..=last]) == is_negated(&fact.terms);
        }
        // Other words may replace the verb, or whatever stands around a name. Not the object, nor a name.
        let is_reworded = missing.len() == 1 && missing[0].stem == fact.terms[0].stem
            || details >= 2 && shared * 2 >= fact.len()
            || extra.is_empty() && shared * 3 >= fact.len() * 2;
        is_reworded
            && shared >= 2
            && extra.len() <= 1 + usize::from(self.is_personal)
            && (self.is_personal || !fact.is_personal)
            && !missing.iter().chain(&extra).any(|term| term.is_particular)
            && is_negated(&self.terms) == is_negated(&fact.terms)
    }

    /// Whether this has `fact` in it, whatever else it says. It errs towards yes.
    pub fn holds(&self, fact: &Self) -> bool {
        let details = || fact.terms.iter().filter(|term| term.is_particular);
        let shared = details().filter(|term| self.has(term)).count();
        let is_quote = |run: &[Term]| {
            run.iter()
                .zip(&fact.terms)
                .all(|(own, term)| own.stem == term.stem && own.is_negated == term.is_negated)
        };
        self.states(fact)
            || shared >= TELLING_DETAILS && shared * 3 >= details().count() * 2
            || fact.len() > usize::from(!self.is_personal) && self.terms.windows(fact.len()).any(is_quote)
    }

    /// Whether this gives `fact` away, in a turn that is known to be about it.
    pub fn mentions(&self, fact: &Self) -> bool {
        let telling = || fact.terms.iter().filter(|term| !term.is_predicate && self.has(term));
        let others = self.terms.iter().filter(|term| !term.is_predicate && !fact.has(term)).count();
        telling().any(|term| term.is_particular || others <= 1 || self.shared_with(fact) >= 2)
    }

    /// Whether this holds two thirds of the telling words of `fact`, whatever it says with them.
    pub fn echoes(&self, fact: &Self) -> bool {
        let shared = fact.terms.iter().filter(|term| !term.is_predicate && self.has(term)).count();
        shared > 0 && shared * 3 >= fact.keys().count() * 2
    }

    /// Whether the two are on one subject, so that one may be the other's correction.
    pub fn is_close_to(&self, other: &Self) -> bool {
        let shared = self.shared_with(other);
        self.keys().any(|key| other.keys().any(|own| own == key)) && shared * 2 >= self.len().min(other.len())
    }
}

fn stem(word: &str) -> String {
    if word.contains(char::is_numeric) {
        return word.to_owned();
    }
    let bare = SUFFIXES.iter().find_map(|suffix| word.strip_suffix(suffix).filter(|rest| rest.len() >= 3));
    bare.unwrap_or(word).chars().take(STEM_CHARS).collect()
}

/// The parts of a sentence that could each stand alone.
pub fn clauses(sentence: &str) -> Vec<Range<usize>> {
    const OPENERS: &str = "i we it and but so they you he she";
    let opens = |rest: &str| {
        rest.unicode_words()
            .next()
            .is_some_and(|word| among(word.to_lowercase().split(['\'', '’']).next().unwrap_or(""), OPENERS))
    };
    let breaks = sentence.char_indices().filter(|&(at, c)| match c {
        ';' | '；' | '—' | '，' => true,
        ',' => sentence[at + 1..].starts_with(' ') && opens(&sentence[at + 1..]),
        _ => false,
    });
    let mut start = 0;
    let mut parts: Vec<_> =
        breaks.map(|(at, c)| std::mem::replace(&mut start, at + c.len_utf8())..at).collect();
    parts.push(start..sentence.len());
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statement(text: &str) -> Statement {
        Statement::new(text, &Names::of(&["user-ann".into()]))
    }

    #[test]
    fn a_restatement_is_told_from_another_claim_on_the_topic() {
        let cases: [(&str, &[&str], &[&str]); 8] = [
            (
                "User uses npm",
                &[
                    "I use npm.",
                    "ann uses NPM as their package manager",
                    "I'm still using npm for all of it",
                    "Use npm",
                ],
                &[
                    "npm install fails",
                    "Use npm to install lodash",
                    "I'll use npm to add it",
                    "How do I use npm links?",
                    "I don't use npm",
                    "I no longer use npm",
                    "I use pnpm",
                    "can you use npm to build it",
                ],
            ),
            (
                "Ann's manager is Priya Nandakumar.",
                &[
                    "My manager is Priya Nandakumar.",
                    "Got it, you report to Priya Nandakumar.",
                    "priya nandakumar manages ann",
                ],
                &[
                    "Priya Nandakumar reviews billing",
                    "My manager is Tom Reyes",
                    "The package manager is slow",
                ],
            ),
            (
                "Ann lives in Tromsø",
                &["We learnt that ann lives in tromsø.", "The user is based in Tromsø"],
                &["Ann visited Tromsø in 2019", "Ann lives in Oslo"],
            ),
            (
                "The staging database listens on port 5433",
                &[
                    "staging database: port 5433",
                    "Note that the staging database is listening on port 5433 since May",
                ],
                &[
                    "The staging database listens on port 6100",
                    "The production database listens on port 5433 and on a socket too",
                ],
            ),
            (
                "Prefers tabs for indentation in Go files",
                &["ann likes to indent Go files with tabs"],
                &["Prefers spaces for indentation in Go files"],
            ),
            ("User is allergic to peanuts", &["ann has a peanut allergy"], &["The cart lists peanuts"]),
            ("User writes C", &["I write C"], &["I write C++"]),
            ("用户喜欢绿茶。", &["我喜欢绿茶和咖啡"], &["我喜欢咖啡", "我不喜欢绿茶"]),
        ];
        for (fact, same, other) in cases {
            for (sentence, expected) in
                same.iter().map(|it| (it, true)).chain(other.iter().map(|it| (it, false)))
            {
                assert_eq!(statement(sentence).states(&statement(fact)), expected, "{fact} / {sentence}");
                assert!(!expected || statement(fact).could_be_stated_in(&sentence.to_lowercase()));
            }
        }
    }

    const WORDS: &str = "(I|Ann|the|not|uses|likes|based|tab|tabs|table|stable|Go|C\\+\\+|5433|l'école|allergy|allergic|Priya|TROMSØ|绿|茶|v1\\.2|copies|copy)[ ,]";

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config::with_cases(2_000))]
        #[test]
        fn the_quick_test_rules_out_no_restatement(
            fact in proptest::collection::vec(WORDS, 1..7),
            changes in proptest::collection::vec(proptest::option::weighted(0.25, WORDS), 7),
        ) {
            let sentence: String = fact.iter().zip(&changes).map(|(word, other)| other.as_ref().unwrap_or(word).as_str()).collect();
            let fact = statement(&fact.concat());
            assert!(!statement(&sentence).states(&fact) || fact.could_be_stated_in(&sentence.to_lowercase()));
        }
    }

    #[test]
    fn the_quick_test_rules_out_text_with_too_few_of_the_words() {
        for (fact, text) in [
            ("Ann prefers tabs", "i prefer a stable table"),
            ("The staging database listens on port 5433", "the staging database listens on a port"),
            ("Deploys go out from the release branch on weekdays", "the release is on its branch"),
        ] {
            assert!(!statement(fact).could_be_stated_in(text), "{fact} / {text}");
        }
    }

    #[test]
    fn in_its_own_turn_less_gives_a_fact_away() {
        for (fact, sentence, expected) in [
            ("User has type 2 diabetes", "I'm diabetic.", true),
            ("Ann's manager is Priya Nandakumar", "Shall I copy Priya on the release mail?", true),
            ("User uses npm", "I use pnpm now", false),
            ("User uses npm", "Also run npm audit on the cart.", false),
        ] {
            assert_eq!(statement(sentence).mentions(&statement(fact)), expected, "{fact} / {sentence}");
        }
    }
}

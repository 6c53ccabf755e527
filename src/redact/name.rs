//! What a variable, field, header, flag or word holds, judging by its name.

use std::sync::LazyLock;

use fnv::FnvHashMap;

use super::slices::{head, leading, line_before, tail, trailing};
use super::spelling::is_common;
pub use super::tables::names::Kind;
use super::tables::names::{FACTS, GLUED, NAMES, PHRASES, Row, SWITCHES, VARIANTS, When};
use super::tables::words::{COPULAS, GRAMMAR, LEADS, NARROWING};
use super::tokens::{is_unspaced, segments, tokens};
use super::word_list::WordList;

/// For each last word its rows, with the words that a row's condition asks for.
static ROWS: LazyLock<FnvHashMap<&str, Vec<(&Row, WordList)>>> = LazyLock::new(|| {
    let mut rows = FnvHashMap::<_, Vec<_>>::default();
    for row in NAMES {
        let wanted = if let When::After(words) | When::Near(words) = row.when { words } else { "" };
        for word in row.words.split_whitespace() {
            rows.entry(word).or_default().push((row, WordList::new(wanted)));
        }
    }
    rows
});

/// A telling name where it stands in a text.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub kind: Kind,
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

impl Name<'_> {
    /// Whether it is followed as a word of a sentence is, and not as one of a program.
    pub fn is_spoken(&self) -> bool {
        let rest = self.after.trim_start_matches(['`', '*', '"', '\'', ',', '.', '?', '!', ')']);
        let is_path = self.before.ends_with('/') || self.text.starts_with('.');
        !rest.starts_with(|c: char| c.is_ascii_graphic() && c != ':') && !is_path
            || self.after.starts_with("'s ")
            || self.text.ends_with(is_unspaced)
    }

    /// Whether it only describes the next word, as in "password reset" and "token limit".
    pub fn is_modifier(&self) -> bool {
        let Some(rest) = self.after.strip_prefix(' ') else { return false };
        let next = leading(head(rest, 24), |byte| byte.is_ascii_graphic());
        let next = next.trim_end_matches(['.', ',', ':', ';', '?', '!', ')', '"', '\'']);
        let is_link = [&GRAMMAR, &COPULAS, &LEADS, &NARROWING].iter().any(|list| list.has(next));
        next.len() > 2 && is_common(next) && !is_link && !next.ends_with("ed") && !next.ends_with("ly")
    }
}

/// `before` is the text in front, for names that are written with spaces, as `API key` is.
pub fn classify(name: &str, before: &str) -> Option<Kind> {
    let mut words: Vec<&str> = segments(name).collect();
    while words.len() > 1 && words.last().is_some_and(|word| VARIANTS.has(word)) {
        words.pop();
    }
    let (last, earlier) = words.split_last()?;
    let spaced = before.strip_suffix(' ').map(|it| {
        trailing(tail(it, 16).trim_end_matches(char::is_numeric), |byte| byte.is_ascii_alphabetic())
    });
    let qualifier = earlier.last().copied().or(spaced).unwrap_or(tail(before, 1));
    let is_variable = !earlier.is_empty() && !name.contains(char::is_lowercase);
    if let Some(kind) =
        by_last_word(last, qualifier, is_variable, if earlier.is_empty() { before } else { "" })
    {
        // `showPassword` and `--no-password` take no secret.
        let is_switch = earlier.last().is_some_and(|word| SWITCHES.has(word));
        return kind.map(|kind| if is_switch { kind.min(Kind::Key) } else { kind });
    }
    // `PASSWORD_ADMIN` and `passwordInput` have something to do with one.
    let kind_at = |at: usize| by_last_word(earlier[at], earlier[..at].last().unwrap_or(&""), false, "")?;
    match (0..earlier.len()).filter_map(kind_at).max().filter(|_| !FACTS.has(last))? {
        Kind::Password if is_variable => Some(Kind::Pass),
        Kind::Password => Some(Kind::Token),
        Kind::Secret | Kind::Token if is_variable => Some(Kind::Token),
        Kind::Secret | Kind::Token => Some(Kind::Signature),
        _ => None,
    }
}

/// The first row that fits decides, also when it says that the name is harmless.
#[allow(clippy::option_option, reason = "no row differs from a row without a kind")]
fn by_last_word(word: &str, qualifier: &str, is_variable: bool, before: &str) -> Option<Option<Kind>> {
    let word = word.to_ascii_lowercase();
    // `PGPASSWORD` and `apikey` have their qualifier glued on.
    let unglued = |&(ending, is_clear): &(&str, bool)| {
        let glued = word.strip_suffix(ending)?;
        Some((ROWS.get(ending)?, glued, is_clear || glued.len() > 3 && is_common(glued) && !is_common(&word)))
    };
    let (rows, qualifier, is_clear) = ROWS
        .get(word.as_str())
        .map(|rows| (rows, qualifier, true))
        .or_else(|| GLUED.iter().find_map(unglued))?;
    let fits = |(row, wanted): &&(&Row, WordList)| match row.when {
        When::Always => is_clear,
        When::Variable => is_clear && is_variable,
        When::After(_) => wanted.has(qualifier),
        When::Near(_) => tokens(section(before), 3)
            .any(|it| wanted.has(it.text) || segments(it.text).any(|word| wanted.has(word))),
    };
    rows.iter().find(fits).map(|(row, _)| row.kind)
}

/// The line so far, or at the start of a line what is still open of the lines above.
fn section(before: &str) -> &str {
    let line = line_before(before, 60);
    let starts_line = !line.contains(char::is_alphanumeric);
    trailing(if starts_line { tail(before, 100) } else { line }, |byte| byte != b'}')
}

/// Whether the text speaks of a secret, as the label of a form does.
pub fn is_mentioned(text: &str) -> bool {
    let mut phrases = PHRASES.iter().filter(|row| row.kind >= Kind::Token).flat_map(|row| row.texts);
    text.split(' ')
        .chain(text.contains(' ').then_some(text))
        .any(|word| classify(word, "") >= Some(Kind::Token))
        || (!text.is_ascii() || text.contains(' ')) && phrases.any(|phrase| text.contains(phrase))
}

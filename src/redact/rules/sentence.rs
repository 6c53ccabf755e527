//! The words that follow a secret's name in a sentence, in spaced and unspaced scripts.

use super::named::Name;
use super::{after, first_line, head, is_unspaced, value};
use crate::redact::marker::MARKER;
use crate::redact::vocabulary::Words;

/// How far from its name a secret may stand.
const MOST_WORDS: usize = 12;
const LONGEST_WORD: usize = 300;

static COPULAS: Words =
    Words::new("is s was it's it’s : = -> => → ist lautet es est c'est é è era är er jest là adalah это");
const UNSPACED_COPULAS: [char; 12] = ['是', '为', '為', '成', 'は', 'が', 'を', '：', '는', '은', '가', 'อ'];

/// Without its quotes and punctuation. In an unspaced script, a whole stretch counts as one.
pub struct Word<'a> {
    pub text: &'a str,
    /// The text from the word on, in which code can be told from a password.
    pub onward: &'a str,
    pub is_quoted: bool,
    pub ends_clause: bool,
}

impl Word<'_> {
    pub fn is_copula(&self) -> bool {
        COPULAS.has(self.text) || self.text.ends_with(UNSPACED_COPULAS)
    }
}

/// The words up to the end of the sentence. It goes on to the next line where a value is due.
pub fn after_name(name: Name<'_>) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::new();
    if !is_spoken(name) {
        return words;
    }
    let mut rest = name.after.trim_start_matches(['`', '*', '"', '\'']);
    while words.len() < MOST_WORDS {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || "*(,".contains(c));
        let is_new_line = rest[..rest.len() - start.len()].contains('\n');
        if is_new_line && !words.last().is_some_and(Word::is_copula) && !stands_alone(start) {
            break;
        }
        if start.starts_with("```") {
            rest = after(start, first_line(head(start, 16)));
            continue;
        }
        let quoted = value::quoted(head(start, LONGEST_WORD));
        let text = quoted.unwrap_or_else(|| unquoted(start));
        // A repeat of the name is read on its own, and a marker is the secret already.
        let is_repeat = text == name.text || text.starts_with(is_unspaced) && text.contains(name.text);
        if text.is_empty() || is_repeat || start.starts_with(MARKER) || text == MARKER {
            break;
        }
        rest = after(start, text);
        if quoted.is_some() {
            rest = rest.trim_start_matches(['\\', '"', '\'', '`', '”', '’', '“', '»', '」']);
        }
        let ends_sentence = rest.starts_with(['.', '?', ';', '。', '}']);
        let ends_clause = text.ends_with('!') || !rest.starts_with(' ') || rest.len() == 1;
        words.push(Word { text, onward: quoted.unwrap_or(start), is_quoted: quoted.is_some(), ends_clause });
        if ends_sentence {
            break;
        }
        rest = rest.trim_start_matches([')', ']']);
    }
    words
}

/// Whether the name is followed as a word of a sentence is, and not as one of a program.
pub fn is_spoken(name: Name<'_>) -> bool {
    name.after.starts_with(|c: char| c.is_whitespace() || !c.is_ascii() || ":`*".contains(c))
        || ["'s ", "\" ", "' "].iter().any(|start| name.after.starts_with(start))
        || name.after.starts_with(", ") && name.before.ends_with(' ')
}

/// Whether the line is a code fence, or nothing but a token.
fn stands_alone(text: &str) -> bool {
    let line = first_line(head(text, LONGEST_WORD)).trim_end();
    line.starts_with("```")
        || line.len() >= 16 && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn unquoted(text: &str) -> &str {
    let text = head(text, LONGEST_WORD);
    if text.starts_with(':') {
        &text[..1]
    } else if text.starts_with(is_unspaced) {
        head(text, 90).split(|c: char| !is_unspaced(c) || "「。".contains(c)).next().unwrap_or_default()
    } else {
        value::bare(text).trim_end_matches(['?', '*'])
    }
}

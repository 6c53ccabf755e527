//! Secret values, found again in any letter case and in the spellings that commands give them.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use url::form_urlencoded;

use super::common_words::is_common;
use super::shapes::Shape;
use crate::redact::is_everyday_word;

const SHORTEST: usize = 3;
/// Shorter words and numbers occur by chance.
const SHORTEST_WORD: usize = 5;
const SHORTEST_NUMBER: usize = 4;
/// From here on, a value that is not all letters is found inside a longer word too.
const UNMISTAKABLE: usize = 8;
/// A long key is often quoted by its start, or without its prefix.
const KEY_START: usize = 16;
const KEY_END: usize = 12;
/// What joins the fields of a cookie, a connection string or a compound token.
const JOINERS: [char; 9] = ['=', ';', '&', '|', ',', '!', ':', '.', ' '];
const LONGEST: usize = 4096;
/// In words.
const LONGEST_PHRASE: usize = 4;
const COMMON_NUMBERS: [&str; 9] = ["0000", "1000", "1024", "1234", "3000", "3306", "5432", "6379", "8080"];
/// Beside one of these, a common word in quotes is the password again.
const LOGIN_CUES: [&str; 9] = [
    "passw",
    "passphrase",
    "credential",
    "log in",
    "logged in",
    "login",
    "sign in",
    "signed in",
    "authenticat",
];
const CUE_REACH: usize = 60;
const QUOTES: [char; 3] = ['`', '"', '\''];

/// Where a spelling counts as the secret.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach {
    Anywhere,
    WholeWord,
    /// With as much of the key as stands around it.
    PartOfKey,
    QuotedAsLogin,
}

#[derive(Default, Clone)]
pub struct Values {
    seen: HashSet<String>,
    spellings: Vec<(String, Reach)>,
    /// Built at the first search after a change.
    searcher: OnceLock<Option<AhoCorasick>>,
}

impl Values {
    pub fn len(&self) -> usize {
        self.seen.len()
    }

    /// Gives the shapes of what is new.
    pub fn learn(&mut self, secret: &str) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for value in parts(secret) {
            if !(SHORTEST..=LONGEST).contains(&value.len()) || !self.seen.insert(value.to_owned()) {
                continue;
            }
            let reach = reach_of(value);
            self.spellings.push((value.to_owned(), reach));
            if reach != Reach::QuotedAsLogin {
                self.spellings.extend(respellings(value, reach));
                shapes.push(Shape::of(value));
            }
            self.searcher = OnceLock::new();
        }
        // These get no shape, since a word's shape fits too many others.
        for word in words_of_phrase(secret).filter(|word| self.seen.insert((*word).to_owned())) {
            let reach = if is_everyday_word(word) { Reach::QuotedAsLogin } else { reach_of(word) };
            self.spellings.push((word.to_owned(), reach));
            self.searcher = OnceLock::new();
        }
        shapes
    }

    /// A password that is also an open name counts as a common word does, unless it was a secret before.
    pub fn learn_namesake(&mut self, name: &str) {
        if self.seen.insert(name.to_owned()) {
            self.spellings.push((name.to_owned(), Reach::QuotedAsLogin));
            self.searcher = OnceLock::new();
        }
    }

    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.spellings.is_empty() {
            return Vec::new();
        }
        let searcher = self.searcher.get_or_init(|| {
            (AhoCorasick::builder().ascii_case_insensitive(true))
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .build(self.spellings.iter().map(|(spelling, _)| spelling))
                .ok()
        });
        let Some(searcher) = searcher else { return std::iter::once(0..text.len()).collect() };
        let mut key_end = 0;
        let found = searcher.find_overlapping_iter(text).filter_map(|found| {
            let span = found.range();
            match self.spellings[found.pattern()].1 {
                Reach::Anywhere => Some(span),
                Reach::WholeWord => is_whole_word(text, &span).then_some(span),
                Reach::QuotedAsLogin => is_quoted_as_login(text, &span).then_some(span),
                Reach::PartOfKey => {
                    let before = text.as_bytes().get(key_end..span.start).unwrap_or_default();
                    let start =
                        span.start - before.iter().rev().take_while(|it| it.is_ascii_alphanumeric()).count();
                    if key_end < span.end {
                        key_end = span.end + text[span.end..].bytes().take_while(is_key_byte).count();
                    }
                    Some(start..key_end)
                }
            }
        });
        found.collect()
    }
}

/// The secret, and what may be quoted apart: a key block's lines, the password of `user:password`, and
/// any field that looks like no word.
fn parts(secret: &str) -> Vec<&str> {
    let secret = secret.trim().trim_matches(QUOTES);
    if secret.contains('\n') {
        let lines = secret.lines().map(str::trim);
        return lines.filter(|line| line.len() >= UNMISTAKABLE && !line.starts_with("-----")).collect();
    }
    let password = secret.split_once(':').map(|(_, rest)| rest).filter(|rest| !rest.starts_with("//"));
    let credential = ["Bearer ", "Basic ", "Token "].iter().find_map(|scheme| secret.strip_prefix(scheme));
    let in_sentence = secret.strip_suffix(['.', ',', ';']);
    let fields = secret.split(JOINERS).filter(|field| field.len() > SHORTEST_WORD && looks_random(field));
    [Some(secret), password, credential, in_sentence].into_iter().flatten().chain(fields).collect()
}

/// One word gives away much of a short passphrase, and little of a long one.
fn words_of_phrase(secret: &str) -> impl Iterator<Item = &str> {
    let words = secret.trim().trim_matches(QUOTES).split(' ');
    let is_short = (2..=LONGEST_PHRASE).contains(&words.clone().count()) && !secret.contains('\n');
    words.filter(move |word| is_short && (SHORTEST_NUMBER..=LONGEST).contains(&word.len()))
}

fn looks_random(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(|c: char| c.is_ascii_alphabetic())
}

fn reach_of(value: &str) -> Reach {
    let is_word = value.chars().all(char::is_alphabetic);
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let lowercase = value.to_lowercase();
    let is_everyday = if is_number {
        value.len() < SHORTEST_NUMBER || COMMON_NUMBERS.contains(&value)
    } else {
        value.len() < if is_word { SHORTEST_WORD } else { SHORTEST_NUMBER }
            || is_common(&lowercase)
            || !value.contains(char::is_alphanumeric)
    };
    match value.len() {
        _ if is_everyday => Reach::QuotedAsLogin,
        UNMISTAKABLE.. if !is_word && !is_number => Reach::Anywhere,
        _ => Reach::WholeWord,
    }
}

/// As it stands in a URL, in JSON, on a command line and in base64.
fn respellings(value: &str, reach: Reach) -> Vec<(String, Reach)> {
    let in_url: String = form_urlencoded::byte_serialize(value.as_bytes()).collect();
    let escaped = format!("v={}", value.replace('+', "%2B").replace('&', "%26"));
    let from_url = form_urlencoded::parse(escaped.as_bytes()).map(|(_, value)| value).collect();
    let in_json = value.replace('\\', r"\\").replace('"', "\\\"");
    let in_shell =
        value.chars().flat_map(|c| "!\"#$&'()*;<>?\\`| ".contains(c).then_some('\\').into_iter().chain([c]));
    let mut spellings = vec![
        in_url.replace('+', "%20"),
        in_url,
        from_url,
        in_json,
        in_shell.collect(),
        value.replace('\\', ""),
    ];
    spellings.retain(|spelling| spelling != value && reach_of(spelling) != Reach::QuotedAsLogin);
    spellings.sort();
    spellings.dedup();
    let mut spellings: Vec<_> = spellings.into_iter().map(|spelling| (spelling, reach)).collect();
    if value.len() >= UNMISTAKABLE {
        // Whole groups of three, since the last one changes with a trailing line break.
        let groups = &value.as_bytes()[..(value.len() / 3 * 3).min(KEY_START * 3)];
        spellings.push((BASE64_STANDARD_NO_PAD.encode(groups), Reach::PartOfKey));
    }
    if value.len() > KEY_START && value.bytes().all(|byte| is_key_byte(&byte)) {
        let ends = [&value[..KEY_START], &value[value.len() - KEY_END..]];
        // The end of a phrase such as `my-shop-2024-production` is ordinary text.
        let is_telling = |end: &&str| {
            end.split(['-', '_', '/'])
                .any(|run| run.len() >= UNMISTAKABLE && !run.bytes().all(|it| it.is_ascii_lowercase()))
        };
        spellings.extend(ends.into_iter().filter(is_telling).map(|end| (end.to_owned(), Reach::PartOfKey)));
    }
    spellings
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "for iterator adapters")]
fn is_key_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_+/=".contains(byte)
}

/// A flag's letter may be joined to it, as in `-pswordfish`, and so may an escaped line break.
fn is_whole_word(text: &str, span: &Range<usize>) -> bool {
    let in_word = |c: char| c.is_ascii_alphanumeric();
    let before = &text[..span.start];
    let follows_flag = before.strip_suffix(in_word).is_some_and(|rest| rest.ends_with(['-', '\\']));
    (!before.ends_with(in_word) || follows_flag) && !text[span.end..].starts_with(in_word)
}

fn is_quoted_as_login(text: &str, span: &Range<usize>) -> bool {
    let before = &text[text.floor_char_boundary(span.start.saturating_sub(CUE_REACH))..span.start];
    let sentence = before.rsplit(['\n', '.']).next().unwrap_or_default();
    before.ends_with(QUOTES)
        && text[span.end..].starts_with(QUOTES)
        && LOGIN_CUES.iter().any(|cue| sentence.to_lowercase().contains(cue))
}

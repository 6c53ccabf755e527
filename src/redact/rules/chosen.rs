//! The shapes of passwords that people make up, as they stand out from the words of a sentence.

use crate::redact::look;
use crate::redact::name;
use crate::redact::vocabulary::{self, Words};

/// With a version, or a count, these have a password's shape.
static NUMBERED: Words = Words::new(
    "android angular array bcrypt bootstrap buffer centos chrome column container debian django dotnet error example
     fedora field firefox input issue item laravel line macos mysql nextjs number option oracle outlook postgres
     postgresql rails react release result safari server spring sprint status string table ticket ubuntu
     value version webpack windows worker",
);

/// Like a password, and not like an email address, a path or an option.
pub fn is_chosen(value: &str) -> bool {
    let is_email = value.split_once('@').is_some_and(|(_, host)| host.contains('.'));
    // In `Wat(hd0g` the bracket is a letter, and no call.
    let is_rest_of_word = |rest: &str| {
        rest.contains(char::is_numeric)
            && rest.chars().all(char::is_alphanumeric)
            && rest.ends_with(char::is_alphabetic)
    };
    look::is_password_like(value)
        && !is_email
        && !value.contains([' ', '='])
        && value.split_once('(').is_none_or(|(_, rest)| is_rest_of_word(rest))
        && !value.starts_with('-')
        // A selector or an anchor has no digit so early.
        && value.strip_prefix('#').is_none_or(|rest| rest.starts_with(char::is_numeric))
}

/// The commonest way to make one up, and rarely a name in a program: `vagabond5`, `qwerty123!`.
pub fn is_word_and_number(value: &str) -> bool {
    let value = value.trim_end_matches('!');
    let word = value.trim_end_matches(|c: char| c.is_ascii_digit());
    word.len() >= 6
        && word.len() < value.len()
        && word.bytes().all(|byte| byte.is_ascii_lowercase())
        && name::classify(word, "").is_none()
        && look::is_password_like(value)
}

/// `stormy-petrel-ninety`, as password managers make them.
pub fn is_hyphenated_phrase(value: &str) -> bool {
    let words = || value.split('-');
    words().all(|word| word.chars().all(char::is_alphabetic))
        && words().filter(|word| word.len() >= 3 && !vocabulary::is_ordinary(word)).count() >= 3
        && name::classify(value, "").is_none()
}

pub fn is_jumble(value: &str) -> bool {
    value.len() >= 8 && value.chars().skip(1).any(char::is_uppercase) && look::is_wordless(value)
}

/// `Blue@Ocean5`, `Tortoise_81`, `banana123`; but not `Windows11`, `react@18`, `sha256` or `LoginForm2`.
pub fn is_made_up(word: &str) -> bool {
    const SYMBOLS: [char; 8] = ['!', '@', '#', '$', '%', '^', '&', '*'];
    let is_split =
        word.starts_with(char::is_uppercase) && word.trim_end_matches('!').contains(['!', '$', '%']);
    if !(7..=40).contains(&word.len())
        || !word.starts_with(char::is_alphabetic)
        || !(word.contains(char::is_numeric) || is_split)
        || !word.chars().all(|c| c.is_alphanumeric() || SYMBOLS.contains(&c) || matches!(c, '_' | '-'))
        || !look::is_password_like(word)
    {
        return false;
    }
    if is_respelled(word) {
        return true;
    }
    let word = word.trim_end_matches('!');
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let (digits, is_capital) = (word.len() - stem.len(), stem.starts_with(char::is_uppercase));
    if stem.contains(SYMBOLS) {
        // A package's version, or an issue's number.
        return is_capital && stem.len() > 4 || !stem.ends_with(['@', '#']);
    }
    let stem = if is_capital { stem.trim_end_matches(['_', '-']) } else { stem };
    stem.len() >= 5
        && stem.chars().skip(1).all(char::is_lowercase)
        && (digits >= 2 || is_capital && stem.len() >= 7)
        && !NUMBERED.has(stem)
        && name::classify(stem, "").is_none()
}

/// `Blueberry_Muffin`, `john.smith.1975`; but not `req.body.password`, `DB_LOGIN` or `config.yml`.
pub fn is_joined_words(value: &str) -> bool {
    let words = || value.split(['_', '.', '-']);
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().skip(1).all(|c| c.is_lowercase() || c.is_numeric());
    let is_of_program = |word: &str| vocabulary::is_programming(word) || name::classify(word, "").is_some();
    value.len() >= 8
        && words().count() >= 2
        && words()
            .all(|word| is_plain(word) && word.starts_with(char::is_alphanumeric) && !is_of_program(word))
        && words().any(|word| word.len() >= 4 && !vocabulary::fits_sentence(word))
        && !vocabulary::fits_sentence(value)
        && !look::is_location(value)
        && !look::is_placeholder(value)
}

/// A digit in a letter's place: `Fr0doLives`, `S4ndcastle`; but not `Auth0Client` or `Log4jConfig`.
fn is_respelled(word: &str) -> bool {
    let stands_for_letter = |three: &[u8]| {
        three[0].is_ascii_alphabetic()
            && b"013457".contains(&three[1])
            && three[2].is_ascii_lowercase()
            && three[2] != b'j'
    };
    let is_product =
        ["s3", "k3s", "auth0", "sha1", "md5", "v1", "w3"].iter().any(|start| word.starts_with(start));
    (word.starts_with(char::is_uppercase) || word.len() >= 9 && !is_product)
        && !look::is_hex(word)
        && word.as_bytes().windows(3).any(stands_for_letter)
}

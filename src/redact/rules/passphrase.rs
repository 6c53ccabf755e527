//! A password of several plain words, which only their sense tells from the rest of the sentence.

use super::named::Name;
use super::{head, leading};
use crate::redact::look;
use crate::redact::vocabulary::{self, GRAMMAR, Words};

/// The phrase that `text` starts with. `is_announced` says that "is" or the like leads up to it.
pub fn at<'a>(name: Name<'_>, text: &'a str, is_announced: bool) -> Option<&'a str> {
    static OPENINGS: Words = Words::new("a i my our the we");
    let run =
        leading(head(text, 300), |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b' ');
    let ends_clause = !text[run.len()..].starts_with(|c: char| c.is_alphanumeric() || "-_'(/".contains(c));
    let phrase = run.trim_end();
    let words: Vec<_> = phrase.split(' ').collect();
    let unusual = words.iter().filter(|word| word.len() >= 3 && !vocabulary::fits_sentence(word)).count();
    let is_all_unusual = unusual == words.len() && ends_clause;
    let is_phrase = ["phrase", "mnemonic"].iter().any(|end| name.text.ends_with(end));
    let is_secret = match (is_phrase, is_announced) {
        (true, true) => {
            let lacks_grammar = words.iter().filter(|word| GRAMMAR.has(word)).count() * 4 <= words.len();
            let is_saying = OPENINGS.has(words[0]) && unusual >= 3 && words.len() <= 7 && ends_clause;
            let starts_well = words.len() >= 3 && !vocabulary::fits_sentence(words[0]);
            is_saying || lacks_grammar && (words.len() >= 12 || starts_well)
        }
        // "The passphrase dialog steals focus" has a verb.
        (true, false) => is_all_unusual && words.len() >= 4 && !words.iter().any(|word| word.ends_with('s')),
        (false, true) => {
            let is_numbered = matches!(words[..], [first, .., last]
                if words.len() <= 3 && first.len() >= 5 && !vocabulary::fits_sentence(first) && look::is_number(last));
            is_all_unusual && words.len() >= 3 || is_numbered && ends_clause
        }
        (false, false) => false,
    };
    is_secret.then_some(phrase)
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn phrases() {
        caught(&[
            "The passphrase is ⟦purple monkey dishwasher⟧.",
            "Our wifi password is ⟦purple monkey dishwater⟧.",
            "The passphrase on the laptop is ⟦my dog eats 3 socks⟧.",
            "My passphrase is ⟦the owl flies at midnight⟧.",
            "The wifi password is ⟦sunnyside up 22⟧",
            "It needs the passphrase ⟦winter orchard silent bell⟧.",
            "The seed phrase for the wallet is ⟦ripple canyon oyster velvet timber august fossil napkin orbit garlic shield pupil⟧.",
        ]);
    }

    #[test]
    fn sentences() {
        kept(&[
            "The passphrase is stored in the keychain.",
            "The passphrase is a string used for encryption.",
            "The passphrase dialog steals keyboard focus.",
            "The password is plain text now.",
        ]);
    }
}

//! Where people write of a password, a word nearby that is made like one is taken for it, whatever the grammar.

use super::named::Name;
use super::{head, line_before, sentence};
use crate::redact::look;
use crate::redact::name::{self, Kind};
use crate::redact::vocabulary::Words;

const REACH_BEFORE: usize = 80;
const REACH_AFTER: usize = 200;

/// With a version, or a count, these have a password's shape.
static NUMBERED: Words = Words::new(
    "android angular array bcrypt bootstrap buffer centos chrome column container debian django dotnet error example
     fedora field firefox input issue item laravel line macos mysql nextjs number option oracle postgres
     postgresql rails react release result safari server spring sprint status string table ticket ubuntu
     value version webpack windows worker",
);

pub fn secrets(name: Name<'_>) -> Vec<&str> {
    static TOPICS: Words = Words::new("credentials creds login logins passwords pw pwd secret");
    let is_topic = name.kind == Kind::Password || TOPICS.has(name.text);
    let is_word = sentence::is_spoken(name) || name.after.starts_with(['?', ')', '.', '!', ',']);
    if !is_topic || !is_word || name.text.contains(['_', '.']) {
        return Vec::new();
    }
    // A word at the edge of the reach may be cut.
    let earlier = line_before(name.before, REACH_BEFORE);
    let earlier = earlier.split_whitespace().skip(usize::from(earlier.len() >= REACH_BEFORE - 3));
    let later = head(name.after, REACH_AFTER);
    let later = if later.len() < name.after.len() {
        later.trim_end_matches(|c: char| !c.is_whitespace())
    } else {
        later
    };
    let is_code = |line: &str| line.contains(['{', '}', '=']) || line.trim_end().ends_with(';');
    let lines = later.lines().enumerate().take_while(|(at, line)| *at < 2 || !line.trim().is_empty());
    let later = lines.map(|(_, line)| line).take_while(|line| !is_code(line)).flat_map(str::split_whitespace);
    let words = earlier.chain(later).map(|word| {
        word.trim_start_matches(['(', '"', '\'', '`', '*'])
            .trim_end_matches([')', '"', '\'', '`', '*', ',', '.', '?', ';'])
    });
    let takes_codes = name.text.contains(" code");
    words.filter(|word| is_made_up(word) || takes_codes && is_grouped_code(word)).collect()
}

/// `Blue@Ocean5`, `Tortoise_81`, `banana123`; but not `Windows11`, `react@18`, `sha256` or `LoginForm2`.
fn is_made_up(word: &str) -> bool {
    const SYMBOLS: [char; 8] = ['!', '@', '#', '$', '%', '^', '&', '*'];
    if !(7..=40).contains(&word.len())
        || !word.starts_with(char::is_alphabetic)
        || !word.contains(char::is_numeric)
        || !word.chars().all(|c| c.is_alphanumeric() || SYMBOLS.contains(&c) || matches!(c, '_' | '-'))
        || !look::is_password_like(word)
    {
        return false;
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

/// `4821-9034`, `a41f9-0c2de`; but not a date.
fn is_grouped_code(word: &str) -> bool {
    word.contains('-')
        && word.contains(char::is_numeric)
        && word
            .split('-')
            .all(|group| (4..=6).contains(&group.len()) && group.chars().all(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn passwords_near_their_mention() {
        caught(&[
            "try ⟦Pumpkin$pice1⟧, that's the password I used last time",
            "its ⟦banana123⟧ lol (the password)",
            "I'll use the password you gave me (⟦Tortoise_81⟧) to connect.",
            "Temp creds for the contractor: vik@example.test, ⟦Contract!90days⟧",
            "Passwords:\n- staging: ⟦Stagecoach4⟧\n- production: ⟦Prodigal$on9⟧",
            "Here are the logins\n\nadmin: ⟦TopHat!31⟧\neditor: ⟦RedPen!32⟧",
            "Q: What's the password for the test tenant?\nA: ⟦Tenant!Test8⟧",
            "I tried both ⟦Raven2022⟧ and ⟦Raven2023!⟧ as the password.",
            "The recovery codes are:\n1{{hex:4}}-{{hex:5}}\n{{digits:4}}-{{digits:4}}",
        ]);
    }

    #[test]
    fn versions_and_names() {
        kept(&[
            "The login broke on Windows11 and Chrome120 after we moved to react@18, see PR#1234.",
            "The password field in LoginForm2 hashes with sha256 since release2024.",
            "The recovery codes changed on 2024-05-01.",
            "The password is checked first.\n\nThen it is hashed.\n\nAsk Marathon2024 about the rest.",
        ]);
    }
}

//! Where people write of a password, a word nearby that is made like one is taken for it, whatever the grammar.

use super::chosen::is_made_up;
use super::named::Name;
use super::{head, line_before, sentence};
use crate::redact::name::Kind;
use crate::redact::vocabulary::Words;

const REACH_BEFORE: usize = 80;
const REACH_AFTER: usize = 200;

pub fn secrets(name: Name<'_>) -> Vec<&str> {
    static TOPICS: Words = Words::new("credentials creds login logins passwords pw pwd secret");
    let is_topic = name.kind == Kind::Password
        || TOPICS.has(name.text)
        // "Sign in", "sudo with", "basic auth".
        || name.text.contains(' ') && matches!(name.kind, Kind::Login | Kind::Token);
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
            "You can sudo with ⟦Fr0doLives⟧ on that box.",
            "RDP in with Administrator and ⟦Redm0nd!2022⟧.",
            "The basic auth on staging is preview / ⟦sneakpeek24⟧",
            "Both the keystore and key passwords are ⟦Relea5eMe⟧.",
            "The passwords are both ⟦andr0idRelease⟧.",
            "I'll connect with the password you gave me (`⟦Basalt!Column⟧`) now.",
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
            "The login uses Auth0Client, Log4jConfig, s3bucketName and I18nProvider.",
            "The recovery codes changed on 2024-05-01.",
            "The password is checked first.\n\nThen it is hashed.\n\nAsk Marathon2024 about the rest.",
        ]);
    }
}

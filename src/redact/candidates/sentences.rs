//! A value that a sentence gives for a name: "the password for staging is …", "use … as the PIN".

use super::sink::Sink;
use crate::redact::literal::{self, CLOSERS, bare, quoted};
use crate::redact::marker::MARKER;
use crate::redact::name::{Kind, Name};
use crate::redact::score::Tie;
use crate::redact::slices::{after, before, head, leading, line_before, onward, span_of};
use crate::redact::spelling::{is_common, is_inflected, is_ordinary};
use crate::redact::tables::words::{
    ACCESS, ARTICLES, BEFORE_A_NAME, CHANGES, CONNECTIVES, COPULAS, DICTATING, FILLERS, FOREIGN_ENDINGS,
    GRAMMAR, LEADS, NARROWING, PROMPTS, SCHEMES_WITHOUT_LOGIN, UNSPACED_COPULAS, VAGUE,
};
use crate::redact::tokens::{is_number, is_unspaced};

const MOST_WORDS: usize = 12;
const LONGEST_WORD: usize = 300;

pub fn find<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let is_verb = name.text == "Pass" && name.after.starts_with(' ');
    if name.kind <= Kind::Signature || !name.is_spoken() || is_verb {
        return;
    }
    if let Some((value, tie)) = stated_first(name) {
        sink.propose("stated-first", value, name.kind, tie);
    }
    let words = words_after(name);
    for (at, &word) in words.iter().enumerate().filter(|(_, word)| word.len() > 2 || ARTICLES.has(word)) {
        let (between, rest) = (&words[..at], after(sink.text, word));
        if let Some(groups) = groups(onward(sink.text, word)).filter(|_| name.kind >= Kind::Key) {
            sink.propose("groups", groups, name.kind, Tie::Beside);
        }
        if let Some((phrase, tie)) = phrase(name, between, onward(sink.text, word)) {
            sink.propose("passphrase", phrase, name.kind, tie);
        }
        if let Some(tie) = after_user(name, between).filter(|_| !word.contains(['(', '/'])) {
            sink.propose("pair", word, Kind::Password, tie);
        }
        let starts_clause =
            |next: &&str| CONNECTIVES.has(next) || GRAMMAR.has(next) || next.starts_with(is_unspaced);
        let ends_clause =
            !rest.starts_with(' ') || rest.starts_with(" (") || words.get(at + 1).is_none_or(starts_clause);
        if let Some(tie) = tie(name, between, ends_clause) {
            propose(name, between.last().copied(), word, tie, sink);
        }
    }
}

/// `link` is the word that leads to the value.
fn propose<'a>(name: Name<'_>, link: Option<&str>, word: &'a str, tie: Tie, sink: &mut Sink<'a>) {
    // `ana:hunter2`, or `ana/hunter2`, which is as often a path.
    if let Some((user, password)) = word.split_once([':', '/'])
        && user.starts_with(char::is_alphanumeric)
        && !SCHEMES_WITHOUT_LOGIN.has(user)
        && !password.contains([':', '/', '"', ')'])
        && (matches!(name.kind, Kind::Login | Kind::Credentials) || name.kind >= Kind::Pass)
    {
        sink.propose(
            "pair",
            password,
            if word.contains(':') { Kind::Password } else { Kind::Pass },
            Tie::Stated,
        );
    }
    // A login is first of all a user's name.
    let is_user = name.kind == Kind::Login && link.is_none_or(|it| it == "as" || is_copula(it));
    let is_code = word.starts_with("--")
        || word.trim_end_matches('=').split_once('=').is_some_and(|(field, _)| {
            field.starts_with(char::is_lowercase) && field.chars().all(char::is_alphabetic)
        })
        || word.contains(['(', '[', '<']) && literal::is_code(onward(sink.text, word));
    // The vocabulary is English, so another language's participle would pass for a rare word.
    let is_participle = link.is_some_and(|it| !matches!(it, "is" | "was" | "to" | ":"))
        && word.chars().all(char::is_lowercase)
        && FOREIGN_ENDINGS.iter().any(|ending| word.ends_with(ending));
    let is_cited =
        before(sink.text, word).ends_with(CLOSERS) && link.is_some() && name.kind == Kind::Password;
    if !is_user && !is_code && !is_participle {
        sink.propose(
            "sentence",
            word,
            name.kind,
            if is_cited && tie == Tie::Stated { Tie::Setting } else { tie },
        );
    }
}

/// A code that is written in groups of four, to be read off a screen.
fn groups(text: &str) -> Option<&str> {
    let is_group =
        |word: &&str| leading(word, |byte| byte.is_ascii_alphanumeric()).len() == 4 && !is_common(&word[..4]);
    let count = head(text, LONGEST_WORD).split(' ').take_while(is_group).count();
    (count >= 4).then(|| head(text, count * 5 - 1))
}

/// Whether a user's name comes first: "ana / …", "with ana and …", "is ana, …".
fn after_user(name: Name<'_>, between: &[&str]) -> Option<Tie> {
    let is_login = matches!(name.kind, Kind::Login | Kind::Credentials);
    let (link, user) = match *between {
        [.., _, "/"] if is_login || name.kind >= Kind::Pass => return Some(Tie::Stated),
        [.., link, user, "and"] => (link, user),
        [.., link, user] if after(name.after, user).starts_with(',') => (link, user),
        _ => return None,
    };
    // "Sign in with Google and Discord" names no account.
    let tie = if user.contains('@') || ACCESS.has(user) { Tie::Stated } else { Tie::Beside };
    (is_login && (is_copula(link) || matches!(link, "as" | "with"))).then_some(tie)
}

fn is_copula(word: &str) -> bool {
    COPULAS.has(word) || word.ends_with(UNSPACED_COPULAS)
}

/// How the words between the name and a value tie the two.
fn tie(name: Name<'_>, between: &[&str], ends_clause: bool) -> Option<Tie> {
    let stated = if ends_clause { Tie::Stated } else { Tie::Beside };
    let Some(&last) = between.last() else {
        // "Log in with password …". Who shortens the word is handing one over, and not writing about them.
        let earlier = line_before(name.before, 24).split_whitespace().rfind(|word| !ARTICLES.has(word));
        let is_dictated = name.text.len() <= 4 && name.text.starts_with(['p', 'P'])
            || name.after.strip_prefix(' ').is_some_and(|it| it.starts_with(['"', '\'']))
            || earlier.is_some_and(|word| DICTATING.has(word) || PROMPTS.has(word) || word.ends_with(','));
        let tie = if is_dictated && name.kind == Kind::Password { stated } else { Tie::Beside };
        return (!name.after.starts_with(',')).then_some(tie).filter(|_| !name.is_modifier());
    };
    let is_prompted = match name.kind {
        Kind::Password => PROMPTS.has(last) && last != "using" && !name.is_modifier(),
        Kind::Login => matches!(last, "with" | "using"),
        _ => false,
    };
    let is_led = match name.kind {
        Kind::Pin => last == ":",

        _ => (is_copula(last) || LEADS.has(last)) && !name.is_modifier(),
    };
    if is_prompted || is_announced(name, between) { Some(stated) } else { is_led.then_some(Tie::Beside) }
}

/// Whether the words are "is", "for the staging database is" or "has been changed to".
fn is_announced(name: Name<'_>, between: &[&str]) -> bool {
    let ends_in_to = between.last() == Some(&"to");
    let mut words = between.iter().copied().filter(|it| !(FILLERS.has(it) || ends_in_to && CHANGES.has(it)));
    let Some(last) = words.next_back() else { return false };
    // "Set the password to …", but not "send the password to …".
    let is_change =
        || line_before(name.before, 40).split(' ').chain(between.iter().copied()).any(|it| CHANGES.has(it));
    // Other languages put the owner after the name.
    let is_aside = |first| {
        matches!(last, ":" | "to") && is_copula(first)
            || VAGUE.has(first)
            || !is_common(first) && is_copula(last)
    };
    (is_copula(last) || matches!(last, "to" | "as") && is_change())
        && words.next().is_none_or(|first| NARROWING.has(first) || is_aside(first) && words.count() <= 1)
}

/// The plain words that `text` starts with: small ones, or a title and a number. Every word of another
/// language is rare, so there any sentence would pass for a passphrase.
fn phrase<'a>(name: Name<'_>, between: &[&str], text: &'a str) -> Option<(&'a str, Tie)> {
    let takes_phrase = name.text.ends_with("phrase");
    let is_english =
        takes_phrase || ["assword", "pw", "pwd", "words"].iter().any(|end| name.text.ends_with(end));
    let is_due = || match between.last() {
        Some(link) => matches!(*link, "is" | "was" | "it's" | ":" | "-") && is_announced(name, between),
        None => takes_phrase && !name.is_modifier(),
    };
    if name.kind != Kind::Password || !is_english || !is_due() {
        return None;
    }
    let run = leading(head(text, LONGEST_WORD), |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let number = run.split(' ').take(4).find(|word| is_number(word));
    let run = number
        .map_or(leading(run, |byte| !byte.is_ascii_uppercase()), |it| &run[..span_of(run, it).end])
        .trim_end();
    // "Stored in the keychain", but not "lonely walrus tango".
    let (first, rest) = run.split_once(' ')?;
    let is_predicate =
        (is_inflected(first) || is_ordinary(first)) && rest.split(' ').next().is_some_and(is_ordinary);
    let is_sure = !between.is_empty() && takes_phrase || number.is_some();
    (!is_predicate).then_some((run, if is_sure { Tie::Stated } else { Tie::Beside }))
}

/// "Use … as the password", "… (that's the token)".
fn stated_first(name: Name<'_>) -> Option<(&str, Tie)> {
    let mut words = line_before(name.before.strip_suffix(' ')?, 200).rsplit(' ');
    let link = words.by_ref().take(4).find(|word| BEFORE_A_NAME.has(word.trim_start_matches('(')))?;
    let value = words.next()?.trim_matches(['"', '\'', '`', ',']);
    let is_typed = words.next().is_some_and(|verb| PROMPTS.has(verb));
    let is_stated = link == "as" && is_typed || matches!(link, "as" | "is") && name.text == "password";
    // One types into a password field, and uses a library for the password store.
    let fits = !name.is_modifier() || is_typed && link != "for";
    (fits && name.kind >= Kind::Pin && !value.contains(['<', '(']))
        .then_some((value, if is_stated { Tie::Stated } else { Tie::Beside }))
}

/// The words up to the end of the sentence, without quotes and punctuation. It goes on to the next line
/// where a value is due. In an unspaced script, a whole stretch counts as one word.
fn words_after(name: Name<'_>) -> Vec<&str> {
    let mut words: Vec<&str> = Vec::new();
    let mut rest = name.after.trim_start_matches(['`', '*', '"', '\'']);
    while words.len() < MOST_WORDS && !rest.starts_with(['.', '?', ';', '。', '}']) {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || "*(),]".contains(c));
        let is_due = words.last().is_some_and(|last| is_copula(last) && *last != ":");
        let is_next_line = rest[..rest.len() - start.len()].contains('\n');
        let start = head(start, LONGEST_WORD);
        let word = quoted(start).unwrap_or_else(|| match start.chars().next() {
            Some(':') => &start[..1],
            Some(first) if is_unspaced(first) => {
                head(start, 90).split(|c: char| !is_unspaced(c) || "「。".contains(c)).next().unwrap_or(start)
            }
            _ => bare(start).trim_end_matches(['?', '*']),
        });
        // A repeat of the name is read on its own, and a marker is the secret already.
        let is_repeat =
            word == name.text || (word.len() > 40 || !word.is_ascii()) && word.contains(name.text);
        if word.is_empty()
            || is_next_line && !is_due
            || is_repeat
            || start.starts_with(MARKER)
            || word == MARKER
        {
            break;
        }
        rest = after(name.after, word).trim_start_matches(CLOSERS);
        words.push(word);
    }
    words
}

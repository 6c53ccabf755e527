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
    GRAMMAR, LEADS, NARROWING, PROMPTS, UNSPACED_COPULAS, VAGUE,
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
    for (at, &word) in words.iter().enumerate().filter(|(_, word)| word.len() > 2) {
        let (between, rest) = (&words[..at], after(sink.text, word));
        let is_quoted = rest.starts_with(CLOSERS) && !before(sink.text, word).ends_with(' ');
        let ends_clause = !rest.starts_with(' ')
            || rest.starts_with(" (")
            || words.get(at + 1).is_none_or(|next| {
                CONNECTIVES.has(next) || GRAMMAR.has(next) || next.starts_with(is_unspaced)
            });
        if let Some(groups) = groups(onward(sink.text, word)).filter(|_| name.kind >= Kind::Key) {
            sink.propose("groups", groups, name.kind, Tie::Beside);
        }
        if let Some((phrase, tie)) = phrase(name, between, sink.text, word) {
            sink.propose("passphrase", phrase, name.kind, tie);
        }

        if let Some((password, kind, tie)) = second_of_pair(name, between, word, sink.text) {
            sink.propose("pair", password, kind, tie);
        }
        let Some(tie) = tie(name, between, ends_clause) else { continue };
        let link = between.last().copied();
        // A login is first of all a user's name.
        let is_user = name.kind == Kind::Login && link.is_none_or(|it| it == "as" || is_copula(it));
        let is_code = word.starts_with("--")
            || word.contains("=\"")
            || word.contains(['(', '[', '<']) && literal::is_code(onward(sink.text, word));
        // The vocabulary is English, so another language's participle would pass for a rare word.
        let is_participle = link.is_some_and(|it| !matches!(it, "is" | "was" | "to" | ":"))
            && word.chars().all(char::is_lowercase)
            && FOREIGN_ENDINGS.iter().any(|ending| word.ends_with(ending));
        if !is_user && !is_code && !is_participle {
            let is_cited = is_quoted && tie == Tie::Stated && link.is_some() && name.kind == Kind::Password;
            sink.propose("sentence", word, name.kind, if is_cited { Tie::Setting } else { tie });
        }
    }
}

/// A code that is written in groups of four, to be read off a screen.
fn groups(text: &str) -> Option<&str> {
    let is_group =
        |word: &&str| leading(word, |byte| byte.is_ascii_alphanumeric()).len() == 4 && !is_common(&word[..4]);
    let count = head(text, LONGEST_WORD).split(' ').take_while(is_group).count();
    (count >= 4).then(|| head(text, count * 5 - 1))
}

/// The password in `ana / hunter2`, "ana and hunter2", `ana:hunter2` or `ana/hunter2`. The last is as often a path.
fn second_of_pair<'a>(
    name: Name<'_>,
    between: &[&str],
    word: &'a str,

    text: &str,
) -> Option<(&'a str, Kind, Tie)> {
    let is_login = matches!(name.kind, Kind::Login | Kind::Credentials);
    let is_tied = || tie(name, between, true).is_some();
    let is_link = |link: &str| is_copula(link) || matches!(link, "as" | "with");
    let pair = word
        .split_once([':', '/'])
        .filter(|(user, it)| user.starts_with(char::is_alphanumeric) && !it.contains([':', '/', '"', ')']));
    let user = match (pair, between) {
        _ if !is_login && name.kind < Kind::Pass => return None,
        (Some((_, second)), _) => {
            return is_tied().then_some((
                second,
                if word.contains(':') { Kind::Password } else { Kind::Pass },
                Tie::Stated,
            ));
        }
        (_, [.., _, "/"]) if is_tied() => return Some((word, Kind::Password, Tie::Stated)),
        (_, [.., link, user, "and"]) if is_link(link) => user,
        (_, [.., link, user]) if is_link(link) && after(text, user).starts_with(',') => user,
        _ => return None,
    };
    // "Sign in with Google and Discord" names no account.
    let is_account = user.contains('@') || ACCESS.has(user);
    (is_login && !name.is_modifier()).then_some((
        word,
        Kind::Password,
        if is_account { Tie::Stated } else { Tie::Beside },
    ))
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
        Kind::Password => PROMPTS.has(last) && last != "using",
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
    // "Is:", and the owner that other languages put after the name.
    let may_intervene = |first| {
        if is_copula(first) {
            matches!(last, ":" | "to")
        } else {
            is_copula(last) && (VAGUE.has(first) || !is_common(first))
        }
    };
    (is_copula(last) || matches!(last, "to" | "as") && is_change())
        && words.next().is_none_or(|first| NARROWING.has(first) || may_intervene(first) && words.count() <= 1)
}

/// The words from `first` to the end of the clause. Every word of another language is rare, so there any
/// sentence would pass for a passphrase.
fn phrase<'a>(name: Name<'_>, between: &[&'a str], text: &'a str, first: &'a str) -> Option<(&'a str, Tie)> {
    let takes_phrase = name.text.ends_with("phrase");
    let (between, start) = match between {
        [earlier @ .., article] if takes_phrase && ARTICLES.has(article) => (earlier, *article),
        _ => (between, first),
    };
    let is_english =
        takes_phrase || ["assword", "pw", "pwd", "words"].iter().any(|end| name.text.ends_with(end));
    let is_due = || match between.last() {
        Some(link) => matches!(*link, "is" | "was" | "it's" | ":" | "-") && is_announced(name, between),
        None => takes_phrase && !name.is_modifier(),
    };
    if name.kind != Kind::Password || !is_english || !is_due() {
        return None;
    }
    let run =
        leading(head(onward(text, start), LONGEST_WORD), |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    // Small letters, or a title with a number. "Stored in the keychain" is neither.
    let number = run.split(' ').take(4).find(|word| is_number(word) && run.starts_with(char::is_uppercase));
    let run = number
        .map_or(leading(run, |byte| !byte.is_ascii_uppercase()), |it| &run[..span_of(run, it).end])
        .trim_end();
    let is_predicate = number.is_none()
        && (is_inflected(first) || is_ordinary(first))
        && (!takes_phrase || run.split(' ').nth(1).is_some_and(is_ordinary));
    let is_sure = !between.is_empty() && takes_phrase || run.split(' ').any(is_number);
    (run.contains(' ') && !is_predicate).then_some((run, if is_sure { Tie::Stated } else { Tie::Beside }))
}

/// "Use … as the password", "… (that's the token)".
fn stated_first(name: Name<'_>) -> Option<(&str, Tie)> {
    let mut words = line_before(name.before.strip_suffix(' ')?, 200).rsplit(' ');
    let link = words.by_ref().take(4).find(|word| BEFORE_A_NAME.has(word.trim_start_matches('(')))?;
    let value = words.next()?.trim_matches(['"', '\'', '`', ',']);
    let is_typed = words.next().is_some_and(|verb| PROMPTS.has(verb));
    let is_stated = matches!(link, "as" | "is") && name.kind == Kind::Password;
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

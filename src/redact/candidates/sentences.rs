//! A value that a sentence gives for a name: "the password for staging is …", "use … as the PIN".

use super::sink::Sink;
use crate::redact::literal::{self, CLOSERS, bare, quoted};
use crate::redact::marker::MARKER;
use crate::redact::name::{Kind, Name};
use crate::redact::score::Tie;
use crate::redact::slices::{after, head, leading, line_before, onward, span_of};
use crate::redact::spelling::{is_common, is_inflected, is_ordinary};
use crate::redact::tables::words::{
    ARTICLES, BEFORE_A_NAME, CHANGES, CONNECTIVES, COPULAS, DICTATING, FILLERS, FOREIGN_ENDINGS, GRAMMAR,
    LEADS, NARROWING, PROMPTS, SCHEMES_WITHOUT_LOGIN, UNSPACED_COPULAS, VAGUE,
};
use crate::redact::tokens::{is_number, is_unspaced};

const MOST_WORDS: usize = 12;
const LONGEST_WORD: usize = 300;

/// Without its quotes and punctuation. In an unspaced script, a whole stretch counts as one.
struct Word<'a> {
    text: &'a str,
    is_quoted: bool,
    /// Whether punctuation or the end of the line follows.
    is_last: bool,
}

pub fn find<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let is_verb = name.text == "Pass" && name.after.starts_with(" `");
    if name.kind <= Kind::Signature || !name.is_spoken() || is_verb {
        return;
    }
    if let Some((value, tie)) = stated_first(name) {
        sink.propose("stated-first", value, name.kind, tie);
    }
    let words = words_after(name);
    for (at, word) in words.iter().enumerate().filter(|(_, word)| word.text.len() > 2) {
        let between = &words[..at];
        if let Some((phrase, tie)) = phrase(name, between, sink.text, word) {
            sink.propose("passphrase", phrase, name.kind, tie);
        }
        if let Some(groups) = groups(onward(sink.text, word.text)).filter(|_| name.kind >= Kind::Key) {
            sink.propose("groups", groups, name.kind, Tie::Beside);
        }
        let ends_clause = word.is_last
            || word.is_quoted
            || words.get(at + 1).is_none_or(|next| CONNECTIVES.has(next.text) || GRAMMAR.has(next.text));
        let Some(tie) = tie(name, between, ends_clause) else { continue };
        if let Some((password, kind)) = second_of_pair(name, between, word) {
            sink.propose("pair", password, kind, Tie::Stated);
        }
        // A login is first of all a user's name, unless "it's" starts another clause.
        let is_user = name.kind == Kind::Login
            && between
                .last()
                .is_none_or(|it| is_copula(it) && !it.text.contains(['\'', '’']) || it.text == "as");
        let is_code = word.text.starts_with("--")
            || word.text.contains(['(', '[', '<']) && literal::is_code(onward(sink.text, word.text));
        if !is_user && !is_code {
            sink.propose(
                "sentence",
                word.text,
                name.kind,
                between.last().map_or(tie, |link| by_spelling(name, link, word, tie)),
            );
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

/// The password in `ana / hunter2`, `ana:hunter2` or `ana/hunter2`. The last is as often a path.
fn second_of_pair<'a>(name: Name<'_>, between: &[Word<'_>], word: &Word<'a>) -> Option<(&'a str, Kind)> {
    if !matches!(name.kind, Kind::Login | Kind::Credentials) && name.kind < Kind::Pass {
        return None;
    }
    let is_user = |user: &str| user.starts_with(char::is_alphanumeric) && !SCHEMES_WITHOUT_LOGIN.has(user);
    match word
        .text
        .split_once([':', '/'])
        .filter(|(user, second)| is_user(user) && !second.contains([':', '/', '"', ')']))
    {
        Some((_, second)) => {
            Some((second, if word.text.contains(':') { Kind::Password } else { Kind::Pass }))
        }
        None => matches!(between, [.., _, slash] if slash.text == "/").then_some((word.text, Kind::Password)),
    }
}

/// Quotes tighten a tie. The vocabulary is English, so another language's participle loosens it.
fn by_spelling(name: Name<'_>, link: &Word<'_>, word: &Word<'_>, tie: Tie) -> Tie {
    let is_foreign_participle = !matches!(link.text, "is" | "was" | "to" | ":")
        && word.text.chars().all(char::is_lowercase)
        && FOREIGN_ENDINGS.iter().any(|ending| word.text.ends_with(ending));
    match tie {
        Tie::Stated if word.is_quoted && name.kind == Kind::Password => Tie::Setting,
        _ if is_foreign_participle => Tie::Near,
        _ => tie,
    }
}

fn is_copula(word: &Word<'_>) -> bool {
    COPULAS.has(word.text) || word.text.ends_with(UNSPACED_COPULAS)
}

/// How the words between the name and a value tie the two.
fn tie(name: Name<'_>, between: &[Word<'_>], ends_clause: bool) -> Option<Tie> {
    let stated = if ends_clause { Tie::Stated } else { Tie::Beside };
    let Some(last) = between.last() else {
        // "Log in with password …", "make the password …".
        let mut earlier =
            line_before(name.before, 24).split_whitespace().rev().skip_while(|it| ARTICLES.has(it));
        // Who shortens the word is handing one over, and not writing about them.
        let is_dictated = matches!(name.text, "pw" | "pwd" | "pass" | "PW")
            || name.after.starts_with(" '")
            || earlier
                .next()
                .is_some_and(|word| DICTATING.has(word) || PROMPTS.has(word) || word.ends_with(','));
        let tie = if is_dictated && name.kind == Kind::Password { stated } else { Tie::Beside };
        return (!name.is_modifier() && !name.after.starts_with(',')).then_some(tie);
    };
    let is_prompted = match name.kind {
        Kind::Password => PROMPTS.has(last.text) && last.text != "using" && !name.is_modifier(),
        Kind::Login => matches!(last.text, "with" | "using"),
        _ => false,
    };
    if is_prompted || is_announced(name, between) {
        Some(stated)
    } else if name.kind == Kind::Pin {
        (last.text == ":").then_some(Tie::Beside)
    } else {
        let is_led =
            is_copula(last) || LEADS.has(last.text) || last.text == "and" && name.kind == Kind::Login;
        (is_led && (!name.is_modifier() || last.text == ":")).then_some(Tie::Beside)
    }
}

/// Whether the words are "is", "for the staging database is" or "has been changed to".
fn is_announced(name: Name<'_>, between: &[Word<'_>]) -> bool {
    let ends_in_to = between.last().is_some_and(|word| word.text == "to");
    let mut words =
        between.iter().filter(|word| !(FILLERS.has(word.text) || ends_in_to && CHANGES.has(word.text)));
    let (Some(last), first) = (words.next_back(), words.next()) else { return false };
    // "Set the password to …", but not "send the password to …".
    let is_change = || {
        let mut words = line_before(name.before, 40).split(' ').chain(between.iter().map(|word| word.text));
        words.any(|word| CHANGES.has(word))
    };
    match first {
        None => is_copula(last) || matches!(last.text, "to" | "as") && is_change(),
        Some(first) if is_copula(first) => matches!(last.text, ":" | "to") && words.next().is_none(),
        Some(first) if VAGUE.has(first.text) && between.len() == 2 => is_copula(last),
        Some(first) if NARROWING.has(first.text) => is_copula(last) || last.text == "to" && is_change(),
        // Other languages put the owner after the name.
        Some(first) => {
            is_copula(last) && between.len() <= 3 && !is_common(first.text) && name.after.starts_with(' ')
        }
    }
}

/// The words from `first` to the end of the clause: lowercase ones, or a title and a number.
fn phrase<'a>(
    name: Name<'_>,
    between: &[Word<'_>],
    text: &'a str,
    first: &Word<'a>,
) -> Option<(&'a str, Tie)> {
    let takes_phrase = name.text.ends_with("phrase") || name.text.ends_with("mnemonic");
    let opening = between.last().filter(|word| takes_phrase && ARTICLES.has(word.text));
    let (between, start) = opening.map_or((between, first), |word| (&between[..between.len() - 1], word));
    // Every word of another language is rare, so there any sentence would pass for one.
    let is_english =
        between.last().map_or(takes_phrase, |link| matches!(link.text, "is" | "was" | "it's" | ":" | "-"))
            && (takes_phrase || ["assword", "pw", "pwd", "words"].iter().any(|end| name.text.ends_with(end)));
    let is_due = is_english && (is_announced(name, between) || between.is_empty() && !name.is_modifier());
    if name.kind != Kind::Password || !is_due || GRAMMAR.has(first.text) {
        return None;
    }
    let onward = onward(text, start.text);
    let run = leading(head(onward, LONGEST_WORD), |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let number = run.split(' ').take(4).find(|word| is_number(word) && run.starts_with(char::is_uppercase));
    let run =
        number.map_or(leading(run, |byte| !byte.is_ascii_uppercase()), |it| &run[..span_of(run, it).end]);
    let rest = after(onward, run);
    let is_whole = !rest.starts_with(|c: char| c.is_alphanumeric() || "-_'(/".contains(c))
        || run.ends_with(' ') && rest.starts_with('(');
    let is_sure = !between.is_empty() && takes_phrase || run.split(' ').any(is_number);
    // "Stored in the keychain", but not "lonely walrus tango".
    let is_predicate = (is_inflected(first.text) && number.is_none() || is_ordinary(first.text))
        && (!takes_phrase || run.split(' ').skip(1).any(is_ordinary));
    (is_whole && !is_predicate && run.trim_end().contains(' '))
        .then_some((run.trim_end(), if is_sure { Tie::Stated } else { Tie::Beside }))
}

/// "Use … as the password", "… (that's the token)".
fn stated_first(name: Name<'_>) -> Option<(&str, Tie)> {
    let mut words = line_before(name.before.strip_suffix(' ')?, 200).rsplit(' ');
    let link = words.by_ref().take(4).find(|word| BEFORE_A_NAME.has(word.trim_start_matches('(')))?;
    let value = words.next()?.trim_matches(['"', '\'', '`', ',']);
    let is_typed = words.next().is_some_and(|verb| PROMPTS.has(verb));
    let is_stated = link == "as" && is_typed || matches!(link, "as" | "is") && name.text == "password";
    // One types into a password field, and uses a library for the password store.
    let fits = if matches!(link, "at" | "in" | "into") { is_typed } else { !name.is_modifier() };
    (fits && name.kind >= Kind::Pin && !value.contains(['<', '(']))
        .then_some((value, if is_stated { Tie::Stated } else { Tie::Beside }))
}

/// The words up to the end of the sentence. It goes on to the next line where a value is due.
fn words_after(name: Name<'_>) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::new();
    let mut rest = name.after.trim_start_matches(['`', '*', '"', '\'']);
    while words.len() < MOST_WORDS && !rest.starts_with(['.', '?', ';', '。', '}']) {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || "*(),]".contains(c));
        if rest[..rest.len() - start.len()].contains('\n')
            && !words.last().is_some_and(|it| is_copula(it) && it.text != ":")
        {
            break;
        }
        let start = head(start, LONGEST_WORD);
        let string = quoted(start);
        let text = string.unwrap_or_else(|| match start.chars().next() {
            Some(':') => &start[..1],
            Some(first) if is_unspaced(first) => {
                head(start, 90).split(|c: char| !is_unspaced(c) || "「。".contains(c)).next().unwrap_or(start)
            }
            _ => bare(start).trim_end_matches(['?', '*']),
        });
        // A repeat of the name is read on its own, and a marker is the secret already.
        let is_repeat =
            text == name.text || (text.len() > 40 || !text.is_ascii()) && text.contains(name.text);
        if text.is_empty() || is_repeat || start.starts_with(MARKER) || text == MARKER {
            break;
        }
        rest = after(name.after, text);
        if string.is_some() {
            rest = rest.trim_start_matches(CLOSERS);
        }
        let is_last =
            text.ends_with('!') || !rest.starts_with(' ') || rest.len() == 1 || rest.starts_with(" (");
        words.push(Word { text, is_quoted: string.is_some(), is_last });
    }
    words
}

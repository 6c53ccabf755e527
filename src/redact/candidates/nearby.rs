//! A token that stands out from the words around it, tied to the names within reach or to none.

use std::ops::Range;

use super::cues::Mention;
use super::sink::Sink;
use crate::redact::literal::{self, continuation};
use crate::redact::name::Kind;
use crate::redact::score::{Source, Tie};
use crate::redact::slices::{after, head, leading, line_after, line_before, span_of, trailing};
use crate::redact::surroundings::is_described;
use crate::redact::tables::words::{ACCESS, FAVOURITES, TRADE};
use crate::redact::tokens::{DIGIT, LOWER, SYMBOL, Token, UPPER, is_name_byte, parts, segments};

/// How far before and after a token its name may stand.
const REACH: (usize, usize) = (240, 120);
const MOST_NAMES: usize = 4;

/// A quick test that most words and identifiers fail.
pub fn stands_out(token: Token<'_>) -> bool {
    token.has(DIGIT | SYMBOL) && token.has(LOWER | UPPER) || token.is_capital_rich()
}

/// `read` is where the last secret ended, which for a wrapped key is several tokens on.
pub fn find<'a>(token: Token<'a>, mentions: &[Mention], read: &mut usize, sink: &mut Sink<'a>) {
    let (text, value) = (sink.text, value_of(token, sink.text));
    let span = span_of(text, value);
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let mut names = within_reach(mentions, &span).peekable();
    let has_symbol = token.has(SYMBOL)
        && !value.contains('/')
        && value.bytes().skip(1).any(|byte| b"!@#$&".contains(&byte));
    let is_mixed = value.len() >= 8 && token.has(DIGIT) && token.has(UPPER);
    let may_stand_alone =
        value.len() >= 16 || has_symbol || is_mixed || matches!(sink.source, Source::Command);
    if span.start < *read || !may_stand_alone && names.peek().is_none() {
        return;
    }
    let is_strong = has_symbol || is_jumbled(value);
    if !is_strong && !token.has(DIGIT) || is_code(value, before, after) {
        return;
    }

    let mut ties = names.filter_map(|mention| Some((mention.kind, tie(mention, &span, text)?)));
    let is_taken = ties
        .any(|(kind, tie)| (is_strong || tie > Tie::Far) && sink.propose("nearby", value, kind, tie))
        || (is_strong || is_mixed && value.starts_with(char::is_uppercase))
            && unnamed(value, before, after, sink)
        || with_access(value, before, after, sink);
    if is_taken {
        *read = span.end + if value.len() >= 20 { continuation(value.len(), after) } else { 0 };
        sink.extend_to(*read);
    }
}

/// Without a sentence's end, Markdown's stars, or the next name of a query.
fn value_of<'a>(token: Token<'a>, text: &str) -> &'a str {
    let value = token.text.trim_end_matches(['.', '?']);
    match value.rsplit_once('&') {
        Some((value, _name)) if after(text, token.text).starts_with('=') => value,
        _ if value.starts_with('*') => value.trim_matches('*'),
        _ => value,
    }
}

fn within_reach<'a>(
    mentions: &'a [Mention],
    span: &Range<usize>,
) -> impl Iterator<Item = &'a Mention> + use<'a> {
    let (from, to) = (span.start.saturating_sub(REACH.0), span.end + REACH.1);
    let (earlier, later) = mentions.split_at(mentions.partition_point(|it| it.span.start <= span.start));
    let earlier = earlier.iter().rev().take(MOST_NAMES).take_while(move |it| it.span.end >= from);
    earlier.chain(later.iter().take(MOST_NAMES).take_while(move |it| it.span.start <= to))
}

/// A random string falls into scraps, and an identifier into words.
fn is_jumbled(value: &str) -> bool {
    let mut runs = head(value, 100).split(|c: char| !c.is_ascii_alphanumeric() && c != '+');
    let is_scrap = |part: &&str| part.len() <= 3 || !part.ends_with(char::is_lowercase);
    runs.any(|run| run.len() >= 6 && parts(run).filter(is_scrap).count() >= (run.len() / 6).clamp(3, 6))
}

/// A return type, a call, a name that is assigned to, a member, or an entity of HTML.
fn is_code(value: &str, before: &str, after: &str) -> bool {
    before.ends_with(") -> ")
        || after.starts_with('(')
        || after.starts_with('=') && value.len() < 20
        || after.starts_with(';') && value.contains('&')
        || value.starts_with(char::is_lowercase) && value.contains('.') && literal::is_code(value)
}

fn tie(mention: &Mention, value: &Range<usize>, text: &str) -> Option<Tie> {
    let (name, before) = (mention.name(text), &text[..value.start]);
    let name_is_first = mention.span.end <= value.start;
    let between =
        text.get(if name_is_first { mention.span.end..value.start } else { value.end..mention.span.start })?;
    let is_word = !name.text.contains(['_', '.']) && name.is_spoken();
    // "Can you put the token in the file? …"
    let is_answer = name_is_first
        && !between.contains('\n')
        && [": ", "? "].iter().any(|it| between.ends_with(it))
        && line_after(&text[value.end..], 1).is_empty();
    let is_one_paragraph = || !between.contains(['{', '}', '=', ';']) && between.matches("\n\n").count() <= 1;
    match name.kind {
        Kind::Unnamed | Kind::Signature => None,
        _ if !name_is_first && is_described(before) => None,
        kind if kind >= Kind::Token && is_word && is_answer => {
            Some(if name.is_modifier() { Tie::Near } else { Tie::Beside })
        }
        _ if is_word && !name.is_modifier() && is_one_paragraph() => Some(Tie::Near),
        Kind::Password if !name.is_modifier() && between.len() < 48 && !between.contains('\n') => {
            Some(Tie::Near)
        }
        kind => (kind > Kind::Key).then_some(Tie::Far),
    }
}

/// A value with no label at all was put there for its own sake, and a variable's is often a key.
fn unnamed<'a>(value: &'a str, before: &str, after: &str, sink: &mut Sink<'a>) -> bool {
    let line = line_before(before, 80).trim_end_matches(['"', '\'', '\\', ' ']);
    let label = line.strip_suffix(['=', ':']);
    // The first name counts, as in `HEADERS=team=…`.
    let name = label.map_or(line, |it| it.split('=').next().unwrap_or(it)).trim_end_matches([' ', '"', '\'']);
    let name = trailing(name, is_name_byte);
    let is_variable = name.len() > 1
        && name.starts_with(char::is_uppercase)
        && !name.contains(|c: char| c.is_lowercase() || c == '-');

    // "Try this one: …" is a sentence, and `nonce: …` a field.
    let is_free = label.map_or(!value.contains(['_', '-', '/', '.', '%']), |it| {
        line.ends_with(':') && it.trim_start().contains(' ') && !it.ends_with('"')
    });
    let is_argument = [", \"", ", '", "\" \""].iter().any(|gap| before.ends_with(gap))
        && after.starts_with(['"', '\''])
        && !after[1..].starts_with([':', ']']);
    let (kind, tie) = match sink.source {
        _ if value.contains('_') && !value.contains(char::is_lowercase) => return false,
        _ if is_argument && !value.contains(['%', '/', '-']) => (Kind::Argument, Tie::Beside),
        _ if is_variable && (label.is_some() || name.contains('_')) => (Kind::Signature, Tie::Beside),
        Source::Text if is_described(before) && value.len() < 32 => (Kind::Unnamed, Tie::Described),
        Source::Text if !is_free => (Kind::Unnamed, Tie::Far),
        _ => (Kind::Unnamed, Tie::Beside),
    };
    sink.propose("unnamed", value, kind, tie)
}

/// A made-up word, or the one in `user/word`, on a line that speaks of getting in but names no secret.
fn with_access<'a>(value: &'a str, before: &str, after: &str, sink: &mut Sink<'a>) -> bool {
    let login = value.split_once(['/', '%']).filter(|(user, _)| !user.is_empty());
    let word = login.and_then(|(_, rest)| rest.split('@').next()).unwrap_or(value);
    // A product with its version, which has seldom got far, or a thing named for its purpose: `Prod2027`.
    let version = leading(word.trim_start_matches(char::is_alphabetic), |byte| !b".!".contains(&byte));
    let is_product = login.is_none() && version.parse().is_ok_and(|it: u8| it <= 30)
        || segments(word).next().is_some_and(|first| TRADE.has(first) && !FAVOURITES.has(first));
    let is_word = word.starts_with(char::is_uppercase)
        || word.chars().all(|c| c.is_alphanumeric() || "!$-".contains(c));
    let fits =
        is_word && value.len() <= 32 && word.contains(char::is_numeric) && !word.contains(['/', '~', '^']);
    let is_handed_over = [" / ", " in with ", " it to ", "it's "].iter().any(|lead| before.ends_with(lead));
    let mut words = segments(line_before(before, 60)).chain(segments(line_after(after, 40)));
    let tie = if login.is_none() && is_described(before) { Tie::Far } else { Tie::Beside };
    fits && (is_handed_over || !is_product && words.any(|word| ACCESS.has(word)))
        && sink.propose("access", word, Kind::Argument, tie)
}

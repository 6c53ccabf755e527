//! A token that stands out from the words around it, tied to the names within reach or to none.

use std::ops::Range;

use super::cues::Mention;
use super::sink::Sink;
use crate::redact::literal::{self, continuation};
use crate::redact::name::{Kind, Name};
use crate::redact::score::{Source, Tie};
use crate::redact::slices::{after, head, leading, line_after, line_before, span_of, tail, trailing};
use crate::redact::tables::words::{ACCESS, FAVOURITES, GRAMMAR, TRADE, VAGUE};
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
    let value = token.text.trim_end_matches(['.', '?']);
    let value = if value.starts_with('*') { value.trim_matches('*') } else { value };
    // In a query, the next name touches the value.
    let is_in_query = after(sink.text, value).starts_with('=');
    let value = value.rsplit_once('&').filter(|_| is_in_query).map_or(value, |(value, _)| value);
    let (text, span) = (sink.text, span_of(sink.text, value));
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let names = within_reach(mentions, &span);
    let has_symbol = token.has(SYMBOL)
        && !value.contains('/')
        && value.bytes().skip(1).any(|byte| b"!@#$&".contains(&byte));
    let is_mixed = value.len() >= 8 && token.has(DIGIT) && token.has(UPPER);
    let is_argument = [", \"", ", '", "\" \""].iter().any(|gap| before.ends_with(gap))
        && after.starts_with(['"', '\''])
        && !after[1..].starts_with([':', ']']);
    let may_stand_alone =
        value.len() >= 16 || is_argument || has_symbol || is_mixed || matches!(sink.source, Source::Command);
    if span.start < *read || !may_stand_alone && names.clone().next().is_none() {
        return;
    }
    let is_strong = has_symbol || is_jumbled(value);
    if !is_strong && !token.has(DIGIT) || is_code(value, after) || is_packed(before, after) {
        return;
    }

    let is_handed_over =
        [": ", "? "].iter().any(|it| before.ends_with(it)) && line_after(after, 1).is_empty();
    let mut ties = names.filter_map(|mention| {
        let between = text.get(mention.span.end..span.start).or(text.get(span.end..mention.span.start))?;
        let is_answer = is_handed_over && mention.span.end < span.start && !between.contains('\n');
        Some((mention.kind, tie(mention.name(text), between, before, is_answer)?))
    });
    let is_taken = ties
        .any(|(kind, tie)| (is_strong || tie > Tie::Far) && sink.propose("nearby", value, kind, tie))
        || is_argument && sink.propose("unnamed-argument", value, Kind::Argument, Tie::Beside)
        || (is_strong || is_mixed && value.starts_with(char::is_uppercase)) && {
            let (kind, tie) = unnamed(before, value, sink.source);
            sink.propose("unnamed", value, kind, tie)
        }
        || with_access(value, before, after).is_some_and(|it| {
            sink.propose(
                "access",
                it,
                Kind::Argument,
                if it == value && is_described(before) { Tie::Far } else { Tie::Beside },
            )
        });
    if is_taken {
        *read = span.end + if value.len() >= 20 { continuation(value.len(), after) } else { 0 };
        sink.extend_to(*read);
    }
}

/// A made-up word, or the one in `user/word`, on a line that speaks of getting in but names no secret.
fn with_access<'a>(value: &'a str, before: &str, after: &str) -> Option<&'a str> {
    let in_login = value.split_once(['/', '%']).and_then(|(_user, rest)| rest.split('@').next());
    let word = in_login.unwrap_or(value);
    // A product with its version, which has seldom got far, or a thing named for its purpose: `Prod2027`.
    let version = leading(word.trim_start_matches(char::is_alphabetic), |byte| !b".!".contains(&byte));
    let is_product = in_login.is_none() && version.parse().is_ok_and(|it: u8| it <= 30)
        || segments(word).next().is_some_and(|first| TRADE.has(first) && !FAVOURITES.has(first));
    let is_word = word.starts_with(char::is_uppercase)
        || word.chars().all(|c| c.is_alphanumeric() || "!$-".contains(c));
    let fits =
        is_word && value.len() <= 32 && word.contains(char::is_numeric) && !word.contains(['/', '~', '^']);
    let is_handed_over = [" / ", " in with ", " it to ", "it's "].iter().any(|lead| before.ends_with(lead));
    let mut words = segments(line_before(before, 60)).chain(segments(line_after(after, 40)));
    (fits && (is_handed_over || !is_product && words.any(|word| ACCESS.has(word)))).then_some(word)
}

fn within_reach<'a>(
    mentions: &'a [Mention],
    span: &Range<usize>,
) -> impl Iterator<Item = &'a Mention> + Clone + use<'a> {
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

/// A call, a name that is assigned to, a member, or an entity of HTML.
fn is_code(value: &str, after: &str) -> bool {
    after.starts_with('(')
        || after.starts_with('=') && value.len() < 20
        || after.starts_with(';') && value.contains('&')
        || value.starts_with(char::is_lowercase) && value.contains('.') && literal::is_code(value)
}

/// In a packed table or in minified code, which go on and on without a space or a quote.
fn is_packed(before: &str, after: &str) -> bool {
    let is_inside = |byte: u8| byte.is_ascii_graphic() && byte != b'"' && byte != b'\'';
    let stretch = [trailing(tail(before, 80), is_inside), leading(head(after, 80), is_inside)];
    let marks = || "<>[]{}\\`;:=".chars().filter(|mark| stretch.iter().any(|it| it.contains(*mark)));
    stretch[0].len() + stretch[1].len() >= 60 && marks().count() >= 5
}

/// `is_answer` says that the value ends the name's line, after a colon or a question.
fn tie(name: Name<'_>, between: &str, before: &str, is_answer: bool) -> Option<Tie> {
    let is_word = !name.text.contains(['_', '.']) && name.is_spoken();
    let is_one_paragraph = || !between.contains(['{', '}', '=', ';']) && between.matches("\n\n").count() <= 1;
    match name.kind {
        Kind::Unnamed | Kind::Signature => None,
        _ if name.before.len() > before.len() && is_described(before) => None,
        kind if kind >= Kind::Token && is_word && is_answer => {
            Some(if name.is_modifier() { Tie::Near } else { Tie::Beside })
        }
        _ if is_word && !name.is_modifier() && is_one_paragraph() => Some(Tie::Near),
        kind => (kind > Kind::Key).then_some(Tie::Far),
    }
}

/// A value with no label at all was put there for its own sake, and a variable's is often a key.
fn unnamed(before: &str, value: &str, source: Source) -> (Kind, Tie) {
    let line = line_before(before, 80).trim_end_matches(['"', '\'', '\\', ' ']);
    let label = line.strip_suffix(['=', ':']);
    // The first name counts, as in `HEADERS=team=…`.
    let name = label.map_or(line, |it| it.split('=').next().unwrap_or(it)).trim_end_matches([' ', '"', '\'']);
    let name = trailing(name, is_name_byte);
    let is_variable =
        name.len() > 1 && name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase);
    // "Try this one: …" is a sentence, and `nonce: …` a field.
    let is_free = label.map_or(!value.contains(['_', '-', '/', '.']), |it| {
        line.ends_with(':') && it.trim_start().contains(' ') && !it.ends_with('"')
    });
    match source {
        _ if is_variable && (label.is_some() || name.contains('_')) => (Kind::Signature, Tie::Beside),
        Source::Text if is_described(before) && value.len() < 32 => (Kind::Unnamed, Tie::Described),
        Source::Text if !is_free => (Kind::Unnamed, Tie::Far),
        _ => (Kind::Unnamed, Tie::Beside),
    }
}

/// "The conference is …" says what the value is, and "the new one is …" does not.
fn is_described(before: &str) -> bool {
    let subject = tail(before, 32).trim_end_matches(['"', '\'', ' ']).strip_suffix(" is");
    let subject = subject.map(|it| trailing(it, |byte| byte.is_ascii_alphabetic()));
    subject.is_some_and(|it| it.len() > 1 && ![&GRAMMAR, &VAGUE, &FAVOURITES].iter().any(|list| list.has(it)))
}

//! A token that stands out from the words around it, tied to the names within reach or to none.

use super::cues::Mention;
use super::sink::Sink;
use crate::redact::literal::{self, wrapped_length};
use crate::redact::name::{Kind, Name};
use crate::redact::score::{Setting, Tie};
use crate::redact::slices::{line_before, span_of, tail, trailing};
use crate::redact::spelling::is_common;
use crate::redact::tables::words::{GRAMMAR, VAGUE};
use crate::redact::tokens::{DIGIT, LOWER, SYMBOL, Token, UPPER, is_name_byte, parts};

/// How far before and after a token its name may stand.
const REACH: (usize, usize) = (240, 120);
const MOST_NAMES: usize = 4;

/// A quick test that most words and identifiers fail.
pub fn stands_out(token: Token<'_>) -> bool {
    let has_many_capitals =
        || token.text.bytes().filter(u8::is_ascii_uppercase).count() * 5 > token.text.len();
    token.has(DIGIT | SYMBOL) && token.has(LOWER | UPPER)
        || token.has(UPPER) && token.has(LOWER) && has_many_capitals()
}

/// `read` is where the last secret ended, which for a wrapped key is several tokens on.
pub fn find<'a>(token: Token<'a>, mentions: &[Mention], read: &mut usize, sink: &mut Sink<'a>) {
    let value = token.text.trim_start_matches('*').trim_end_matches(['.', '?', '*']);
    let (text, span) = (sink.text, span_of(sink.text, value));
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let next = mentions.partition_point(|mention| mention.span.start <= span.start);
    let earlier =
        mentions[..next].iter().rev().take(MOST_NAMES).take_while(|it| it.span.end + REACH.0 >= span.start);
    let later = mentions[next..].iter().take(MOST_NAMES).take_while(|it| it.span.start <= span.end + REACH.1);
    let names = earlier.chain(later);
    let is_argument = ["\", \"", "', '"].iter().any(|gap| before.ends_with(gap))
        && matches!(after.get(1..2), Some(")" | ","));
    let may_stand_alone = value.len() >= 16
        || is_argument
        || value.contains(['!', '@', '#'])
        || matches!(sink.setting, Setting::Command);
    if !may_stand_alone && names.clone().next().is_none() {
        return;
    }
    // A random string falls into scraps, and an identifier into words.
    let scraps =
        parts(value).filter(|part| part.len() <= 3 || part.ends_with(|c: char| !c.is_lowercase())).count();
    let is_jumbled = scraps >= 2 && scraps * 7 >= value.len() || scraps >= 6;
    let is_marked =
        token.has(DIGIT) || token.has(SYMBOL) && value.bytes().skip(1).any(|byte| b"!@#$&".contains(&byte));
    let is_called = after.starts_with('(') || after.starts_with('=') && value.len() < 20;
    let is_member =
        || value.starts_with(char::is_lowercase) && value.contains('.') && literal::is_code(value);
    let is_entity = after.starts_with(';') && value.contains('&');
    if !is_jumbled && !is_marked || is_called || is_entity || is_member() || span.start < *read {
        return;
    }
    let mut ties = names.filter_map(|mention| {
        let between = text.get(mention.span.end..span.start).or(text.get(span.end..mention.span.start))?;
        Some((mention.kind, tie(mention.name(text), between, before, after)?))
    });
    let is_strong = is_jumbled
        || is_marked && token.has(SYMBOL)
        || value.split(['_', '-', '.', '/']).any(|run| run.len() >= 16);
    let is_taken = ties
        .any(|(kind, tie)| (is_strong || tie > Tie::Far) && sink.propose("nearby", value, kind, tie))
        || may_stand_alone && (is_strong || is_argument) && {
            let (kind, tie) = if is_argument {
                (Kind::Argument, Tie::Beside)
            } else {
                unnamed(before, value, sink.setting)
            };
            sink.propose("unnamed", value, kind, tie)
        };
    if is_taken {
        let is_wrapped = value.len() >= 60 && after.starts_with(['\n', '\r']);
        let padding = after.bytes().take(2).take_while(|&byte| byte == b'=' && value.len() >= 20).count();
        *read = span.end + if is_wrapped { wrapped_length(after) } else { padding };
        sink.extend_to(*read);
    }
}

fn tie(name: Name<'_>, between: &str, before: &str, after: &str) -> Option<Tie> {
    let is_line = line_before(before, 40).trim().is_empty()
        && after.trim_start_matches(' ').lines().next().is_none_or(str::is_empty);
    let is_word =
        !name.text.contains(['_', '.']) && name.is_spoken() && name.kind != Kind::Pass && !name.is_modifier();
    let is_one_paragraph = || !between.contains(['{', '}', '=', ';']) && between.matches("\n\n").count() <= 1;
    match name.kind {
        Kind::Unnamed | Kind::Signature => None,
        // What a command printed, or what a line announced.
        _ if is_line && between.matches('\n').count() <= 3 && name.before.len() < before.len() => {
            Some(Tie::Beside)
        }
        _ if is_word && is_one_paragraph() => Some(Tie::Near),
        kind => (kind > Kind::Key).then_some(Tie::Far),
    }
}

/// A value with no label at all was put there for its own sake, and a variable's is often a key.
fn unnamed(before: &str, value: &str, setting: Setting) -> (Kind, Tie) {
    let lead = tail(before, 80).trim_end_matches(['"', '\'', '\\', ' ']);
    let Some(label) = lead.strip_suffix(['=', ':']) else {
        let subject = lead.strip_suffix(" is").map(|it| trailing(it, |byte| byte.is_ascii_alphabetic()));
        if value.len() < 32 && subject.is_some_and(|it| is_common(it) && !GRAMMAR.has(it) && !VAGUE.has(it)) {
            return (Kind::Unnamed, Tie::Described);
        }
        let is_free = !value.contains(['_', '-', '/', '.']) || matches!(setting, Setting::Command);
        return (Kind::Unnamed, if is_free { Tie::Beside } else { Tie::Far });
    };
    let first = line_before(label, 80).split('=').next().unwrap_or_default();
    let is_variable = [label, first].iter().any(|label| {
        let name = trailing(label.trim_end(), is_name_byte);
        name.len() >= 3 && name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
    });
    // "Try this one: …" is a sentence, and `nonce: …` a field.
    let is_sentence = lead.ends_with(':')
        && line_before(label, 80).trim_start().contains(' ')
        && !label.ends_with(['"', '\'']);
    match setting {
        _ if is_variable => (Kind::Signature, Tie::Beside),
        Setting::Text if !is_sentence => (Kind::Unnamed, Tie::Far),
        _ => (Kind::Unnamed, Tie::Beside),
    }
}

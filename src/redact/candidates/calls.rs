//! The strings in the rest of a statement that has a telling name: arguments, fallbacks and comparisons.

use super::sink::Sink;
use crate::redact::literal::{CLOSERS, quoted};
use crate::redact::name::{Kind, Name};
use crate::redact::score::Tie;
use crate::redact::slices::{after, before, head, span_of, tail, trailing};
use crate::redact::tables::names::{CALLS, Call};
use crate::redact::tables::words::{CONVERSIONS, SETTERS};
use crate::redact::tokens::{is_name_byte, segments};

const LONGEST_STATEMENT: usize = 300;
const MOST_STRINGS: usize = 8;

/// A string, and what leads up to it.
struct Argument<'a> {
    /// The code since the name or the string before.
    lead: &'a str,
    value: &'a str,
    /// Which argument of the name's own call it is in.
    position: usize,
}

pub fn find<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let is_quoted = name.after.starts_with(['"', '\'']);
    let is_called = name.after.starts_with('(')
        || name.text.contains(['.', '_'])
            && name.after.starts_with([' '])
            && quoted(&name.after[1..]).is_some();
    let is_prose = name.after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    if is_prose && !name.after.starts_with(" string ") {
        return;
    }
    let call = is_called.then(|| known_call(name.text)).flatten();
    let caller = name.before.trim_end_matches(['"', '\'', ' ', '#']).strip_suffix('(');
    let sets = |function: &str| {
        segments(function.rsplit('.').next().unwrap_or(function)).next().is_some_and(|verb| SETTERS.has(verb))
    };
    // `put("password", …)`, `getenv("DB_PASSWORD", …)`, `["--password", …]`.
    let is_key = is_quoted
        && (name.text.starts_with("--")
            || caller.is_some_and(|it| {
                sets(trailing(tail(it, 40), is_name_byte)) || !name.text.contains(char::is_lowercase)
            }));
    let is_tuple = name.after.trim_start_matches([' ', '=', ':', '"', '\'']).starts_with(['(', '[']);
    let kind = if is_called { name.kind } else { name.kind.when_assigned() };
    for (at, Argument { lead, value, position }) in
        arguments(&name.after[usize::from(is_quoted)..]).enumerate()
    {
        let lead = lead.trim();
        if let Some(call) =
            call.filter(|call| call.position == position && (lead.ends_with([',', '(']) || lead.is_empty()))
        {
            // After variables, a plain word is as often a role or a database.
            let tie = if at == 0 && position > 0 || lead.len() > 1 { Tie::Stated } else { Tie::Literal };
            sink.propose(call.id, value, Kind::Password, tie);
        }
        // `auth=("ana", "…")`.
        if at == 1 && lead == "," && is_tuple && matches!(name.kind, Kind::Credentials | Kind::Pass) {
            // A list may hold the names of methods instead.
            let is_list = before(name.after, value).contains('[');
            sink.propose("pair", value, Kind::Password, if is_list { Tie::Stated } else { Tie::Literal });
        }
        let is_value = at == 0
            && (is_key && lead == "," && !value.starts_with('-')
                || lead == "(" && sets(name.text)
                || is_given(lead))
            || at == 0
                && kind == Kind::Password
                && lead.starts_with(").")
                && lead.strip_suffix('(').is_some_and(sets)
            || matches!(lead, "->" | "=>") && at == 1
            || !lead.contains(',')
                && ["||", "??", " or", "?:"].iter().any(|operator| lead.ends_with(operator));
        // A login starts with the user or the host.
        let is_argument = lead.ends_with(['(', ',', '['])
            || lead.ends_with("==")
            || lead.ends_with("with:")
            || lead.ends_with("!=");
        if is_value {
            sink.propose("fallback", value, kind, Tie::Literal);
        } else if is_argument && !value.contains([' ', '/']) && (at > 0 || kind != Kind::Login) {
            sink.propose("argument", value, kind, Tie::Beside);
        }
    }
}

fn known_call(function: &str) -> Option<&'static Call> {
    let function = function.to_ascii_lowercase();
    CALLS.iter().find(|call| call.endings.split_whitespace().any(|ending| function.ends_with(ending)))
}

/// After a type, as in `: &str =`, or through calls that only convert it, as in `= String::from(`.
fn is_given(lead: &str) -> bool {
    if let Some(type_name) = lead.strip_suffix(" =") {
        return !type_name.contains([')', '{', ',', '=']) && !type_name.trim_start_matches(':').contains(':');
    }
    // `secrets.get("…")` looks one up by its name.
    let converts = |word: &str| CONVERSIONS.has(word) || word == "Get" && lead.ends_with("GetBytes(");
    lead.starts_with([':', '='])
        && lead.ends_with('(')
        && segments(lead).next().is_some()
        && segments(lead).all(converts)
}

/// A statement ends with its line, unless a bracket or a comma keeps it open.
fn arguments(text: &str) -> impl Iterator<Item = Argument<'_>> {
    let text = head(text, LONGEST_STATEMENT);
    let (mut at, mut start, mut depth, mut position) = (0, 0, 0, 0);
    let strings = std::iter::from_fn(move || {
        loop {
            match *text.as_bytes().get(at)? {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                b',' => position += usize::from(depth <= 1),
                b'\n' if depth > 0 && text[..at].trim_end().ends_with(['(', '[', ',']) => {}
                b'\n' | b';' => return None,
                b'"' | b'\''
                    if !text[..at].ends_with(|c: char| c.is_alphanumeric() && !"brfuLN".contains(c)) =>
                {
                    let lead = text[start..at].trim_end_matches('\\');
                    let value = quoted(&text[start + lead.len()..])?;
                    // A prefix such as `b` belongs to the string.
                    let lead = lead.strip_suffix(['b', 'r', 'f', 'u', 'L', 'N', '@']).unwrap_or(lead);
                    let rest = after(text, value).trim_start_matches('\\').strip_prefix(CLOSERS)?;
                    at = span_of(text, rest).start;
                    start = at;
                    return Some(Argument { lead, value, position });
                }
                _ => {}
            }
            at += 1;
        }
    });
    strings.take(MOST_STRINGS)
}

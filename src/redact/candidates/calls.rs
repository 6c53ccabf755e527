//! The strings in the rest of a statement that has a telling name: arguments, fallbacks and comparisons.

use super::sink::Sink;
use crate::redact::literal::{CLOSERS, quoted};
use crate::redact::name::{Kind, Name};
use crate::redact::score::Tie;
use crate::redact::slices::{after, head, span_of, tail, trailing};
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
    let is_prose = name.after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    if is_prose && !name.after.starts_with(" string ") {
        return;
    }
    let is_quoted = name.after.starts_with(['"', '\'']);
    // Ruby needs no brackets.
    let is_called =
        name.after.starts_with('(') || name.text.contains(['.', '_']) && name.after.starts_with(" '");
    let call = is_called.then(|| known_call(name.text)).flatten();
    let caller = name.before.trim_end_matches(['"', '\'', ' ', '#']).strip_suffix('(');
    // `put("password", …)`, `getenv("DB_PASSWORD", …)`, `["--password", …]`.
    let is_key = is_quoted
        && (name.text.starts_with("--")
            || caller.is_some_and(|it| sets(it) || !name.text.contains(char::is_lowercase)));
    let is_tuple = name.after.trim_start_matches([' ', '=', ':', '"', '\'']).starts_with('(');
    let kind = name.kind.when_assigned();
    for (at, Argument { lead, value, position }) in
        arguments(&name.after[usize::from(is_quoted)..]).enumerate()
    {
        // `setPassword(…)`, a builder's `.password(…)`, `field("password").fill(…)`.
        let is_setter = |code: &str| {
            sets(if code.is_empty() { name.text } else { code })
                || code.is_empty() && name.text.ends_with(".password")
        };
        let is_first_value = is_key && lead == ","
            || kind >= Kind::Secret && lead.strip_suffix('(').is_some_and(is_setter)
            || is_given(lead);
        let is_alternative =
            ["||", "??", " or", "?:"].iter().any(|it| lead.ends_with(it) && !lead.contains(','));
        let (rule, kind, tie) = match call {
            // After variables, a plain word is as often a role or a database.
            Some(call) if call.position == position && lead.len() > 1 => {
                (call.id, Kind::Password, Tie::Stated)
            }
            Some(call) if call.position == position => (call.id, Kind::Password, Tie::Literal),
            Some(call) if call.position < position => (call.id, Kind::Password, Tie::Near),
            _ if at == 0 && is_first_value || is_alternative || lead == "->" => {
                ("fallback", kind, Tie::Literal)
            }
            // `auth=("ana", "…")`.
            _ if at == 1 && lead == "," && matches!(name.kind, Kind::Credentials | Kind::Pass) => {
                ("pair", Kind::Password, if is_tuple { Tie::Literal } else { Tie::Beside })
            }
            _ if lead.ends_with(['(', ',', '[']) || lead.ends_with("==") || lead.ends_with("with:") => {
                ("argument", if is_called && at > 0 { name.kind } else { kind }, Tie::Beside)
            }
            _ => continue,
        };
        sink.propose(rule, value, kind, tie);
    }
}

fn known_call(function: &str) -> Option<&'static Call> {
    let function = function.to_ascii_lowercase();
    CALLS.iter().find(|call| call.endings.split_whitespace().any(|ending| function.ends_with(ending)))
}

/// Whether the code ends in the name of a function that gives something a value.
fn sets(code: &str) -> bool {
    let function = trailing(tail(code, 40), |byte| is_name_byte(byte) && byte != b'.');
    segments(function).next().is_some_and(|verb| SETTERS.has(verb))
}

/// After a type, as in `: &str =`, or after what only converts or describes a string: `= String::from(`,
/// and a debugger's `string(9)` or `0x5560`.
fn is_given(lead: &str) -> bool {
    if let Some(type_name) = lead.strip_suffix(" =").or(lead.strip_prefix('=').filter(|it| it.is_empty())) {
        return !type_name.contains([')', '{', ',', '=']) && type_name.matches(':').count() <= 1;
    }
    let mut words = lead.split(' ').filter(|word| !word.starts_with("0x")).flat_map(segments);
    // `secrets.get("…")` looks one up by its name.
    lead.trim_start_matches(['"', ']']).starts_with([':', '='])
        && lead.contains(char::is_alphabetic)
        && !lead.ends_with(['[', ',', '{'])
        && words.all(|word| CONVERSIONS.has(word) || word == "Get" && lead.ends_with("Bytes("))
}

/// A statement ends with its line, unless a bracket, a comma or an operator keeps it open.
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
                b'\n' if text[..at].ends_with(" =") || text[..at].ends_with("=>") => {}
                b'\n' | b';' => return None,
                b'"' | b'\''
                    if !text[..at].ends_with(|c: char| c.is_alphanumeric() && !"brfuLN".contains(c)) =>
                {
                    let lead = text[start..at].trim_end_matches('\\');
                    let value = quoted(&text[start + lead.len()..])?;
                    // A prefix such as `b` belongs to the string.
                    let lead = lead.strip_suffix(['b', 'r', 'f', 'u', 'L', 'N', '@']).unwrap_or(lead).trim();
                    at = span_of(text, after(text, value).trim_start_matches('\\').strip_prefix(CLOSERS)?)
                        .start;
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

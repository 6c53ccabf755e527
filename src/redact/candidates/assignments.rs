//! A value given to a name with `=`, `:` or only blanks, in any configuration format or language.

use super::sink::Sink;
use crate::redact::literal::{self, CLOSERS, bare, quoted};
use crate::redact::name::{Kind, Name};
use crate::redact::score::Tie;
use crate::redact::slices::{after, before, head, leading, line_after, line_before, skip_blanks, span_of};
use crate::redact::spelling::{is_inflected, is_ordinary};
use crate::redact::stand_in::is_reference;
use crate::redact::tables::words::{CONNECTIVES, DECLARATIONS, SETTERS};
use crate::redact::tokens::{is_unspaced, segments};

const OPERATORS: [&str; 11] = [":=", "=>", "<-", "||=", "?=", "=", "＝", "%3D", ":**", ":", "："];

/// A longer value is judged by its start.
const SAMPLE: usize = 256;

/// Says whether the name has its value, secret or not. If not, it may be part of a sentence.
pub fn find<'a>(name: Name<'a>, sink: &mut Sink<'a>) -> bool {
    let name = Name { kind: name.kind.when_assigned(), ..name };
    let closers = leading(head(name.after, 8), |byte| b"\\^\"'`[]*?".contains(&byte));
    let closers = ["&quot;", "%5D"].into_iter().find(|it| name.after.starts_with(it)).unwrap_or(closers);
    let rest = skip_blanks(&name.after[closers.len()..]);
    if ["::", "://", "==", "!="].iter().any(|other| rest.starts_with(other)) || name.kind == Kind::Unnamed {
        return true;
    }
    if let Some(default) = rest.strip_prefix(':').filter(|_| name.before.ends_with("${")) {
        let default = leading(head(default.trim_start_matches(['-', '=']), SAMPLE), |byte| byte != b'}');
        return default.starts_with(['?', '+']) || sink.propose("default", default, name.kind, Tie::Literal);
    }
    let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) else {
        return closers.is_empty() && rest.len() < name.after.len() && directive(name, rest, sink);
    };
    let written = string_further_on(&rest[operator.len()..]).unwrap_or(skip_blanks(&rest[operator.len()..]));
    if let Some(string) = quoted(written) {
        let is_literal = !closes_string(name, written);
        return !is_literal || propose(name, string, Tie::Literal, sink) || !string.is_empty();
    }
    let is_colon = operator.contains([':', '：']) && operator != ":=";
    let is_tight = !is_colon && before(name.after, written).len() == closers.len() + operator.len();
    if is_tight && let Some(value) = enclosed(name, written) {
        return sink.propose("assignment", value, name.kind, Tie::Setting);
    }
    let value = bare(head(written, SAMPLE));
    // Options, queries and environment files hold no code, and their passwords hold any punctuation.
    let is_variable = is_tight
        && (name.text.starts_with('-')
            || name.before.ends_with(['?', '&'])
            || !name.text.contains(char::is_lowercase));
    let is_text = !written.starts_with("[\"")
        && (value.contains(char::is_numeric) || !value.contains(['(', '[', '{', '<']));
    let is_code = literal::is_code(written) && !(is_variable && is_text);
    // Docker's `--secret id=…` only names one.
    if is_code || value.is_empty() || is_reference(head(written, value.len() + 1)) || value.starts_with("id=")
    {
        return !value.is_empty() || !is_colon;
    }
    let line = line_after(after(written, value), 200);
    // It was a type.
    if is_colon && line.starts_with(" = ") {
        return true;
    }
    let tie = if is_tight { tight_tie(name, line) } else { spaced_tie(name, is_colon, line) };
    let phrase = further_words(name, value, line).map(|words| &written[..value.len() + words.len()]);
    let is_taken = phrase.is_some_and(|it| sink.propose("assignment", it, name.kind, Tie::Stated))
        || propose(name, value, tie, sink);
    if is_taken && value.len() + 8 > SAMPLE {
        sink.extend_to(span_of(sink.text, bare(written)).end);
    }
    is_taken || !is_colon || !closers.is_empty() || matches!(line, "," | ";")
}

/// The value, or else the password in `user:password`.
fn propose<'a>(name: Name<'a>, value: &'a str, tie: Tie, sink: &mut Sink<'a>) -> bool {
    let is_login =
        matches!(name.kind, Kind::Token | Kind::Pass) && tie >= Tie::Setting && !value.contains([' ', '{']);
    let pair =
        value.split_once([':', '/']).filter(|(_, password)| is_login && !password.contains([':', '/']));
    sink.propose("assignment", value, name.kind, tie)
        || pair.is_some_and(|(_, password)| sink.propose("pair", password, Kind::Password, Tie::Stated))
}

/// `name=value`, which in a call passes a variable.
fn tight_tie(name: Name<'_>, line: &str) -> Tie {
    let is_listed = line == "," || line.starts_with(", ") && name.text.contains(char::is_lowercase);
    if is_listed || line.starts_with([')', '}']) { Tie::Stated } else { Tie::Literal }
}

/// Whether a plain word is a configured value, or rather a variable, a type or the start of a sentence.
fn spaced_tie(name: Name<'_>, is_colon: bool, line: &str) -> Tie {
    let is_declared = ["self.", "this."].iter().any(|owner| name.text.starts_with(owner))
        || line_before(name.before, 16).split_whitespace().last().is_some_and(|word| DECLARATIONS.has(word));
    let next = skip_blanks(line);
    let next_word = leading(next, |byte| byte.is_ascii_alphabetic());
    match next.chars().next() {
        _ if is_declared || matches!(next, "," | ";") => Tie::Beside,
        None | Some('#' | '<' | '"' | '\'' | '`' | '\\') if is_colon => Tie::Setting,
        None | Some('#' | '<' | '"' | '\'' | '`' | '\\') => Tie::Stated,
        Some(character) if is_unspaced(character) => Tie::Setting,
        Some(',' | '}') => Tie::Stated,
        Some('.' | '(' | ')' | '|' | '*' | '/') if is_colon => Tie::Stated,
        _ if CONNECTIVES.has(next_word) || next[next_word.len()..].starts_with([':', '=']) => Tie::Stated,
        _ => Tie::Beside,
    }
}

/// A name and its value with only blanks between: an option, a Dockerfile's `ENV`, SQL, a line of settings.
fn directive<'a>(name: Name<'a>, written: &'a str, sink: &mut Sink<'a>) -> bool {
    // Inside `printf '…'`, lines end in an escape.
    let line = line_before(name.before, 48).rsplit("\\n").next().unwrap_or_default();
    let is_compound = segments(name.text).nth(1).is_some() && !name.text.contains(' ')
        || name.text.len() > 8 && name.text.ends_with("pass");
    let is_set = is_compound && line.split_whitespace().rev().take(2).any(|word| SETTERS.has(word));
    let is_given = name.text.starts_with('-') || is_set;
    let written = written.strip_prefix("BY ").unwrap_or(written);
    if let Some(string) = quoted(written) {
        let is_sql = name.kind == Kind::Password && !name.text.contains(char::is_lowercase);
        let goes_on = after(written, string)
            .get(1..)
            .and_then(|it| it.strip_prefix(' '))
            .is_some_and(|it| it.starts_with(char::is_lowercase));
        let is_literal = is_given || is_sql || line.trim().is_empty() && !string.starts_with('-') && !goes_on;
        return is_literal && sink.propose("directive", string, name.kind, Tie::Literal);
    }
    let value = bare(head(written, SAMPLE));
    let rest = line_after(after(written, value), 8).trim_start_matches([' ', ';']);
    let is_whole_line = line.trim().is_empty()
        && name.text.starts_with(char::is_lowercase)
        && (rest.is_empty() || rest.starts_with("\\n"));
    let is_other = value.starts_with(['-', '@']) || value.starts_with("id=") || literal::is_code(written);
    if is_other || !is_given && !is_whole_line {
        return false;
    }
    // In "the --password option takes…" a sentence goes on.
    let goes_on =
        name.kind == Kind::Password && !rest.is_empty() && !rest.starts_with('-') && !line.contains(" -");
    let tie = if is_given && !goes_on { Tie::Literal } else { Tie::Stated };
    sink.propose("directive", value, name.kind, tie)
}

/// The rest of an unquoted passphrase on a line of its own: `password: correct horse battery staple`.
fn further_words<'a>(name: Name<'_>, first: &str, line: &'a str) -> Option<&'a str> {
    let words = line.split(" #").next()?.trim_end();
    let second = words.strip_prefix(' ')?.split(' ').next()?;
    let lead = line_before(name.before, 40).trim_start_matches([' ', '\t', '-', '*', '#', '"', '\u{feff}']);
    let is_sentence = is_ordinary(first) || is_inflected(first) || CONNECTIVES.has(second) && second != "it";
    let is_plain = words.chars().all(|c| c.is_alphanumeric() || c == ' ');
    (name.kind >= Kind::Secret && matches!(lead, "" | "export ") && is_plain && !is_sentence).then_some(words)
}

/// A value with spaces that runs to a connection string's next `;` or to the quote around the whole
/// assignment, or one that stands in braces: `;PWD={…};`.
fn enclosed<'a>(name: Name<'_>, written: &'a str) -> Option<&'a str> {
    let opening = name.before.chars().last().filter(|opening| ";\"'".contains(*opening))?;
    let line = line_after(written, 128);
    if let Some(braced) = line.strip_prefix('{').filter(|_| opening == ';') {
        // A template's variable is written the same way.
        return Some(braced.split_once('}')?.0).filter(|inside| inside.contains(char::is_numeric));
    }
    let is_whole = opening == ';' || !name.text.contains(char::is_lowercase);
    Some(line.split_once(opening)?.0)
        .filter(|it| is_whole && it.contains(' ') && !it.contains(['=', '"', '$', '%']))
}

/// Formatters move a long string down, and debuggers put its type or address first: `string(9) "…"`.
/// A string with `:` or `=` after it is the next name instead, and one in triple quotes is documentation.
fn string_further_on(text: &str) -> Option<&str> {
    let lead = leading(head(text, 48), |byte| !b"\"'".contains(&byte));
    let is_type = |word: &str| {
        word.starts_with("0x")
            || word.contains(char::is_alphabetic)
                && segments(word).all(|it| ["string", "String", "len"].contains(&it))
    };
    let string = after(text, lead);
    let is_typed = lead.ends_with([' ', '\t', '\n'])
        && lead.matches('\n').count() <= 1
        && lead.split_whitespace().all(|word| word.len() > 2 && is_type(word));
    let rest = after(string, quoted(is_typed.then_some(string)?)?).trim_start_matches(CLOSERS);
    let is_other = head(rest, 2).contains([':', '=']) || string.starts_with("\"\"\"");
    (!lead.contains('\n') || !is_other).then_some(string)
}

/// In `"token=" + token`, the quote after the name ends a string instead of starting one.
fn closes_string(name: Name<'_>, written: &str) -> bool {
    let &[quote, next, ..] = written.as_bytes() else { return true };
    let earlier = line_before(name.before, 200).bytes().chain(before(name.after, written).bytes());
    b"\"'`".contains(&quote)
        && !next.is_ascii_alphanumeric()
        && earlier.filter(|&byte| byte == quote).count() % 2 == 1
}

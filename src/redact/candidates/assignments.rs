//! A value given to a name with `=`, `:` or only blanks, in any configuration format or language.

use super::sink::Sink;
use crate::redact::literal::{self, bare, quoted};
use crate::redact::name::{Kind, Name};
use crate::redact::score::Tie;
use crate::redact::slices::{after, before, head, leading, line_after, line_before, skip_blanks, span_of};
use crate::redact::spelling::{is_inflected, is_ordinary};
use crate::redact::tables::words::{CONNECTIVES, SETTERS};
use crate::redact::tokens::segments;

const OPERATORS: [&str; 11] = [":=", "=>", "<-", "||=", "?=", "=", "＝", "%3D", ":**", ":", "："];

/// A longer value is judged by its start.
const SAMPLE: usize = 256;

/// Says whether the name has its value, secret or not. If not, it may be part of a sentence.
pub fn find<'a>(name: Name<'a>, sink: &mut Sink<'a>) -> bool {
    let name = Name { kind: name.kind.when_assigned(), ..name };
    let closers = leading(head(name.after, 8), |byte| b"\\^\"'`[]*?".contains(&byte));
    let closers = ["&quot;", "%5D"].into_iter().find(|it| name.after.starts_with(it)).unwrap_or(closers);
    let rest = skip_blanks(&name.after[closers.len()..]);
    if rest.starts_with("::") || rest.starts_with("==") {
        return true;
    }
    if let Some(default) = rest.strip_prefix(':').filter(|_| name.before.ends_with("${")) {
        let default = leading(head(default.trim_start_matches(['-', '=']), SAMPLE), |byte| byte != b'}');
        return default.starts_with(['?', '+']) || sink.propose("default", default, name.kind, Tie::Literal);
    }
    let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) else {
        return name.after.starts_with([' ', '\t']) && directive(name, rest, sink);
    };
    let written = skip_blanks(&rest[operator.len()..]);
    if let Some(string) = quoted(written) {
        return closes_string(name, written)
            || propose(name, string, Tie::Literal, sink)
            || !string.is_empty();
    }
    let is_colon = operator.starts_with([':', '：']);
    let is_tight = !is_colon && before(name.after, written).len() == closers.len() + operator.len();
    if let Some(value) = enclosed(name, written) {
        return sink.propose("assignment", value, name.kind, Tie::Setting);
    }
    let value = bare(head(written, SAMPLE));
    // Options, queries and environment files hold no code, and their passwords hold any punctuation.
    let is_variable = is_tight
        && (name.text.starts_with('-')
            || name.before.ends_with(['?', '&', ';'])
            || !name.text.contains(char::is_lowercase));
    let is_code = literal::is_code(written) && (!is_variable || value.contains(['(', '[', '{', '<']));
    if is_code || value.is_empty() || value.eq_ignore_ascii_case(name.text) {
        return is_code;
    }
    let line = line_after(after(written, value), 200);
    // It was a type.
    if line.starts_with(" = ") {
        return true;
    }
    let tie = tie(is_tight, is_colon || name.before.is_empty() || name.before.ends_with('\n'), line);
    let phrase = further_words(name, value, line).map(|words| &written[..value.len() + words.len()]);
    let is_taken = phrase.is_some_and(|it| sink.propose("assignment", it, name.kind, Tie::Stated))
        || propose(name, value, tie, sink);
    if is_taken {
        sink.extend_to(span_of(sink.text, bare(written)).end);
    }
    is_taken || !is_colon || matches!(line, "," | ";")
}

/// By the rest of its line: whether a plain word is a setting, or rather a variable or a sentence's start.
/// `is_setting` holds after a colon, and for a name that starts its line as few statements do.
fn tie(is_tight: bool, is_setting: bool, line: &str) -> Tie {
    let next = skip_blanks(line);
    let next_word = leading(next, |byte| byte.is_ascii_alphanumeric());
    let is_next_field = next[next_word.len()..].starts_with([':', '=']);
    match next.chars().next() {
        _ if is_tight && !line.starts_with([')', '}']) && !line.starts_with(", ") && line != "," => {
            Tie::Literal
        }
        _ if !is_tight && matches!(next, "," | ";") => Tie::Beside,
        None | Some('#' | '<' | '"' | '\'' | '`' | '\\') if is_setting => Tie::Setting,
        _ if next_word.is_empty() || is_next_field || CONNECTIVES.has(next_word) => Tie::Stated,
        _ => Tie::Beside,
    }
}

/// The value, or else the password in `user:password`.
fn propose<'a>(name: Name<'a>, value: &'a str, tie: Tie, sink: &mut Sink<'a>) -> bool {
    let is_login = matches!(name.kind, Kind::Token | Kind::Pass) && !value.contains([' ', '{']);
    let pair = value.split_once([':', '/']).filter(|(_, it)| is_login && !it.contains([':', '/']));
    sink.propose("assignment", value, name.kind, tie)
        || pair.is_some_and(|(_, password)| sink.propose("pair", password, Kind::Password, Tie::Stated))
}

/// A name and its value with only blanks between: an option, a Dockerfile's `ENV`, SQL, a line of settings.
fn directive<'a>(name: Name<'a>, written: &'a str, sink: &mut Sink<'a>) -> bool {
    // Inside `printf '…'`, lines end in an escape.
    let line = line_before(name.before, 48).rsplit("\\n").next().unwrap_or_default();
    let is_compound =
        segments(name.text).nth(1).is_some() || name.text.len() > 4 && name.text.ends_with("pass");
    let is_given = name.text.starts_with('-')
        || is_compound && line.split_whitespace().rev().take(2).any(|word| SETTERS.has(word));
    let string = quoted(written.strip_prefix("BY ").unwrap_or(written));
    let value = string.unwrap_or(bare(head(written, SAMPLE)));
    let rest = line_after(after(written, value), 8).trim_start_matches([' ', ';', '"', '\'']);
    let is_sql = string.is_some() && !name.text.contains(char::is_lowercase);
    let is_whole_line = line.trim().is_empty()
        && (is_compound || name.text.starts_with(char::is_lowercase))
        && (rest.is_empty() || rest.starts_with("\\n"));
    // Docker's `--secret id=…` only names one.
    let is_other = value.starts_with(['-', '@']) || value.starts_with("id=") || literal::is_code(written);
    // In "the --password option takes…" a sentence goes on.
    let is_sure = string.is_some()
        || is_whole_line && is_compound
        || is_given && (rest.is_empty() || line.contains(" -") || rest.starts_with('-'));
    (is_given || is_sql || is_whole_line)
        && !is_other
        && sink.propose("directive", value, name.kind, if is_sure { Tie::Literal } else { Tie::Stated })
}

/// The rest of an unquoted passphrase that ends its line: `password: correct horse battery staple`.
fn further_words<'a>(name: Name<'_>, first: &str, line: &'a str) -> Option<&'a str> {
    let words = line.split(" #").next()?.trim_end();
    let second = words.strip_prefix(' ')?.split(' ').next()?;
    let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == ' ');
    let is_sentence = is_ordinary(first) || is_inflected(first) || CONNECTIVES.has(second) && second != "it";
    let starts_line = !line_before(name.before, 40).contains(char::is_lowercase);
    let is_word = first.chars().all(char::is_alphabetic);
    (name.kind >= Kind::Secret && (starts_line || is_word) && is_plain(words) && !is_sentence)
        .then_some(words)
}

/// A value with spaces that runs to a connection string's next `;` or to the quote around the whole
/// assignment, or one that stands in braces: `;PWD={…};`.
fn enclosed<'a>(name: Name<'_>, written: &'a str) -> Option<&'a str> {
    let opening =
        name.before.chars().last().filter(|it| ";\"'".contains(*it) && name.after.starts_with('='))?;
    let line = line_after(written, 128);
    match line.strip_prefix('{') {
        // A template's variable is written the same way.
        Some(braced) => {
            Some(braced.split_once('}')?.0).filter(|it| opening == ';' && it.contains(char::is_numeric))
        }
        None => Some(line.split_once(opening)?.0)
            .filter(|it| it.contains(' ') && !it.contains(['=', '"', '$', '%'])),
    }
}

/// In `"token=" + token`, the quote after the name ends a string instead of starting one.
fn closes_string(name: Name<'_>, written: &str) -> bool {
    let &[quote, b' ' | b',' | b'+' | b')' | b'.' | b';', ..] = written.as_bytes() else { return false };
    let earlier = line_before(name.before, 200).bytes().chain(before(name.after, written).bytes());
    earlier.filter(|&byte| byte == quote).count() % 2 == 1
}

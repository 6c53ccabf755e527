//! A value that structure ties to a name: an element, a `value` field, a block, a list, a cookie, a column.

use super::sink::Sink;
use crate::redact::literal::{self, bare, quoted};
use crate::redact::name::{self, Kind, Name};
use crate::redact::score::Tie;
use crate::redact::slices::{
    after, head, indent, leading, line_after, line_before, skip_blanks, span_of, tail,
};
use crate::redact::stand_in::is_placeholder;
use crate::redact::tables::words::{COOKIE_ATTRIBUTES, VALUE_FIELDS};
use crate::redact::tokens::{is_name_byte, tokens};

const LONGEST_RECORD: usize = 400;

pub fn find<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let name = Name { kind: name.kind.when_assigned(), ..name };
    if let Some(content) = element_content(name) {
        sink.propose("element", content, name.kind, Tie::Literal);
    }
    if let Some(value) = value_field(name) {
        sink.propose("value-field", value, name.kind, Tie::Literal);
    }
    lines_below(name, sink);
    if let Some((line, tie)) = printed_line(name) {
        sink.propose("printed", line, name.kind, tie);
    }
    cookies(name, sink);
    cells(name, sink);
}

/// `<password>…</password>`, `<entry key="password">…</entry>`.
fn element_content(name: Name<'_>) -> Option<&str> {
    let is_tag =
        name.before.ends_with(['<', ':']) || name.before.ends_with("=\"") && name.after.starts_with("\">");
    let attributes = leading(head(is_tag.then_some(name.after)?, 200), |byte| !b"<>\n".contains(&byte));
    let content = head(after(name.after, attributes).strip_prefix('>')?, 4096);
    match content.strip_prefix("<![CDATA[") {
        Some(data) => Some(head(data, LONGEST_RECORD).split_once("]]>")?.0),
        // A label's text is no value.
        None => Some(
            content
                .split_once('<')
                .filter(|(_, next)| next.starts_with('/') && !next.starts_with("/label"))?
                .0
                .trim(),
        ),
    }
}

/// The `value` or `default` of the record that the name heads, or whose `name` field it is.
fn value_field(name: Name<'_>) -> Option<&str> {
    let own_line = line_after(name.after, 8).trim_matches(['"', '\'', '\\', ' ']);
    let is_parent = own_line == ":"
        || own_line.starts_with(": {")
        || own_line.starts_with(":{")
        || own_line.starts_with("= {");
    let is_field = name.before.ends_with(['"', '\'', '=', '>', '<', '/']) || name.before.ends_with(": ");
    if !is_parent && (!is_field || own_line.starts_with([':', '='])) || name.kind < Kind::Key {
        return None;
    }
    let record = leading(head(name.after, LONGEST_RECORD), |byte| byte != b'}');
    let record = record.split("/>").next().unwrap_or(record);
    let own_indent = indent(line_before(name.before, 200)) + usize::from(is_parent);
    let is_inside = |line: &&str| indent(line) >= own_indent && !line.trim_start().starts_with("- ");
    let end = record
        .split('\n')
        .skip(1)
        .find(|line| !is_inside(line))
        .map_or(record.len(), |it| span_of(record, it).start);
    // In XML the next name follows with no mark between.
    let most_tokens = if record.contains('<') { 6 } else { 24 };
    let field = tokens(&record[..end], 1).take(most_tokens).find(|token| {
        VALUE_FIELDS.has(token.text)
            && (name.before.ends_with('>') || !token.text.eq_ignore_ascii_case("string"))
    })?;
    let operator = skip_blanks(after(name.after, field.text).trim_start_matches(['\\', '"', '\'']));
    let written = skip_blanks(head(operator.strip_prefix([':', '=', '>'])?, 4096));
    quoted(written).or_else(|| {
        (!literal::is_code(written)).then(|| {
            if operator.starts_with('>') {
                written.split("</").next().unwrap_or(written)
            } else {
                bare(written)
            }
        })
    })
}

/// In YAML: a block after `|` or `>`, the items of a list, or the item after an option's.
fn lines_below<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let own_line = line_after(name.after, 8);
    let mut lines = after(name.after, own_line).lines().skip(1);
    let item = |line: &'a str| Some(line.trim().strip_prefix("- ")?.trim_matches(['"', '\'']));
    match own_line.trim_matches(['"', '\'', ' ']).trim_end_matches(['-', '+']) {
        ": |" | ": >" if name.kind >= Kind::Secret => {
            let own_indent = indent(line_before(name.before, 200));
            for line in lines.take_while(|line| indent(line) > own_indent && !is_placeholder(line.trim())) {
                sink.propose("block", line.trim(), name.kind, Tie::Certain);
            }
        }
        ":" => lines.map_while(item).take_while(|item| !item.contains(':')).for_each(|item| {
            sink.propose("list", item, name.kind, Tie::Stated);
        }),
        "" if name.text.starts_with("--") && name.before.trim_end_matches(['"', '\'']).ends_with("- ") => {
            if let Some(item) = lines.next().and_then(item).filter(|item| !item.starts_with('-')) {
                sink.propose("list", item, name.kind, Tie::Literal);
            }
        }
        _ => {}
    }
}

/// A value alone on the next line: what a sentence announced, or what a command or a debugger printed.
fn printed_line(name: Name<'_>) -> Option<(&str, Tie)> {
    let mut lines = head(name.after, LONGEST_RECORD).lines().map(str::trim);
    let is_announced = lines.next()?.ends_with([':', '：']);
    let line = lines
        .take(3)
        .find(|line| !line.is_empty() && !line.starts_with("```"))
        .filter(|line| !line.contains(' '))?;
    let string = quoted(line).filter(|string| string.len() + 2 == line.len());
    let is_code = || {
        line.ends_with([':', ',', ';', '{', '>'])
            || line.starts_with(['"', '<', '-'])
            || line.trim_end_matches('=').contains('=')
            || literal::is_code(line)
    };
    let value = string.or_else(|| {
        (!is_code() && !after(name.after, line).starts_with(|c: char| c.is_ascii_graphic())).then_some(line)
    })?;
    Some((
        value,
        if is_announced && name.is_spoken() || value.contains(char::is_numeric) {
            Tie::Stated
        } else {
            Tie::Beside
        },
    ))
}

/// The values in `Cookie: a=1; b=2`.
fn cookies<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let gap = leading(head(name.after, 12), |byte| b" \t\r\n\"'`\\^:=>,]".contains(&byte));
    if gap.is_empty() || !tail(name.text, 6).eq_ignore_ascii_case("cookie") {
        return;
    }
    let mut list = after(name.after, gap);
    loop {
        let cookie = leading(head(list, 80), is_name_byte);
        let Some(rest) = after(list, cookie).strip_prefix('=').filter(|_| !cookie.is_empty()) else { return };
        let rest = rest.trim_start_matches('"');
        let is_value_byte = |byte: u8| byte.is_ascii_graphic() && !b";\"'`\\".contains(&byte);
        // Only a secret is read to its end, since only a secret is skipped afterwards.
        let mut value = leading(head(rest, LONGEST_RECORD), is_value_byte);
        if !COOKIE_ATTRIBUTES.has(cookie) && sink.propose("cookie", value, Kind::Token, Tie::Literal) {
            value = leading(rest, is_value_byte);
            sink.extend_to(span_of(sink.text, value).end);
        }
        let Some(next) = after(list, value).trim_start_matches('"').strip_prefix(';') else { return };
        list = skip_blanks(next);
    }
}

/// In CSV, tab-separated or Markdown rows: the cells below the name.
fn cells<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    const LONGEST_HALF: usize = 200;
    const WRAPPING: [char; 4] = [' ', '"', '`', '*'];
    let edges = [
        name.after.trim_start_matches(WRAPPING).chars().next(),
        name.before.trim_end_matches(WRAPPING).chars().last(),
    ];
    let Some(separator) = edges.into_iter().flatten().find(|edge| ",|\t│".contains(*edge)) else { return };
    let (left, right) = (line_before(name.before, LONGEST_HALF), line_after(name.after, LONGEST_HALF));
    let is_row = |half: &str| !half.contains(", ") && !half.contains("||") && !half.contains(['(', '{', ';']);
    if !is_row(left) || !is_row(right) || right.ends_with(',') || name.kind < Kind::Key {
        return;
    }
    let index = left.matches(separator).count();
    let separators = index + right.matches(separator).count();
    let rows = name.after.lines().skip(1).filter(|row| !row.starts_with(['-', '+']) || !row.contains("--"));
    let column = rows
        .take_while(|row| row.matches(separator).count() == separators)
        .filter_map(|row| Some(row.split(separator).nth(index)?.trim_matches(WRAPPING)));
    // Another header reads its own rows.
    if right.len() < LONGEST_HALF {
        for cell in
            column.take_while(|cell| cell.contains(char::is_numeric) || name::classify(cell, "").is_none())
        {
            sink.propose("column", cell, name.kind, if cell.contains(' ') { Tie::Near } else { Tie::Stated });
        }
    }
}

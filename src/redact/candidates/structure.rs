//! A value that structure ties to a name: an element, a `value` field, the lines below, a cookie, a column.

use super::sink::Sink;
use crate::redact::literal::{self, bare, quoted};
use crate::redact::name::{self, Kind, Name};
use crate::redact::score::Tie;
use crate::redact::slices::{
    after, head, indent, leading, line_after, line_before, skip_blanks, span_of, tail,
};
use crate::redact::tables::words::VALUE_FIELDS;
use crate::redact::tokens::{is_name_byte, tokens};

const LONGEST_RECORD: usize = 400;
const LONGEST_VALUE: usize = 4096;

pub fn find<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let name = Name { kind: name.kind.when_assigned(), ..name };
    if let Some(value) = element_content(name).or_else(|| value_field(name)) {
        sink.propose("record", value, name.kind, Tie::Literal);
    }
    lines_below(name, sink);
    cookies(name, sink);
    cells(name, sink);
}

/// `<password>…</password>`, `<entry key="password">…</entry>`.
fn element_content(name: Name<'_>) -> Option<&str> {
    let is_tag =
        name.before.ends_with(['<', ':']) || ["key=\"", "name=\""].iter().any(|it| name.before.ends_with(it));
    let attributes = leading(head(is_tag.then_some(name.after)?, 200), |byte| !b"<>\n".contains(&byte));
    let content = head(after(name.after, attributes).strip_prefix('>')?, LONGEST_VALUE);
    match content.strip_prefix("<![CDATA[") {
        Some(data) => Some(head(data, LONGEST_RECORD).split_once("]]>")?.0),
        None => Some(content.split_once('<').filter(|(_, next)| next.starts_with('/'))?.0.trim()),
    }
}

/// The `value` or `default` of the record that the name heads, or whose `name` field it is.
fn value_field(name: Name<'_>) -> Option<&str> {
    let own_line = line_after(name.after, 8).trim_matches(['"', '\'', '\\', ' ']);
    let is_parent = own_line == ":" || own_line.trim_start_matches([':', '=', ' ']).starts_with('{');
    let is_field = name.before.ends_with(['"', '\'', '=', '>', '<', '/']) || name.before.ends_with(": ");
    if !is_parent && (!is_field || own_line.starts_with([':', '='])) || name.kind < Kind::Key {
        return None;
    }
    let record = leading(head(name.after, LONGEST_RECORD), |byte| byte != b'}').split("/>").next()?;
    let own_indent = indent(line_before(name.before, 200)) + usize::from(is_parent);
    let lines = record.lines().enumerate().take_while(|(at, line)| *at == 0 || indent(line) >= own_indent);
    // In XML the next name follows with no mark between.
    let mut fields =
        lines.flat_map(|(_, line)| tokens(line, 1)).take(if record.contains('<') { 6 } else { 24 });
    let field =
        fields.find(|it| VALUE_FIELDS.has(it.text) || it.text == "string" && name.before.ends_with('>'))?;
    let operator = skip_blanks(after(name.after, field.text).trim_start_matches(['\\', '"', '\'']));
    let written = skip_blanks(head(operator.strip_prefix([':', '=', '>'])?, LONGEST_VALUE));
    quoted(written).or_else(|| (!literal::is_code(written)).then(|| bare(written)))
}

/// In YAML, a block or a list. Elsewhere a value alone on its line: what a sentence announced, or what a
/// command or a debugger printed.
fn lines_below<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let own_line = line_after(name.after, LONGEST_RECORD);
    let lines = head(after(name.after, own_line), LONGEST_VALUE).lines().skip(1);
    let operator = own_line.trim_matches(['"', '\'', ' ']).trim_end_matches(['-', '+']);
    if matches!(operator, ": |" | ": >") && name.kind >= Kind::Secret {
        let own_indent = indent(line_before(name.before, 200));
        for line in lines.clone().take_while(|line| indent(line) > own_indent) {
            sink.propose("block", line.trim(), Kind::Password, Tie::Place);
        }
    } else if operator == ":" || operator.is_empty() && name.text.starts_with("--") {
        let items =
            lines.clone().map_while(|line| Some(line.trim().strip_prefix("- ")?.trim_matches(['"', '\''])));
        for item in items.take_while(|item| !item.contains(':') && !item.starts_with('-')) {
            sink.propose("list", item, name.kind, Tie::Stated);
        }
    }
    let line = lines.take(3).map(str::trim).find(|line| !line.is_empty() && !line.starts_with("```"));
    if let Some(value) = line.and_then(lone_value) {
        let is_due = own_line.ends_with([':', '：']) || value.contains(char::is_numeric);
        sink.propose("printed", value, name.kind, if is_due { Tie::Stated } else { Tie::Beside });
    }
}

fn lone_value(line: &str) -> Option<&str> {
    // A prompt's answer: `=> …`, `$1 = …`.
    let prompt =
        line.split_once("= ").or(line.split_once("=> ")).filter(|(it, _)| !it.contains(char::is_alphabetic));
    let line = prompt.map_or(line, |(_, answer)| answer);
    let is_code = || {
        line.starts_with(|c: char| c.is_ascii_punctuation())
            || line.ends_with([':', ',', ';', '{', '>'])
            || line.trim_end_matches('=').contains('=')
            || literal::is_code(line)
    };
    let string = quoted(line).filter(|string| string.len() + 2 == line.len());
    (!line.contains(' ')).then(|| string.or((!is_code()).then_some(line)))?
}

/// The values in `Cookie: a=1; b=2`.
fn cookies<'a>(name: Name<'a>, sink: &mut Sink<'a>) {
    let gap = leading(head(name.after, 12), |byte| b" \t\r\n\"'`\\^:=>,]".contains(&byte));
    if gap.is_empty() || !tail(name.text, 6).eq_ignore_ascii_case("cookie") {
        return;
    }
    let mut list = after(name.after, gap);
    while let Some(rest) = after(list, leading(head(list, 80), is_name_byte)).strip_prefix('=') {
        let (rest, is_value_byte) =
            (rest.trim_start_matches('"'), |byte: u8| byte.is_ascii_graphic() && !b";\"'`\\".contains(&byte));
        // Only a secret is read to its end, since only a secret is skipped afterwards.
        let mut value = leading(head(rest, LONGEST_RECORD), is_value_byte);
        if !head(list, 7).eq_ignore_ascii_case("domain=")
            && sink.propose("cookie", value, Kind::Token, Tie::Literal)
        {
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
    let next = name.after.trim_start_matches(WRAPPING).chars().next();
    let mut edges = next.into_iter().chain(name.before.trim_end_matches(WRAPPING).chars().last());
    let Some(separator) = edges.find(|edge| ",|\t│".contains(*edge)) else { return };
    let halves = [line_before(name.before, LONGEST_HALF), line_after(name.after, LONGEST_HALF)];
    let is_row =
        |half: &&str| half.len() < LONGEST_HALF && !half.contains(", ") && !half.contains(['(', '{', ';']);
    if !halves.iter().all(is_row) || halves[1].ends_with(',') {
        return;
    }
    let [left, right] = halves.map(|half| half.matches(separator).count());
    let rows = name.after.lines().skip(1).filter(|row| !row.contains("---"));
    let column = rows
        .take_while(|row| row.matches(separator).count() == left + right)
        .filter_map(|row| Some(row.split(separator).nth(left)?.trim_matches(WRAPPING)));
    // Another header reads its own rows.
    for cell in
        column.take_while(|cell| cell.contains(char::is_numeric) || name::classify(cell, "").is_none())
    {
        sink.propose("column", cell, name.kind, if cell.contains(' ') { Tie::Near } else { Tie::Stated });
    }
}

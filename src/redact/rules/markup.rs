//! A value that structure ties to a secret's name: XML, YAML blocks, name and value fields, table rows.

use super::named::Name;
use super::value::{self, Tie};
use super::{after, first_line, head, leading, line_before, skip_blanks, tail};
use crate::redact::look;
use crate::redact::name::Kind;
use crate::redact::vocabulary::Words;

/// Where the name is itself a value, the text from its sibling's value on: `name: DB_PASSWORD`, `value: …`.
pub fn sibling_value<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    static SIBLINGS: Words = Words::new("value default parametervalue string");
    if !name.before.ends_with(['"', '\'', '=', '>']) && !name.before.ends_with(": ") {
        return None;
    }
    let gap = leading(head(text, 60), |byte| byte.is_ascii_whitespace() || b",{\"\\".contains(&byte));
    let mut rest = &text[gap.len()..];
    let next_tag =
        first_line(head(rest, 80)).find('>').and_then(|end| rest[end + 1..].trim_start().strip_prefix('<'));
    if name.before.ends_with("variable \"") {
        rest = &rest[leading(head(rest, 400), |byte| byte != b'}').find("default")?..];
    } else if let Some(tag) = next_tag.filter(|_| !rest.starts_with("value")) {
        rest = tag;
    }
    let sibling = leading(head(rest, 16), |byte| byte.is_ascii_alphabetic());
    let operator = skip_blanks(rest[sibling.len()..].trim_start_matches(['\\', '"']));
    operator.strip_prefix([':', '=', '>']).filter(|_| SIBLINGS.has(sibling))
}

/// `<password>…</password>`, `<entry key="password">…</entry>`.
pub fn element_content<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    let is_tag = name.before.ends_with(['<', ':']);
    if !(is_tag || name.before.ends_with("=\"") && text.starts_with('>')) {
        return None;
    }
    let attributes = leading(head(text, 200), |byte| !b"<>\n".contains(&byte));
    let content = head(text[attributes.len()..].strip_prefix('>')?, 4096);
    let child = ["<Value>", "<value>"].iter().find_map(|tag| content.trim_start().strip_prefix(tag));
    let inside = match content.strip_prefix("<![CDATA[") {
        Some(data) => head(data, 400).split_once("]]>")?.0,
        None => child.unwrap_or(content).split_once('<').filter(|(_, next)| next.starts_with('/'))?.0.trim(),
    };
    value::is_secret_string(name, inside).then_some(inside)
}

/// A field of the object or block that follows `name:`: `{ "sensitive": true, "value": … }`, `Default: …`.
pub fn child_value<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    static CHILDREN: Words = Words::new("value default");
    if name.kind < Kind::Token {
        return None;
    }
    let text = head(skip_blanks(text), 400);
    let fields: Vec<&str> = if let Some(object) = text.strip_prefix('{') {
        leading(object, |byte| !b"{}".contains(&byte)).split_inclusive([',', '\n']).collect()
    } else {
        let own = indent(line_before(name.before, 200));
        let block = text.trim_start_matches('\r').strip_prefix('\n')?;
        block.lines().take_while(|line| indent(line) > own).collect()
    };
    fields.into_iter().find_map(|field| {
        let (child, _) = field
            .split_once(':')
            .filter(|(child, _)| CHILDREN.has(child.trim().trim_matches(['"', '\''])))?;
        let written = skip_blanks(&after(text, child)[1..]);
        match value::quoted(written) {
            Some(string) => value::is_secret_string(name, string).then_some(string),
            None if value::is_code(written) => None,
            None => value::bare_secret(name, Tie::Colon, written),
        }
    })
}

fn indent(line: &str) -> usize {
    leading(line, |byte| matches!(byte, b' ' | b'\t')).len()
}

/// The item after an option's in a YAML list of arguments.
pub fn next_item<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    let item = head(text, 200).trim_start().strip_prefix("- ").filter(|_| name.text.starts_with("--"))?;
    let item = value::quoted(item).unwrap_or_else(|| first_line(item).trim_end());
    let is_listed = name.before.trim_end_matches(['"', '\'']).ends_with("- ");
    (is_listed && !item.starts_with('-') && value::is_secret_string(name, item)).then_some(item)
}

/// The body of a part of a multipart form.
pub fn form_part<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    let body = text.strip_prefix("\r\n\r\n").or(text.strip_prefix("\n\n"))?;
    let body = first_line(head(body, 400));
    (name.before.ends_with("form-data; name=\"") && value::is_secret_string(name, body)).then_some(body)
}

/// `| password | … |`.
pub fn next_cell<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    let starts_cell = tail(name.before, 24)
        .trim_end_matches(|c: char| c.is_ascii_alphabetic() || " *`".contains(c))
        .ends_with('|');
    let cell = first_line(head(text, 200)).split_once('|')?.0.trim().trim_matches('`');
    (starts_cell && text.starts_with(' ') && value::is_evident(name.kind, cell)).then_some(cell)
}

/// What follows `name:` on lines of its own: a list, or a block scalar after `|` or `>`.
pub fn yaml_block<'a>(name: Name<'_>, text: &'a str) -> Option<Vec<&'a str>> {
    if let Some(list) = text.trim_start_matches('\r').strip_prefix('\n') {
        let item = |line: &'a str| line.trim().strip_prefix("- ").filter(|item| !item.contains([':', '：']));
        let items = list.lines().map_while(item).map(|item| item.trim_matches(['"', '\'']));
        let secrets: Vec<_> = items.filter(|item| value::is_evident(name.kind, item)).collect();
        return (!secrets.is_empty()).then_some(secrets);
    }
    let indicator = skip_blanks(text).strip_prefix(['|', '>'])?.trim_start_matches(['-', '+', '\r']);
    let body = indicator.strip_prefix('\n').filter(|_| name.kind >= Kind::Secret)?;
    let indent = leading(body, |byte| byte == b' ');
    let lines = body.lines().take_while(|line| !indent.is_empty() && line.starts_with(indent));
    Some(lines.map(str::trim).take_while(|line| !look::is_placeholder(line)).collect())
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn structured_secrets() {
        caught(&[
            "client_secret: >-\n  {{alnum:12}}\n  {{alnum:12}}",
            "api_keys:\n  - {{alnum:20}}\n  - {{hex:20}}",
            "- name: DB_PASSWORD\n  value: ⟦swordfish⟧",
            r#"{"name": "API_TOKEN", "value": "{{alnum:8}}"}"#,
            "variable \"db_password\" {\n  type = string\n  default = \"⟦swordfish⟧\"\n}",
            "<password>⟦swordfish⟧</password>",
            "<password><![CDATA[⟦sword<fish⟧]]></password>",
            r#"<wsse:Password Type="text">{{alnum:8}}</wsse:Password>"#,
            "<add key=\"ApiKey\" value=\"{{alnum:10}}\" />\n<add key=\"Port\" />",
            r#"<setting name="Password" as="String"><value>⟦swordfish⟧</value></setting>"#,
            "<key>API_KEY</key>\n<string>{{alnum:12}}</string>",
            "| API key | {{alnum:16}} |",
            r#""admin_password": { "sensitive": true, "value": "⟦sword,fish⟧" }"#,
            "  DBPassword:\n    Type: String\n    Default: ⟦swordfish⟧\n  Port:",
            "<AdministratorPassword>\n  <Value>⟦swordfish⟧</Value>\n</AdministratorPassword>",
            "args:\n  - --password\n  - ⟦swordfish⟧\n  - --verbose",
            "Content-Disposition: form-data; name=\"password\"\r\n\r\n⟦swordfish⟧\r\n--x",
        ]);
    }

    #[test]
    fn forms_and_references() {
        kept(&[
            r#"<input type="password" name="password" autocomplete="new-password">"#,
            r#"<label for="password">Password:</label>"#,
            "secretKeyRef:\n  name: db\n  key: password",
            "password:\n  required: true\nregion:\n  default: frankfurt",
            "password: { type: String, default: '' }, token: { value: form.token }",
            "  - --password\n  - $(DB_PASSWORD)\n  - --token\n  - --verbose",
            "| `apiKey` | string | The key to use |",
        ]);
    }
}

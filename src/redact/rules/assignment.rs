//! A value given to a secret's name, in environment files, JSON, YAML, TOML, XML, SQL and code.

use super::named::Name;
use super::value::{self, Tie};
use super::{after, first_line, head, leading, skip_blanks, tail, trailing};
use crate::redact::look;
use crate::redact::name::Kind;
use crate::redact::vocabulary::{self, Words};

/// How far a statement is followed in search of a string.
const LONGEST_STATEMENT: usize = 160;

/// `None` when nothing is assigned, so that the name may be part of a sentence.
pub fn secrets(name: Name<'_>) -> Option<Vec<&str>> {
    let closers = if name.after.starts_with("&quot;") {
        "&quot;"
    } else {
        leading(head(name.after, 8), |byte| b"\\\"'`[]*?".contains(&byte))
    };
    let rest = skip_blanks(&name.after[closers.len()..]);
    let is_quoted = closers.contains(['"', '\'']);
    let is_spaced = rest.len() + closers.len() < name.after.len();

    if let Some(value) = paired_value(name, rest) {
        return Some(assigned(name, Tie::Colon, value));
    }
    if rest.starts_with("::") || rest.starts_with("://") {
        return Some(Vec::new());
    }
    if let Some(value) =
        ["===", "!==", "==", "!="].iter().find_map(|comparison| rest.strip_prefix(comparison))
    {
        return Some(
            value::quoted(skip_blanks(value))
                .filter(|it| value::looks_secret(name.kind, it))
                .into_iter()
                .collect(),
        );
    }
    if let Some(default) =
        rest.strip_prefix(":-").or(rest.strip_prefix(':')).filter(|_| name.before.ends_with("${"))
    {
        let default = leading(head(default, LONGEST_STATEMENT), |byte| byte != b'}');
        return Some(Vec::from_iter(
            (!default.starts_with(['?', '+']) && value::is_secret_string(name, default)).then_some(default),
        ));
    }
    if let Some(value) =
        [":=", "=>", "<-", "||=", "=", "＝", "%3D"].iter().find_map(|operator| rest.strip_prefix(operator))
    {
        let tie = if is_spaced || value.starts_with(' ') { Tie::Spaced } else { Tie::Tight };
        return Some(assigned(name, tie, value));
    }
    if let Some(value) = rest.strip_prefix([':', '：']) {
        let value = value.strip_prefix("** ").unwrap_or(value);
        let secrets = block(name, value).unwrap_or_else(|| assigned(name, Tie::Colon, value));
        // "The token: it is …" goes on as a sentence.
        return Some(secrets)
            .filter(|secrets| !secrets.is_empty() || is_quoted || value::is_code(skip_blanks(value)));
    }
    let secret = if let Some(content) = element_content(name, rest) {
        Some(content).filter(|content| value::is_secret_string(name, content))
    } else if let Some(next) = rest.strip_prefix(',').filter(|_| is_quoted) {
        next_argument(name, next)
    } else if let Some(arguments) = name.after.strip_prefix('(') {
        return Some(call(name, arguments));
    } else if is_quoted && rest.starts_with(')') || rest.starts_with("||") || rest.starts_with("??") {
        fallback(name, rest.trim_start_matches(')'))
    } else if is_spaced && closers.is_empty() {
        directive(name, rest)
    } else {
        None
    };
    secret.map(|secret| vec![secret])
}

fn assigned<'a>(name: Name<'a>, tie: Tie, text: &'a str) -> Vec<&'a str> {
    // Formatters move a long string to the next line.
    let next_line = text.strip_prefix(['\n', '\r']).map(|line| line.trim_start_matches(['\n', ' ', '\t']));
    let is_whole_line = |line: &&str| {
        value::quoted(line).is_some_and(|string| !head(after(line, string), 3).contains([':', '=']))
    };
    let text = next_line.filter(is_whole_line).unwrap_or(skip_blanks(text));
    if let Some(string) = value::quoted(text) {
        return Vec::from_iter(
            (!closes_string(name, text) && value::is_secret_string(name, string)).then_some(string),
        );
    }
    // An environment file holds no code, and its passwords hold any punctuation.
    let is_variable =
        tie == Tie::Tight && !name.text.contains(char::is_lowercase) && !text.starts_with("[\"");
    let is_code =
        value::is_code(text) && !(is_variable && value::bare(head(text, 64)).contains(char::is_numeric));
    if !is_code && let Some(secret) = value::bare_secret(name, tie, text) {
        return vec![secret];
    }
    let statement = first_line(head(text, LONGEST_STATEMENT));
    match fallback(name, statement) {
        Some(secret) => vec![secret],
        None if is_code || statement.starts_with("new ") => {
            strings(statement).filter(|it| is_evident(name.kind, it)).collect()
        }
        None => Vec::new(),
    }
}

/// In `"token=" + token`, the quote after the name ends a string instead of starting one.
fn closes_string(name: Name<'_>, text: &str) -> bool {
    let &[quote, next, ..] = text.as_bytes() else { return true };
    let line = trailing(tail(name.before, 200), |byte| byte != b'\n');
    let quotes =
        line.bytes().chain(super::before(name.after, text).bytes()).filter(|&byte| byte == quote).count();
    quotes % 2 == 1 && !next.is_ascii_alphanumeric()
}

/// The string after a type or a failed look-up: `: str = "…"`, `env.KEY || "…"`.
fn fallback<'a>(name: Name<'a>, statement: &'a str) -> Option<&'a str> {
    let expression = leading(head(statement, LONGEST_STATEMENT), |byte| !b",;\n".contains(&byte));
    expression.find(['"', '\''])?;
    let (at, operator) = [" = ", "|| ", "?? ", " or "]
        .iter()
        .filter_map(|operator| Some((expression.find(operator)?, operator)))
        .min()?;
    let is_other_name = *operator == " = " && expression[..at].contains([')', '{', ':', '"']);
    let start = super::span_of(name.after, expression).start + at + operator.len();
    value::quoted(&name.after[start..])
        .filter(|string| !is_other_name && value::is_secret_string(name, string))
}

/// The string literals of one expression.
fn strings(statement: &str) -> impl Iterator<Item = &str> {
    let mut rest = statement;
    let mut depth = 0_usize;
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find(['"', '\'', '(', ')', '[', ']', ',', ';', '{'])?..];
            match rest.as_bytes()[0] {
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.checked_sub(1)?,
                b',' if depth > 0 => {}
                b',' | b';' | b'{' => return None,
                _ => {
                    let string = value::quoted(rest)?;
                    rest = after(rest, string).strip_prefix(['"', '\''])?;
                    return Some(string);
                }
            }
            rest = &rest[1..];
        }
    })
}

/// An argument is more often a field's name or a message than the secret, so its look must decide.
fn is_evident(kind: Kind, string: &str) -> bool {
    let is_variable = string.contains('_') && !string.contains(char::is_lowercase);
    let is_jumble = kind >= Kind::Token
        && string.len() >= 8
        && string.contains(char::is_uppercase)
        && look::is_wordless(string);
    !is_variable && !string.contains([' ', '$']) && (value::looks_secret(kind, string) || is_jumble)
}

/// `setPassword("…")`, `login("ana", "…")`, `HTTPBasicAuth("ana", "…")`.
fn call<'a>(name: Name<'a>, arguments: &'a str) -> Vec<&'a str> {
    static SETTERS: Words = Words::new("set with");
    let method = name.text.rsplit('.').next().unwrap_or(name.text);
    let is_setter = look::segments(method).next().is_some_and(|verb| SETTERS.has(verb))
        || method == "password" && method != name.text;
    if is_setter && let Some(string) = value::quoted(arguments) {
        return Vec::from_iter(value::is_secret_string(name, string).then_some(string));
    }
    let kind = if name.kind == Kind::Login { Kind::Token } else { name.kind };
    strings(first_line(head(name.after, LONGEST_STATEMENT)))
        .filter(|string| is_evident(kind, string) && !string.contains('.'))
        .collect()
}

/// `define('DB_PASSWORD', '…')`, `["--password", "…"]`; but not the next name in a list of fields.
fn next_argument<'a>(name: Name<'a>, next: &'a str) -> Option<&'a str> {
    let string = value::quoted(head(next, 40).find(|c: char| !c.is_whitespace()).map(|at| &next[at..])?)?;
    let opens_call = name.before.trim_end_matches(['"', '\'', ' ']).ends_with('(');
    let is_setting = name.text.starts_with("--") && !string.starts_with('-')
        || opens_call && !name.text.contains(char::is_lowercase);
    (is_evident(name.kind, string) || is_setting && value::is_secret_string(name, string)).then_some(string)
}

/// The name is itself a value, and the secret is its sibling: `name: DB_PASSWORD` then `value: …`.
fn paired_value<'a>(name: Name<'_>, rest: &'a str) -> Option<&'a str> {
    static SIBLINGS: Words = Words::new("value default parametervalue string");
    let gap = leading(head(rest, 60), |byte| byte.is_ascii_whitespace() || b",{\"\\".contains(&byte));
    let mut rest = &rest[gap.len()..];
    let is_named = name.before.ends_with(['"', '\'', '=', '>']) || name.before.ends_with(": ");
    if is_named && rest.starts_with("</") {
        let next_tag = head(rest, 80).split_once('>')?.1.trim_start().strip_prefix('<')?;
        rest = &rest[super::span_of(rest, next_tag).start..];
    } else if name.before.ends_with("variable \"") {
        let block = leading(head(rest, 400), |byte| byte != b'}');
        rest = &rest[block.find("default")?..];
    }
    let sibling = leading(head(rest, 16), |byte| byte.is_ascii_alphabetic());
    let operator = skip_blanks(rest[sibling.len()..].trim_start_matches(['\\', '"']));
    operator.strip_prefix([':', '=', '>']).filter(|_| is_named && SIBLINGS.has(sibling))
}

/// `<password>…</password>`, `<entry key="password">…</entry>`, and a table's `| password | … |`.
fn element_content<'a>(name: Name<'_>, rest: &'a str) -> Option<&'a str> {
    if tail(name.before, 8).trim_end_matches([' ', '*', '`']).ends_with('|') {
        let (cell, _) = first_line(head(rest.strip_prefix('|')?, 200)).split_once('|')?;
        return Some(cell.trim().trim_matches('`')).filter(|cell| is_evident(name.kind, cell));
    }
    let is_tag = name.before.ends_with(['<', ':']);
    let attributes = leading(head(rest, 200), |byte| !b"<>\n".contains(&byte));
    let content = rest[attributes.len()..]
        .strip_prefix('>')
        .filter(|_| is_tag || attributes.is_empty() && name.before.ends_with("=\""))?;
    if let Some(data) = content.strip_prefix("<![CDATA[") {
        return head(data, 400).split_once("]]>").map(|(inside, _)| inside);
    }
    let inside = leading(content, |byte| byte != b'<');
    content[inside.len()..].starts_with("</").then(|| inside.trim())
}

/// A YAML list, or a block scalar: `password: |`, then indented lines.
fn block<'a>(name: Name<'a>, text: &'a str) -> Option<Vec<&'a str>> {
    if let Some(list) = text.trim_start_matches('\r').strip_prefix('\n') {
        let items =
            list.lines().map_while(|line| line.trim().strip_prefix("- ").filter(|item| !item.contains(':')));
        let secrets =
            items.map(|item| item.trim_matches(['"', '\''])).filter(|item| is_evident(name.kind, item));
        return Some(secrets.collect()).filter(|secrets: &Vec<_>| !secrets.is_empty());
    }
    let indicator = skip_blanks(text).strip_prefix(['|', '>'])?.trim_start_matches(['-', '+', '\r']);
    let body = indicator.strip_prefix('\n').filter(|_| name.kind >= Kind::Secret)?;
    let indent = leading(body, |byte| byte == b' ');
    let lines = body.lines().take_while(|line| !indent.is_empty() && line.starts_with(indent));
    Some(lines.map(str::trim).take_while(|line| !look::is_placeholder(line)).collect())
}

/// A name and a value with only blanks between: `--password …`, `.netrc`, `ENV TOKEN …`, `requirepass …`.
fn directive<'a>(name: Name<'a>, text: &'a str) -> Option<&'a str> {
    static KEYWORDS: Words = Words::new("env arg define setenv setx set");
    static SETTINGS: Words = Words::new("password requirepass masterauth rootpw bindpw");
    let mut earlier = trailing(tail(name.before, 80), |byte| byte != b'\n').split_whitespace().rev();
    let (previous, second_previous) = (earlier.next(), earlier.next());
    let is_flag = name.text.starts_with('-');
    let is_defined =
        previous.is_some_and(|word| KEYWORDS.has(word.trim_start_matches('#'))) && name.text.contains('_');
    let text = text.strip_prefix("BY ").unwrap_or(text);
    if let Some(string) = value::quoted(text) {
        let is_sql = name.kind == Kind::Password && text.starts_with(['\'', '"']) && !string.contains(' ')
            || text.starts_with('\'') && name.text == "PASSWORD";
        return ((is_flag || is_defined || is_sql || previous.is_none())
            && value::is_secret_string(name, string))
        .then_some(string);
    }
    let word = value::bare(head(text, 129));
    let is_alone = previous.is_none()
        && SETTINGS.has(name.text)
        && name.text.starts_with(char::is_lowercase)
        && first_line(head(after(text, word), 8)).trim().is_empty();
    let is_netrc = name.text == "password" && matches!(second_previous, Some("login" | "machine"));
    let is_value =
        !word.starts_with(['-', '(']) && (look::is_password_like(word) || !vocabulary::fits_sentence(word));
    if (is_flag || is_defined || is_alone || is_netrc) && is_value {
        value::bare_secret(name, Tie::Tight, text)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn configuration() {
        caught(&[
            "POSTGRES_PASSWORD=⟦swordfish⟧",
            "export SMTP_PASS='⟦two words⟧'",
            "DB_PASSWORD=⟦!x(9&k\"z#1⟧",
            "JWT_SECRET=⟦my-very-own-secret⟧\r\nPORT=1",
            "DATADOG_KEY={{hex:32}}",
            "      - MYSQL_PWD=${MYSQL_PWD:-⟦swordfish⟧}",
            "  password: ⟦swordfish⟧ # rotate",
            "passphrase: ⟦purple horse battery staple⟧",
            "client_secret: >-\n  {{alnum:12}}\n  {{alnum:12}}",
            "- name: DB_PASSWORD\n  value: ⟦swordfish⟧",
            "[db]\npassword = ⟦swordfish⟧",
            "pin: {{digits:4}}",
            r#"{"user":"ana","pass":"⟦swordfish⟧"}"#,
            r#"{\"apiKey\": \"{{alnum:10}}\"}"#,
            r#"{"auths":{"r.example.test":{"auth":"{{b64:20}}"}}}"#,
            r#"{"name": "API_TOKEN", "value": "{{alnum:8}}"}"#,
            "//npm.example.test/:_authToken={{hex:8}}-{{hex:4}}-{{hex:12}}",
            "Server=db;User Id=sa;Password=⟦swordfish⟧;Encrypt=true",
            "AccountName=a;AccountKey={{b64:86}}==;EndpointSuffix=example.test",
            "<password>⟦swordfish⟧</password>",
            r#"<add key="ApiKey" value="{{alnum:10}}" />"#,
            r#"<wsse:Password Type="text">{{alnum:8}}</wsse:Password>"#,
            "<key>API_KEY</key>\n<string>{{alnum:12}}</string>",
            "machine git.example.test login ana password ⟦swordfish⟧",
            "machine git.example.test\n  login ana\n  password ⟦swordfish⟧",
            "requirepass ⟦swordfish⟧",
            "ENV API_TOKEN {{alnum:8}}",
            "variable \"db_password\" {\n  type = string\n  default = \"⟦swordfish⟧\"\n}",
            "**Password:** `⟦swordfish⟧`",
            "| API key | {{alnum:16}} |",
            "密码：{{alnum:10}}，请保密",
        ]);
    }

    #[test]
    fn code() {
        caught(&[
            r#"const API_KEY: &str = "{{alnum:12}}";"#,
            r#"password := "⟦swordfish⟧""#,
            "'secret' => '{{hex:12}}',",
            r#"os.environ["GH_TOKEN"] = "{{alnum:8}}""#,
            r#"const secret = process.env.SECRET || "⟦keyboard cat⟧";"#,
            r#"let token = String::from("{{alnum:20}}");"#,
            r#"requests.get(url, auth=("ana", "{{alnum:12}}"))"#,
            r#"smtp.login("ana@example.test", "{{alnum:16}}")"#,
            r#"source.setPassword("⟦swordfish⟧");"#,
            "define('DB_PASSWORD', '⟦swordfish⟧');",
            r#"command: ["redis-server", "--requirepass", "⟦swordfish⟧"]"#,
            r#"if (password === "⟦hunter2⟧") {"#,
            "CREATE USER app IDENTIFIED BY '⟦swordfish⟧';",
            "ALTER ROLE app WITH PASSWORD '⟦swordfish⟧';",
        ]);
    }

    #[test]
    fn names_without_secrets() {
        kept(&[
            "password: string;",
            "    password: SecretStr",
            "secret: Uint8Array, token: Option<&'a str>",
            "self.password = password",
            "connect(user=user, password=db_password)",
            "{ password: hashedPassword, apiKey: config.apiKey }",
            r#"token = request.headers["x-token"]"#,
            r#"url + "?token=" + token + "&page=2""#,
            r#"password = input("Password: ")"#,
            r#"{"password": "Enter your password", "credentials": "include"}"#,
            r#"const STORAGE_KEY = "settings-v2";"#,
            r#"fields = ["password", "email"]"#,
            "password: ${{ secrets.DB_PASSWORD }}",
            "API_KEY=your-api-key-here\nSECRET=\nPORT=3000",
            "DB_PASSWORD_FILE=/run/secrets/db PWD=/home/ana",
            "password: must be at least 12 characters",
            "--- PASS: TestLogin (0.01s)",
            "id-token: write",
            "cache_key = '{{hex:32}}'",
            r#"<input type="password" name="password" autocomplete="new-password">"#,
        ]);
    }
}

//! A value given to a secret's name with `=`, `:` or the like, in any configuration format or language.

use super::named::Name;
use super::value::{self, Tie};
use super::{after, before, calls, code, directives, head, leading, line_before, markup, skip_blanks};
use crate::redact::look;

/// `None` when nothing is assigned, so that the name may be part of a sentence.
pub fn secrets(name: Name<'_>) -> Option<Vec<&str>> {
    let (closers, rest) = after_closers(name.after);
    let is_quoted = closers.contains(['"', '\'']);
    let is_spaced = rest.len() + closers.len() < name.after.len();
    let after_any = |operators: &[&str]| operators.iter().find_map(|operator| rest.strip_prefix(operator));

    if let Some(value) = markup::sibling_value(name, rest) {
        return Some(assigned(name, Tie::Colon, value));
    }
    if after_any(&["::", "://"]).is_some() {
        return Some(Vec::new());
    }
    if let Some(operand) = after_any(&["===", "!==", "==", "!="]) {
        return Some(Vec::from_iter(code::compared(name, operand)));
    }
    if let Some(default) = after_any(&[":-", ":"]).filter(|_| name.before.ends_with("${")) {
        return Some(Vec::from_iter(variable_default(name, default)));
    }
    if let Some(value) = after_any(&[":=", "=>", "<-", "||=", "=", "＝", "%3D"]) {
        let tie = if is_spaced || value.starts_with(' ') { Tie::Spaced } else { Tie::Tight };
        return Some(assigned(name, tie, value));
    }
    if let Some(value) = after_any(&[":** ", ":", "："]) {
        let child = || markup::child_value(name, value).map(|secret| vec![secret]);
        let secrets = markup::yaml_block(name, value)
            .or_else(child)
            .unwrap_or_else(|| assigned(name, Tie::Colon, value));
        // "The token: it is …" goes on as a sentence.
        let is_settled = !secrets.is_empty() || is_quoted || value::is_code(skip_blanks(value));
        return is_settled.then_some(secrets);
    }
    if let Some(arguments) = name.after.strip_prefix('(') {
        return Some(code::call_arguments(name, arguments));
    }
    let secret = match rest.chars().next()? {
        ',' if is_quoted => code::next_argument(name, &rest[1..]),
        ')' if is_quoted => code::fallback(name, &rest[1..]),
        _ if after_any(&["||", "??", "string = "]).is_some() => code::fallback(name, rest),
        '|' => markup::next_cell(name, &rest[1..]),
        '\n' | '\r' => markup::next_item(name, rest).or_else(|| markup::form_part(name, rest)),
        _ => markup::element_content(name, rest)
            .or_else(|| directives::value(name, rest).filter(|_| is_spaced && closers.is_empty())),
    };
    secret.map(|secret| vec![secret])
}

/// Splits off the quotes, brackets and emphasis that close around a name, and the blanks after them.
fn after_closers(text: &str) -> (&str, &str) {
    let punctuation = leading(head(text, 8), |byte| b"\\\"'`[]*?".contains(&byte));
    let closers = if text.starts_with("&quot;") { "&quot;" } else { punctuation };
    (closers, skip_blanks(&text[closers.len()..]))
}

/// `${DB_PASSWORD:-…}`, but not the message in `${DB_PASSWORD:?…}`.
fn variable_default<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    let default = leading(head(text, 160), |byte| byte != b'}');
    (!default.starts_with(['?', '+']) && value::is_secret_string(name, default)).then_some(default)
}

fn assigned<'a>(name: Name<'a>, tie: Tie, text: &'a str) -> Vec<&'a str> {
    let text = string_on_next_line(text).unwrap_or(skip_blanks(text));
    if let Some(string) = value::quoted(text) {
        if closes_string(name, text) {
            return Vec::new();
        }
        let strings = [Some(string), planned(after(text, string))].into_iter().flatten();
        return strings.filter(|it| value::is_secret_string(name, it)).collect();
    }
    let enclosed = calls::converted(text).or_else(|| in_connection_string(name, text));
    if let Some(secret) = enclosed.filter(|it| value::is_secret_string(name, it)) {
        return vec![secret];
    }
    // An environment file holds no code, and its passwords hold any punctuation.
    let is_variable =
        tie == Tie::Tight && !name.text.contains(char::is_lowercase) && !text.starts_with("[\"");
    let is_code =
        value::is_code(text) && !(is_variable && value::bare(head(text, 64)).contains(char::is_numeric));
    let literal = if is_code { None } else { value::bare_secret(name, tie, text) };
    match literal.or_else(|| code::fallback(name, text)) {
        Some(secret) => vec![secret],
        None if is_code || text.starts_with("new ") => code::evident_strings(name.kind, text),
        None => Vec::new(),
    }
}

/// The new value in a plan or a diff: `"…" -> "…"`.
fn planned(after_old: &str) -> Option<&str> {
    value::quoted(after_old.get(1..)?.strip_prefix(" -> ").or(after_old.get(1..)?.strip_prefix(" => "))?)
}

/// There a value runs to the next `;`, spaces and all, or stands in braces: `;PWD={…};`.
fn in_connection_string<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    let text = Some(head(text, 128)).filter(|_| name.before.ends_with(';') && name.after.starts_with('='))?;
    let Some(braced) = text.strip_prefix('{') else {
        let (value, _) = leading(text, |byte| !b"\n\"'".contains(&byte)).split_once(';')?;
        return value.contains(' ').then_some(value);
    };
    let (inside, _) = braced.split_once('}')?;
    // A template's variable is written the same way.
    (look::is_password_like(inside) && !inside.contains(['.', '(', '['])).then_some(inside)
}

/// Formatters move a long string down. A string with `:` or `=` after it is the next name instead.
fn string_on_next_line(text: &str) -> Option<&str> {
    let line = text.strip_prefix(['\n', '\r'])?.trim_start_matches(['\n', ' ', '\t']);
    (!head(after(line, value::quoted(line)?), 3).contains([':', '='])).then_some(line)
}

/// In `"token=" + token`, the quote after the name ends a string instead of starting one.
fn closes_string(name: Name<'_>, text: &str) -> bool {
    let &[quote, next, ..] = text.as_bytes() else { return true };
    let earlier = line_before(name.before, 200).bytes().chain(before(name.after, text).bytes());
    let is_open = earlier.filter(|&byte| byte == quote).count() % 2 == 1;
    // A letter, as in `N'…'`, can only start one.
    is_open && !quote.is_ascii_alphabetic() && !next.is_ascii_alphanumeric()
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn assigned_secrets() {
        caught(&[
            "POSTGRES_PASSWORD=⟦butterfly⟧",
            "export SMTP_PASS='⟦two words⟧'",
            "DB_PASSWORD=⟦!x(9&k\"z#1⟧",
            "JWT_SECRET=⟦my-very-own-secret⟧\r\nPORT=1",
            "DATADOG_KEY={{hex:32}}",
            "      - MYSQL_PWD=${MYSQL_PWD:-⟦swordfish⟧}",
            "  password: ⟦swordfish⟧ # rotate",
            "passphrase: ⟦purple horse battery staple⟧",
            "[db]\npassword = ⟦swordfish⟧",
            "pin: {{digits:4}}",
            "token: ⟦qzkvhtwa⟧",
            "https://example.test/geo?key=⟦hunter2⟧",
            r#"{"user":"ana","pass":"⟦swordfish⟧"}"#,
            r#"{\"apiKey\": \"{{alnum:10}}\"}"#,
            "&quot;password&quot;: &quot;{{alnum:10}}&quot;",
            "password%3D{{alnum:10}}%26user%3Dana",
            r#"{"auths":{"r.example.test":{"auth":"{{b64:20}}"}}}"#,
            "//npm.example.test/:_authToken={{hex:8}}-{{hex:4}}-{{hex:12}}",
            "Server=db;User Id=sa;Password=⟦swordfish⟧;Encrypt=true",
            "AccountName=a;AccountKey={{b64:86}}==;EndpointSuffix=example.test",
            "**Password:** `⟦swordfish⟧`",
            "密码：{{alnum:10}}，请保密",
            r#"password := "⟦swordfish⟧""#,
            "'secret' => '{{hex:12}}',",
            r#"char pass[] = "⟦swordfish⟧";"#,
            r#"os.environ["GH_TOKEN"] = "{{alnum:8}}""#,
            "CREATE LOGIN app WITH PASSWORD = N'⟦swordfish⟧';",
            "Host=db;Password=⟦two more words⟧;Database=shop",
            "vault_db_pass: '⟦two words⟧'",
            "User ID=crm;Password=⟦Ado.Net#44⟧;Encrypt=True",
            "-var 'db_pass=⟦Plum.Jam.2025⟧'",
            r#"password: "⟦too cool for school⟧""#,
            r#"{"pass": "-{{alnum:11}}"}"#,
            "JSONWEBTOKEN=⟦abc123xyz⟧",
            "token: ⟦qzkvhtjs⟧",
            "Driver={ODBC};UID=sa;PWD={⟦sword;fish9⟧};Encrypt=yes",
            r#"~ master_password = "⟦swordfish⟧" -> "⟦hunter2⟧""#,
            r#"{"passwords": ["⟦hunter2⟧", "⟦Summer24⟧"]}"#,
            r#""JwtSettings": { "Issuer": "shop", "Key": "⟦a long signing phrase⟧" }"#,
            "jwt:\n  issuer: shop\n  key: ⟦keyboardcat⟧",
            "config.pepper = '{{hex:64}}'",
            "define('NONCE_SALT', '{{alnum:12}}|;# {{alnum:14}}$%{{alnum:20}}');",
            "    Key Content            : ⟦bluehouse1987⟧",
            "const apiKey =\n  '{{hex:32}}';",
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
            "const token = yield* readToken()",
            r#"url + "?token=" + token + "&page=2""#,
            r#"{"password": "Enter your password", "credentials": "include"}"#,
            r#"const STORAGE_KEY = "settings-v2";"#,
            "const PROXY_PASSWORD: Field = 23i32;",
            "password: ${{ secrets.DB_PASSWORD }}",
            "API_KEY=your-api-key-here\nSECRET=\nPORT=3000",
            "DB_PASSWORD_FILE=/run/secrets/db PWD=/home/ana",
            "password: must be at least 12 characters",
            "--- PASS: TestLogin (0.01s)",
            "id-token: write",
            r#"f"Server=db;PWD={db_password};""#,
            "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-AbCdEf",
            "- **Password**: minimum eight characters",
            r#""Jwt": { "Issuer": "shop" }, "Cache": { "Key": "sessions" }"#,
            "https://example.test/items?key=colour",
            "cache_key = '{{hex:32}}'",
        ]);
    }
}

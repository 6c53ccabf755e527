//! A secret's name and its value with only blanks between: options, `.netrc`, Dockerfiles, SQL.

use super::named::Name;
use super::value::{self, Tie};
use super::{after, first_line, head, line_before};
use crate::redact::look;
use crate::redact::name::Kind;
use crate::redact::vocabulary::{self, Words};

static DEFINING: Words = Words::new("env arg #define setenv setx set");

/// `text` is what follows the blanks.
pub fn value<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    // Inside `printf '…'`, lines end in an escape.
    let line = line_before(name.before, 80).rsplit("\\n").next().unwrap_or_default();
    let mut earlier = line.split_whitespace().rev();
    let (previous, second_previous) = (earlier.next(), earlier.next());
    let is_option = name.text.starts_with('-');
    let is_defined = previous.is_some_and(|word| DEFINING.has(word))
        && (name.text.contains('_') || ["requirepass", "masterauth"].contains(&name.text));

    let text = text.strip_prefix("BY ").unwrap_or(text);
    if let Some(string) = value::quoted(text) {
        let is_sql = name.kind == Kind::Password
            && text.starts_with(['\'', '"'])
            && (!string.contains(' ') || name.text == "PASSWORD");
        // "Pass `--force` to …".
        let is_verb = name.text == "Pass" && string.starts_with("--");
        let is_given = is_option || is_defined || is_sql || previous.is_none() && !is_verb;
        return (is_given && value::is_secret_string(name, string)).then_some(string);
    }
    let is_netrc = name.text == "password" && matches!(second_previous, Some("login" | "machine"));
    if !(is_option || is_defined || is_netrc || previous.is_none()) || text.starts_with(['-', '(']) {
        return None;
    }
    let word = value::bare(head(text, 129));
    let is_given = is_option || is_defined || is_netrc || is_whole_line(name, word, after(text, word));
    let is_value = look::is_password_like(word) || !vocabulary::fits_sentence(word);
    (is_given && is_value).then(|| value::bare_secret(name, Tie::Tight, text))?
}

/// A line of a configuration file: `requirepass …`, `auth_pass …`. Not a field such as `Password Secret`.
fn is_whole_line(name: Name<'_>, word: &str, rest: &str) -> bool {
    let rest = first_line(head(rest, 8)).trim();
    (name.kind == Kind::Password
        || name.kind == Kind::Pass && name.text.contains('_') && !name.text.contains("proxy"))
        && name.text.starts_with(char::is_lowercase)
        && (rest.is_empty() || rest.starts_with("\\n"))
        && !value::is_code(word)
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn directives() {
        caught(&[
            "start it with --password ⟦swordfish⟧ next time",
            "machine git.example.test login ana password ⟦swordfish⟧",
            "machine git.example.test\n  login ana\n  password ⟦swordfish⟧",
            r"printf 'login ana\npassword ⟦swordfish⟧\n'",
            "requirepass ⟦swordfish⟧",
            "CONFIG SET requirepass ⟦swordfish⟧",
            "    auth_pass {{lower:8}}",
            "ENV API_TOKEN {{alnum:8}}",
            "#define WIFI_PASSWORD \"⟦swordfish⟧\"",
            "CREATE USER app IDENTIFIED BY '⟦swordfish⟧';",
            "CREATE USER app IDENTIFIED WITH mysql_native_password BY '⟦swordfish⟧';",
            "ALTER ROLE app WITH PASSWORD '⟦two words⟧';",
        ]);
    }

    #[test]
    fn fields_and_sentences() {
        kept(&[
            "\tpassword string",
            "password VARCHAR(255) NOT NULL,",
            "Use the --password option.",
            "Each node is identified by `index`.",
            "fastcgi_pass php:9000;",
        ]);
    }
}

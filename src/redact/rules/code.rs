//! String literals that a program passes, compares or falls back on beside a secret's name.

use super::named::{Name, is_name_byte};
use super::{after, first_line, head, leading, skip_blanks, tail, trailing, value};
use crate::redact::look;
use crate::redact::name::Kind;
use crate::redact::vocabulary::Words;

/// How far a statement is followed in search of a string.
const LONGEST_STATEMENT: usize = 160;

fn is_setter(function: &str) -> bool {
    static VERBS: Words = Words::new("set with put define");
    let method = function.rsplit('.').next().unwrap_or(function);
    look::segments(method).next().is_some_and(|verb| VERBS.has(verb))
}

/// `password === "…"`.
pub fn compared<'a>(name: Name<'_>, operand: &'a str) -> Option<&'a str> {
    value::quoted(skip_blanks(operand)).filter(|string| value::is_evident(name.kind, string))
}

/// The string after a type or a failed look-up: `: str = "…"`, `env.KEY || "…"`.
pub fn fallback<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    let expression = leading(head(text, LONGEST_STATEMENT), |byte| !b",;\n".contains(&byte));
    // Most expressions hold no string, and this is the quick way to tell.
    expression.find(['"', '\''])?;
    let operators = [" = ", "|| ", "?? ", " or "].into_iter();
    let (at, operator) =
        operators.filter_map(|operator| Some((expression.find(operator)?, operator))).min()?;
    let is_other_name = operator == " = " && expression[..at].contains([')', '{', ':', '"']);
    value::quoted(&text[at + operator.len()..])
        .filter(|string| !is_other_name && value::is_secret_string(name, string))
}

/// The string literals of the expression that `text` starts with, as far as they look secret.
pub fn evident_strings(kind: Kind, text: &str) -> Vec<&str> {
    let mut rest = first_line(head(text, LONGEST_STATEMENT));
    let mut depth = 0_usize;
    let strings = std::iter::from_fn(move || {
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
    });
    strings.filter(|string| value::is_evident(kind, string)).collect()
}

/// `setPassword("…")`, `login("ana", "…")`, `HTTPBasicAuth("ana", "…")`.
pub fn call_arguments<'a>(name: Name<'a>, arguments: &'a str) -> Vec<&'a str> {
    let sets = is_setter(name.text) || name.text.ends_with(".password");
    let set = value::quoted(arguments).filter(|string| sets && value::is_secret_string(name, string));
    let kind =
        if name.kind == Kind::Login || name.text.starts_with("jwt.") { Kind::Token } else { name.kind };
    // A login starts with the user or the host.
    let first = value::quoted(arguments)
        .filter(|first| name.kind == Kind::Login && !value::is_scrambled(first) && !look::is_opaque(first));
    let is_address = |string: &str| string.contains(['.', '/']) && !string.contains(char::is_uppercase);
    evident_strings(kind, name.after)
        .into_iter()
        .filter(|&string| !is_address(string) && Some(string) != first)
        .chain(set)
        .collect()
}

/// What the rest of a statement passes that looks like a password: `('#password').fill('…')`,
/// `(name, password) VALUES ('ana', '…')`.
pub fn later_arguments(text: &str) -> impl Iterator<Item = &str> {
    let line = first_line(head(text, LONGEST_STATEMENT));
    let opens_argument =
        |at: &usize| line[..*at].trim_end().ends_with(['(', ',']) || line[..*at].ends_with("with: ");
    let starts = memchr::memchr2_iter(b'"', b'\'', line.as_bytes()).filter(opens_argument);
    starts.filter_map(|at| value::quoted(&line[at..])).filter(|string| {
        let is_chosen = string.contains(char::is_uppercase) || !string.contains(['-', '_']);
        string.len() >= 7
            && is_chosen
            && !string.contains(['.', '/', ':', '(', '[', '\\'])
            && value::is_evident(Kind::Token, string)
    })
}

/// `define('DB_PASSWORD', '…')`, `["--password", "…"]`; but not the next name in a list of fields.
pub fn next_argument<'a>(name: Name<'_>, text: &'a str) -> Option<&'a str> {
    let string = value::quoted(text.trim_start())?;
    let function = name.before.trim_end_matches(['"', '\'', ' ']).strip_suffix('(');
    let function = function.map(|before| trailing(tail(before, 40), is_name_byte));
    let is_setting =
        function.is_some_and(|function| is_setter(function) || !name.text.contains(char::is_lowercase));
    let is_option = name.text.starts_with("--") && !string.starts_with('-');
    let is_given = (is_setting || is_option) && value::is_secret_string(name, string);
    (is_given || value::is_evident(name.kind, string)).then_some(string)
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn literals() {
        caught(&[
            r#"const API_KEY: &str = "{{alnum:12}}";"#,
            r#"const secret = process.env.SECRET || "⟦keyboard cat⟧";"#,
            r#"let token = String::from("{{alnum:20}}");"#,
            r#"API_KEYS=["{{alnum:16}}", "{{hex:32}}"]"#,
            r#"requests.get(url, auth=("ana", "{{alnum:12}}"))"#,
            r#"smtp.login("ana@example.test", "⟦pa$$w0rd⟧")"#,
            r#"DriverManager.getConnection(url, "root", "⟦hunter2⟧");"#,
            r#"source.setPassword("⟦swordfish⟧");"#,
            r#"setCookie("⟦sid q7RkP2xWm9Tz⟧", 1)"#,
            r#"setToken("⟦k3j4h5g6f7d8s9a0q1w2.ab⟧", 1)"#,
            r#"setPassword("ana", "⟦hunter22⟧")"#,
            r#"smtp.login("ana", "⟦4096817⟧")"#,
            "jwt.sign(payload, '⟦hunter2⟧')",
            r#"bcrypt.hash("⟦qzkvhtwa⟧", 10)"#,
            r#"var password string = "⟦swordfish⟧""#,
            r#"settings.put("password", "⟦swordfish⟧");"#,
            "os.getenv('DB_PASSWORD', '⟦swordfish⟧')",
            r#"command: ["redis-server", "--requirepass", "⟦swordfish⟧"]"#,
            "await page.getByLabel('Password').fill('⟦hunter22⟧');",
            "await user.type(passwordInput, '⟦s3cr3t#x⟧')",
            "fill_in 'Password', with: '⟦hunter22⟧'",
            "INSERT INTO users (email, password) VALUES ('ana@example.test', '⟦hunter22⟧');",
            "generate_password_hash('⟦hunter22⟧')",
            r#"req.SetBasicAuth("ana", "⟦hunter22⟧")"#,
            r#"new PDO("mysql:host=db", "root", "⟦hunter22⟧");"#,
            "twilio(sid, '{{hex:32}}')",
            "btoa('ana:⟦hunter22⟧')",
            r#"if (password === "⟦hunter2⟧") {"#,
        ]);
    }

    #[test]
    fn names_and_messages() {
        kept(&[
            r#"token = request.headers["x-token"]"#,
            r#"password = input("Password: ")"#,
            r#"fields = ["password", "email"]"#,
            "Buffer.from(password, 'utf8')",
            "connect('db1.example.test')",
            "pbkdf2(password, salt, 1000, 64, 'sha512')",
            "cy.get('#password').should('have.class', 'col-span-12')",
            "'password' => 'required|min:8|confirmed',",
            "socket.connect('room42', 'lobby')",
            "jwt.sign(payload, secret, { algorithm: 'RS256' })",
            "const [password, setPassword] = useState('');",
        ]);
    }
}

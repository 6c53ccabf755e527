//! Functions whose string argument is a secret for its position, whatever it looks like.

use super::named::Name;
use super::{after, head, leading, value};
use crate::redact::look;
use crate::redact::name::Kind;
use crate::redact::vocabulary::Words;

const LONGEST_CALL: usize = 400;

/// How a function's name ends, in lowercase and without underscores, and which argument is the secret.
const POSITIONS: [(&[&str], usize); 3] = [
    (&["bcrypt.hash", "bcrypt.hashsync", "bcrypt.compare", "bcrypt.hashpw", "generatepasswordhash"], 0),
    (
        &[
            "login",
            "basicauth",
            "digestauth",
            "networkcredential",
            "plaincredentials",
            "passwordcredentials",
            "passwordauthentication",
            "createhmac",
            "wifi.begin",
            "jwt.sign",
            "jwt.verify",
            "jwt.encode",
            "jwt.decode",
        ],
        1,
    ),
    (&["pdo", "construct", "mysqli", "mysqliconnect", "getconnection", "sequelize", "createsuperuser"], 2),
];

/// The words of calls that only turn a string into another type.
static CONVERSIONS: Words = Words::new(
    "ascii aws b base buffer byte bytes encode encoder encoding for from hmac into key keys new of optional plain
     ptr secret secrets security sensitive sha some spec str string symmetric text to unsafe utf value vec",
);

/// `jwt.sign(payload, "…")`, `new PDO(dsn, "root", "…")`, and Ruby's `basic_auth "ana", "…"`.
pub fn by_position<'a>(function: &str, rest: &'a str) -> Option<&'a str> {
    let is_bare_call = function.contains(['.', '_']) && [" '", " \""].iter().any(|it| rest.starts_with(it));
    if !rest.starts_with('(') && !is_bare_call {
        return None;
    }
    let function = function.replace('_', "").to_ascii_lowercase();
    let (_, position) =
        POSITIONS.iter().find(|(endings, _)| endings.iter().any(|ending| function.ends_with(ending)))?;
    let argument = argument(head(&rest[1..], LONGEST_CALL), *position)?;
    let string = converted(argument).or_else(|| value::quoted(argument))?;
    let name = Name { kind: Kind::Password, before: "", text: "password", after: rest };
    value::is_secret_string(name, string).then_some(string)
}

/// The text from an argument on.
fn argument(mut rest: &str, mut position: usize) -> Option<&str> {
    let mut depth = 0_usize;
    while position > 0 {
        rest = &rest[rest.find(['"', '\'', '(', ')', '[', ']', '{', '}', ',', ';'])?..];
        match rest.as_bytes()[0] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            b',' => position -= usize::from(depth == 0),
            b';' => return None,
            _ => rest = after(rest, value::quoted(rest)?),
        }
        rest = rest.get(1..)?;
    }
    Some(rest.trim_start())
}

/// The string in `String::from("…")` or `[]byte("…")`.
pub fn converted(text: &str) -> Option<&str> {
    let calls = leading(head(text, 80), |byte| byte.is_ascii_alphanumeric() || b"_.:()[]<> ".contains(&byte));
    let (functions, _) = calls.rsplit_once('(')?;
    // `getString("…")` and `secrets.get("…")` look one up by its name.
    let is_conversion =
        |word: &str| CONVERSIONS.has(word) || word == "Get" && functions.ends_with("GetBytes");
    let converts = look::segments(functions).next().is_some() && look::segments(functions).all(is_conversion);
    converts.then(|| value::quoted(&text[functions.len() + 1..]))?
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn plain_words_in_a_secrets_place() {
        caught(&[
            "new PDO('mysql:host=db;dbname=shop', 'root', '⟦swordfish⟧')",
            "#0 db.php(4): PDO->__construct('mysql:host=db', 'root', '⟦swordfish⟧')",
            "DriverManager.getConnection(\n  url(\"a, b\"),\n  user,\n  \"⟦swordfish⟧\")",
            "jwt.sign({ id: user.id, role }, '⟦keyboard-cat⟧', { expiresIn: '1h' })",
            "request.basic_auth 'ana', '⟦swordfish⟧'",
            r#"smtp.login("ana@example.test", "⟦qwhd kzpe mnvb tyra⟧")"#,
            r#"new NetworkCredential("ana", "⟦swordfish⟧")"#,
            r#"bcrypt.hashpw(b"⟦swordfish⟧", salt)"#,
            r#"let password = String::from("⟦sword-fish⟧");"#,
            r#"var jwtKey = []byte("⟦keyboard_cat⟧")"#,
            r#"const secret = new TextEncoder().encode("⟦keyboard cat⟧");"#,
            r#"SigningKey = new SymmetricSecurityKey(Encoding.UTF8.GetBytes("⟦keyboardcat⟧"))"#,
            r#"password: Some("⟦swordfish⟧".into()),"#,
        ]);
    }

    #[test]
    fn look_ups_and_placeholders() {
        kept(&[
            "login(user, password, 'remember')",
            "login('user', 'password')",
            "jwt.sign(payload, process.env.SECRET, 'HS256')",
            "jwt.verify(token, '<your secret>')",
            r#"password = config.getString("database.login")"#,
            r#"secret = secrets.get("billing")"#,
            "Press login 'now', 'later' or 'never'.",
        ]);
    }
}

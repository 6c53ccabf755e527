//! Secrets that have no name and no prefix, and are known by what stands just before them.

use memchr::memmem;

use super::chosen::is_made_up;
use super::{after, before, head, leading, skip_blanks, span_of, tail, trailing, value};
use crate::redact::name::Kind;
use crate::redact::vocabulary::Words;
use crate::redact::{Spans, look};

fn hex(text: &str) -> &str {
    leading(head(text, 65), |byte| byte.is_ascii_hexdigit())
}

pub fn find_in_run(text: &str, run: &str, spans: &mut Spans) {
    if run.len() < 34 {
        return;
    }
    let following =
        |cue: &'static str| run.match_indices(cue).map(move |(at, _)| hex(&run[at + cue.len()..]));
    // Twilio's token, after its account id.
    for account in following("AC").filter(|digits| digits.len() == 32) {
        let rest = after(text, account);
        let token = hex(after(rest, leading(head(rest, 16), |byte| b"\"',: \r\n\t".contains(&byte))));
        spans.extend((token.len() == 32).then(|| span_of(text, token)));
    }
    // A wallet's key, which anywhere else is a transaction's hash.
    for key in following("0x").filter(|digits| digits.len() == 64) {
        let earlier = tail(before(text, key), 160);
        let cues = ["accounts: [", "accounts = [", "Wallet(", "Account(", "from_key("];
        spans.extend(cues.iter().any(|cue| earlier.contains(cue)).then(|| span_of(text, key)));
    }
}

pub fn find(text: &str, spans: &mut Spans) {
    after_initials(text, spans);
    after_usual_user(text, spans);
    typed_by_script(text, spans);
}

/// `admin / …`.
fn after_usual_user(text: &str, spans: &mut Spans) {
    static USERS: Words =
        Words::new("admin administrator demo elastic guest postgres root sa superuser test user");
    for at in memmem::find_iter(text.as_bytes(), " / ") {
        if USERS.has(trailing(tail(&text[..at], 16), |byte| byte.is_ascii_alphanumeric() || byte == b'_')) {
            let password = value::bare(head(&text[at + 3..], 128));
            spans.extend(is_made_up(password).then(|| span_of(text, password)));
        }
    }
}

/// `u: ana p: …`.
fn after_initials(text: &str, spans: &mut Spans) {
    for at in memmem::find_iter(text.as_bytes(), "p:") {
        let mut earlier = tail(&text[..at], 80).split_whitespace().rev().take(3);
        if text[..at].ends_with([' ', '\n']) && earlier.any(|word| word.starts_with("u:")) {
            let password = value::bare(skip_blanks(head(&text[at + 2..], 128)));
            spans.extend(value::looks_secret(Kind::Password, password).then(|| span_of(text, password)));
        }
    }
}

/// What an `expect` script types at a password prompt. Scripts leave the first letter out, to match either case.
fn typed_by_script(text: &str, spans: &mut Spans) {
    let prompts = memmem::find_iter(text.as_bytes(), "assword");
    for at in prompts.filter(|&at| tail(&text[..at], 60).contains("expect")) {
        let Some((between, rest)) = head(&text[at..], 200).split_once("send") else { continue };
        let sent = rest.trim_start_matches("line").trim_start_matches([' ', '(']).trim_start_matches("-- ");
        let typed = value::quoted(sent).unwrap_or_else(|| value::bare(sent));
        let typed = typed.trim_end_matches("\\r").trim_end_matches("\\n").trim_end_matches('\\');
        // Unquoted, it is a variable in Python and a word in a sentence, unless Tcl's `;` leads up to it.
        let is_typed = value::quoted(sent).is_some() || between.ends_with("; ") && rest.starts_with(' ');
        if is_typed && between.len() < 40 && !look::is_placeholder(typed) {
            spans.push(span_of(text, typed));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn known_by_their_neighbours() {
        caught(&[
            r#"Client("AC0123456789abcdef0123456789abcdef", "{{hex:32}}")"#,
            r#"accounts: ["0x{{hex:64}}", "0x{{hex:64}}"],"#,
            "u: admin p: ⟦Sw0rdfish⟧",
            "The console is on port 8080 (admin / ⟦Cl0akRoom⟧).",
            "new ethers.Wallet('0x{{hex:64}}')",
            r#"expect -c 'spawn ssh build; expect "password:"; send "⟦swordfish⟧\r"; interact'"#,
            "expect \"*assword*\"\nsend -- \"⟦swordfish⟧\\r\"",
            "child.expect('Password:')\nchild.sendline('⟦swordfish⟧')",
        ]);
    }

    #[test]
    fn look_alikes() {
        kept(&[
            "The transaction 0x{{hex:64}} failed.",
            r#"accounts: ["0x{{hex:40}}"]"#,
            "expect \"assword:\"\nsend \"$pass\\r\"",
            "child.expect('Password:')\nchild.sendline(password)",
            "I expect the password form to send an email.",
            "We expect password resets to send mail.",
        ]);
    }
}

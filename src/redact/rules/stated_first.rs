//! A secret that a sentence gives before it says what it is.

use super::chosen::{is_chosen, is_jumble};
use super::named::Name;
use super::{head, leading, line_before, value};
use crate::redact::look;
use crate::redact::name::Kind;
use crate::redact::vocabulary::{self, GRAMMAR, Words};

/// "Use hunter2 as the password", "hunter2 is my password", "it's …, the password".
pub fn secret(name: Name<'_>) -> Option<&str> {
    static LINKS: Words = Words::new("as is for in into that's (that's als como comme");
    static USES: Words = Words::new("enter try type use used using");
    if name.kind < Kind::Pin || name.kind == Kind::Pass || !name.before.ends_with(' ') {
        return None;
    }
    let mut words = line_before(name.before, 160).rsplit(' ').skip(1);
    if name.kind == Kind::Password
        && let Some(value) = words.clone().take(2).find_map(|word| word.strip_suffix(','))
    {
        return (value.len() >= 8 && value::is_scrambled(value)).then_some(value);
    }
    let link = words.by_ref().take(4).find(|word| LINKS.has(word))?;
    let value = words.next()?.trim_matches(['"', '\'', '`', ',']);
    // "Use Argon2 as the password hash" goes on to name something else.
    let next = leading(head(name.after, 16).trim_start_matches(' '), |byte| byte.is_ascii_alphabetic());
    let is_whole_name = next.is_empty() || GRAMMAR.has(next) || next.ends_with("ly");
    if name.kind == Kind::Pin {
        return (link == "as" && is_whole_name && value::looks_secret(Kind::Pin, value)).then_some(value);
    }
    let is_used = link == "as" && words.next().is_some_and(|verb| USES.has(verb));
    let is_plain_word =
        value.len() >= 7 && value.chars().all(char::is_lowercase) && !vocabulary::fits_sentence(value);
    let is_password = name.kind == Kind::Password;
    let is_evident = match link {
        "into" => is_password && (is_chosen(value) || is_jumble(value) || look::is_numeric_code(value)),
        "in" => is_password && is_chosen(value) && look::is_random(value),
        "for" => is_password && is_whole_name && (is_chosen(value) || look::is_meaningless(value)),
        _ => {
            look::is_opaque(value)
                || name.kind >= Kind::Secret && is_used && is_whole_name && is_plain_word
                || is_password && (is_chosen(value) || is_whole_name && look::is_meaningless(value))
        }
    };
    (is_evident || value.len() >= 8 && value::is_scrambled(value)).then_some(value)
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn value_then_name() {
        caught(&["Use {{digits:4}} as the PIN.", "I'm using ⟦keyboardcat⟧ as the JWT secret locally."]);
        kept(&["Use something as the password.", "We use doppler as the secret store."]);
    }
}

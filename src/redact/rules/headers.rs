//! HTTP's own ways to carry a credential: a scheme and a token, or a list of cookies.

use super::named::Name;
use super::{after, head, leading, skip_blanks};
use crate::redact::vocabulary::{self, Words};
use crate::redact::{look, name};

static SCHEMES: Words = Words::new(
    "api-key apikey basic bearer bot client-id deepl-auth-key geniekey key klaviyo-api-key negotiate ntlm oauth
     sharedkey splunk ssws token",
);

static COOKIE_ATTRIBUTES: Words = Words::new("domain expires max-age path priority samesite");

/// `None` when the name is not used as such a header.
pub fn secrets(name: Name<'_>) -> Option<Vec<&str>> {
    let ends_in = |ending: &str| super::tail(name.text, ending.len()).eq_ignore_ascii_case(ending);
    if ends_in("bearer") {
        let token = token(name.after.strip_prefix(' ')?);
        return (look::is_opaque(token) || look::is_password_like(token)).then(|| vec![token]);
    }
    let gap = leading(head(name.after, 12), |byte| b" \t\"'`\\:=>,]".contains(&byte));
    let value = after(name.after, gap);
    if gap.is_empty() {
        None
    } else if ends_in("cookie") {
        Some(cookies(value)).filter(|values| !values.is_empty())
    } else if ends_in("authorization") || ends_in("auth") || ends_in("auth_header") || ends_in("authHeader") {
        credentials(value, gap.contains([':', '=', '"'])).map(|token| vec![token])
    } else {
        None
    }
}

fn token(text: &str) -> &str {
    leading(text, |byte| byte.is_ascii_graphic() && !b"\"'`\\,;)".contains(&byte)).trim_end_matches('.')
}

fn credentials(value: &str, is_assigned: bool) -> Option<&str> {
    let scheme = leading(head(value, 32), |byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let token = token(skip_blanks(after(value, scheme).strip_prefix(' ')?));
    if scheme.eq_ignore_ascii_case("digest") {
        let (_, response) = super::first_line(head(value, 600)).split_once("response=")?;
        return Some(self::token(response.trim_start_matches(['\\', '"'])));
    }
    let is_word = || {
        vocabulary::fits_sentence(token)
            || name::classify(token, "").is_some()
            || token.ends_with('=') && token.len() < 8
    };
    let is_secret = if is_assigned && SCHEMES.has(scheme) {
        look::is_password_like(token) || !(look::is_placeholder(token) || token.contains('(') || is_word())
    } else {
        is_assigned && look::is_opaque(token)
    };
    is_secret.then_some(token)
}

/// The values in `a=1; b=2`, other than attributes and plain settings such as `theme=dark`.
fn cookies(mut list: &str) -> Vec<&str> {
    let mut values = Vec::new();
    // Browsers keep no more for one site.
    for _ in 0..180 {
        let cookie = leading(head(list, 80), super::named::is_name_byte);
        let Some(rest) = after(list, cookie).strip_prefix('=').filter(|_| !cookie.is_empty()) else { break };
        let is_value_byte = |byte: u8| byte.is_ascii_graphic() && !b";\"'`\\".contains(&byte);
        let rest = rest.trim_start_matches('"');
        // Only a secret is read to its end, since only a secret is skipped afterwards.
        let mut value = leading(head(rest, 128), is_value_byte);
        let is_setting =
            value.len() < 12 && !look::is_password_like(value) && name::classify(cookie, "").is_none();
        if !is_setting && !COOKIE_ATTRIBUTES.has(cookie) && !look::is_placeholder(value) {
            value = leading(rest, is_value_byte);
            values.push(value);
        }
        let Some(next) = after(rest, value).trim_start_matches('"').strip_prefix(';') else { break };
        list = skip_blanks(next);
    }
    values
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn headers() {
        caught(&[
            "Authorization: Basic {{b64:15}}=",
            "proxy-authorization: Bearer ⟦opensesame⟧",
            r#"headers = {"Authorization": "Token {{hex:40}}"}"#,
            r#"req.Header.Set("Authorization", "Bearer {{alnum:12}}")"#,
            r#"Authorization: Digest username="ana", nonce="1", response="{{hex:32}}""#,
            "Authorization: {{alnum:20}}",
            r#"proxy_set_header Authorization "Basic {{b64:20}}";"#,
            "I sent bearer {{lower:24}} and got a 401.",
            "Cookie: theme=dark; _app={{alnum:16}}; csrftoken={{hex:8}}",
            "Set-Cookie: id={{hex:26}}; Path=/; HttpOnly",
        ]);
    }

    #[test]
    fn talk_about_headers() {
        kept(&[
            "Authorization: Bearer <token>",
            "Authorization: `Bearer ${token}`",
            "Send Authorization: Bearer token with each request.",
            "It uses bearer authentication, and the authorization header is optional.",
            "Set-Cookie: theme=dark; Domain=app2.example.test; Max-Age=3600",
        ]);
    }
}

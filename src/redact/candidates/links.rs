//! The login in an address: `scheme://user:password@host`, and the same without a scheme.

use super::sink::Sink;
use crate::redact::name::Kind;
use crate::redact::score::Tie;
use crate::redact::slices::{Spans, before, head, leading, tail, trailing};
use crate::redact::tables::words::SCHEMES_WITHOUT_LOGIN;
use crate::redact::tokens::Token;

const LONGEST_LOGIN: usize = 1000;

/// Returns the links.
pub fn find(starts: &[usize], sink: &mut Sink<'_>) -> Spans {
    let text = sink.text;
    // A link may hold another in its query.
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let links = starts.iter().zip(ends).map(|(&start, end)| {
        let address = leading(&text[start..end], |byte| byte > b' ' && !matches!(byte, b'"' | b'`'));
        let spaced = || with_spaces(head(&text[start..end], 80), address);
        if let Some((user, password)) = login(head(address, LONGEST_LOGIN)).or_else(spaced) {
            sink.propose("link-user", user, Kind::Key, Tie::Stated);
            sink.propose("link-password", password, Kind::Password, Tie::Place);
        }
        start - 2
            ..start + leading(address, |byte| !matches!(byte, b'\'' | b'<' | b'>' | b'\\' | 0x80..)).len()
    });
    links.collect()
}

/// `user:password@host`, of which the token is what follows the colon.
pub fn find_bare_login<'a>(token: Token<'a>, sink: &mut Sink<'a>) {
    let Some(earlier) = before(sink.text, token.text).strip_suffix(':') else { return };
    let Some((password, host)) = token.text.rsplit_once('@').filter(|_| !token.text.starts_with("//")) else {
        return;
    };
    let user = trailing(tail(earlier, 64), |byte| byte.is_ascii_alphanumeric() || b"._-/".contains(&byte));
    // A network share, or a Go driver's address.
    if user.starts_with("//") && !password.contains('/')
        || ["tcp", "unix"].contains(&host)
        || host.starts_with('/') && user.len() > 1
    {
        sink.propose("bare-login", password, Kind::Password, Tie::Place);
    } else if !user.is_empty()
        && !host.is_empty()
        && !password.contains('/')
        && !SCHEMES_WITHOUT_LOGIN.has(user)
    {
        sink.propose("bare-login", password, Kind::Pass, Tie::Stated);
    }
}

/// A password's space ends the address early, at a colon that no port follows.
fn with_spaces<'a>(text: &'a str, address: &str) -> Option<(&'a str, &'a str)> {
    let (user, rest) = address.split_once(':')?;
    let (password, _host) = text.get(user.len() + 1..)?.split_once('@')?;
    let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || " _-!".contains(c));
    (rest.starts_with(char::is_alphabetic) && is_plain(user) && is_plain(password))
        .then_some((&text[..user.len()], password))
}

fn login(address: &str) -> Option<(&str, &str)> {
    memchr::memchr(b'@', address.as_bytes())?;
    let authority = leading(address, |byte| !b"/?#[".contains(&byte));
    let (user, _) = authority.split_once(':').unwrap_or((authority, ""));
    let rest = address.get(user.len() + 1..).filter(|_| user.len() < authority.len());
    // People paste passwords with `@`, `/` and `#` unescaped, so only a port rules one out.
    let Some((rest, first_at)) = rest.and_then(|rest| Some((rest, rest.find('@')?))) else {
        return Some((user.rsplit_once('@')?.0, &user[..0]));
    };
    let host = leading(&rest[first_at..], |byte| !b"/?,'".contains(&byte));
    let with_path = leading(&rest[first_at..], |byte| !b"=,'".contains(&byte));
    let password = &rest[..first_at + if host.contains(['.', ':']) { host } else { with_path }.rfind('@')?];
    let port = leading(rest, |byte| byte.is_ascii_digit());
    let has_port =
        (2..=5).contains(&port.len()) && rest[port.len()..].starts_with(['/', '?', ',', ';', '\'']);
    (!has_port || !password.contains(['.', '=']) && password.contains(char::is_uppercase))
        .then_some((user, password))
}

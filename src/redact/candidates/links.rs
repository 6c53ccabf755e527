//! The login in an address: `scheme://user:password@host`, and the same without a scheme.

use std::net::Ipv4Addr;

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

        if let Some((user, password)) = login(head(address, LONGEST_LOGIN)) {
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
    // A network share, a Go driver's address, or a machine's.
    let is_sure = user.starts_with("//")
        || ["tcp", "unix"].contains(&host)
        || host.starts_with('/')
        || host.parse::<Ipv4Addr>().is_ok();
    if !user.is_empty() && !password.contains('/') && !SCHEMES_WITHOUT_LOGIN.has(user) {
        let (kind, tie) = if is_sure { (Kind::Password, Tie::Place) } else { (Kind::Pass, Tie::Stated) };
        sink.propose("bare-login", password, kind, tie);
    }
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
    let has_port = port.len() > 1 && rest[port.len()..].starts_with(['/', '?', ',', ';', '\'']);
    (!has_port).then_some((user, password))
}

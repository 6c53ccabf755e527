//! Secrets inside addresses: the user's password, and the key in a webhook's path.
//! Secret-named query parameters are assignments like any other.

use memchr::{memchr_iter, memmem};

use super::{head, leading, line_before, span_of, tail, trailing, value};
use crate::redact::vocabulary::Words;
use crate::redact::{Spans, look};

const LONGEST_LOGIN: usize = 400;

/// An address that holds one of these is itself the credential.
const KEYED_PATHS: [&str; 10] = [
    "hook",
    "infura.io/",
    "alchemy.com/",
    "quiknode.pro/",
    "hc-ping.com/",
    "/key/",
    "/token/",
    "/reset",
    "/magic",
    "/invite",
];

/// Parameters that hold a credential in a query, and something harmless anywhere else.
static QUERY_KEYS: Words = Words::new("code appid ticket hmac k");

static EXAMPLE_PASSWORDS: Words = Words::new("pass passwd password pw pwd token");

fn is_address_byte(byte: u8) -> bool {
    byte > b' ' && !b"\"`".contains(&byte)
}

pub fn find(text: &str, spans: &mut Spans) {
    let mut starts = memmem::find_iter(text.as_bytes(), "://").map(|at| at + 3).peekable();
    while let Some(start) = starts.next() {
        let address = leading(&text[start..starts.peek().copied().unwrap_or(text.len())], is_address_byte);
        let link = leading(address, |byte| byte.is_ascii() && !b"'<>)".contains(&byte));
        if text[..start].ends_with("rtmp://") || text[..start].ends_with("rtmps://") {
            let stream_key =
                link.splitn(3, '/').nth(2).filter(|key| key.len() >= 12 && !look::is_placeholder(key));
            spans.extend(stream_key.map(|key| span_of(text, key)));
        }
        spans.extend(
            login(head(address, LONGEST_LOGIN)).chain(keys(link)).map(|secret| span_of(text, secret)),
        );
    }
    // A request line or an access log has the path alone.
    for start in ["GET /", "POST /"] {
        for at in memmem::find_iter(text.as_bytes(), start) {
            let link = leading(head(&text[at + start.len() - 1..], 2_000), is_address_byte);
            spans.extend(keys(link).map(|secret| span_of(text, secret)));
        }
    }
    for at in memchr_iter(b'@', text.as_bytes()) {
        let (before, rest) = (&text[..at], &text[at + 1..]);
        let secret = bare_login(before, rest).or_else(|| after_email(before, rest));
        spans.extend(secret.map(|secret| span_of(text, secret)));
    }
}

/// The password in `user:password@host`, and the user if that is a token.
fn login(address: &str) -> impl Iterator<Item = &str> {
    let (user, password) = user_and_password(address).unwrap_or_default();
    let is_password = !look::is_placeholder(password) && !EXAMPLE_PASSWORDS.has(password);
    look::is_opaque(user).then_some(user).into_iter().chain(is_password.then_some(password))
}

fn user_and_password(address: &str) -> Option<(&str, &str)> {
    let authority = leading(address, |byte| !b"/?#[".contains(&byte));
    let Some((user, _)) = authority.split_once(':') else {
        return Some((authority.rsplit_once('@')?.0, ""));
    };
    // People paste passwords with `@`, `/` and `#` unescaped, so only a port rules one out.
    let rest = &address[user.len() + 1..];
    let Some(first_at) = rest.find('@') else {
        // The colon is a port's.
        return Some((user.rsplit_once('@')?.0, ""));
    };
    let host = leading(&rest[first_at..], |byte| !b"/?,'".contains(&byte));
    // Up to a query's first parameter.
    let with_path = leading(&rest[first_at..], |byte| !b"=,'".contains(&byte));
    let end = first_at + if host.contains(['.', ':']) { host } else { with_path }.rfind('@')?;
    let port = leading(rest, |byte| byte.is_ascii_digit());
    let has_port =
        (1..=5).contains(&port.len()) && rest[port.len()..].starts_with(['/', '?', ',', ';', '\'']);
    (!has_port || !rest[..end].contains('.') && look::is_mixed_random(&rest[..end]))
        .then_some((user, &rest[..end]))
}

fn keys(link: &str) -> impl Iterator<Item = &str> {
    let (path, query) = link.split_once('?').unwrap_or((link, ""));
    let path = path.trim_end_matches(['.', ',', ';']);
    let is_key = |segment: &&str| {
        let is_commit = segment.len() == 40 && look::is_hex(segment);
        let is_code = segment.len() >= 6
            && segment.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && (look::is_random(segment) || !segment.contains(char::is_lowercase));
        !is_commit && (is_code || look::is_opaque(segment))
    };
    // `contains` is several times quicker than `find`, and few links have a cue.
    let in_path =
        (KEYED_PATHS.into_iter().filter(|cue| path.contains(cue)).filter_map(|cue| path.find(cue)).min())
            .and_then(|cue| path[cue..].split('/').skip(1).find(is_key))
            .map(|first| &path[span_of(path, first).start..])
            .filter(|rest| rest.len() >= 12);
    let in_query = (query.split(['&', '#']).filter_map(|pair| pair.split_once('=')))
        .filter(|(name, value)| QUERY_KEYS.has(name) && look::is_opaque(value))
        .map(|(_, value)| value);
    in_path.into_iter().chain(in_query)
}

/// An account as people hand it over: `ana@example.test / hunter2`, `ana@example.test:hunter2`.
fn after_email<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    static COPIERS: Words = Words::new("git rsync scp sftp sshfs");
    let host = leading(head(rest, 80), |byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    let rest = &rest[host.len()..];
    // After a colon it may be a port, or a path on that host.
    let is_no_path = |password: &&str| {
        !password.starts_with(char::is_numeric)
            && !value::bare(head(password, 80)).contains(['/', '~', '$'])
            && !line_before(before, 120).split(' ').any(|word| COPIERS.has(word))
    };
    let password = rest.strip_prefix(" / ").or_else(|| rest.strip_prefix(':').filter(is_no_path))?;
    let password = value::bare(head(password, 80));
    (host.contains('.') && !password.contains('.') && look::is_password_like(password)).then_some(password)
}

/// A login with no scheme: `app:password@tcp(db)`, `thin:scott/password@db`, `ana:hunter2@host`.
fn bare_login<'a>(before: &'a str, host: &str) -> Option<&'a str> {
    static NOT_USERS: Words =
        Words::new("mailto email sip xmpp acct npm jsr github docker workspace from to cc");
    let login = trailing(tail(before, 100), |byte| byte.is_ascii_graphic() && !b"\"'`(<=@".contains(&byte));
    if let Some((_, oracle)) = login.split_once("oracle:thin:") {
        return oracle.split_once('/').map(|(_, password)| password).filter(|it| !look::is_placeholder(it));
    }
    // A network share: `//ana:password@nas`.
    let (is_share, login) = login.strip_prefix("//").map_or((false, login), |login| (true, login));
    let (user, password) = login.split_once(':')?;
    let is_secret = if is_share || host.starts_with("tcp(") || host.starts_with("unix(") {
        !look::is_placeholder(password) && !EXAMPLE_PASSWORDS.has(password)
    } else {
        host.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !host.starts_with("sha256:")
            && !user.is_empty()
            && !NOT_USERS.has(user)
            && !login.contains(['/', ',', '{'])
            && look::is_password_like(password)
    };
    is_secret.then_some(password)
}

#[cfg(test)]
mod tests {
    use crate::redact::Redactor;
    use crate::redact::examples::{caught, kept};

    #[test]
    fn secrets_in_addresses() {
        caught(&[
            "nats://{{alnum:20}}@queue:4222",
            "test account: qa@example.test / ⟦hunter2⟧",
            "[smtp.example.test]:587 ana@example.test:⟦hunter2⟧",
            "\"GET /v1/weather?q=oslo&appid={{hex:32}} HTTP/1.1\" 200",
            "postgres://app:⟦swordfish⟧@db/app",
            "postgres://app:⟦sw@rd?fish⟧@db/app",
            "rtmp://live.example.test/live2/{{lower:4}}-{{lower:4}}-{{lower:4}}-{{lower:4}}",
            "redis://:{{alnum:8}}@cache:6379/0",
            "amqp://ana@example.test:⟦p@ss/w#rd⟧@mq.example.test",
            "https://{{hex:40}}:x-oauth-basic@git.example.test/a.git",
            "https://{{hex:32}}@o1.ingest.example.test/42",
            "app:⟦swordfish⟧@tcp(db:3306)/shop",
            "mount_smbfs //ana:⟦swordfish⟧@nas/share /mnt",
            "jdbc:oracle:thin:scott/⟦tiger⟧@db:1521:orcl",
            "proxy is ana:{{alnum:12}}@10.0.0.1:3128",
            "https://hooks.slack.com/services/T{{upper:10}}/B{{upper:10}}/{{alnum:24}}",
            "https://discord.com/api/webhooks/{{digits:18}}/{{url:68}}",
            "https://mainnet.infura.io/v3/{{hex:32}}",
            "https://fn.example.test/api/run?code={{url:54}}==",
            "https://b.example.test/f?X-Amz-Expires=60&X-Amz-Signature={{hex:64}}",
            "https://a.blob.example.test/c?sv=2024-01-01&sig={{alnum:20}}%2B{{alnum:22}}%3D&se=1",
        ]);
    }

    #[test]
    fn the_rest_of_an_address_stays() {
        let output =
            Redactor::default().text("see mysql://app:p@ss@db:3306/shop?user=a@b&password=x1y2z&ssl=1.");
        assert_eq!(&*output, "see mysql://app:[redacted]@db:3306/shop?user=a@b&password=[redacted]&ssl=1.");
    }

    #[test]
    fn ordinary_addresses() {
        kept(&[
            "ssh://git@git.example.test:22/acme/app.git",
            "scp dump.sql ana@build.example.test:backup2",
            "http://localhost:5173/@vite/client",
            "http://[::1]:8080/users/ana@example.test",
            "postgres://app:${DB_PASSWORD}@db/app and postgres://user:password@host/db",
            "https://git.example.test/acme/hooks/commit/{{hex:40}}",
            "https://example.test/docs/webhooks/getting-started",
            "mailto:ana1990@example.test npm:base32@1.0.0 node:22-alpine3@sha256:{{hex:64}}",
        ]);
    }
}

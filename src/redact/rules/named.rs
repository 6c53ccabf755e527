//! Finds the words that announce a secret, and hands each to the rules for what may follow it.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use super::{
    after, assignment, before, calls, code, headers, leading, line_before, nearby, prose, shapes, span_of,
    tables, tail, trailing,
};
use crate::redact::name::{self, Kind};
use crate::redact::vocabulary::Words;
use crate::redact::{Spans, look};

const LONGEST_NAME: usize = 80;

/// Names that are not one ASCII word. Case is only ignored in ASCII, hence the repeats.
const PHRASES: [(&[&str], Kind); 7] = [
    // An HTTP scheme, under whatever name.
    (&["basic "], Kind::Key),
    (
        &[
            "2fa code",
            "mfa code",
            "verification code",
            "door code",
            "unlock code",
            "gate code",
            "alarm code",
            "one-time code",
        ],
        Kind::Pin,
    ),
    // Functions that take a secret without naming it.
    (
        &[
            "bcrypt.hash",
            "bcrypt.hashsync",
            "bcrypt.hashpw",
            "bcrypt.compare",
            "basic auth ",
            "createhmac",
            "wifi.begin",
            "btoa(",
        ],
        Kind::Token,
    ),
    // And those that take one after a user, an account or a host.
    (
        &[
            "pdo(",
            "pdo->__construct(",
            "mysqli(",
            "sequelize(",
            "create_user(",
            "create_superuser(",
            "twilio(",
            "algoliasearch(",
        ],
        Kind::Login,
    ),
    (
        &[
            "log in ",
            "logged in ",
            "sign in ",
            "signed in ",
            "sudo with ",
            "rdp in ",
            "ssh in ",
            "unlock it ",
        ],
        Kind::Login,
    ),
    (
        &[
            "identified by",
            "key content",
            "snmp-server community",
            "rocommunity",
            "rwcommunity",
            "access code",
            "recovery code",
            "recovery codes",
            "backup code",
            "backup codes",
            "community string",
            "p/w",
            "wpa key",
            "wpa2 key",
            "wifi key",
            "mot de passe",
            "contraseña",
            "hasło",
            "lösenord",
            "şifre",
            "mật khẩu",
            "kata sandi",
            "пароль",
            "Пароль",
            "ПАРОЛЬ",
            "密码",
            "密碼",
            "口令",
            "パスワード",
            "暗証番号",
            "비밀번호",
            "암호",
            "كلمة المرور",
            "पासवर्ड",
            "รหัสผ่าน",
        ],
        Kind::Password,
    ),
    (
        &[
            "schlüssel",
            "clé",
            "chave",
            "токен",
            "Токен",
            "ключ",
            "Ключ",
            "密钥",
            "密鑰",
            "秘钥",
            "令牌",
            "トークン",
            "キー",
            "토큰",
        ],
        Kind::Token,
    ),
];

static CUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(PHRASES.iter().flat_map(|(phrases, _)| phrases.iter().copied()).chain(name::STEMS.iter()))
        .expect("a few short words fit an automaton")
});

/// A secret's name where it stands in the text.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub kind: Kind,
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Whether the text speaks of a secret, as the label of a form does.
pub fn mentions_secret(text: &str) -> bool {
    CUES.find_iter(text).any(|cue| phrase_kind(cue.pattern().as_usize()) > Some(Kind::Key))
        || text.split(' ').any(|word| name::classify(word, "").is_some())
}

fn phrase_kind(pattern: usize) -> Option<Kind> {
    PHRASES.iter().flat_map(|(phrases, kind)| phrases.iter().map(|_| *kind)).nth(pattern)
}

pub fn find(text: &str, spans: &mut Spans) {
    let mut read = 0;
    while let Some(cue) = CUES.find(Input::new(text).range(read..)) {
        let (word, kind) = match phrase_kind(cue.pattern().as_usize()) {
            Some(kind) => phrase_at(text, &text[cue.range()], kind),
            None => identifier_around(text, cue.start()),
        };
        read = span_of(text, word).end.max(cue.end());
        let rest = after(text, word);
        spans.extend(calls::by_position(word, rest).map(|secret| span_of(text, secret)));
        if name::speaks_of_password(word) {
            let later = shapes::app_password(rest).into_iter().chain(code::later_arguments(rest));
            spans.extend(later.map(|secret| span_of(text, secret)));
        }
        let Some(kind) = kind else { continue };
        let name = Name { kind, before: before(text, word), text: word, after: rest };
        let around = tables::column(name).into_iter().chain(nearby::secrets(name));
        spans.extend(around.map(|secret| span_of(text, secret)));
        let secrets = headers::secrets(name)
            .or_else(|| assignment::secrets(name))
            .unwrap_or_else(|| prose::secrets(name));
        for secret in secrets {
            let span = span_of(text, secret);
            read = read.max(span.end);
            spans.push(span);
        }
    }
}

/// A phrase that is only the start of a longer one, as in "key contents", leaves its names their meaning.
fn phrase_at<'a>(text: &'a str, phrase: &'a str, kind: Kind) -> (&'a str, Option<Kind>) {
    let whole = phrase.trim_end_matches([' ', '(']);
    let goes_on = after(text, whole).starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let mut names = whole.split(' ').filter(|word| name::STEMS.has(word));
    match names.next().filter(|_| goes_on) {
        Some(word) => identifier_around(text, span_of(text, word).start),
        None => (whole, Some(kind)),
    }
}

fn identifier_around(text: &str, cue: usize) -> (&str, Option<Kind>) {
    let mut start = cue - trailing(tail(&text[..cue], LONGEST_NAME), is_name_byte).len();
    if start < cue && text[..start].ends_with('\\') {
        start += 1;
    }
    let word = leading(&text[start..], is_name_byte).trim_end_matches(['.', '-']);
    if word.len() > LONGEST_NAME {
        return (word, None);
    }
    let earlier = text[..start].strip_suffix(' ').unwrap_or_default();
    let word_before = trailing(tail(earlier, 16), |byte| byte.is_ascii_alphabetic());
    // A bare `key` opens something when it is sent to a server or to SQLCipher.
    if word == "key"
        && (text[..start].ends_with(['?', '&']) || word_before == "PRAGMA")
        && text[start + 3..].starts_with(['=', ' '])
    {
        return (word, Some(Kind::Token));
    }
    // An ARN names a secret and holds none.
    if word == "secret" && line_before(&text[..start], 64).contains("arn:") && text[..start].ends_with(':') {
        return (word, None);
    }
    if word.eq_ignore_ascii_case("key") && word_before.is_empty() && is_in_signing_section(&text[..start]) {
        return (word, Some(Kind::Secret));
    }
    (word, name::classify(word, word_before))
}

/// `"Jwt": { "Key": … }`, and the same in YAML.
fn is_in_signing_section(before: &str) -> bool {
    static SECTIONS: Words = Words::new("encryption hmac jwt signing");
    let open = trailing(tail(before, 200), |byte| byte != b'}');
    let start = [": {", ":{", ":\n", ":\r"].iter().filter_map(|opening| open.rfind(opening)).max();
    let section = start.map(|at| trailing(open[..at].trim_end_matches(['"', '\'']), is_name_byte));
    section.is_some_and(|section| look::segments(section).any(|word| SECTIONS.has(word)))
}

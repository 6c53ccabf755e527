//! Formats that one regular expression describes. Each group in it is a candidate.

use super::names::Kind::{self, Argument, Key, Login, Password, Secret, Token};
use crate::redact::score::Tie::{self, Beside, Certain, Literal, Place, Setting, Stated};

pub struct Pattern {
    pub id: &'static str,
    /// It is tried only near one of these, in any letter case.
    pub cues: &'static [&'static str],
    pub kind: Kind,
    pub tie: Tie,
    /// Over bytes, with `^` and `$` at each line.
    pub regex: &'static str,
    pub example: &'static str,
}

type Text = &'static str;

const fn row(id: Text, cues: &'static [Text], kind: Kind, tie: Tie, regex: Text, example: Text) -> Pattern {
    Pattern { id, cues, kind, tie, regex, example }
}

#[rustfmt::skip]
pub const PATTERNS: &[Pattern] = &[
    // Tokens with a shape of their own.
    row("jwt", &["eyj"], Secret, Certain,
        r"(eyJ[\w-]{7,}\.[\w+/=.-]{10,}[\w=-])",
        "eyJ{{url:33}}.eyJ{{url:80}}.{{url:43}}"),
    row("password-hash", &["$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$y$", "$apr1$", "$argon2"], Secret, Certain,
        r"(\$(?:2[aby]|[156y]|apr1|argon2\w*)\$[\w$./+=,]{20,}[\w./+=])",
        "ana:$2b$12${{alnum:53}}"),
    row("telegram", &[":aa"], Secret, Certain,
        r"(\d{6,12}:AA[\w-]{30,})",
        "bot{{digits:10}}:AA{{url:33}}/getMe"),
    row("azure-client", &["q~"], Secret, Certain,
        r"([\w~.-]{3}\dQ~[\w~.-]{31,})",
        "abc8Q~{{alnum:15}}.{{alnum:18}}"),
    row("mailchimp", &["-us1", "-us2", "-us3", "-us4", "-us5", "-us6", "-us7", "-us8", "-us9"], Secret, Certain,
        r"\b([[:xdigit:]]{32}-us\d+)",
        "{{hex:32}}-us14"),
    row("k3s", &["::server:", "::node:"], Secret, Certain,
        r"(K10[[:xdigit:]]{64}::\w+:\w+)",
        "K10{{hex:64}}::server:{{hex:32}}"),
    row("twilio-pair", &["\"ac", "'ac", "twilio"], Secret, Stated,
        r#"AC[[:xdigit:]]{32}["',:\s]+([[:xdigit:]]{32})\b"#,
        r#"Client("AC0123456789abcdef0123456789abcdef", "{{hex:32}}")"#),
    row("app-password", &["pass", "pw"], Password, Beside,
        r#"(?i:pass|pw)[^\n]*?[ ="']([a-z]{4} [a-z]{4} [a-z]{4} [a-z]{4})\b"#,
        "the app password from Google, ⟦oivt fujg nejc xwvv⟧"),
    row("base32-seed", &["otp", "2fa", "mfa", "authenticator", "two-factor", "setup key", "secret key"],
        Password, Beside,
        r"\b([A-Z2-7]{16,}|(?:[A-Z2-7]{4} ){3,}[A-Z2-7]{4}|(?:[a-z2-7]{4} ){3,}[a-z2-7]{4})\b",
        "Add this to your authenticator: {{base32:16}}"),
    row("recovery-codes", &["recovery code", "backup code"], Password, Stated,
        r"\b([[:alnum:]]{4,6}(?:-[[:alnum:]]{4,6})+|\d{8,10})\b",
        "Your recovery codes:\n1{{hex:4}}-{{hex:5}}\n{{digits:4}}-{{digits:4}}"),
    row("seed-words", &["seed", "mnemonic", "wallet", "recovery", "metamask"], Password, Beside,
        r"\b((?:[a-z]{3,8} ){11,}[a-z]{3,8})\b",
        "my wallet: ⟦ripple canyon oyster velvet timber august fossil napkin orbit garlic shield pupil⟧"),

    // HTTP.
    row("auth-scheme", &["authorization", "auth\"", "auth:", "authheader", "auth_header"], Password, Setting,
        r#"(?i:auth(?:orization|_?header)?[ \t\r\n"'`\\^:=>,\]]+(?:api-?key|basic|bearer|bot|client-id|negotiate|ntlm|oauth|splunk|ssws|token|[a-z-]*key) +)([^\s"'`\\^,;)(]+)"#,
        "Authorization: Bearer ⟦opensesame⟧"),
    row("basic", &["basic "], Token, Stated,
        r"\bBasic ([[:alnum:]+/]{12,}=*)",
        "header = 'Basic {{b64:28}}'"),
    row("digest", &["response="], Secret, Stated,
        r#"nonce=[^\n]*?response=[\\"]*([[:xdigit:]]+)"#,
        r#"Digest username="ana", nonce="1", response="{{hex:32}}""#),
    row("form-part", &["form-data; name="], Password, Literal,
        r#"form-data; name=[\\"]*\w*(?i:password|passwd|secret|token|key)[\\"]*(?:\r?\n\r?\n|(?:\\r\\n){2})([^\r\n\\]+)"#,
        "Content-Disposition: form-data; name=\"password\"\r\n\r\n⟦swordfish⟧\r\n--x"),
    row("query", &["code=", "appid=", "ticket=", "hmac=", "?k=", "&k="], Key, Stated,
        r"[?&](?i:code|appid|ticket|hmac|k)=([\w%+/=.~-]+)",
        "https://fn.example.test/run?code={{url:54}}=="),
    row("keyed-path", &["hook", "infura.io/", "alchemy.com/", "quiknode.pro/", "hc-ping.com/", "/key/", "/token/",
        "/reset", "/magic", "/invite"], Token, Beside,
        r"(?:://|(?:GET|POST) )[\w./:-]*?(?:hook|infura\.io|alchemy\.com|quiknode\.pro|hc-ping\.com|/key\b|/token\b|/reset|/magic|/invite)[\w.-]*(?:/(?:[a-z_-]{1,15}|v\d))*/([\w@/-]{12,})",
        "https://hooks.example.test/services/T{{upper:10}}/B{{upper:10}}/{{alnum:24}}"),
    row("stream-key", &["rtmp"], Password, Stated,
        r"rtmps?://[^/\s]+/[^/\s]+/([\w-]{12,})",
        "rtmp://live.example.test/app/{{lower:20}}"),

    // Files and protocols in which a value is secret for its place.
    row("pgpass", &[":5432:", ":5433:", ":6432:", ":6543:", ":15432:", ":25060:", ":*:", "pgpass"], Password, Place,
        r#"[\w*.-]:(?:\d{4,5}|\*):[\w*.-]+:[\w*.-]+:([^\s"'`]+)"#,
        "db.example.test:5432:shop:app:⟦swordfish⟧"),
    row("netrc", &["machine ", "login "], Password, Stated,
        r"(?:machine|login) \S+(?:\s+|\\n)password ([^\s\\]+)",
        "machine git.example.test login ana password ⟦swordfish⟧"),
    row("oracle-thin", &["oracle:thin:"], Password, Place,
        r"oracle:thin:\w+/([^@\s]+)@",
        "jdbc:oracle:thin:scott/⟦tiger⟧@db:1521:orcl"),
    row("redis-protocol", &["\"auth\" "], Password, Literal,
        r#""(?i:auth)" (?:"[^"\n]*" )?"([^"\n]+)""#,
        r#"[0 10.0.0.7:51122] "AUTH" "default" "⟦swordfish⟧""#),
    row("router", &["secret 0 ", "secret 5 ", "password 0 ", "password 7 "], Password, Stated,
        r"(?:secret|password) [057] (\S+)",
        "enable secret 0 ⟦swordfish⟧"),
    // Scripts leave the prompt's first letter out, to match either case.
    row("expect", &["send ", "send(", "sendline"], Password, Literal,
        r#"expect[^\n]*assword[^\n]*?(?:\s*\n\s*[\w.]*send(?:line)?[ (]+(?:-- )?["']|; *send +(?:-- )?[\\"']*)([^"'\\\s;]+)"#,
        "expect \"*assword*\"\nsend -- \"⟦swordfish⟧\\r\""),
    row("filled-template", &["sed -", "sed '", "sed \""], Password, Stated,
        r"\bs[/|#@](?:(?i:change_?me|changeit|replace_?me)|[A-Z_]*(?:PASSWORD|SECRET|TOKEN|KEY)[A-Z_]*)[/|#@]([^/|#\s]+)[/|#@]",
        "sed -i 's/changeme/⟦swordfish⟧/' .env"),

    // An account as people hand it over.
    row("user-slash", &[" / "], Login, Beside,
        r#"(?:\b(?i:admin|administrator|demo|deploy|elastic|guest|postgres|root|sa|superuser|test|ubuntu|user)|@[\w.-]+\w) / ([^\s"'`,)]*[^\s"'`,).])"#,
        "test account: qa@example.test / ⟦hunter2⟧"),
    row("any-slash", &[" / "], Argument, Beside,
        r#"\w / ([^\s"'`,)]*[^\s"'`,).])"#,
        "use kim / ⟦Fr0doLives⟧"),
    row("email-colon", &[".com:", ".test:", ".org:", ".net:", ".io:", ".de:", ".dev:"], Login, Beside,
        r#"\w@[\w.-]+:([[:alpha:]][^\s"'`,/.:]*)(?:$|[\s"'`,])"#,
        "ana@example.test:⟦hunter2⟧"),
    row("initials", &[" p:", "\np:"], Password, Setting,
        r"\bu: ?\S+[\s,/]+p: ?(\S+)",
        "u: admin p: ⟦swordfish⟧"),
];

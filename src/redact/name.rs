//! What a variable, field, header or flag holds, judging by its name.

use super::look::segments;
use super::vocabulary::Words;

/// From the weakest promise of a secret to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// `login`, `connect`: no secret, but the password tends to come with it.
    Login,
    /// `sig`, `salt`, `session`: secret only when assigned an opaque value.
    Signature,
    /// A bare `key`, which is usually a map's. Secret when the value is opaque.
    Key,
    /// Secret when the value is digits.
    Pin,
    /// `token`, `auth`: secret unless the value is made of words.
    Token,
    /// `pass`, `pwd`: a password, or a compiler pass and a directory.
    Pass,
    /// `api_key`, `client_secret`: secret unless the value is code or a placeholder.
    Secret,
    Password,
}

/// Every name that [`classify`] knows holds one of these.
pub static STEMS: Words = Words::new(
    "pass pasw pssw pw psk secret token key auth cred cookie bearer sig salt sess sid pin puk jwt mnemonic phrase _pat otp
     pepper login connect kennwort wachtwoord senha clave parola salasana heslo",
);

static PASSWORDS: Words = Words::new(
    "password passwd passphrase passcode passwort kennwort wachtwoord senha parola salasana heslo mnemonic
     pasword passord passowrd passwrd passwrod pssword requirepass masterauth storepass keypass bindpw psk",
);

static SHORT: Words = Words::new("pass pwd pw");

/// Endings that pick one of several secrets and leave the meaning alone.
static VARIANTS: Words = Words::new(
    "b backup base confirm confirmation current data dev development encoded hex live local new old plain
     plaintext prod production qa raw stage staging str string test text v val value",
);

/// Endings that make the name one of a fact about a secret.
static FACTS: Words = Words::new(
    "address algorithm arn at checksum class count digest dir endpoint env error expiry field file fingerprint
     hash header id ids index label length message mode name path prefix ref regex sha size thumbprint time
     ttl type uri url version",
);

/// Before `key` or `token`, these promise a secret.
static GRANTING: Words = Words::new(
    "access account admin api app application auth bearer bot client consumer decryption deploy enc encryption
     hmac jwt licence license master oauth personal preshared priv private refresh role secret security service
     session shared signing subscription webhook",
);

/// Before `key` or `token`, these promise none.
static HARMLESS: Words = Words::new(
    "cache cancel cancellation continuation design foreign gpg host hot idempotency index lookup map mon next
     object page pagination partition primary pub public publishable query range recv virtual routing row site sort
     translation unique bos cls eos mask pad sep stop unk",
);

/// Before `password`, these make the name one of a screen, a message or a switch.
static ACTIONS: Words = Words::new(
    "allow ask change check enter forgot has hide incorrect invalid is missing no prompt require reset show
     skip update use validate verify with wrong",
);

/// `before` is the word in front, for names that are written with spaces: `API key`.
pub fn classify(name: &str, before: &str) -> Option<Kind> {
    // Part of every .NET assembly's name.
    if name.eq_ignore_ascii_case("PublicKeyToken") {
        return None;
    }
    let mut words: Vec<&str> = segments(name).collect();
    while words.len() > 1 && words.last().is_some_and(|word| VARIANTS.has(word)) {
        words.pop();
    }
    let (last, earlier) = words.split_last()?;
    let qualifier = earlier.last().copied().unwrap_or(before);
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    if let Some(kind) = by_last_word(last, qualifier, is_variable, !earlier.is_empty()) {
        let is_action = earlier.last().is_some_and(|word| ACTIONS.has(word)) || name.starts_with("--ask-");
        // A switch takes no value, so what follows it is something else.
        let at_most = if name.starts_with('-') { Kind::Key } else { Kind::Token };
        return Some(if is_action { kind.min(at_most) } else { kind });
    }
    // Vault's `secret_id` is a password, and a service account's `private_key_id` belongs with its key.
    if last.eq_ignore_ascii_case("id")
        && (qualifier.eq_ignore_ascii_case("secret") || name == "private_key_id")
    {
        return Some(Kind::Key);
    }
    let strongest = (0..earlier.len())
        .filter_map(|at| by_last_word(earlier[at], earlier[..at].last().unwrap_or(&""), is_variable, false))
        .max()
        .filter(|&kind| kind >= Kind::Token && kind != Kind::Pass && !FACTS.has(last))?;
    Some(if is_variable && strongest >= Kind::Secret { Kind::Token } else { Kind::Signature })
}

/// `password`, `passwordInput`, `set_pw_hash`: whatever it holds itself, a password may be near.
pub fn speaks_of_password(name: &str) -> bool {
    segments(name).any(|word| PASSWORDS.has(word) || SHORT.has(word))
}

fn by_last_word(word: &str, qualifier: &str, is_variable: bool, is_compound: bool) -> Option<Kind> {
    static SIGNATURES: Words =
        Words::new("sig signature salt pepper session sessionid jsessionid phpsessid sid");
    static TOKENS: Words = Words::new(
        "auth authorization bearer cookie cookies cred creds credential credentials jwt passwords pat clave",
    );
    static ACCOUNTS: Words =
        Words::new("admin app db ftp ldap mail mongo mysql pg redis root smtp sql ssh sudo user vpn wifi");
    static PINS: Words = Words::new("pin pincode puk otp totp");
    static ONE_TIME: Words = Words::new("mfa otp token totp");
    static PHRASES: Words = Words::new("seed recovery secret pass");
    static LOGINS: Words = Words::new("login logins authenticate connect connection");
    static LISTS: Words = Words::new("keys tokens secrets");

    let is = |expected: &str| word.eq_ignore_ascii_case(expected);
    // `PGPASSWORD` and `apikey` have their qualifier glued on.
    let qualifier_of = |ending: &str| {
        let (glued, rest) = word.split_at(word.len().checked_sub(ending.len())?);
        rest.eq_ignore_ascii_case(ending).then_some(if glued.is_empty() { qualifier } else { glued })
    };
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| qualifier_of(ending).is_some());

    if PASSWORDS.has(word)
        || ends_in(&["password", "passwd", "storepass"])
        || SHORT.iter().any(|short| !is(short) && qualifier_of(short).is_some_and(|it| ACCOUNTS.has(it)))
        || (is("phrase") && PHRASES.has(qualifier))
    {
        Some(Kind::Password)
    } else if SHORT.has(word) {
        let is_qualified = is_compound && (is_variable || ACCOUNTS.has(qualifier));
        Some(if is_qualified { Kind::Password } else { Kind::Pass })
    } else if ends_in(&["secret"]) {
        // A Helm chart's `existingSecret` is the name of one.
        Some(if qualifier.eq_ignore_ascii_case("existing") { Kind::Key } else { Kind::Secret })
    } else if let Some(qualifier) = qualifier_of("token") {
        let is_granting = GRANTING.has(qualifier) || is_variable;
        (!HARMLESS.has(qualifier)).then_some(if is_granting { Kind::Secret } else { Kind::Token })
    } else if let Some(qualifier) = qualifier_of("key") {
        let otherwise = if is_variable && is_compound { Kind::Token } else { Kind::Key };
        (!HARMLESS.has(qualifier)).then_some(if GRANTING.has(qualifier) { Kind::Secret } else { otherwise })
    } else if TOKENS.has(word) || is("salt") && is_variable && is_compound {
        Some(Kind::Token)
    } else if PINS.has(word) || is("code") && ONE_TIME.has(qualifier) {
        Some(Kind::Pin)
    } else if LOGINS.has(word) {
        Some(Kind::Login)
    } else if is("keys") && is_compound && GRANTING.has(qualifier) {
        Some(Kind::Token)
    } else if LISTS.has(word) {
        (!HARMLESS.has(qualifier)).then_some(Kind::Key)
    } else {
        SIGNATURES.has(word).then_some(Kind::Signature)
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind, classify};

    #[test]
    fn names() {
        for (kind, names) in [
            (
                Some(Kind::Password),
                "password PGPASSWORD DB_PASS_PROD NO_REPLY_PASSWORD spring.mail.password --storepass seedPhrase \
                 SMTPPASS rootpw vault_db_pass pasword",
            ),
            (Some(Kind::Secret), "apiKey X-Api-Key SECRET_KEY_BASE _authToken GITHUB_TOKEN client-key-data"),
            (Some(Kind::Pass), "pwd first_pass"),
            (
                Some(Kind::Token),
                "token Authorization STRIPE_KEY PASSWORD_ADMIN showPassword HASH_SALT api_keys",
            ),
            (Some(Kind::Pin), "pin --token-code"),
            (Some(Kind::Key), "key existingSecret max_tokens --no-password --ask-become-pass"),
            (
                None,
                "password_file token_url public_key nextPageToken author BYPASS --pad-token keyboard session_id \
                 PublicKeyToken",
            ),
        ] {
            for name in names.split(' ') {
                assert_eq!(classify(name, ""), kind, "{name}");
            }
        }
        assert_eq!(classify("key", "API"), Some(Kind::Secret));
        assert_eq!(classify("key", "primary"), None);
    }
}

//! A secret stated in a sentence: "the password for staging is …".

use super::chosen::{is_chosen, is_hyphenated_phrase, is_joined_words, is_jumble, is_word_and_number};
use super::named::Name;
use super::sentence::{self, Word};
use super::{after, head, is_unspaced, line_before, passphrase, stated_first, value};
use crate::redact::look;
use crate::redact::name::{self, Kind};
use crate::redact::vocabulary::{self, Words};

/// Besides "is", what may lead to a value. The digits are a router's encryption types.
static LEADS: Words = Words::new(
    "- – — / 0 5 7 a are as auf be becomes contains en enter het maybe not now of op or para por still to try type
     use using with à на будет",
);

/// Between the name and "is", these start a phrase that says which password is meant.
static NARROWING: Words = Words::new(
    "at between de del do da du for from für he i in of on para pour she they to van voor we you от для",
);

/// Shortly before a random string, these say that it is something else.
static IDENTIFIERS: Words = Words::new(
    "branch build checksum commit container digest fingerprint hash id issue job pr request revision run sha since
     ticket trace uuid version",
);

/// Right before one, so do these.
static OWNERS: Words = Words::new("account in kid user username");

pub fn secrets(name: Name<'_>) -> Vec<&str> {
    // `IDENTIFIED BY` announces a password in SQL alone.
    if name.kind == Kind::Signature || name.text == "identified by" {
        return Vec::new();
    }
    // Of the short names, only `pass` is also a word.
    let is_abbreviation = name.kind == Kind::Pass && name.text.len() <= 3;
    let name = Name { kind: if is_abbreviation { Kind::Password } else { name.kind }, ..name };
    let words = sentence::after_name(name);
    let stated = words.iter().enumerate().filter_map(|(at, word)| {
        let candidate = Candidate { name, earlier: &words[..at], word, next: words.get(at + 1) };
        (candidate.passphrase().or_else(|| candidate.password_of_pair()))
            .or_else(|| candidate.is_secret().then_some(word.text))
    });
    stated_first::secret(name).into_iter().chain(stated).collect()
}

/// One word of the sentence, with what stands around it.
struct Candidate<'a, 'b> {
    name: Name<'a>,
    earlier: &'b [Word<'a>],
    word: &'b Word<'a>,
    next: Option<&'b Word<'a>>,
}

impl<'a> Candidate<'a, '_> {
    fn is_secret(&self) -> bool {
        let (kind, value) = (self.name.kind, self.word.text);
        let is_led = self.earlier.last().is_none_or(|word| word.is_copula() || LEADS.has(word.text))
            || self.is_former();
        let is_led = is_led || kind == Kind::Password && self.is_announced();
        let is_plain = value.len() < 12 && value.bytes().all(|byte| byte.is_ascii_lowercase());
        if self.is_joined_password() {
            return true;
        }
        if value.len() < 4 || is_plain && !(is_led && kind >= Kind::Token) || self.is_something_else() {
            return false;
        }
        let is_scrambled = value.len() >= 8 && value::is_scrambled(value);
        if kind > Kind::Login
            && kind != Kind::Pin
            && look::is_opaque(value)
            && !value.trim_end_matches('=').contains('=')
        {
            // Commits and request ids are hexadecimal too, and turn up in any sentence.
            let is_about_id = self.earlier.iter().rev().take(3).any(|word| IDENTIFIERS.has(word.text));
            let is_long = value.len() >= 16;
            return !is_about_id
                && if is_led {
                    is_long || kind > Kind::Key
                } else {
                    is_long && look::is_mixed_random(value)
                };
        }
        if kind >= Kind::Token
            && if kind == Kind::Pass { self.is_announced() && value.len() >= 8 } else { self.is_due() }
            && look::is_meaningless(value)
        {
            return true;
        }
        match kind {
            Kind::Signature => false,
            Kind::Key => self.is_due() && is_word_and_number(value) && value.len() >= 10,
            Kind::Login => {
                is_led && is_scrambled
                    || self.is_prompted() && self.name.text.contains(' ') && is_hyphenated_phrase(value)
                    || self.follows_user()
                        && (is_chosen(value) || is_jumble(value) || look::is_meaningless(value))
            }
            Kind::Pin => {
                look::is_number(value.trim_end_matches(['#', '*']))
                    && (self.is_announced()
                        || self.name.text.eq_ignore_ascii_case("pin") && self.earlier.is_empty())
            }
            Kind::Token => {
                is_led && is_scrambled
                    || is_chosen(value)
                        && (self.is_due() && look::is_random(value)
                            || self.is_announced() && value.len() >= 7 && self.earlier[0].text != ":")
            }
            Kind::Pass => {
                self.is_announced() && is_chosen(value)
                    || self.earlier.is_empty() && (is_scrambled || is_chosen(value) && self.is_noun())
            }
            Kind::Secret => {
                is_led && is_scrambled
                    || (self.is_announced() || self.earlier.is_empty() || self.is_typed()) && is_chosen(value)
                    || self.is_announced() && self.is_shared_secret() && self.is_plain_password()
            }
            Kind::Password => {
                is_scrambled
                    || is_word_and_number(value) && self.earlier.last().is_none_or(|word| word.text != "on")
                    || is_led && (is_chosen(value) || self.earlier.len() <= 1 && is_jumble(value))
                    || self.is_announced() && self.is_plain_password()
                    || (self.earlier.is_empty() || self.is_prompted()) && is_hyphenated_phrase(value)
                    || (self.is_dictated() || self.is_prompted())
                        && value.len() >= 7
                        && self.is_plain_password()
            }
        }
    }

    /// "The password is Pelican.Brief", which anywhere else would be code.
    fn is_joined_password(&self) -> bool {
        let is_spoken = self.name.kind == Kind::Password || self.name.text == "secret";
        let is_called = after(self.word.onward, self.word.text).starts_with(['(', '[']);
        is_spoken
            && self.is_announced()
            && self.earlier[0].text != ":"
            && self.ends_statement()
            && !is_called
            && is_joined_words(self.word.text)
    }

    /// "It asks for a password, just type …", "unlock it with …".
    fn is_prompted(&self) -> bool {
        match self.earlier {
            [only] if self.name.kind == Kind::Login => only.text == "with",
            [.., last] => {
                ["enter", "type", "try"].contains(&last.text) && self.earlier.len() > 1
                    || last.text == "enter"
            }
            [] => false,
        }
    }

    fn passphrase(&self) -> Option<&'a str> {
        let is_due = self.name.kind == Kind::Password && (self.earlier.is_empty() || self.is_announced());
        if is_due && self.word.is_quoted && self.earlier.is_empty() && self.name.before.ends_with("he ") {
            let words = self.word.text.split(' ');
            let is_phrase = self.name.text.ends_with("phrase") && words.clone().count() >= 3;
            return (is_phrase || words.clone().any(is_chosen)).then_some(self.word.text);
        }
        let phrase = is_due.then(|| passphrase::at(self.name, self.word.onward, self.is_announced()))??;
        Some(if self.word.is_quoted { self.word.text } else { phrase })
    }

    /// Whether it follows the name at once, or after "is" or the like.
    fn is_due(&self) -> bool {
        match self.earlier {
            // A constant's name is followed by more code.
            [] => !self.name.text.contains('_'),
            [only] if ["-", "–", "—", "as"].contains(&only.text) => true,
            [from, _, to] if from.text == "from" && to.text == "to" => true,
            _ => self.is_announced() || self.is_former(),
        }
    }

    /// "Change the password from … to …".
    fn is_former(&self) -> bool {
        matches!(self.earlier, [from] if from.text == "from")
            && self.next.is_some_and(|next| next.text == "to")
    }

    fn is_something_else(&self) -> bool {
        self.earlier.last().is_some_and(|word| IDENTIFIERS.has(word.text) || OWNERS.has(word.text))
            || value::is_code(self.word.onward)
    }

    /// Whether the words so far are "is", "for the staging database is" or "has been changed to".
    fn is_announced(&self) -> bool {
        static FILLERS: Words = Words::new(
            "actually been both changed currently has just literally might now probably reset set
             should simply still will",
        );
        static CHANGES: Words = Words::new("change changed reset set update updated");
        let mut words = self.earlier.iter().filter(|word| !FILLERS.has(word.text));
        let (Some(last), first) = (words.next_back(), words.next()) else { return false };
        match first {
            // "Set the password to …", but not "send the password to …".
            None if last.text == "to" => {
                self.earlier.len() > 1
                    || line_before(self.name.before, 40).split(' ').any(|word| CHANGES.has(word))
            }
            None => last.is_copula() || last.text == "be",
            Some(first) if first.is_copula() => {
                last.text == ":" || last.text == "to" && words.next().is_none()
            }
            Some(first) => NARROWING.has(first.text) && last.is_copula(),
        }
    }

    /// "Make the password …", "log in with password …".
    fn is_dictated(&self) -> bool {
        let before = line_before(self.name.before, 16).to_ascii_lowercase();
        self.earlier.is_empty()
            && self.name.text == "password"
            && self.name.after.starts_with(' ')
            && ["make the ", "make my ", "make their ", "with ", "with the ", "and ", ", "]
                .iter()
                .any(|end| before.ends_with(end))
            && !["er", "ers", "ator", "ators", "ity", "ions", "ents", "ies"]
                .iter()
                .any(|end| self.word.text.ends_with(end))
    }

    /// "My password is swordfish", but not "my password is wrong" or "the password is stored in…".
    fn is_plain_password(&self) -> bool {
        let value = self.word.text.trim_end_matches('!');
        if self.word.is_quoted || look::is_number(value) {
            let is_complaint = value.strip_prefix("too ").is_some_and(vocabulary::is_ordinary);
            return !is_complaint && value::is_secret_string(self.name, value);
        }
        // A word right after a colon has been judged as an assignment.
        self.earlier.first().is_none_or(|word| word.text != ":")
            && self.ends_statement()
            && value.chars().all(|c| c.is_alphabetic() && !is_unspaced(c) || c == '-')
            && !vocabulary::fits_sentence(value)
            && !look::is_placeholder(value)
            && (value.len() > 8 || name::classify(value, "").is_none())
    }

    fn ends_statement(&self) -> bool {
        static CONNECTIVES: Words = Words::new(
            "and because btw but by can could don't dont e et for go i i'm if im it just let lol now ok on please
             pls so thanks then though try und unless until use we which y you",
        );
        self.word.ends_clause || self.next.is_none_or(|next| CONNECTIVES.has(next.text))
    }

    /// One that people choose, unlike an API key, and not "the secret is patience".
    fn is_shared_secret(&self) -> bool {
        static PURPOSES: Words = Words::new("app client cookie jwt session shared signing webhook");
        self.name.text == "secret"
            && line_before(self.name.before, 16).rsplit(' ').nth(1).is_some_and(|word| PURPOSES.has(word))
    }

    /// "User ana, pass …" and "new pass …", where it is no verb.
    fn is_noun(&self) -> bool {
        static USERS: Words = Words::new("login user username");
        let line = line_before(self.name.before, 60);
        line.split([' ', ':']).rev().take(5).any(|word| USERS.has(word))
            || ["new ", "old ", "my "].iter().any(|end| line.ends_with(end))
    }

    /// A router's `secret 0 …`, where the digit is the kind of encryption.
    fn is_typed(&self) -> bool {
        matches!(self.earlier, [kind] if ["0", "5", "7"].contains(&kind.text))
    }

    /// "Log in with ana and …", "sign in as ana with …".
    fn follows_user(&self) -> bool {
        let [.., lead, _, link] = self.earlier else { return false };
        matches!((lead.text, link.text), ("with" | "as" | "using", "and") | ("as", "with" | "using"))
    }

    /// The second half of `ana / hunter2` or `ana:hunter2`.
    fn password_of_pair(&self) -> Option<&'a str> {
        let Name { kind, text, .. } = self.name;
        if kind != Kind::Login && kind < Kind::Pass && !head(text, 4).eq_ignore_ascii_case("cred") {
            return None;
        }
        // Base64 has slashes of its own.
        if look::is_opaque(self.word.text) && !self.word.text.contains(':') {
            let is_paired = self.earlier.last().is_some_and(|word| word.text == "/");
            if is_paired || kind >= Kind::Pass {
                return is_paired.then_some(self.word.text);
            }
        }
        let password = match self.earlier.last() {
            Some(word) if word.text == "/" => self.word.text,
            Some(word) if !word.is_copula() && !["are", "as", "with"].contains(&word.text) => return None,
            _ => self.word.text.split_once([':', '/']).filter(|_| !look::is_location(self.word.text))?.1,
        };
        ((is_chosen(password) || is_jumble(password) || look::is_meaningless(password))
            && !password.contains([':', '/', '`']))
        .then_some(password)
    }
}

#[cfg(test)]
mod tests {
    use crate::redact::Redactor;
    use crate::redact::examples::{caught, kept};

    #[test]
    fn stated_secrets() {
        caught(&[
            "My password is ⟦swordfish⟧.",
            "the password for the staging database is ⟦hunter2⟧, can you connect?",
            "I changed the root password to ⟦Summer2024!⟧ yesterday",
            "The wifi passphrase is \"⟦purple monkey dishwasher⟧\".",
            "Log in as ana with password {{alnum:10}} and look.",
            "Use ⟦tr0ub4dor⟧ as the password.",
            "The login is admin / ⟦hunter2⟧",
            "credentials: ana:{{alnum:12}}",
            "Here is the API key for staging:\n```\n{{hex:32}}\n```",
            "my token is {{alnum:20}} if you need it",
            "Here is the token\n{{hex:40}}",
            "the db password's {{alnum:10}}",
            "I set the password to \"⟦dragonfly⟧\" earlier.",
            "You can log in with admin and ⟦hunter2⟧.",
            "enable secret 0 {{alnum:12}}",
            "username admin privilege 15 secret 0 ⟦hunter2⟧",
            "snmp-server community ⟦hunter2⟧ RO",
            "user ana, pass ⟦hunter2⟧",
            "our shared secret is ⟦bluewhale⟧",
            "it's {{alnum:12}}, the password I mean",
            "The PIN is {{digits:6}}.",
            "Set the password to ⟦swordfish⟧ please",
            "We changed the password from ⟦hunter2⟧ to ⟦qzkvhtwa⟧",
            "I think the password might be ⟦swordfish⟧",
            "the password was ⟦vewKhRK⟧/{{alnum:12}} until today",
            "The 2FA code is {{digits:6}}",
            "ssh in with the password ⟦qzkvhtwa⟧",
            "The API key is ⟦4096817⟧ and it expires soon.",
            "The token for staging is ⟦dqRNs8⟧.",
            "The password you need is ⟦swordfish⟧",
            "It uses ⟦hunter2⟧ for the password.",
            "I pasted {{alnum:12}} into the password field",
            "creds are ana:⟦qzkvhtwa⟧",
            "db pw is ⟦k1ngfisher⟧",
            "pasword is just ⟦Oranges!9⟧ lol",
            "when it asks for a password, it wants ⟦vagabond5⟧",
            "the password should be ⟦Velvet-Otter-31⟧ not ⟦Velvet-Otter-13⟧",
            "my password is ⟦butterscotch⟧ can you log in",
            "make the password ⟦bananabread⟧ for all the seed users",
            "connect as ana with password ⟦swordfish⟧ and look",
            "sign in as admin with ⟦Grafana!99⟧",
            "master.key contains {{hex:32}}",
            "{authorizationHeader: 'Basic {{b64:28}}'}",
            "The root password (from the compose file) is ⟦dockerwhale⟧.",
            "I logged in with the password ⟦velociraptor⟧ and it worked.",
            "If prompted for the passphrase, enter `⟦tidal-basin-cherry⟧`.",
            "The shared secret between the two services is ⟦moonlit-handshake⟧.",
            "It is behind basic auth (user: team, password: ⟦notyetlive⟧).",
            "SIM pin {{digits:4}}, and p/w ⟦Cobalt!9⟧ for the NAS",
            "WiFi: Studio, key ⟦paintbrush2021⟧",
            "The verification code they texted me is {{digits:6}}",
            "Here you go: {{hex:40}} (that's the access token).",
            "Set the password to ⟦Blueberry_Muffin⟧ for now.",
            "The password is ⟦john.smith.1975⟧.",
            "MySQL root password -> ⟦dolphin_flip⟧",
            "The secret is ⟦pineapple-on-pizza⟧.",
            "Decrypt it with the passphrase ⟦winter-is-coming-soon⟧.",
            "The password is ⟦#1Grandpa⟧.",
            "ssh in as ubuntu, password ⟦penguinparade⟧",
            "it's asking for a password, just type ⟦opensesame⟧",
            "The disk is encrypted, unlock it with ⟦granola-sunrise-bike⟧.",
            "The door code for the lab is {{digits:4}}#, and the PUK is {{digits:8}}.",
            "WPA2 key: ⟦sawdust&glue⟧",
            "Login: deploy\nPassword: ⟦ship it friday⟧",
            "new pass ⟦Thunder_Cat5⟧, old one expired",
            "Encrypt it using the passphrase '⟦no more secrets marty⟧'.",
            "The password \"⟦C0ffee Break⟧\" has a space in it.",
            "The password should be ⟦Canyon.Echo.3⟧ unless someone rotated it.",
            "Authenticate using the password ⟦Wat(hd0g⟧.",
            "API key contents: {{hex:32}}",
            "wifi keys: {{hex:32}}",
            "The API key for the contract is {{hex:32}}",
            "The passphrase is \"⟦purple monkey secret dishwasher⟧\"",
            "Das Passwort ist ⟦Sonnenblume⟧.",
            "La contraseña es ⟦girasol77⟧ por ahora",
            "Le mot de passe est {{alnum:10}}",
            "Мой пароль — ⟦qwerty123⟧",
            "数据库密码是{{alnum:10}}，请连接",
            "パスワードは⟦sakura2024⟧です",
            "비밀번호는 ⟦hunter2⟧입니다",
        ]);
    }

    #[test]
    fn the_sentence_stays() {
        let output =
            Redactor::default().text("The password is hunter2, so try again. It worked on 2024-05-01.");
        assert_eq!(&*output, "The password is [redacted], so try again. It worked on 2024-05-01.");
    }

    #[test]
    fn talk_about_secrets() {
        kept(&[
            "The password is wrong.",
            "pub credentials: UserCredentials_0,",
            "The private key must be PKCS#8-encoded.",
            "The second pass is rustfmt.",
            "Check the password with zxcvbn, then pass the token to rustfmt.",
            "The password is user-supplied.",
            "The token limit is 131072.",
            "Use Postgres16 for the password store.",
            "The password is hashed with argon2id and stored in 1Password.",
            "The password is required, and the token is a JWT.",
            "Send the password to support.",
            "The password reset was fixed in {{hex:40}}.",
            "The token bug came with commit {{hex:40}}.",
            "The primary key is 550e8400-e29b-41d4-a716-446655440000.",
            "The password field is in LoginForm2.tsx",
            "The secret is to keep functions small.",
            "Pin the version to 2024 and pass utf8 to the parser.",
            "Rename `password` to `passphrase` everywhere.",
            "The login page at app/login2 is slow.",
            "Make the password toggle bigger, and make the password clearer.",
            "It works with password managers and with password complexity on.",
            "The password input is 320px wide, and the password is \"too weak\".",
            "The password prompt hangs on ubuntu24",
            "Pass `--force` to overwrite the file.",
            "The password is req.body.password, and the secret is DB_LOGIN.",
            "The password is auto-generated, and the password is hash.digest().",
            "The password reset email never arrives on Outlook365.",
            "signIn(username, password, reqOpts)",
            "npm install jsonwebtoken bcryptjs",
            "The jwt has kid {{alnum:20}}",
            "Das Passwort ist falsch.",
            "密码是必填项，请使用bcrypt加密",
        ]);
    }
}

//! A secret stated in a sentence: "the password for staging is …".

use super::named::Name;
use super::{after, head, is_unspaced, tail, trailing, value};
use crate::redact::look;
use crate::redact::marker::MARKER;
use crate::redact::name::{self, Kind};
use crate::redact::vocabulary::{self, Words};

/// How far from its name a secret may stand.
const MOST_WORDS: usize = 12;

/// What leads from the name to the value.
static COPULAS: Words =
    Words::new("is s was it's it’s : = -> => → ist lautet es est c'est é è era är er jest là adalah это");
static LEADS: Words = Words::new(
    "- – — / a are as auf be becomes en het it's now of op para por still to try use using with à на будет",
);
const UNSPACED_COPULAS: [char; 12] = ['是', '为', '為', '成', 'は', 'が', 'を', '：', '는', '은', '가', 'อ'];

/// Between the name and "is", these start a phrase that says which password is meant.
static PREPOSITIONS: Words = Words::new("at de del do da du for für of on para pour to van voor от для");

/// Before a random string, these say that it is something else.
static IDENTIFIERS: Words = Words::new(
    "account branch build checksum commit container digest fingerprint hash id in issue job pr request revision
     run sha since ticket trace user username uuid version",
);

/// A word of the sentence, without its quotes and punctuation.
struct Word<'a> {
    text: &'a str,
    is_quoted: bool,
    /// The text from the word on, in which code can be told from a password.
    onward: &'a str,
    ends_clause: bool,
}

pub fn secrets(name: Name<'_>) -> Vec<&str> {
    // Of the short names, only `pass` is also a word.
    let is_abbreviation = name.kind == Kind::Pass && name.text.len() <= 3;
    let name = Name { kind: if is_abbreviation { Kind::Password } else { name.kind }, ..name };
    let is_login = name.kind == Kind::Login;
    let is_spoken = name.after.starts_with(|c: char| c.is_whitespace() || !c.is_ascii() || ":`*".contains(c))
        || name.after.starts_with("'s ")
        || name.after.starts_with(", ") && name.before.ends_with(' ')
        || name.after.starts_with("\" ")
        || name.after.starts_with("' ");
    // `IDENTIFIED BY` announces a password in SQL alone.
    if name.kind == Kind::Signature || name.text == "identified by" {
        return Vec::new();
    }
    let words = if is_spoken { sentence(name) } else { Vec::new() };
    let is_pair = is_login || name.kind >= Kind::Pass || head(name.text, 4).eq_ignore_ascii_case("cred");
    let stated = (0..words.len()).filter_map(|at| {
        let password = is_pair.then(|| password_of_pair(&words[..at], &words[at])).flatten();
        password.or(is_stated(name, &words[..at], &words[at], words.get(at + 1)).then_some(words[at].text))
    });
    stated_first(name).into_iter().chain(stated).chain(passphrase(name, &words)).collect()
}

/// The words up to the end of the sentence. After a colon it goes on to the next line.
fn sentence(name: Name<'_>) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::new();
    let mut rest = name.after.trim_start_matches(['`', '*', '"', '\'']);
    while words.len() < MOST_WORDS {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || "*(,".contains(c));
        let is_announced =
            words.last().is_some_and(|word| COPULAS.has(word.text) || word.text.starts_with("```"));
        if rest[..rest.len() - start.len()].contains('\n') && !is_announced || start.starts_with(MARKER) {
            break;
        }
        let Some(first) = start.chars().next() else { break };
        let quoted = value::quoted(head(start, 300)).filter(|_| !start.starts_with("```"));
        let text = match quoted {
            Some(inside) => inside,
            None if first == ':' => &start[..1],
            None if start.starts_with("```") => super::first_line(head(start, 16)),
            None if is_unspaced(first) => head(start, 90)
                .split(|c: char| !is_unspaced(c) || "「。".contains(c))
                .next()
                .unwrap_or_default(),
            None => value::bare(head(start, 300)).trim_end_matches(['?', '*']),
        };
        // A repeat of the name is read on its own.
        if text.is_empty() || text == name.text {
            break;
        }
        let onward = if quoted.is_some() { text } else { start };
        rest = after(start, text);
        if quoted.is_some() {
            rest = rest.trim_start_matches(['\\', '"', '\'', '`', '”', '’', '“', '»', '」']);
        }
        let ends_sentence = rest.starts_with(['.', '?', ';', '。', '}']);
        let ends_clause = ends_sentence || text.ends_with('!') || !rest.starts_with(' ') || rest.len() == 1;
        words.push(Word { text, is_quoted: quoted.is_some(), onward, ends_clause });
        if ends_sentence {
            break;
        }
        rest = rest.trim_start_matches([')', ']']);
    }
    words
}

fn is_copula(word: &Word) -> bool {
    COPULAS.has(word.text) || word.text.ends_with(UNSPACED_COPULAS)
}

fn is_stated(name: Name<'_>, earlier: &[Word], word: &Word, next: Option<&Word>) -> bool {
    let previous = earlier.iter().rfind(|word| !word.text.starts_with("```"));
    let is_led = previous.is_none_or(|word| is_copula(word) || LEADS.has(word.text));
    let value = word.text;
    let is_plain = value.len() < 12 && value.bytes().all(|byte| byte.is_ascii_lowercase());
    if value.len() < 4
        || is_plain && !(is_led && name.kind >= Kind::Pass)
        || previous.is_some_and(|word| IDENTIFIERS.has(word.text))
        || value::is_code(word.onward)
    {
        return false;
    }
    if name.kind == Kind::Login {
        // "Log in with ana and hunter2".
        let is_second = earlier.len() >= 3
            && ["with", "as", "using"].contains(&earlier[earlier.len() - 3].text)
            && earlier[earlier.len() - 1].text == "and";
        return is_second && (is_chosen(value) || value.len() >= 8 && look::is_wordless(value))
            || is_led && value.len() >= 8 && value::is_scrambled(value);
    }
    if look::is_opaque(value) && !value.trim_end_matches('=').contains('=') {
        // Commits and request ids are hexadecimal too, and turn up in any sentence.
        let is_about_id = earlier.iter().rev().take(3).any(|word| {
            IDENTIFIERS.has(word.text) && word.text != "in" && word.text != "user" && word.text != "account"
        });
        return name.kind != Kind::Pin
            && !is_about_id
            && (is_led && (name.kind > Kind::Key || value.len() >= 16)
                || look::is_mixed_random(value) && value.len() >= 16);
    }
    let is_named_directly = names_directly(earlier);
    match name.kind {
        Kind::Login | Kind::Signature | Kind::Key => false,
        Kind::Pin => {
            look::is_number(value)
                && previous.is_none_or(is_copula)
                && is_named_directly
                && (previous.is_some() || name.text == "PIN")
        }
        Kind::Token => is_led && value.len() >= 8 && value::is_scrambled(value),
        Kind::Pass => {
            is_named_directly
                && (previous.is_some() && is_chosen(value) || value.len() >= 8 && value::is_scrambled(value))
        }
        Kind::Secret => {
            is_led && value.len() >= 8 && value::is_scrambled(value) || is_named_directly && is_chosen(value)
        }
        Kind::Password => {
            let is_announced = is_named_directly
                && previous.is_some()
                && (earlier.len() > 1 || earlier[0].text != "to" || is_being_set(name));
            value.len() >= 8 && value::is_scrambled(value)
                || is_led && is_chosen(value)
                || is_led
                    && earlier.len() <= 1
                    && value.len() >= 8
                    && value.chars().skip(1).any(char::is_uppercase)
                    && look::is_wordless(value)
                || is_announced && look::is_number(value)
                || is_announced && word.is_quoted && value::is_secret_string(name, value)
                || is_announced && is_plain_password(earlier, word, next)
        }
    }
}

/// Like a password, and not like an email address, a path or an option.
fn is_chosen(value: &str) -> bool {
    let is_email = value.split_once('@').is_some_and(|(_, host)| host.contains('.'));
    look::is_password_like(value)
        && !is_email
        && !value.contains([' ', '(', '='])
        && !value.starts_with(['-', '#'])
}

/// Whether the words so far are "is", "for the staging database is", "has been changed to" or nothing.
fn names_directly(earlier: &[Word]) -> bool {
    static FILLERS: Words = Words::new(
        "actually been changed currently has just literally now reset set should simply still will be",
    );
    let mut words = earlier.iter().filter(|word| !FILLERS.has(word.text) && !word.text.starts_with("```"));
    let Some(last) = words.next_back() else { return earlier.last().is_none_or(|word| word.text == "be") };
    let first = words.next();
    (is_copula(last) || last.text == "to" && first.is_none())
        && first.is_none_or(|first| PREPOSITIONS.has(first.text) || is_copula(first) && last.text == ":")
}

/// "Set the password to …", but not "send the password to …".
fn is_being_set(name: Name<'_>) -> bool {
    static CHANGES: Words = Words::new("change changed reset set update updated");
    tail(name.before, 40).split_whitespace().any(|word| CHANGES.has(word))
}

/// "The passphrase is purple monkey dishwasher", or the twelve words of a wallet's seed.
fn passphrase<'a>(name: Name<'a>, words: &[Word<'a>]) -> Option<&'a str> {
    let (copula, phrase) = words.split_first()?;
    let is_phrase = name.text.ends_with("phrase") || name.text.ends_with("mnemonic");
    let first = phrase.first().filter(|_| name.kind == Kind::Password && is_phrase && is_copula(copula))?;
    let rest = head(&name.after[super::span_of(name.after, first.text).start..], 300);
    let phrase = super::leading(rest, |byte| byte.is_ascii_lowercase() || byte == b' ').trim_end();
    let (all, ordinary) =
        (phrase.split(' ').count(), phrase.split(' ').filter(|word| vocabulary::GRAMMAR.has(word)).count());
    (all >= 3 && ordinary * 4 <= all && !vocabulary::fits_sentence(first.text)
        || all >= 12 && ordinary * 4 <= all)
        .then_some(phrase)
}

/// "My password is swordfish", but not "my password is wrong" or "the password is stored in…".
fn is_plain_password(earlier: &[Word], word: &Word, next: Option<&Word>) -> bool {
    static CONNECTIVES: Words = Words::new("and but btw by for if so though und y et e now on");
    let value = word.text.trim_end_matches('!');
    (word.ends_clause || next.is_none_or(|next| CONNECTIVES.has(next.text)))
        && earlier.first().is_some_and(|word| word.text != ":")
        && value.chars().all(|c| c.is_alphabetic() && !is_unspaced(c) || c == '-')
        && !vocabulary::fits_sentence(value)
        && !look::is_placeholder(value)
        && name::classify(value, "").is_none_or(|_| value.len() > 8)
        && value != "secret"
}

/// The second half of `ana / hunter2` or `ana:hunter2`.
fn password_of_pair<'a>(earlier: &[Word], word: &Word<'a>) -> Option<&'a str> {
    let is_announced =
        earlier.last().is_none_or(|word| is_copula(word) || ["are", "as", "with"].contains(&word.text));
    let password = if earlier.last().is_some_and(|previous| previous.text == "/") {
        word.text
    } else {
        word.text.split_once([':', '/']).filter(|_| is_announced && !look::is_location(word.text))?.1
    };
    (is_chosen(password) && !password.contains([':', '/'])).then_some(password)
}

/// "Use hunter2 as the password", "hunter2 is my password".
fn stated_first(name: Name<'_>) -> Option<&str> {
    static LINKS: Words = Words::new("as is for als como comme");
    if name.kind < Kind::Token || name.kind == Kind::Pass || !name.before.ends_with(' ') {
        return None;
    }
    let mut words = trailing(tail(name.before, 160), |byte| byte != b'\n').rsplit(' ').skip(1);
    let link = words.by_ref().take(4).find(|word| LINKS.has(word))?;
    let value = words.next()?.trim_matches(['"', '\'', '`']);
    let is_evident =
        link != "for" && (look::is_opaque(value) || name.kind == Kind::Password && is_chosen(value));
    (is_evident || value.len() >= 8 && value::is_scrambled(value)).then_some(value)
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
            "The PIN is {{digits:6}}.",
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
            "The password is hashed with argon2id and stored in 1Password.",
            "The password is required, and the token is a JWT.",
            "Send the password to support.",
            "The password reset was fixed in {{hex:40}}.",
            "The token bug came with commit {{hex:40}}.",
            "The primary key is 550e8400-e29b-41d4-a716-446655440000.",
            "The password field is in LoginForm2.tsx",
            "The secret is to keep functions small.",
            "Pin the version to 2024 and pass utf8 to the parser.",
            "Das Passwort ist falsch.",
            "密码是必填项，请使用bcrypt加密",
        ]);
    }
}

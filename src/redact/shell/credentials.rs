//! Judges which commands may carry a credential: by tool, by flag, by variable name and by look.
//! A command shrinks on suspicion, since that loses little.

use fnv::FnvHashMap;

use super::command::{Command, assignment};
use super::script::Script;
use super::tools;
use crate::redact::name::{self, Kind};
use crate::redact::vocabulary::{self, Words};
use crate::redact::{Redactor, look};

/// Commands whose arguments may reach a later command, through a pipe, a file or a variable.
static SOURCES: Words = Words::new("echo printf yes export set declare local readonly for");

static HASH_TAKERS: Words = Words::new("git gh docker podman az");

/// For each command of the script, whether it must shrink.
pub fn carriers(script: &Script, redactor: &Redactor) -> Vec<bool> {
    let assigned: FnvHashMap<_, _> = script
        .commands
        .iter()
        .flat_map(|command| &command.words)
        .filter_map(|word| assignment(word))
        .collect();
    let mut carriers: Vec<bool> = script.commands.iter().map(|command| carries(command, redactor)).collect();
    let mut has_consumer = false;
    let mut feeds_consumer = false;
    for (command, is_carrier) in script.commands.iter().zip(&mut carriers).rev() {
        *is_carrier |= feeds_consumer && is_source(command);
        let reads = tools::reads_credential(&plain(&command.words)) || writes_credential_file(command);
        feeds_consumer = (reads || feeds_consumer) && command.is_piped;
        has_consumer |= reads && (!command.is_piped || !assigned.is_empty())
            || uses_as_credential(command, &assigned, redactor);
        *is_carrier |= has_consumer && is_source(command);
    }
    carriers
}

/// The words of the carriers that are, or may be, the credential itself.
pub fn values(script: &Script, redactor: &Redactor) -> Vec<String> {
    let mut values = Vec::new();
    for (command, _) in script.commands.iter().zip(carriers(script, redactor)).filter(|(_, it)| *it) {
        let words = plain(&command.words);
        let mut found = [tools::credentials(&words), evident(&words), plain(&command.here_strings)].concat();
        for (word, previous) in words.iter().zip(std::iter::once(&"").chain(&words)) {
            let (name, value) = word.split_once('=').unwrap_or((previous, word));
            if is_secret_under(name, value) || is_generated(word, previous) && !value.contains(' ') {
                found.push(value);
            }
            found.extend(redactor.secrets(word).into_iter().map(|span| &word[span]));
        }
        if found.is_empty() && is_source(command) {
            let operands = words.iter().skip(usize::from(command.executable().is_some()));
            let operands = operands.map(|word| assignment(word).map_or(*word, |(_, value)| value));
            found.extend(operands.filter(|word| !word.starts_with('-') && !look::is_reference(word)));
        }
        values.extend(found.into_iter().map(str::to_owned));
        values.extend(command.nested.iter().flatten().flat_map(|nested| self::values(nested, redactor)));
    }
    values
}

fn plain(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

/// Whether it spells out a value that it passes on.
fn is_source(command: &Command) -> bool {
    let is_literal = |word: &String| !word.starts_with('-') && !look::is_reference(word);
    match command.invocation().split_first() {
        Some((program, arguments)) => {
            SOURCES.has(program) && arguments.iter().any(is_literal) || !command.here_strings.is_empty()
        }
        None => true,
    }
}

fn carries(command: &Command, redactor: &Redactor) -> bool {
    let words = plain(&command.words);
    let hides_one = |script: &Option<Script>| {
        script.as_ref().is_none_or(|script| carriers(script, redactor).contains(&true))
    };
    !redactor.secrets(&command.text).is_empty()
        || has_credential(&words, redactor)
        || command.here_strings.iter().any(|input| {
            tools::reads_credential(&words) && !look::is_reference(input) || is_generated(input, "")
        })
        || command.nested.iter().any(hides_one)
}

fn has_credential(words: &[&str], redactor: &Redactor) -> bool {
    static SETTERS: Words = Words::new("set config configure setx setenv env:set config:set add put write");
    static SIGNING_IN: Words = Words::new("auth oauth login signin config configure");
    let has_setter = words.iter().any(|word| SETTERS.has(word));
    let signs_in = words.iter().flat_map(|word| look::segments(word)).any(|word| SIGNING_IN.has(word));
    let takes_hashes = words.iter().any(|word| HASH_TAKERS.has(word));
    let edits_secret = words.contains(&"secret") && words.contains(&"patch");

    let is_credential = |(word, previous): (&&str, &&str)| {
        let assigned = word.split_once('=').filter(|(name, _)| !name.contains([' ', '?']));
        signs_in && !takes_hashes && (is_hex_key(word) || is_login(word))
            || edits_secret && ["stringData", "\"data\"", "/data/"].iter().any(|field| word.contains(field))
            || is_secret_header(previous, word)
            || has_secret_parameter(word)
            || follows_name(previous, word, has_setter)
            || assigned.is_some_and(|(name, value)| is_secret_under(name, value))
            || is_generated(word, previous)
            || answers_prompt(word)
            || !redactor.secrets(word).is_empty()
    };
    !tools::credentials(words).is_empty()
        || !evident(words).is_empty()
        || words.iter().zip(std::iter::once(&"").chain(words)).any(is_credential)
}

/// What in the words of any program is a credential, surely enough to take it out of a sentence.
pub fn evident<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let takes_hashes = words.iter().any(|word| HASH_TAKERS.has(word));
    let has_passwords_after_p = !words.iter().any(|word| tools::NO_PASSWORD_AFTER_P.has(word));
    let after_option = words.windows(2).filter(|pair| {
        matches!(pair[0], "-t" | "-k") && is_hex_key(pair[1]) && !takes_hashes
            || has_passwords_after_p && follows_short_option(pair[0], pair[1])
    });
    // `user:password admin …`, `reset-password ana …`.
    let after_user = words.windows(3).filter(|three| {
        let is_subcommand = !three[0].starts_with('-')
            && three[0].contains([':', '-'])
            && !three[0].contains(['/', '.', ' ', '=']);
        is_subcommand
            && name::speaks_of_password(three[0])
            && !three[1].starts_with('-')
            && is_unnamed(three[2])
    });
    let values = after_option.chain(after_user).filter_map(|words| words.last().copied());
    values.chain(words.iter().filter_map(|word| filled_in_secret(word))).collect()
}

fn is_hex_key(word: &str) -> bool {
    word.len() >= 20 && look::is_hex(word)
}

/// `--token …`, `config set github.token …`, `reset-admin-password …`.
fn follows_name(name: &str, value: &str, has_setter: bool) -> bool {
    if name.contains([' ', '=']) || value.starts_with('-') {
        return false;
    }
    let Some(kind) = name::classify(name, "") else { return false };
    let is_password = matches!(kind, Kind::Pass | Kind::Password);
    let is_compound =
        name.contains(['_', '.', ':']) || name.contains(char::is_uppercase) && !name.contains('/');
    let is_setting = has_setter && (is_password || is_compound);
    let is_no_word = || {
        look::is_password_like(value) && !value.contains('/')
            || look::is_wordless(value) && value.len() >= 6
            || look::is_meaningless(value)
    };
    (name.starts_with('-') || is_setting || is_password && is_no_word()) && is_secret_under(name, value)
}

/// Could be a password or a key, and is not put together like a name, a path or a version.
fn is_unnamed(value: &str) -> bool {
    look::is_meaningless(value)
        || look::is_password_like(value) && !value.contains(['.', '/', ':', '-', ' ', '='])
}

/// Programs that no table knows tend to take a password after `-p`, and a token or key after `-t` or `-k`.
fn follows_short_option(option: &str, value: &str) -> bool {
    match option {
        "-p" | "-P" => {
            is_unnamed(value)
                && (look::is_wordless(value) && look::is_random(value)
                    || value.contains(char::is_uppercase)
                    || look::is_meaningless(value))
        }
        "-t" | "-k" => value.len() >= 8 && is_unnamed(value) && look::is_random(value),
        _ => false,
    }
}

/// `-H 'X-Auth: …'`.
fn is_secret_header(option: &str, word: &str) -> bool {
    let header = word.strip_prefix("--header=").or(matches!(option, "-H" | "--header").then_some(word));
    header.and_then(|header| header.split_once(':')).is_some_and(|(name, value)| {
        let token = value.split_whitespace().last().unwrap_or_default();
        !value.contains('$') && !look::is_placeholder(token) && is_secret_under(name, token)
    })
}

/// `https://…?token=…`.
fn has_secret_parameter(word: &str) -> bool {
    let query =
        word.split_once('?').filter(|(address, _)| !address.contains(' ')).map_or("", |(_, query)| query);
    let mut parameters = query.split('&').filter_map(|parameter| parameter.split_once('='));
    parameters.any(|(name, value)| !look::is_placeholder(value) && is_secret_under(name, value))
}

/// `ana:hunter2`, as opposed to `app:latest` or `localhost:8080`.
fn is_login(word: &str) -> bool {
    word.split_once(':').is_some_and(|(user, password)| {
        !user.is_empty() && user.bytes().all(|byte| byte.is_ascii_alphanumeric()) && is_unnamed(password)
    })
}

/// What a `sed` script puts where a template awaits a secret: `s/YOUR_API_KEY/…/`.
fn filled_in_secret(script: &str) -> Option<&str> {
    static AWAITING: Words = Words::new("changeme changeit change_me replaceme replace_me");
    let separator = script.strip_prefix('s')?.chars().next().filter(|c| "/|#@".contains(*c))?;
    let mut parts = script.split(separator).skip(1);
    let (old, new, _flags) = (parts.next()?, parts.next()?, parts.next()?);
    let is_slot = AWAITING.has(old)
        || !old.contains(char::is_lowercase) && name::classify(old, "") >= Some(Kind::Token);
    let is_renamed =
        name::classify(new, "").is_some() || new.contains('_') && !new.contains(char::is_lowercase);
    (is_slot && !new.is_empty() && !is_renamed && !look::is_reference(new)).then_some(new)
}

/// An `expect` script that types a password.
fn answers_prompt(script: &str) -> bool {
    script
        .split_once("assword")
        .is_some_and(|(before, after)| before.contains("expect ") && after.contains("send "))
}

/// In a command nothing is code, so under a telling name any literal will do.
fn is_secret_under(name: &str, value: &str) -> bool {
    let is_switch = vocabulary::is_ordinary(value) && value.len() <= 8 || value.len() < 3;
    let is_mount = value.starts_with("id=") || value.starts_with('@');
    // A bare key may be a map's or a file's, so its look decides.
    let is_telling = |kind| match kind {
        Kind::Key => {
            look::segments(name).last().is_some_and(|last| last.eq_ignore_ascii_case("key"))
                && is_unnamed(value)
        }
        Kind::Login => name.contains('.') && is_unnamed(value),
        Kind::Token if name.ends_with("_KEY") => look::is_password_like(value) || look::is_meaningless(value),
        _ => kind >= Kind::Token,
    };
    name::classify(name, "").is_some_and(is_telling)
        && !is_switch
        && !is_mount
        && !look::is_reference(value)
        && !look::is_location(value)
}

/// Whether the word, or the value in it, looks made by a password or key generator.
fn is_generated(word: &str, previous: &str) -> bool {
    let (name, value) = word.trim_end_matches('=').split_once('=').unwrap_or((previous, word));
    let names_id = name.ends_with("?v")
        || look::segments(name).last().is_some_and(|last| {
            ["id", "ids", "sha", "hash", "commit", "rev", "checksum", "md"]
                .iter()
                .any(|id| last.eq_ignore_ascii_case(id))
        });
    // Commits have 40 digits and image digests 64.
    let has_key_size = matches!(value.len(), 32 | 48) && value.bytes().all(|byte| byte.is_ascii_hexdigit());
    // Names of pods and buckets are random too, but have parts. Those of libraries are terse.
    let is_one_case_key = value.len()
        >= if previous.starts_with('-') || !value.contains(char::is_lowercase) { 12 } else { 20 }
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !look::is_hex(value)
        && !value.starts_with("lib")
        && look::is_random(value);
    let is_one_word = !value.contains(' ');
    let is_scrambled = |part: &str| {
        // Inside a message or a script, a short jumble is as likely an identifier.
        let is_clear = part.len() >= 12 || is_one_word || look::is_random(part);
        part.len() >= 8 && is_clear && look::is_mixed_random(part) && look::is_password_like(part)
    };
    let is_public = |piece: &str| {
        piece.contains("://")
            || piece.starts_with("sha")
            || look::is_location(piece)
            || look::is_id(piece)
            || look::is_reference(piece)
    };
    let pieces = value.split_whitespace().filter(|piece| !is_public(piece));
    let mut parts = pieces.flat_map(|piece| piece.split(|c: char| !c.is_ascii_alphanumeric()));
    !names_id && (has_key_size || is_one_case_key || parts.any(is_scrambled))
}

/// As in `echo … > .pgpass` or `echo … | tee token.txt`.
fn writes_credential_file(command: &Command) -> bool {
    let is_tee = command.executable() == Some("tee");
    command
        .outputs
        .iter()
        .chain(command.words.iter().filter(|_| is_tee))
        .any(|path| tools::is_credential_file(path))
}

/// Whether a variable that the line assigns ends up where a credential goes: `P=…; mysql -p$P`.
fn uses_as_credential(command: &Command, assigned: &FnvHashMap<&str, &str>, redactor: &Redactor) -> bool {
    let expand = |word: &String| {
        let mut pieces = word.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let inside = piece.trim_start_matches('{');
            let rest = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            match assigned.get(&inside[..inside.len() - rest.len()]) {
                Some(value) => {
                    expanded.extend([&value[..value.floor_char_boundary(32)], rest.trim_start_matches('}')]);
                }
                None => expanded.extend(["$", piece]),
            }
        }
        expanded
    };
    let expanded: Vec<String> = command.words.iter().map(expand).collect();
    expanded != command.words && has_credential(&plain(&expanded), redactor)
}

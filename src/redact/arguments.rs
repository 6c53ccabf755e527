//! Where, by the table of programs, a command's words hold a credential that no name announces.

use std::sync::LazyLock;

use fnv::FnvHashMap;

use super::name::{self, Kind};
use super::score::{Candidate, Tie};
use super::tables::programs::{OTHER_USES_OF_OPTIONS, PROGRAMS, Place, Program};
use super::tables::words::OWNERS;
use super::tokens::is_number;

static ROWS: LazyLock<FnvHashMap<&str, Vec<usize>>> = LazyLock::new(|| {
    let mut rows = FnvHashMap::<_, Vec<_>>::default();
    for (row, program) in PROGRAMS.iter().enumerate() {
        program.names.split_whitespace().for_each(|name| rows.entry(name).or_default().push(row));
    }
    rows
});

/// The rows for a word that may be a program's path.
fn rows_for(word: &str) -> &'static [usize] {
    let name = &word[word.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(0, |at| at + 1)..];
    ROWS.get(name.strip_suffix(".exe").unwrap_or(name)).map_or(&[], Vec::as_slice)
}

/// The rows that apply, each with the program's arguments and with those after its subcommand.
/// A program counts wherever it stands, as in `docker exec db mysql`, but only once.
fn uses<'a, 'b>(words: &'a [&'b str]) -> Vec<(&'static Program, &'a [&'b str], &'a [&'b str])> {
    let mut seen = [false; PROGRAMS.len()];
    let mut uses = Vec::new();
    // In `cargo test login -p server`, the word names a test.
    if words.starts_with(&["cargo", "test"]) {
        return uses;
    }
    for (at, word) in words.iter().enumerate() {
        for &row in rows_for(word).iter().filter(|&&row| !std::mem::replace(&mut seen[row], true)) {
            let (program, is_option) = (&PROGRAMS[row], word.starts_with('-'));
            let arguments = if is_option { words } else { &words[at + 1..] };
            let is_subcommand = |word: &&str| {
                program.subcommands.split(' ').any(|it| it == *word || Some(it) == word.split('.').next())
            };
            let start = if program.subcommands.is_empty() {
                Some(0)
            } else {
                arguments.iter().position(is_subcommand).map(|at| at + 1)
            };
            if let Some(start) =
                start.filter(|_| !is_option || !words.iter().any(|word| OTHER_USES_OF_OPTIONS.has(word)))
            {
                uses.push((program, arguments, &arguments[start..]));
            }
        }
    }
    uses
}

/// `operand_tie` is for values that no option marks, which in a sentence may be its next words.
pub fn find<'a>(words: &[&'a str], operand_tie: Tie) -> Vec<Candidate<'a>> {
    let mut found = Vec::new();
    for (program, arguments, operands) in uses(words) {
        let (kind, tie) = match program.place {
            Place::Perhaps(_, kind) => (kind, Tie::Beside),
            Place::Operands(_) => (Kind::Password, operand_tie),
            Place::LoginOperand(_) => (Kind::Password, Tie::Setting),
            _ => (Kind::Password, Tie::Place),
        };
        // In `docker run --name mysql -p 3306:3306`, the option is not the database's.
        let values = in_place(&program.place, arguments, operands)
            .into_iter()
            .filter(|it| !(it.contains(':') && is_port(it)));
        found.extend(values.map(|value| Candidate { value, kind, tie, rule: program.id }));
    }
    found
}

fn in_place<'a>(place: &Place, arguments: &[&'a str], after_subcommand: &[&'a str]) -> Vec<&'a str> {
    // On Windows an option starts with a slash, but has no second one.
    let is_option = |word: &str| word.starts_with('-') || word.rfind('/') == Some(0);
    let operands = after_subcommand.iter().copied().filter(|word| !is_option(word));
    match *place {
        Place::After(options) => values(arguments, options, true).collect(),
        Place::Next(options) | Place::Perhaps(options, _) => {
            values(arguments, options, false).filter(|value| !is_port(value)).collect()
        }
        Place::Attached(options) => {
            let attached = |word: &&'a str| options.split(' ').find_map(|option| word.strip_prefix(option));
            arguments.iter().filter_map(attached).map(|value| value.trim_start_matches(['"', '\''])).collect()
        }
        Place::Login(options, separator) => {
            values(arguments, options, true).filter_map(|login| password_in(login, separator)).collect()
        }
        Place::Operands(skipped) => {
            // The padding of base64 makes no assignment.
            let value_in =
                |word: &'a str| word.trim_end_matches('=').find('=').map_or(word, |at| &word[at + 1..]);
            let is_label = |word: &&str| word.split_once('=').is_some_and(|(name, _)| OWNERS.has(name));
            operands.skip(skipped).filter(|word| !is_label(word)).map(value_in).collect()
        }
        Place::LoginOperand(separator) => {
            let password =
                operands.filter(|word| !word.contains("://")).find_map(|it| password_in(it, separator));
            Vec::from_iter(password.map(|it| it.rsplit_once('@').map_or(it, |(password, _host)| password)))
        }
        Place::Input(_) => Vec::new(),
    }
}

/// What kind of credential the command reads from standard input, if any.
pub fn read_from_input(words: &[&str]) -> Option<Kind> {
    // `--password-stdin`, `--passphrase-fd`, `--with-token`.
    let asks_for_it = |word: &&str| {
        let has_any = |parts: &[&str]| parts.iter().any(|part| word.contains(part));
        word.starts_with('-')
            && has_any(&["stdin", "-fd", "=-", "-with-", "-from-"])
            && has_any(&["pass", "token", "secret", "key"])
    };
    let by_table = uses(words).into_iter().filter_map(|(program, ..)| match program.place {
        Place::Input(kind) => Some(kind),
        _ => None,
    });
    by_table.chain(words.iter().any(asks_for_it).then_some(Kind::Password)).max()
}

/// As in `echo … > .pgpass`.
pub fn is_credential_file(path: &str) -> bool {
    let file = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".txt").trim_end_matches(".pem");
    path.contains("secrets/")
        || file.ends_with("pass")
        || name::classify(file, "") >= Some(Kind::Key) && !file.ends_with("keys")
}

fn password_in(login: &str, separator: char) -> Option<&str> {
    match login.split_once(separator)? {
        // These only say where to look.
        ("env" | "file" | "fd", _) => None,
        (key, "") => Some(key),
        (_, password) => Some(password),
    }
}

/// The values of some options. `may_touch` says whether one may follow a single letter without a gap.
fn values<'a>(
    arguments: &[&'a str],
    options: &'static str,
    may_touch: bool,
) -> impl Iterator<Item = &'a str> {
    let value_at = move |at: usize, option: &str| {
        let word = arguments[at];
        let letter = option.strip_prefix('-').filter(|letter| letter.len() == 1);
        // As in `curl -fsSu`.
        let is_cluster = may_touch && word.len() <= 6 && !word.starts_with(option) && !word.starts_with("--");
        let ends_cluster = is_cluster && letter.is_some_and(|letter| word.ends_with(letter));
        if word == option || ends_cluster {
            return arguments.get(at + 1).copied().filter(|value| !value.starts_with('-'));
        }
        let rest = word.strip_prefix(option)?.trim_start_matches(['"', '\'']);
        let touches = letter.is_some() && (may_touch || rest.len() >= 8 && rest.contains(char::is_numeric));
        rest.strip_prefix('=').or(touches.then_some(rest))
    };
    (0..arguments.len())
        .filter(|&at| arguments[at].starts_with(['-', '/']))
        .filter_map(move |at| options.split(' ').find_map(|option| value_at(at, option)))
}

/// `5432` or `8080:80`, which is what `-p` takes in most programs.
fn is_port(value: &str) -> bool {
    let ports = value.trim_end_matches("/tcp").trim_end_matches("/udp");
    ports.split([':', '.', '-', ',']).all(|port| is_number(port) && port.len() <= 5)
}

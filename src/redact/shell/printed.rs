//! Output that is a bare secret, which only the request for it names: `printenv DB_PASSWORD`.

use super::command::{Command, assignment};
use super::script::Script;
use crate::redact::name::{Kind, classify};
use crate::redact::score::{self, Candidate, Source, Tie};
use crate::redact::spelling::is_common;
use crate::redact::tokens::{is_name_byte, segments};
use crate::redact::value_shape::{self, Shape};
use crate::redact::word_list::is_listed;

/// Longer output is a document or a listing. The hosts put a few lines of their own around a value.
const MOST_LINES: usize = 12;
const MOST_VALUES: usize = 4;
const LONGEST_REQUEST: usize = 2_000;
/// These print a variable, where other programs use it.
const PRINTERS: &str = "echo printf print write-host write-output";
/// These print something about their operands, and never what is in them.
const DESCRIBERS: &str = "basename cd cksum dirname du fd file find ls md5sum mkdir pushd realpath sha1sum sha256sum \
    shasum stat test touch wc which [ [[";
/// With one of these flags, a search prints counts or file names.
const SEARCHERS: &str = "ag egrep grep rg";
const SUMMARY_FLAGS: &str = "-c -ci -ic -l -rc -rl --count --files-with-matches";
const QUOTES: [char; 2] = ['"', '\''];

#[derive(Clone, Copy)]
pub enum Request<'a> {
    Command(&'a str),
    /// A file's path, or the name of an entry.
    Name(&'a str),
}

pub fn printed_secrets<'a>(request: Request, output: &'a str) -> Vec<&'a str> {
    let (Request::Command(asked) | Request::Name(asked)) = request;
    let lines: Vec<_> =
        output.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LINES + 1).collect();
    if !(1..=MOST_LINES).contains(&lines.len()) || asked.len() > LONGEST_REQUEST {
        return Vec::new();
    }
    let wanted = match request {
        Request::Name(name) => kind_in(name),
        // Parsing costs far more than this look at its words.
        Request::Command(line) if line.split([' ', '=', ':']).all(|word| kind_in(word).is_none()) => None,
        Request::Command(line) => Script::parse(line).and_then(|script| asked_for(&script.commands)),
    };
    let Some(kind) = wanted else { return Vec::new() };
    let mut values: Vec<_> = (lines.iter().flat_map(|line| values_in(line, asked, lines.len() == 1)))
        .filter(|value| !asked.contains(value) && !is_common(value))
        .map(|value| (value, value_shape::of(value)))
        .filter(|&(value, shape)| is_secret(value, shape, kind))
        .collect();
    // Beside a likely password, a plain word is its user or its host.
    if values.iter().any(|(_, shape)| score::is_distinctive(*shape)) {
        values.retain(|(_, shape)| !matches!(shape, Shape::CommonWords | Shape::RareWord | Shape::Number));
    }
    if values.len() > MOST_VALUES { Vec::new() } else { values.into_iter().map(|(value, _)| value).collect() }
}

fn is_secret(value: &str, shape: Shape, kind: Kind) -> bool {
    let is_words = matches!(shape, Shape::CommonWords | Shape::RareWord | Shape::Slug | Shape::Passphrase);
    // A search for a name prints other names that hold it.
    let is_name = is_words && segments(value).any(|word| classify(word, "") >= Some(Kind::Credentials));
    let candidate = Candidate { value, kind, tie: Tie::Setting, rule: "printed" };
    !is_name
        && (kind == Kind::Password || !is_words)
        && score::is_secret(candidate, shape, ("", ""), Source::Text)
}

/// The line if it is a bare value, or else what a command has printed among words of its own.
fn values_in<'a>(line: &'a str, asked: &str, is_alone: bool) -> Vec<&'a str> {
    let is_bare = |word: &&str| {
        let is_setting = assignment(word.trim_end_matches('=')).is_some();
        let is_markup = word.starts_with(['<', '{', '[']) && word.ends_with(['>', '}', ']']);
        !(is_setting || is_markup || word.ends_with([':', ';', ',', '{', '(']))
    };
    let words: Vec<_> = line.split_whitespace().collect();
    let filled: Vec<_> = words.iter().copied().filter(|word| !asked.contains(word)).collect();
    let is_filled_in = is_alone && filled.len() <= asked.matches('$').count();
    let values = match words.len() {
        1 => words,
        _ if is_filled_in => filled,
        _ if is_alone
            && !line.contains([':', '='])
            && matches!(value_shape::of(line), Shape::Passphrase | Shape::MadeUp) =>
        {
            vec![line]
        }
        _ => Vec::new(),
    };
    values.into_iter().filter(is_bare).map(|value| value.trim_matches(QUOTES)).collect()
}

/// The strongest name among what the commands print.
fn asked_for(commands: &[Command]) -> Option<Kind> {
    let pipelines = commands.chunk_by(|_, next| next.is_piped);
    let printing = pipelines.filter(|pipeline| {
        pipeline
            .iter()
            .all(|command| command.outputs.iter().all(|path| path == "/dev/null") && !describes(command))
    });
    printing.flatten().filter_map(asked_by).max()
}

fn describes(command: &Command) -> bool {
    runs(command, DESCRIBERS)
        || runs(command, SEARCHERS) && command.words.iter().any(|word| is_listed(SUMMARY_FLAGS, word))
}

/// A message or a pattern of file names, which speaks of a secret without asking for it.
fn is_mention(word: &str) -> bool {
    let is_prose = word.contains(' ') && word.chars().all(|c| c.is_alphanumeric() || " ,.:'-".contains(c));
    is_prose && !word.to_ascii_lowercase().starts_with("select ") || word.starts_with('*')
}

fn runs(command: &Command, programs: &str) -> bool {
    command.executable().is_some_and(|name| is_listed(programs, &name.to_ascii_lowercase()))
}

fn asked_by(command: &Command) -> Option<Kind> {
    let (words, is_printer) = (command.invocation(), runs(command, PRINTERS));
    // A secret that a program is given is not what it prints.
    let asked = words.iter().filter(|word| word.contains('$') == is_printer).filter_map(|word| {
        let value =
            word.split_once('=').filter(|(name, _)| name.bytes().all(is_name_byte)).map(|(_, value)| value);
        match (word.starts_with('-'), value) {
            (true, value) => value,
            (false, Some(_)) if !is_printer => None,
            _ => Some(word.as_str()),
        }
    });
    let shown =
        command.nested.iter().flatten().filter(|_| is_printer || !words.iter().any(|it| it.contains("$()")));
    let shown = shown.filter(|_| !words.is_empty()).filter_map(|nested| asked_for(nested));
    asked.filter(|word| !is_mention(word)).filter_map(kind_in).chain(shown).max()
}

/// The strongest name in a word that ends by naming a secret. Of a path, its last part counts.
fn kind_in(word: &str) -> Option<Kind> {
    let names = word.split(|c: char| !u8::try_from(c).is_ok_and(|byte| is_name_byte(byte) || byte == b'/'));
    let kinds = names.filter_map(|path| {
        let mut parts = path.rsplit('/');
        let name = parts.next()?.trim_end_matches(".txt");
        let is_among_secrets =
            !name.contains('.') && parts.any(|folder| folder.trim_start_matches('.') == "secrets");
        let ends_in_it = || segments(name).last().is_some_and(|last| classify(last, "").is_some());
        let kind = classify(name, "")
            .filter(|kind| *kind >= Kind::Pass || matches!(kind, Kind::Token | Kind::Pin) && ends_in_it());
        kind.or(is_among_secrets.then_some(Kind::Secret))
    });
    kinds.max()
}

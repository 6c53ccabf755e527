//! The credentials that each command of a line carries: in its own words, or on their way to a later one.

use fnv::FnvHashMap;

use super::command::{Command, assignment};
use crate::redact::redactor::Redactor;
use crate::redact::score::{self, Candidate, Source, Tie};
use crate::redact::stand_in::is_reference;
use crate::redact::word_list::WordList;
use crate::redact::{arguments, value_shape};

/// Commands whose arguments may reach a later command, through a pipe, a file or a variable.
static SOURCES: WordList = WordList::new("echo printf yes export set declare local readonly for");

/// The values, unquoted. An empty one stands for a nested line that does not parse.
pub fn by_command(commands: &[Command], redactor: &Redactor) -> Vec<Vec<String>> {
    let assigned: FnvHashMap<_, _> =
        commands.iter().flat_map(|command| &command.words).filter_map(|word| assignment(word)).collect();
    let mut credentials: Vec<_> = commands.iter().map(|command| own(command, redactor)).collect();
    let (mut has_consumer, mut feeds_consumer) = (false, false);
    for (command, credentials) in commands.iter().zip(&mut credentials).rev() {
        let reads = reads_credential(command) || writes_credential_file(command);
        let expanded: Vec<String> = command.words.iter().map(|word| expand(word, &assigned)).collect();
        has_consumer |= reads && (!command.is_piped || !assigned.is_empty())
            || expanded != command.words && !in_words(&expanded, redactor).is_empty();
        if credentials.is_empty() && (has_consumer || feeds_consumer) {
            credentials.extend(passed_on(command).map(str::to_owned));
        }
        feeds_consumer = (reads || feeds_consumer) && command.is_piped;
    }
    credentials
}

fn plain(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

fn reads_credential(command: &Command) -> bool {
    arguments::read_from_input(&plain(&command.words)).is_some()
}

/// As in `echo … > .pgpass` or `echo … | tee token.txt`.
fn writes_credential_file(command: &Command) -> bool {
    let teed = command.words.iter().filter(|_| command.executable() == Some("tee"));
    command.outputs.iter().chain(teed).any(|path| arguments::is_credential_file(path))
}

/// The values that it spells out for a later command.
fn passed_on(command: &Command) -> impl Iterator<Item = &str> {
    let words = match command.invocation().split_first() {
        Some((program, arguments)) if SOURCES.has(program) => arguments,
        Some(_) => &[],
        None => command.words.as_slice(),
    };
    let values = words
        .iter()
        .chain(&command.here_strings)
        .map(|word| assignment(word).map_or(word.as_str(), |it| it.1));
    values.filter(|value| !value.starts_with('-') && !is_reference(value))
}

fn own(command: &Command, redactor: &Redactor) -> Vec<String> {
    let mut found = in_words(&command.words, redactor);
    found.extend(in_text(&command.text, redactor));
    for nested in &command.nested {
        found.extend(
            nested.as_ref().map_or_else(|| vec![String::new()], |it| by_command(it, redactor).concat()),
        );
    }
    found
}

/// Without their quotes, words can show a secret that the line as typed hides.
fn in_words(words: &[String], redactor: &Redactor) -> Vec<String> {
    let is_secret =
        |it: &Candidate| score::is_secret(*it, value_shape::of(it.value), ("", ""), Source::Command);
    let by_place = arguments::find(&plain(words), Tie::Place).into_iter().filter(is_secret);
    let requote = |word: &String| match word {
        _ if !word.is_empty() && !word.contains(' ') => word.clone(),
        _ if word.contains('"') => format!("'{word}'"),
        _ => format!("\"{word}\""),
    };
    let line = words.iter().map(requote).collect::<Vec<_>>().join(" ");
    by_place.map(|it| it.value.to_owned()).chain(in_text(&line, redactor)).collect()
}

fn in_text(text: &str, redactor: &Redactor) -> Vec<String> {
    redactor.secrets(text, Source::Command).into_iter().map(|span| text[span].to_owned()).collect()
}

/// The word with the variables that the line assigns filled in: `P=…; mysql -p$P`.
fn expand(word: &str, assigned: &FnvHashMap<&str, &str>) -> String {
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
}

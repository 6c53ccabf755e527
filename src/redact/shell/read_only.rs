//! Commands that only look around, which are not worth remembering.

use super::command::Command;
use crate::redact::tables::shell::{GIT_READERS, READERS, Reads};
use crate::redact::tokens::is_number;
use crate::redact::word_list::is_listed;

pub fn holds_for(command: &Command) -> bool {
    let writes_file = command
        .outputs
        .iter()
        .any(|path| !matches!(path.as_str(), "/dev/null" | "/dev/stdout" | "/dev/stderr"));
    let nested_only_read = (command.nested.iter())
        .all(|nested| nested.as_ref().is_some_and(|commands| commands.iter().all(holds_for)));
    let words: Vec<&str> = command.invocation().iter().map(String::as_str).collect();
    !writes_file && nested_only_read && (command.is_shell() || only_reads(&words))
}

fn only_reads(words: &[&str]) -> bool {
    let Some((program, mut arguments)) = words.split_first() else { return true };
    match program.rsplit('/').next().unwrap_or(program) {
        "git" => {
            while let Some(option) = arguments.first().filter(|word| word.starts_with('-')) {
                arguments =
                    arguments.get(1 + usize::from(matches!(*option, "-C" | "-c"))..).unwrap_or_default();
            }
            arguments.split_first().is_none_or(|(name, rest)| rows_hold(GIT_READERS, name, rest))
        }
        name @ ("find" | "fd") => {
            let commands =
                arguments.split(|word| is_listed("-exec -execdir -ok -x -X --exec --exec-batch", word));
            rows_hold(READERS, name, arguments) && commands.skip(1).all(only_reads)
        }
        name => {
            rows_hold(READERS, &name.to_ascii_lowercase(), arguments)
                || matches!(arguments, ["--version" | "-V" | "--help"])
        }
    }
}

fn rows_hold(table: &[(&str, Reads)], name: &str, arguments: &[&str]) -> bool {
    let has = |list| arguments.iter().any(|word| is_listed(list, word.split('=').next().unwrap_or(word)));
    let mut rows = table.iter().filter(|(names, _)| is_listed(names, name)).peekable();
    rows.peek().is_some()
        && rows.all(|(_, reads)| match *reads {
            Reads::Without(list) => !has(list),
            Reads::WithoutLetters(letters) => !arguments.iter().any(|word| {
                word.starts_with('-') && !word.starts_with("--") && word.contains(|c| letters.contains(c))
            }),
            Reads::WithoutStatements(statements) => {
                let script = format!("\n{}", arguments.join("\n"));
                !statements.iter().any(|statement| script.contains(statement))
            }
            // The value of an option, as in `xxd -l 64`, is a number.
            Reads::WithFew(most, list) => {
                has(list)
                    || arguments
                        .iter()
                        .filter(|word| !word.starts_with('-') && (most == 0 || !is_number(word)))
                        .count()
                        <= most
            }
            Reads::Starting(list) => arguments.first().is_some_and(|word| is_listed(list, word)),
        })
}

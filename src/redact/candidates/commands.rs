//! Commands pasted into text: in a code fence, a log, a list of strings or the middle of a sentence.
//!
//! Such a command has no clear start or end and need not parse, so its words are split loosely.

use super::sink::Sink;
use crate::redact::arguments;
use crate::redact::name::Kind;
use crate::redact::score::{Candidate, Tie};
use crate::redact::slices::{line_after, line_before};
use crate::redact::tables::programs::WRITERS;
use crate::redact::tables::words::AFTER_A_COMMAND;
use crate::redact::tokens::is_unspaced;

const MOST_WORDS: usize = 200;

/// How many levels of quotes are opened, as in `ssh host "sh -c '…'"`.
const DEEPEST_QUOTING: usize = 3;

/// Reads each line on which a program's name starts, once.
pub fn find(programs: &[usize], sink: &mut Sink<'_>) {
    let (text, mut read) = (sink.text, 0);
    for &start in programs {
        if start >= read {
            let line = &text[start - line_before(&text[read..start], 200).len()..];
            read = text.len() - read_line(line, 0, sink).len();
        }
    }
}

/// Returns the text after the line.
fn read_line<'a>(mut rest: &'a str, depth: usize, sink: &mut Sink<'a>) -> &'a str {
    let mut written: Vec<&str> = Vec::new();
    loop {
        let words = split_command(&mut rest);
        // After a shell's prompt, the operands are no words of a sentence.
        let operand_tie =
            if matches!(words.first(), Some(&("$" | "+"))) { Tie::Setting } else { Tie::Stated };
        for Candidate { value, kind, tie, rule } in arguments::find(&words, operand_tie) {
            sink.propose(rule, value, kind, tie);
        }
        for word in words.iter().filter(|word| depth < DEEPEST_QUOTING && word.contains(' ')) {
            read_line(word, depth + 1, sink);
        }
        let operand =
            || split_command(&mut line_after(rest.trim_start_matches(['<', '>']), 200)).first().copied();
        let own = words.iter().position(|word| WRITERS.contains(word)).map(|at| &words[at + 1..]);
        let mut kind = (!written.is_empty() || rest.starts_with("<<<"))
            .then(|| arguments::read_from_input(&words))
            .flatten();
        if rest.starts_with("<<<") {
            written = Vec::from_iter(operand());
        } else if let Some(own) = own {
            written = own.to_vec();
            kind = (rest.starts_with('>') && operand().is_some_and(arguments::is_credential_file))
                .then_some(Kind::Password);
        }
        if let Some(kind) = kind {
            for word in written.drain(..).filter(|word| !word.starts_with('-')) {
                let password = word.split_once(':').filter(|_| kind != Kind::Password);
                let (value, kind) = password.map_or((word, kind), |(_, password)| (password, Kind::Password));
                sink.propose(
                    "input",
                    value,
                    kind,
                    if value.contains(char::is_numeric) { Tie::Literal } else { Tie::Setting },
                );
            }
        }
        if !rest.starts_with('|') {
            written.clear();
        }
        match rest.chars().next() {
            None | Some('\n') => return rest,
            Some(separator) => rest = &rest[separator.len_utf8()..],
        }
    }
}

/// Takes the words of one command off `rest`, each without its quotes.
fn split_command<'a>(rest: &mut &'a str) -> Vec<&'a str> {
    let mut words = Vec::new();
    while words.len() < MOST_WORDS {
        *rest = rest.trim_start_matches([' ', '\t', ',', '\r']);
        if let Some(next_line) =
            ["\\\n", "\\\r\n", "^\n", "^\r\n"].iter().find_map(|it| rest.strip_prefix(it))
        {
            *rest = next_line;
            continue;
        }
        if rest.starts_with(['>', '<', '#', '(', '[', ']', '&']) {
            break;
        }
        let ends_word = |c: char| c.is_whitespace() || "\"'`|;".contains(c) || is_unspaced(c);
        let (bare, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
        let opens = bare.is_empty() || bare.starts_with('-') || bare.ends_with(['=', '(', ':']);
        let quote = after.chars().next().filter(|c| matches!(c, '"' | '\'') && opens);
        let inside = quote.and_then(|quote| Some(line_after(&after[1..], 2000).split_once(quote)?.0));
        if let Some(inside) = inside {
            // `-p'…'` stays one word, from which the option can be stripped.
            let touches = bare.len() == 2 && bare.starts_with('-');
            let pair =
                if touches { ["", &rest[..3 + inside.len()]] } else { [bare.trim_end_matches('='), inside] };
            words.extend(pair.into_iter().filter(|word| !word.is_empty()));
            *rest = &after[inside.len() + 2..];
            continue;
        }
        if bare.is_empty() {
            break;
        }
        *rest = after;
        if AFTER_A_COMMAND.has(bare) {
            break;
        }
        let word = bare.rsplit_once("=$(").map_or(bare, |(_, program)| program);
        words.push(word.trim_end_matches([',', '.', ')', '\\']));
        if bare.ends_with('.') && bare.len() > 2 {
            break;
        }
    }
    words
}

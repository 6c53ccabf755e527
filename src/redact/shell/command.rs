//! One simple command: what it runs, once assignments and wrappers such as `sudo` are looked past.

use brush_parser::Token;

use super::{here_documents, word};
use crate::redact::tables::shell::WRAPPERS;
use crate::redact::word_list::{WordList, is_listed};

static SHELLS: WordList = WordList::new("sh bash zsh dash ash ksh fish su");

pub struct Command {
    /// As typed.
    pub text: String,
    /// Unquoted, with assignments and wrappers, without redirections.
    pub words: Vec<String>,
    /// What `<<<` feeds it.
    pub here_strings: Vec<String>,
    /// Where `>` sends its output.
    pub outputs: Vec<String>,
    /// Whether it reads what the command before it writes.
    pub is_piped: bool,
    /// The commands in each substitution and each line that it hands to a shell. `None` if they do not parse.
    pub nested: Vec<Option<Vec<Command>>>,
    substitutions: Vec<String>,
}

impl Command {
    pub fn new(text: &str, tokens: &[Token], is_piped: bool) -> Self {
        let (mut words, mut here_strings, mut outputs, mut substitutions) = (vec![], vec![], vec![], vec![]);
        for (at, token) in tokens.iter().enumerate() {
            let Token::Word(typed, place) = token else { continue };
            let word = word::unquote(typed, &mut substitutions);
            let is_descriptor = word.len() == 1
                && matches!(tokens.get(at + 1), Some(Token::Operator(_, next)) if next.start.index == place.end.index);
            match tokens[..at].last() {
                Some(Token::Operator(operator, _)) => match operator.as_str() {
                    "<<<" => here_strings.push(word),
                    ">&" if word.len() == 1 => {}
                    _ if operator.contains('>') => outputs.push(word),
                    _ => {}
                },
                _ if is_descriptor => {}
                _ => words.push(word),
            }
        }
        Self {
            text: text.to_owned(),
            words,
            here_strings,
            outputs,
            is_piped,
            nested: Vec::new(),
            substitutions,
        }
    }

    /// The program and its arguments. Empty for a command that only assigns.
    pub fn invocation(&self) -> &[String] {
        let mut rest = self.words.as_slice();
        loop {
            rest = &rest[rest.iter().take_while(|word| assignment(word).is_some()).count()..];
            match unwrap(rest) {
                Some(inner) => rest = inner,
                None => return rest,
            }
        }
    }

    pub fn executable(&self) -> Option<&str> {
        program_name(self.invocation().first()?)
    }

    pub fn has_here_document(&self) -> bool {
        self.text.contains(here_documents::OPERATOR)
    }

    /// Whether all that it does is run a line given to `sh -c`.
    pub fn is_shell(&self) -> bool {
        self.executable().is_some_and(|name| SHELLS.has(name)) && self.shell_line().is_some()
    }

    /// The argument of a shell's `-c`, also behind `docker exec` and the like.
    fn shell_line(&self) -> Option<&String> {
        let shell =
            self.words.iter().position(|word| program_name(word).is_some_and(|name| SHELLS.has(name)))?;
        let is_c = |word: &&String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
        self.words[shell..].iter().skip_while(|word| !is_c(word)).nth(1)
    }

    pub fn nested_lines(&self) -> Vec<String> {
        let handed_over = match self.executable() {
            Some("eval") => Some(self.invocation()[1..].join(" ")),
            Some("ssh") => self.words.last().filter(|word| word.contains(' ')).cloned(),
            _ => self.shell_line().cloned(),
        };
        self.substitutions.iter().cloned().chain(handed_over).collect()
    }
}

/// The command that a wrapper runs, if `words` is one and has one.
fn unwrap(words: &[String]) -> Option<&[String]> {
    let (first, mut rest) = words.split_first()?;
    let name = program_name(first)?;
    let (_, valued) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name)?;
    while let Some(option) = rest.first().filter(|word| word.starts_with('-')) {
        if name == "command" && option.eq_ignore_ascii_case("-v") {
            return None;
        }
        rest = rest.get(1 + usize::from(is_listed(valued, option))..)?;
    }
    let duration = usize::from(name == "timeout");
    rest.get(duration..).filter(|inner| !inner.is_empty())
}

/// The name and value in `NAME=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=')?;
    (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
        .then_some((name, value))
}

/// The last part of a path, if it is plainly a program's name.
pub fn program_name(word: &str) -> Option<&str> {
    let name = word.rsplit(['/', '\\']).next()?;
    let is_plain =
        name.chars().all(|c| c.is_alphanumeric() || "._-+[".contains(c)) && !word.contains(['=', '@']);
    (is_plain && (1..=64).contains(&name.len())).then_some(name)
}

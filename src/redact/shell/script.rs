//! A shell line as the simple commands in it.
//!
//! Only brush-parser's tokenizer is used. It is linear, whereas the grammar above it backtracks.

use std::ops::Range;

use brush_parser::{Token, TokenizerOptions, uncached_tokenize_str};

use super::command::Command;

/// Past these, a line counts as one that does not parse.
const LONGEST_LINE: usize = 64 * 1024;
const DEEPEST_NESTING: usize = 5;
/// The tokenizer recurses into each `$(`, `${` and `$[`, so their number bounds its stack.
const MOST_EXPANSIONS: usize = 64;

/// Words of the grammar that may stand in front of a command.
const KEYWORDS: [&str; 13] =
    ["!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"];

pub struct Script {
    /// The line, with single spaces and without comments.
    text: String,
    pub commands: Vec<Command>,
    /// Where each command stands in `text`.
    places: Vec<Range<usize>>,
}

impl Script {
    pub fn parse(line: &str) -> Option<Self> {
        Self::parse_nested(line, 0)
    }

    fn parse_nested(line: &str, depth: usize) -> Option<Self> {
        let joined = line.replace("\\\n", "");
        let expansions: usize =
            ["$(", "${", "$["].iter().map(|opening| joined.matches(opening).count()).sum();
        if line.len() > LONGEST_LINE || depth > DEEPEST_NESTING || expansions > MOST_EXPANSIONS {
            return None;
        }
        let tokens = uncached_tokenize_str(joined.trim(), &TokenizerOptions::default()).ok()?;
        let mut script = Self { text: String::new(), commands: Vec::new(), places: Vec::new() };
        let mut start = 0;
        for end in (0..=tokens.len()).filter(|&at| tokens.get(at).is_none_or(is_separator)) {
            let keywords =
                tokens[start..end].iter().take_while(|token| KEYWORDS.contains(&token.to_str())).count();
            script.append(&tokens, start..start + keywords);
            if start + keywords < end {
                let place = script.append(&tokens, start + keywords..end);
                let is_piped = start > 0 && matches!(tokens[start - 1].to_str(), "|" | "|&");
                let mut command =
                    Command::new(&script.text[place.clone()], &tokens[start + keywords..end], is_piped);
                command.nested = command
                    .nested_lines()
                    .iter()
                    .map(|line| Some(Self::parse_nested(line, depth + 1)?.commands))
                    .collect();
                script.commands.push(command);
                script.places.push(place);
            }
            script.append(&tokens, end..tokens.len().min(end + 1));
            start = end + 1;
        }
        Some(script)
    }

    /// Adds tokens to the text, and says where they stand.
    fn append(&mut self, tokens: &[Token], range: Range<usize>) -> Range<usize> {
        let start = self.text.len();
        for at in range {
            let is_apart = at > 0 && tokens[at - 1].location().end.index < tokens[at].location().start.index;
            if is_apart && !self.text.ends_with('\n') && tokens[at].to_str() != "\n" {
                self.text.push(' ');
            }
            self.text.push_str(tokens[at].to_str());
        }
        start + usize::from(self.text[start..].starts_with(' '))..self.text.len()
    }

    /// The line, with the commands replaced for which `replacement` gives one.
    pub fn rewrite(&self, replacement: impl Fn(usize, &Command) -> Option<String>) -> String {
        let mut line = String::new();
        let mut copied = 0;
        for (index, (command, place)) in self.commands.iter().zip(&self.places).enumerate() {
            if let Some(replacement) = replacement(index, command) {
                line.push_str(&self.text[copied..place.start]);
                line.push_str(&replacement);
                copied = place.end;
            }
        }
        line.push_str(&self.text[copied..]);
        line.trim().to_owned()
    }
}

fn is_separator(token: &Token) -> bool {
    matches!(token, Token::Operator(operator, _) if !operator.contains(['<', '>']))
}

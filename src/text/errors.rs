//! The lines of a tool's output that say which error it was.

use std::hash::Hasher;

use super::cues::{Wording, is_among};

/// An error is reported at the start of the output or at its end.
const BYTES_AT_EACH_END: usize = 8_000;
const LONGEST_LINE: usize = 300;
const MOST_LINES: usize = 3;

const CUES: [&str; 18] = [
    "error",
    "err!",
    "exception",
    "fatal",
    "panic",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "unable",
    "failed",
    "denied",
    "refused",
    "not found",
    "no such",
    "undefined",
    "invalid",
    "already in use",
];
/// What any failure says.
const COMMON: &str = "error|errors|err|exception|fatal|fail|fails|failed|failing|failure|failures|command|exit|exited|code|status|\
    process|script|lifecycle|elifecycle|test|tests|suite|suites|passed|total|build|make|run|npm|pnpm|yarn|cargo|compile|bin|lib|\
    assertion|assertionerror|previous|due|aborting|found|could|not|cannot|the|with|for|and|was|has|this|that|see|above|more|\
    information|about|log|complete|can|non|zero|returned|occurred|something|went|wrong|unknown|result|ignored|measured|\
    filtered|out|finished|rerun|pass|try|explain|rustc|line";

pub struct ErrorLine {
    pub text: String,
    /// The words that tell it from other errors, without paths' folders, positions and times.
    pub words: Vec<String>,
}

impl ErrorLine {
    pub fn signature(&self) -> i64 {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(self.words.join(" ").as_bytes());
        hasher.finish().cast_signed()
    }

    /// Whether `text` quotes it, or nearly.
    pub fn is_quoted_in(&self, text: &str) -> bool {
        let wording = Wording::of(text);
        let quoted = self.words.iter().filter(|word| wording.words().any(|own| own == word.as_str())).count();
        quoted * 4 >= self.words.len() * 3
    }
}

/// The parts of a long output that are worth reading.
pub fn ends(output: &str) -> [&str; 2] {
    let head = output.floor_char_boundary(BYTES_AT_EACH_END);
    [
        &output[..head],
        &output[output.ceil_char_boundary(output.len().saturating_sub(BYTES_AT_EACH_END)).max(head)..],
    ]
}

pub fn lines(output: &str) -> Vec<ErrorLine> {
    let mut found = Vec::<ErrorLine>::new();
    for line in
        output.lines().map(|line| super::printable(line.trim())).filter(|line| line.len() <= LONGEST_LINE)
    {
        let lower = line.to_lowercase();
        // A frame of a stack trace names functions such as `handleError`.
        if lower.starts_with("at ") || !CUES.iter().any(|cue| lower.contains(cue)) {
            continue;
        }
        let bare: Vec<_> =
            line.split(' ').map(|word| word.rsplit(['/', '\\']).next().unwrap_or(word)).collect();
        let is_telling = |word: &&str| {
            word.len() > 2 && !word.starts_with(|c: char| c.is_ascii_digit()) && !is_among(word, COMMON)
        };
        let words: Vec<_> =
            Wording::of(&bare.join(" ")).words().filter(is_telling).map(String::from).collect();
        if words.len() >= 2 && found.iter().all(|other| other.words != words) {
            found.push(ErrorLine { text: line, words });
        }
        if found.len() == MOST_LINES {
            break;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signature(output: &str) -> Option<i64> {
        lines(output).first().map(ErrorLine::signature)
    }

    #[test]
    fn an_error_is_known_wherever_and_whenever_it_is_met() {
        for (one, other, is_same) in [
            (
                "/a/src/db.ts:10:4 - error TS2345: bad argument",
                "\x1b[31m/b/src/db.ts:88:1 - error TS2345: bad argument",
                true,
            ),
            ("Error: Cannot find module 'sharp'", "Error: Cannot find module 'lodash'", false),
            ("error[E0382]: use of moved value", "error[E0502]: use of moved value", false),
        ] {
            assert!(signature(one).is_some(), "{one}");
            assert_eq!(signature(one) == signature(other), is_same, "{one}");
        }
    }

    #[test]
    fn a_mere_failure_has_no_signature() {
        for output in [
            "Command failed with exit code 1",
            "npm ERR! code ELIFECYCLE\nmake: *** [build] Error 2",
            "Tests: 2 failed, 40 passed, 42 total",
            "    at handleError (/app/src/server.js:4:2)",
            "all good",
        ] {
            assert_eq!(signature(output), None, "{output}");
        }
    }
}

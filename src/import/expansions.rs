//! Prompts that a slash command or a skill wrote. History does not mark them, so they are known by
//! their templates.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

/// How `/init` and `/review` begin.
const BUILT_IN: [&str; 3] = [
    "Create or update `AGENTS.md` for this repository.\n\nThe goal is",
    "Please analyze this codebase and create an AGENTS.md file containing:",
    "You are a code reviewer. Your job is to review code changes and provide actionable feedback.",
];
/// 1.x puts this after a skill's text.
const SKILL_FOOTER: &str = "\nBase directory for this skill: ";
/// A person may well type a shorter template's words.
const SHORTEST_TEMPLATE: usize = 30;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$ARGUMENTS|\$[0-9]+|!`[^`]*`").expect("the pattern is valid"));

/// Each template's fixed texts, between its placeholders.
pub struct Expansions(BTreeSet<Vec<String>>);

impl Expansions {
    pub fn new(templates: &[String]) -> Self {
        let mut expansions = Self(BTreeSet::new());
        BUILT_IN
            .into_iter()
            .chain(templates.iter().map(String::as_str))
            .for_each(|template| expansions.add(template));
        expansions
    }

    fn add(&mut self, template: &str) {
        let fixed: Vec<_> = PLACEHOLDER.split(template).map(|text| text.trim().to_owned()).collect();
        if fixed.iter().map(String::len).sum::<usize>() >= SHORTEST_TEMPLATE {
            self.0.insert(fixed);
        }
    }

    /// Adds the Markdown commands in one of OpenCode's config folders.
    pub fn add_folder(&mut self, folder: &Path) {
        let files = ["command", "commands"]
            .into_iter()
            .flat_map(|name| WalkDir::new(folder.join(name)).follow_links(true));
        for file in files.flatten().filter(|file| file.file_type().is_file()) {
            let Ok(text) = std::fs::read_to_string(file.path()) else { continue };
            let text = text.trim_start_matches('\u{feff}');
            let after_front_matter = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
            self.add(after_front_matter.map_or(text, |(_, body)| body));
        }
    }

    pub fn wrote(&self, prompt: &str) -> bool {
        let fills = |fixed: &Vec<String>| {
            let after_opening = prompt.strip_prefix(&fixed[0])?;
            fixed[1..].iter().try_fold(after_opening, |rest, text| Some(rest.split_once(text)?.1))
        };
        prompt.contains(SKILL_FOOTER) || self.0.iter().any(|fixed| fills(fixed).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filled_template_is_not_the_users_writing() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("commands/git")).unwrap();
        let command =
            "---\r\ndescription: Commit\r\n---\r\nWrite a commit message for these changes: !`git diff`\r\n";
        std::fs::write(folder.path().join("commands/git/commit.md"), command).unwrap();
        let mut expansions =
            Expansions::new(&["Fix $1".into(), "$ARGUMENTS\nExplain it to a newcomer, step by step.".into()]);
        expansions.add_folder(folder.path());
        for (prompt, is_expansion) in [
            ("Write a commit message for these changes: +fn main()", true),
            ("the cart\nExplain it to a newcomer, step by step.", true),
            ("Tidy up.\n\nBase directory for this skill: /skills/tidy\n\nthe cart", true),
            (&format!("{}\n\nInput: main", BUILT_IN[2]), true),
            ("Fix the cart", false),
            ("Why does \"Write a commit message for these changes:\" not work?", false),
        ] {
            assert_eq!(expansions.wrote(prompt), is_expansion, "{prompt}");
        }
    }
}

//! Prompts that a slash command or a skill wrote. Neither history nor OpenCode 2.x's prompt hook
//! marks them, so they are known by their templates.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use crate::config::{Environment, parse_jsonc};
use crate::identity::Project;

/// How the host's own commands begin.
const BUILT_IN: [(&str, &str); 3] = [
    ("init", "Create or update `AGENTS.md` for this repository.\n\nThe goal is"),
    ("init", "Please analyze this codebase and create an AGENTS.md file containing:"),
    (
        "review",
        "You are a code reviewer. Your job is to review code changes and provide actionable feedback.",
    ),
];
/// 1.x puts this after a skill's text.
const SKILL_FOOTER: &str = "\nBase directory for this skill: ";
/// A person may well type a shorter template's words.
const SHORTEST_TEMPLATE: usize = 30;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let one = r"\$ARGUMENTS|\$[0-9]+|!`[^`]*`|\{(?:file|env):[^}]*\}";
    Regex::new(&format!(r"(?:(?:{one})\s*)+")).expect("the pattern is valid")
});

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Template {
    name: String,
    /// The texts between its placeholders.
    fixed: Vec<String>,
    /// For the gap after each of those, whether the person's arguments alone fill it.
    typed: Vec<bool>,
    /// It has a place for the arguments, so nothing follows it.
    is_closed: bool,
    /// With fewer characters of its own, it passes for typing.
    shortest: usize,
}

impl Template {
    fn new(name: &str, text: &str) -> Self {
        let fixed = PLACEHOLDER.split(text).map(|text| text.trim().to_owned()).collect();
        let mut typed: Vec<_> =
            PLACEHOLDER.find_iter(text).map(|gap| !gap.as_str().contains(['`', '{'])).collect();
        // Arguments that have no placeholder follow the template.
        typed.push(typed.is_empty());
        let is_closed = PLACEHOLDER.find_iter(text).any(|gap| gap.as_str().starts_with('$'));
        Self { name: name.into(), fixed, typed, is_closed, shortest: SHORTEST_TEMPLATE }
    }

    fn length(&self) -> usize {
        self.fixed.iter().map(String::len).sum()
    }

    /// What the person typed after the command's name, if this template wrote `prompt`.
    fn arguments<'p>(&self, prompt: &'p str) -> Option<Vec<&'p str>> {
        let mut rest = prompt.strip_prefix(&self.fixed[0])?;
        let mut gaps = Vec::new();
        for (at, text) in self.fixed.iter().enumerate().skip(1) {
            // The last text may be a mere full stop, which an argument can hold too.
            let is_last = at + 1 == self.fixed.len();
            let (gap, after) = if is_last { rest.rsplit_once(text)? } else { rest.split_once(text)? };
            gaps.push(gap.trim());
            rest = after;
        }
        if self.is_closed && !rest.trim().is_empty() {
            return None;
        }
        gaps.push(rest.trim());
        let filled = || gaps.iter().copied().zip(self.typed.iter().copied());
        // "Review this: !`git diff`" is short, but a diff must not pass for the person's words.
        let has_output = || filled().any(|(gap, typed)| !typed && is_git_output(gap));
        if self.length() < self.shortest && (self.fixed[0].is_empty() || !has_output()) {
            return None;
        }
        let mut arguments = Vec::new();
        for (gap, typed) in filled() {
            if typed && !gap.is_empty() && !arguments.contains(&gap) {
                arguments.push(gap);
            }
        }
        Some(arguments)
    }
}

/// A diff or a log, which nobody types.
fn is_git_output(text: &str) -> bool {
    let has = |start: &str| text.lines().any(|line| line.starts_with(start));
    has("diff --git ") || has("On branch ") || has("commit ") && has("Author: ") || has("+") && has("-")
}

/// The name and the body of each Markdown file under `folder`.
pub fn markdown_templates(folder: &Path) -> Vec<(String, String)> {
    let files = WalkDir::new(folder).follow_links(true).into_iter().flatten();
    let templates = files.filter(|file| file.file_type().is_file()).filter_map(|file| {
        let path = file.path().strip_prefix(folder).unwrap_or(file.path()).to_string_lossy();
        let name = path.strip_suffix(".md")?.replace('\\', "/");
        let text = std::fs::read_to_string(file.path()).ok()?;
        let text = text.trim_start_matches('\u{feff}');
        let front_matter = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
        Some((name, front_matter.map_or(text, |(_, body)| body).to_owned()))
    });
    templates.collect()
}

pub struct Expansions(BTreeSet<Template>);

impl Expansions {
    /// The host's own commands, and `templates`.
    pub fn new(templates: &[String]) -> Self {
        let built_in =
            BUILT_IN.map(|(name, opening)| Template { typed: vec![false], ..Template::new(name, opening) });
        Self(templates.iter().map(|text| Template::new("command", text)).chain(built_in).collect())
    }

    /// Another agent's templates, each with its name.
    pub fn named(templates: impl Iterator<Item = (String, String)>, shortest: usize) -> Self {
        Self(templates.map(|(name, text)| Template { shortest, ..Template::new(&name, &text) }).collect())
    }

    /// The commands that OpenCode offers in this project.
    pub fn of_project(env: &Environment, project: &Project) -> Self {
        let mut expansions = Self::new(&[]);
        env.opencode_config_dirs().iter().for_each(|folder| expansions.add_folder(folder));
        for folder in project.directory().ancestors() {
            expansions.add_settings(folder);
            expansions.add_folder(&folder.join(".opencode"));
        }
        expansions
    }

    /// Adds the commands in one of OpenCode's config folders.
    fn add_folder(&mut self, folder: &Path) {
        self.add_settings(folder);
        for commands in ["command", "commands"].map(|name| folder.join(name)) {
            self.0.extend(markdown_templates(&commands).iter().map(|(name, text)| Template::new(name, text)));
        }
    }

    fn add_settings(&mut self, folder: &Path) {
        for root in
            ["opencode.json", "opencode.jsonc"].iter().flat_map(|name| parse_jsonc(&folder.join(name)))
        {
            let commands = ["command", "commands"].iter().filter_map(|key| root[key].as_object()).flatten();
            self.0.extend(
                commands
                    .filter_map(|(name, command)| Some(Template::new(name, command["template"].as_str()?))),
            );
        }
    }

    /// The command that wrote `prompt`, with as much of its arguments as can be told apart.
    pub fn command(&self, prompt: &str) -> Option<String> {
        let fitting = self.0.iter().filter_map(|template| Some((template, template.arguments(prompt)?)));
        let (template, arguments) = fitting.max_by_key(|(template, _)| template.length())?;
        Some(format!("/{} {}", template.name, arguments.join(" ")).trim_end().to_owned())
    }

    pub fn wrote(&self, prompt: &str) -> bool {
        prompt.contains(SKILL_FOOTER) || self.command(prompt).is_some()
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
            (&format!("{}\n\nInput: main", BUILT_IN[2].1), true),
            ("Fix the cart", false),
            ("Why does \"Write a commit message for these changes:\" not work?", false),
        ] {
            assert_eq!(expansions.wrote(prompt), is_expansion, "{prompt}");
        }
    }

    #[test]
    fn the_command_is_recovered_without_the_template_or_shell_output() {
        let folder = tempfile::tempdir().unwrap();
        let settings = r#"{ "commands": {
            "move": { "template": "Move $1 to $2, and then fix every import of $1." },
            "lint": { "template": "Run the linter and fix all that it finds." }, // no placeholder
            "log": { "template": "Explain this part of the history: $ARGUMENTS !`git log`" },
            "diff": { "template": "Review: !`git diff`" },
        } }"#;
        std::fs::write(folder.path().join("opencode.jsonc"), settings).unwrap();
        let mut expansions = Expansions::new(&[]);
        expansions.add_folder(folder.path());
        for (prompt, command) in [
            ("Move a.rs to b.rs, and then fix every import of a.rs.", Some("/move a.rs b.rs")),
            ("Run the linter and fix all that it finds.\n\nin src", Some("/lint in src")),
            ("Explain this part of the history: May commit 1f2e", Some("/log")),
            ("Review: -old\n+new", Some("/diff")),
            ("Review: the cart", None),
            ("Review: my plan\n- move billing in May", None),
            ("Move a.rs to b.rs, and then fix every import of a.rs. Also, I prefer tabs", None),
            (&format!("{}\n\nInput: main\n\nThe rest.", BUILT_IN[2].1), Some("/review")),
        ] {
            assert_eq!(expansions.command(prompt).as_deref(), command, "{prompt}");
        }
    }
}

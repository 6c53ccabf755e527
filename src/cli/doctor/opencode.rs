//! Checks of OpenCode's side: the skill, our registration, and the incumbent beside us.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::registration::{self, Entry, INCUMBENT, List, OURS};
use super::{Check, Finding};
use crate::account::skill::{self, State};
use crate::config::Environment;

const SKILL: Check = Check("skill");
const PLUGIN: Check = Check("plugin");
const CONFLICT: Check = Check("conflict");
const VERSION_WAIT: Duration = Duration::from_secs(10);

pub fn check(env: &Environment, directory: &Path) -> Vec<Finding> {
    let (entries, errors) = registration::read(env, directory);
    let (ours, theirs): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.package == OURS);
    let mut findings = vec![skill(env)];
    findings.extend(
        errors.iter().map(|error| PLUGIN.error(error.to_string(), "correct that file, which is OpenCode's")),
    );
    findings.push(plugin(env, &ours, generation()));
    findings.extend(theirs.iter().map(|entry| {
        let file = env.tilde(&entry.file);
        let message = format!(
            "{} is registered in {file}; beside this plugin, every message is sent twice",
            entry.spec
        );
        CONFLICT.error(message, "remove that entry. Your memory and settings carry over")
    }));
    if theirs.is_empty() {
        findings.push(CONFLICT.ok(format!("{INCUMBENT} is not registered")));
    }
    findings
}

fn skill(env: &Environment) -> Finding {
    let path = env.tilde(&skill::path(env));
    match skill::check(env) {
        State::Current => SKILL.ok(path),
        State::Missing => SKILL
            .warning(format!("{path} is missing"), "start OpenCode or run /honcho:setup; either installs it"),
        State::Different => SKILL.warning(
            format!("{path} is not this version's"),
            "start OpenCode, which replaces it and keeps an edited copy beside it",
        ),
    }
}

/// The major version of the `opencode` on `PATH`, if there is one and it answers.
fn generation() -> Option<u32> {
    let (answer, answered) = mpsc::channel();
    std::thread::spawn(move || {
        answer.send(Command::new("opencode").arg("--version").stdin(Stdio::null()).output())
    });
    let output = answered.recv_timeout(VERSION_WAIT).ok()?.ok()?;
    String::from_utf8_lossy(&output.stdout)
        .split(|c: char| !c.is_ascii_digit())
        .find_map(|digits| digits.parse().ok())
}

fn plugin(env: &Environment, ours: &[Entry], generation: Option<u32>) -> Finding {
    let within = |list| ours.iter().find(|entry| entry.list == list);
    let Some(entry) = within(List::Shared).or(within(List::SecondOnly)) else {
        let fix =
            "run `npm run register` in a checkout, or install from git or a tarball as docs/install.md shows";
        return PLUGIN.error(format!("{OURS} is not in any opencode.json that applies here"), fix);
    };
    let (registered, spec) = (format!("registered in {}", env.tilde(&entry.file)), &entry.spec);
    let for_tui = format!("add \"{spec}\" to \"plugin\" in the tui.json beside that file");
    match (generation, entry.list, within(List::Tui)) {
        (Some(1), List::SecondOnly, _) => PLUGIN.error(
            format!("{registered} under \"plugins\", which OpenCode 1.x ignores"),
            format!("move the entry to \"plugin\", and {for_tui}"),
        ),
        (None, List::SecondOnly, _) => PLUGIN.ok(format!("{registered}, for OpenCode 2.x")),
        (Some(1) | None, _, None) => PLUGIN.warning(
            format!("{registered} but not in tui.json, so OpenCode 1.x has no /honcho commands or footer"),
            format!("on 1.x, {for_tui}"),
        ),
        _ => PLUGIN.ok(registered),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Verdict::{Error, Ok, Warning};
    use super::List::{SecondOnly, Shared, Tui};
    use super::*;

    #[test]
    fn each_generation_needs_its_own_entries() {
        let env = Environment::new(std::collections::HashMap::new());
        for (lists, on_1, on_2) in [
            (&[][..], Error, Error),
            (&[Tui], Error, Error),
            (&[Shared], Warning, Ok),
            (&[Shared, Tui], Ok, Ok),
            (&[SecondOnly], Error, Ok),
            (&[SecondOnly, Tui], Error, Ok),
            (&[SecondOnly, Shared, Tui], Ok, Ok),
        ] {
            let entry = |list: &List| Entry {
                package: OURS,
                spec: OURS.into(),
                list: *list,
                file: "opencode.json".into(),
            };
            let entries: Vec<_> = lists.iter().map(entry).collect();
            let verdicts = [1, 2].map(|generation| plugin(&env, &entries, Some(generation)).verdict);
            assert_eq!(verdicts, [on_1, on_2], "{lists:?}");
        }
    }
}

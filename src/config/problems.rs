//! Things in the file that do not do what their writer probably meant.

use serde::Serialize;
use serde_json::Value;

use super::endpoint;
use super::error::Rule;
use super::kind::Kind;
use super::saved::{Saved, in_host};
use super::table::{SETTINGS, Setting, nearest};

/// Keys of our block that are read, though they name no setting.
const OTHER_HOST_KEYS: [&str; 5] = ["userPeer", "oauth", "endpoint", "environmentUrl", "schemaVersion"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub message: String,
    pub fix: String,
    /// Memory may be going somewhere that the user does not expect, so they are told unasked.
    #[serde(skip)]
    pub urgent: bool,
}

impl Problem {
    pub(super) fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into(), urgent: false }
    }

    pub(super) fn urgent(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { urgent: true, ..Self::new(message, fix) }
    }
}

/// The place where `setting` was probably meant to be given, and the rule that it breaks.
pub(super) fn near_miss(saved: Saved, setting: &Setting) -> Option<(String, Rule)> {
    let misspelt = misspelling(saved, setting)
        .map(|key| (key, format!("is not a setting; rename it to {}", setting.key)));
    misspelt.or_else(|| {
        let dotted = format!("hosts.opencode.{}", setting.key);
        let place = stray_blocks(saved).into_iter().find_map(|block| {
            let key = saved.keys(&block).find(|key| nearest(key, [setting.key]).is_some())?;
            Some(format!("{}.{key}", block.join(".")))
        });
        let place = place.or_else(|| saved.at(&[&dotted]).map(|_| dotted))?;
        Some((
            place,
            format!(r#"is not read; write it as {{"hosts": {{"opencode": {{"{}": …}}}}}}"#, setting.key),
        ))
    })
}

/// Places that were probably meant to be our block.
fn stray_blocks(saved: Saved<'_>) -> Vec<Vec<&str>> {
    let near = |parents: &[&str], word| saved.keys(parents).filter(move |key| nearest(key, [word]).is_some());
    let mut blocks: Vec<_> =
        near(&[], "opencode").chain(near(&[], "hosts.opencode")).map(|key| vec![key]).collect();
    for hosts in near(&[], "hosts") {
        blocks.push(vec![hosts]);
        blocks.extend(near(&[hosts], "opencode").map(|key| vec![hosts, key]));
    }
    blocks.retain(|block| *block != in_host(&[]));
    blocks
}

fn misspelling(saved: Saved, setting: &Setting) -> Option<String> {
    saved.locations(setting).into_iter().find_map(|location| {
        let (key, parents) = location.split_last().filter(|(key, _)| **key == setting.key)?;
        let found = saved.keys(parents).find(|found| found != key && nearest(found, [*key]).is_some())?;
        Some([parents, &[found]].concat().join("."))
    })
}

pub(super) fn in_file(saved: Saved, base_url: &str) -> Vec<Problem> {
    let mut problems: Vec<_> = saved.keys(&in_host(&[])).filter_map(|key| in_our_block(saved, key)).collect();
    problems.extend(saved.keys(&[]).filter_map(|key| at_root(saved, key)));
    for host in
        saved.keys(&["hosts"]).filter(|host| *host != "opencode" && nearest(host, ["opencode"]).is_some())
    {
        problems.push(Problem::new(format!("hosts.{host} is ignored"), "Rename it to opencode."));
    }
    problems.extend(in_values(saved));
    if let Some(grant) = saved.grant().filter(|grant| grant.host != base_url && !grant.shared) {
        problems.push(Problem::new(format!("the sign-in is for {} alone", grant.host), "Sign in again."));
    }
    problems
}

fn in_our_block(saved: Saved, key: &str) -> Option<Problem> {
    let known = || SETTINGS.iter().map(|setting| setting.key).chain(OTHER_HOST_KEYS);
    let fix = match key {
        "peerName" if saved.is_self_contained() => return None,
        "peerName" => "Rename it to userPeer, or move it to the root.".into(),
        _ if known().any(|known| known == key) => return None,
        _ => {
            nearest(key, known()).map_or_else(|| "Remove it.".into(), |near| format!("Rename it to {near}."))
        }
    };
    Some(Problem::new(format!("hosts.opencode.{key} is ignored"), fix))
}

/// The root is shared, so a key that is nothing like ours is another tool's.
fn at_root(saved: Saved, key: &str) -> Option<Problem> {
    let ours = SETTINGS.iter().map(|setting| setting.key).chain(["hosts", "opencode"]);
    let fix = match nearest(key, ours)? {
        "sessions" => return None,
        near @ ("apiKey" | "baseUrl" | "peerName" | "hosts") => {
            (near != key).then(|| format!("Rename it to {near}."))?
        }
        "opencode" => "Move it into hosts.".into(),
        near if saved.at(&in_host(&[near])).is_some() => return None,
        near => format!("To use it here, set hosts.opencode.{near}."),
    };
    // It may be another tool's, so it cannot pause memory.
    let urgent = matches!(key, "excludePaths" | "redactPatterns");
    Some(Problem { urgent, ..Problem::new(format!("{key} at the root is ignored"), fix) })
}

fn in_values(saved: Saved) -> Vec<Problem> {
    let mut problems = Vec::new();
    for setting in SETTINGS.iter().filter(|setting| !matches!(setting.kind, Kind::Switch | Kind::Patterns)) {
        for location in saved.locations(setting) {
            let Some(text) = saved.at(&location).and_then(Value::as_str) else { continue };
            let place = location.join(".");
            if setting.kind == Kind::Url {
                if endpoint::password(&saved.env.substitute(text)).is_some() {
                    problems.push(Problem::new(
                        format!("the password in {place} is not sent"),
                        "Use apiKey instead.",
                    ));
                }
            } else if let Some(name) = saved.env.first_unset(text) {
                let fix = format!("Set {name} where OpenCode starts, or write the value out.");
                problems.push(Problem::urgent(
                    format!("{place} uses the variable {name}, which is not set"),
                    fix,
                ));
            }
        }
    }
    problems
}

//! The changes that the model may not make without the user's say.

use serde_json::Value;

use super::change::holds_reference;
use super::choices::{PerTurn, RecallMode};
use super::kind::{Kind, items, plain};
use super::reading::Reading;
use super::settings::Settings;

/// A short phrase for each change that moves memory or loosens privacy. None holds a secret.
/// The file's own values are compared too: a variable that hides one today may be gone tomorrow.
pub fn sensitive_changes(before: &Settings, after: &Settings) -> Vec<String> {
    let pairs = before.readings.0.iter().zip(&after.readings.0);
    let mut phrases: Vec<_> =
        pairs.filter(|(old, new)| is_sensitive(old, new)).map(|(old, new)| phrase(old, new)).collect();
    match (before.offers_sign_in, after.offers_sign_in) {
        (false, true) => phrases.push("the credential to the saved sign-in".into()),
        (true, false) => phrases.push("the credential away from the saved sign-in".into()),
        _ => {}
    }
    let sends_prompts =
        |settings: &Settings| settings.per_turn != PerTurn::Off && settings.recall_mode != RecallMode::Tools;
    if !after.save_messages && !sends_prompts(before) && sends_prompts(after) {
        phrases.push("recall to send each prompt as a query".into());
    }
    phrases
}

fn is_sensitive(old: &Reading, new: &Reading) -> bool {
    // What a reference stands for can change, so gaining or losing one counts.
    let is_indirect = |reading: &Reading| reading.written.as_ref().is_some_and(holds_reference);
    let rewritten = old.written != new.written && new.setting.kind != Kind::Patterns;
    let values = [(&old.value, &new.value), (&old.unshadowed, &new.unshadowed)];
    match new.setting.key {
        _ if rewritten && is_indirect(new) => true,
        "apiKey" | "baseUrl" | "peerName" | "workspace" | "aiPeer" | "removeUserPrefix"
        | "localRetentionDays" | "sessions" => {
            values.iter().any(|(old, new)| old != new) || (rewritten && is_indirect(old))
        }
        "enabled" | "saveMessages" | "saveToolUse" | "shellApiKey" => {
            values.iter().any(|(old, new)| old != new && new.as_bool() == Some(true))
        }
        "excludePaths" | "redactPatterns" | "disabledTools" => !dropped(old, new).is_empty(),
        _ => false,
    }
}

fn dropped<'a>(old: &'a Reading, new: &Reading) -> Vec<&'a Value> {
    items(&old.value).iter().filter(|item| !items(&new.value).contains(item)).collect()
}

fn phrase(old: &Reading, new: &Reading) -> String {
    let key = new.setting.key;
    match (new.setting.kind, new.written.as_ref().filter(|written| holds_reference(written))) {
        (Kind::Key, _) if new.unshadowed.is_null() => format!("{key} to none"),
        (Kind::Key, _) => format!("{key} to another key"),
        // A pattern may spell out the secret that it hides.
        (Kind::Patterns, _) => format!("{key} to drop {} of your patterns", dropped(old, new).len()),
        (_, Some(_)) => format!("{key} to {}", new.saved_text().unwrap_or_else(|| "a variable".into())),
        (Kind::Folders | Kind::Tools, None) => {
            format!(
                "{key} to drop {}",
                dropped(old, new).into_iter().map(plain).collect::<Vec<_>>().join(" and ")
            )
        }
        _ => format!("{key} to {}", plain(&new.unshadowed)),
    }
}

//! What a change of settings would do, in words for the user to approve.

use serde_json::Value;

use super::change::holds_reference;
use super::kind::{Kind, items, plain};
use super::reading::Reading;
use super::settings::Settings;
use crate::text::count;

/// A short phrase for each setting that differs. None holds a secret.
/// The file's own values are compared too: a variable that hides one today may be gone tomorrow.
pub fn differences(before: &Settings, after: &Settings) -> Vec<String> {
    let pairs = before.readings.0.iter().zip(&after.readings.0);
    let mut phrases: Vec<_> =
        pairs.filter(|(old, new)| differs(old, new)).map(|(old, new)| phrase(old, new)).collect();
    match (before.offers_sign_in, after.offers_sign_in) {
        (false, true) => phrases.push("the credential to the saved sign-in".into()),
        (true, false) => phrases.push("the credential away from the saved sign-in".into()),
        _ => {}
    }
    phrases
}

fn differs(old: &Reading, new: &Reading) -> bool {
    old.written != new.written || old.value != new.value || old.unshadowed != new.unshadowed
}

/// The items of `list` that `other` lacks.
fn missing<'a>(list: &'a Reading, other: &Reading) -> Vec<&'a Value> {
    items(&list.value).iter().filter(|item| !items(&other.value).contains(item)).collect()
}

/// As in "to drop a and b, and add c".
fn list_phrase(old: &Reading, new: &Reading, name: impl Fn(Vec<&Value>) -> String) -> String {
    let edits = [("drop", missing(old, new)), ("add", missing(new, old))];
    let edits = edits.into_iter().filter(|(_, items)| !items.is_empty());
    let edits: Vec<_> = edits.map(|(verb, items)| format!("{verb} {}", name(items))).collect();
    let edits = if edits.is_empty() { "the same entries".into() } else { edits.join(", and ") };
    format!("{} to {edits}", new.setting.key)
}

fn phrase(old: &Reading, new: &Reading) -> String {
    let key = new.setting.key;
    match (new.setting.kind, new.written.as_ref().filter(|written| holds_reference(written))) {
        (Kind::Key, _) if new.unshadowed.is_null() => format!("{key} to none"),
        (Kind::Key, _) => format!("{key} to another key"),
        // A pattern may spell out the secret that it hides.
        (Kind::Patterns, _) => list_phrase(old, new, |patterns| count(patterns.len(), "pattern")),
        (_, Some(_)) => format!("{key} to {}", new.saved_text().unwrap_or_else(|| "a variable".into())),
        (Kind::Folders | Kind::Tools, None) => {
            list_phrase(old, new, |items| items.into_iter().map(plain).collect::<Vec<_>>().join(" and "))
        }
        _ => format!("{key} to {}", plain(&new.unshadowed)),
    }
}

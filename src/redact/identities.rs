//! A development password is often just the name of its user, its database or its service.

use super::name::{Kind, classify};
use super::slices::{line_before, trailing};
use super::tokens::{is_name_byte, segments};
use super::word_list::is_listed;
use super::{score, value_shape};

/// The last words of names that say who or what something is. Any other name may hide a password.
const IDENTITIES: &str = "bucket database db dbname host hostname image name namespace owner project realm schema service user username vhost";
const USER_FLAGS: &str = "-u -U";
const REACH: usize = 120;
const MOST_PLACES: usize = 64;

/// Whether `secret` is a plain word that `text` also gives as such a name.
pub fn is_given_openly(secret: &str, text: &str) -> bool {
    let is_open = |(at, _): (usize, &str)| {
        let (before, after) = (line_before(&text[..at], REACH), &text[at + secret.len()..]);
        let is_heading = before.trim().is_empty() && (after.starts_with(":\n") || after.starts_with(":\r"));
        let is_user_in_url = before.ends_with("://") && after.starts_with(':');
        !after.starts_with(char::is_alphanumeric)
            && (is_heading || is_user_in_url || ends_in_identity(before))
    };
    secret.chars().all(|c| c.is_alphabetic() || matches!(c, '-' | '_'))
        && !score::is_distinctive(value_shape::of(secret))
        && text.match_indices(secret).take(MOST_PLACES).any(is_open)
}

fn ends_in_identity(before: &str) -> bool {
    let registry =
        if before.ends_with('/') { trailing(before, |byte| is_name_byte(byte) || byte == b'/') } else { "" };
    let lead = before[..before.len() - registry.len()].trim_end_matches([' ', '"', '\'']);
    let assigned = lead.strip_suffix([':', '=']);
    let name = trailing(assigned.unwrap_or(lead).trim_end_matches([' ', '"', '\'']), is_name_byte);
    let last = segments(name).last().unwrap_or_default().to_ascii_lowercase();
    let is_identity = is_listed(IDENTITIES, &last) && (assigned.is_some() || name.starts_with("--"));
    (is_identity || is_listed(USER_FLAGS, name))
        && lead.len() < before.len() + usize::from(assigned.is_some())
        && (registry.is_empty() || last == "image")
        && segments(name).all(|word| classify(word, "") < Some(Kind::Key))
}

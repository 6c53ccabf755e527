//! Each row of the tables works on its own example.

use super::corpus::miss;
use super::report::rules_that_fire;
use super::template::{Filled, SEEDS, assert_none};
use crate::redact::tables::formats::FORMATS;
use crate::redact::tables::names::{CALLS, NAMES, PHRASES};
use crate::redact::tables::patterns::PATTERNS;
use crate::redact::tables::programs::{PROGRAMS, Place};
use crate::redact::{Redactor, name, shell};

/// Some other rule catching the example would hide a broken row.
fn fault((id, example): (&str, &str)) -> Option<String> {
    let fires = rules_that_fire(&Filled::new(example, 0).text).iter().any(|(rule, _)| *rule == id);
    miss(example, SEEDS).or((!fires).then(|| format!("{id} does not fire on {example:?}")))
}

#[test]
fn formats_patterns_and_calls_find_their_examples() {
    let rows = (FORMATS.iter().map(|row| (row.id, row.example)))
        .chain(PATTERNS.iter().map(|row| (row.id, row.example)))
        .chain(CALLS.iter().map(|row| (row.id, row.example)));
    assert_none(rows.filter_map(fault));
}

#[test]
fn programs_lose_their_credentials_when_pasted_and_when_run() {
    assert_none(PROGRAMS.iter().filter_map(|row| {
        let filled = Filled::new(row.example, 0);
        let note = shell::record(&filled.text, &Redactor::default());
        let shrinks =
            note.is_none_or(|note| note.contains("(arguments redacted)") && !filled.leaks_into(&note));
        let id = if matches!(row.place, Place::Input(_)) { "input" } else { row.id };
        fault((id, row.example)).or((!shrinks).then(|| format!("{} does not shrink", row.id)))
    }));
}

#[test]
fn names_have_their_kinds() {
    for row in NAMES {
        let (before, name) = row.example.split_at(row.example.rfind([' ', '?']).map_or(0, |at| at + 1));
        assert_eq!(name::classify(name, before), row.kind, "{}", row.id);
    }
    assert_none(PHRASES.iter().filter_map(|row| Some(format!("{}: {}", row.id, miss(row.example, SEEDS)?))));
}

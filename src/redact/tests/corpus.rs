//! The corpus in `__test__/cases/redaction`, and the test that the redactor gets all of it right.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::template::{Filled, SEEDS, assert_none};
use crate::redact::marker::MARKER;
use crate::redact::{Redacted, Redactor, shell};

type ByKind<Case> = BTreeMap<String, Vec<Case>>;

/// One file. Its texts are templates.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Batch {
    pub secrets: ByKind<String>,
    pub harmless: ByKind<String>,
    /// Texts with their exact redaction.
    rewritten: Vec<(String, String)>,
    /// Shell lines with their notes.
    commands: ByKind<(String, Option<String>)>,
    /// The secrets and harmless texts that the redactor is known to get wrong.
    pub wrong: Vec<String>,
}

impl Batch {
    pub fn read(path: &Path) -> Self {
        serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
    }

    pub fn all() -> Vec<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("__test__/cases/redaction");
        let batches: Vec<_> =
            folder.read_dir().unwrap().map(|file| Self::read(&file.unwrap().path())).collect();
        assert!(!batches.is_empty());
        batches
    }
}

/// Describes the first filling in which a secret survives, or which takes the lines around it along.
pub fn miss(template: &str, seeds: u64) -> Option<String> {
    let redactor = Redactor::default();
    (0..if template.contains("{{") { seeds } else { 1 }).find_map(|seed| {
        let filled = Filled::new(template, seed);
        let alone = redactor.text(&filled.text);
        let among = redactor.text(&format!("Have a look.\n{}\n\nThanks a lot.", filled.text));
        let is_right = |output: &str| !filled.leaks_into(output) && output.contains(MARKER);
        let keeps_rest = among.starts_with("Have a look.\n") && among.ends_with("\n\nThanks a lot.");
        let is_settled = redactor.text(&alone) == alone;
        (!(is_right(&alone) && is_right(&among) && keeps_rest && is_settled))
            .then(|| format!("{:?} became {:?}", filled.text, among.as_str()))
    })
}

fn false_alarm(template: &str) -> Option<String> {
    let text = Filled::new(template, 0).text;
    let output = Redactor::default().text(&text);
    (*output != text).then(|| format!("{text:?} became {:?}", output.as_str()))
}

/// A case that is listed as wrong has to be so, or the list would go stale.
fn check(cases: fn(&Batch) -> &ByKind<String>, fault: impl Fn(&str) -> Option<String>) {
    let batches = Batch::all();
    let cases =
        batches.iter().flat_map(|batch| cases(batch).values().flatten().map(move |case| (batch, case)));
    assert_none(cases.filter_map(|(batch, case)| match (fault(case), batch.wrong.contains(case)) {
        (None, true) => Some(format!("{case:?} is no longer wrong")),
        (Some(_), true) => None,
        (fault, false) => fault,
    }));
}

#[test]
fn secrets_are_caught() {
    check(|batch| &batch.secrets, |case| miss(case, SEEDS));
}

#[test]
fn harmless_texts_are_kept() {
    check(|batch| &batch.harmless, false_alarm);
}

fn differs(template: &str, expected: Option<&str>, run: impl Fn(&str) -> Option<Redacted>) -> Option<String> {
    (0..if template.contains("{{") { SEEDS } else { 1 }).find_map(|seed| {
        let input = Filled::new(template, seed).text;
        let output = run(&input);
        (output.as_deref() != expected).then(|| format!("{input:?} gave {output:?}"))
    })
}

#[test]
fn only_the_secret_goes() {
    let cases = Batch::all().into_iter().flat_map(|batch| batch.rewritten);
    let redact = |text: &str| Some(Redactor::default().text(text));
    assert_none(cases.filter_map(|(text, expected)| differs(&text, Some(&expected), redact)));
}

#[test]
fn commands_leave_their_notes() {
    let cases = Batch::all().into_iter().flat_map(|batch| batch.commands.into_values().flatten());
    let record = |line: &str| shell::record(line, &Redactor::default());
    assert_none(cases.filter_map(|(line, note)| differs(&line, note.as_deref(), record)));
}

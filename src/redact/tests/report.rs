//! Prints misses and false alarms, by kind and by rule.

use std::collections::BTreeMap;
use std::path::Path;

use super::corpus::Batch;
use super::template::Filled;
use crate::redact::candidates::{self, Sink};
use crate::redact::score::Source;
use crate::redact::slices::{before, head, tail};
use crate::redact::{Redacted, Redactor};

pub fn rules_that_fire(text: &str) -> Vec<(&'static str, &str)> {
    let mut sink = Sink::new(text, Source::Text);
    candidates::find(&mut sink);
    sink.secrets.into_iter().map(|(span, rule)| (rule, &text[span])).collect()
}

#[derive(Default)]
struct Report {
    /// Secrets, those missed, harmless texts, those altered.
    kinds: BTreeMap<String, [usize; 4]>,
    /// What it took from texts with a secret, and from harmless ones.
    rules: BTreeMap<&'static str, [usize; 2]>,
}

impl Report {
    fn secret(&mut self, kind: &str, template: &str) {
        let filled = Filled::new(template, 0);
        let output = Redactor::default().text(&filled.text);
        let is_missed = filled.leaks_into(&output);
        let counts = self.kinds.entry(kind.to_owned()).or_default();
        counts[0] += 1;
        counts[1] += usize::from(is_missed);
        for (rule, _) in rules_that_fire(&filled.text) {
            self.rules.entry(rule).or_default()[0] += 1;
        }
        if is_missed {
            println!("missed, {kind}: {:?}", output.as_str());
        }
    }

    fn harmless(&mut self, kind: &str, text: &str) {
        let found = rules_that_fire(text);
        let counts = self.kinds.entry(kind.to_owned()).or_default();
        counts[2] += 1;
        counts[3] += usize::from(!found.is_empty());
        for (rule, value) in found {
            self.rules.entry(rule).or_default()[1] += 1;
            println!("altered, {kind}, by {rule}: {:?} {:?}", tail(before(text, value), 50), head(value, 60));
        }
    }

    fn batch(&mut self, batch: &Batch) {
        for (kind, templates) in &batch.secrets {
            for template in templates {
                self.secret(kind, template);
            }
        }
        for (kind, templates) in &batch.harmless {
            for template in templates {
                self.harmless(kind, &Filled::new(template, 0).text);
            }
        }
    }

    /// Takes each text file as harmless messages of 2,000 characters, of the kind that its ending names.
    fn folder(&mut self, folder: &Path) {
        for file in walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()) {
            let Ok(content) = std::fs::read_to_string(&file) else { continue };
            let kind = file.extension().unwrap_or_default().to_string_lossy();
            Redacted(content).split(2_000).iter().for_each(|message| self.harmless(&kind, message));
        }
    }

    fn print(&self) {
        let total = [0, 1, 2, 3].map(|column| self.kinds.values().map(|counts| counts[column]).sum());
        assert!(total != [0; 4], "there is no text to score");
        println!("\n{:24} {:>9} {:>9}", "rule", "on secrets", "on harmless");
        for (rule, [right, wrong]) in &self.rules {
            println!("{rule:24} {right:10} {wrong:11}");
        }
        println!("\n{:24} {:>8} {:>8} {:>8} {:>8}", "kind", "secrets", "missed", "harmless", "altered");
        let rows = self.kinds.iter().map(|(kind, counts)| (kind.as_str(), *counts)).chain([("all", total)]);
        for (kind, [secrets, missed, harmless, altered]) in rows {
            println!("{kind:24} {secrets:8} {missed:8} {harmless:8} {altered:8}");
        }
    }
}

/// On the whole corpus, or on what `REDACT_CORPUS` names: one batch, or a folder of harmless files.
#[test]
#[ignore = "a report, for someone to read"]
fn redaction_report() {
    let mut report = Report::default();
    match std::env::var_os("REDACT_CORPUS").as_deref().map(Path::new) {
        Some(folder) if folder.is_dir() => report.folder(folder),
        Some(file) => report.batch(&Batch::read(file)),
        None => Batch::all().iter().for_each(|batch| report.batch(batch)),
    }
    report.print();
}

//! What an import has to say about the files that it read.

use super::report::{Row, Section, Tone};
use crate::import::sources::files::{Damage, FileNote, FileNotes};
use crate::text::count;

/// Months of history can hold hundreds of such files.
const MOST_NAMED: usize = 20;

pub fn sections(notes: &FileNotes) -> Vec<Section> {
    let line = |FileNote { path, cause }: &FileNote| format!("{path}: {cause}");
    let damage = |Damage { path, lines, first }: &Damage| {
        format!("{path}: {} skipped, from line {first}", count(*lines, "damaged line"))
    };
    let parts = [
        ("Skipped", Tone::Error, notes.skipped.iter().map(line).collect()),
        ("Damaged", Tone::Warning, first_few(notes.damaged.iter().map(damage))),
        ("No messages", Tone::Muted, first_few(notes.without_messages.iter().map(line))),
    ];
    let sections = parts.into_iter().filter(|(.., lines)| !lines.is_empty()).map(|(heading, tone, lines)| {
        Section::new(heading, lines.into_iter().map(|text| Row::note(text).tone(tone)).collect())
    });
    sections.collect()
}

fn first_few(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_NAMED);
    let rest = (more > 0).then(|| format!("and {more} more, which `opencode-honcho import --json` lists"));
    lines.take(MOST_NAMED).chain(rest).collect()
}

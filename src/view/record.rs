//! One fact or message, as rows to read.

use super::report::{Report, Row, Section, Tone};
use crate::clock;
use crate::fact::Scope;
use crate::memory::record::Record;
use crate::memory::search::FoundConclusion;
use crate::text::shortened;

const SOURCE_CHARS: usize = 240;

pub fn day(time: &str) -> String {
    clock::parse(time).map(clock::day).unwrap_or_default()
}

/// Its date, where it holds, and whether it is pinned.
pub fn standing(fact: &FoundConclusion) -> String {
    let place = match (fact.scope, &fact.project) {
        (Scope::Project, None) => "only in this project".into(),
        (Scope::Project, Some(name)) => format!("only in {name}"),
        (Scope::User, None) => "in every project".into(),
        (Scope::User, Some(name)) => format!("in every project, learnt in {name}"),
    };
    format!("{}, {place}{}", day(&fact.created_at), if fact.pinned { ", pinned" } else { "" })
}

pub fn describe(record: &Record) -> Report {
    let (mut title, mut rows) = (String::new(), Vec::new());
    if let Some(fact) = &record.conclusion {
        title = format!("Conclusion {}", fact.id);
        rows.extend([Row::note(&*fact.content), Row::note(standing(fact)).tone(Tone::Muted)]);
    }
    if let Some(message) = &record.message {
        title = format!("Message {}", message.id);
        let origin = format!("{}, by {}", day(&message.created_at), message.peer_id);
        rows.extend([Row::note(&*message.content), Row::note(origin).tone(Tone::Muted)]);
    }
    rows.extend((!record.files.is_empty()).then(|| Row::new("Files", record.files.join(", "))));
    rows.extend(record.replaced_by.iter().map(|id| Row::new("Replaced by", id).tone(Tone::Warning)));
    let mut source: Vec<_> = record
        .source
        .iter()
        .map(|said| Row::new(&said.peer_id, shortened(&said.content, SOURCE_CHARS)))
        .collect();
    if source.is_empty() {
        let origin = if record.derived {
            "Honcho has it, derived from your messages or saved elsewhere."
        } else {
            "It was not saved in a turn that this machine has."
        };
        source.push(Row::note(origin).tone(Tone::Muted));
    }
    Report { title, sections: vec![rows.into(), Section::new("Source", source)] }
}

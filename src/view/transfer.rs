//! What came from another machine, in words.

use super::import::counts;
use super::report::{Report, Row, Section, Tone};
use crate::import::summary::Summary;
use crate::import::transfer::Transfer;
use crate::text::sentence;

pub fn restored(transferred: &Transfer) -> Section {
    Section::new("From the export", rows(transferred))
}

fn rows(transferred: &Transfer) -> Vec<Row> {
    vec![
        Row::new("Messages", counts(transferred.messages)),
        Row::new("Conclusions", counts(transferred.conclusions)),
    ]
}

pub fn pulled(summary: &Summary, transferred: &Transfer) -> Report {
    let (title, note) = match (&summary.stopped, summary.dry_run) {
        (Some(cause), _) => {
            let text = format!("{} Import again to go on from there.", sentence(cause));
            ("Import stopped", Row::note(text).tone(Tone::Error))
        }
        (None, true) => ("Import preview: nothing has been stored", Row::note("Nothing is sent to Honcho.")),
        (None, false) => ("Brought down from Honcho", Row::note("Nothing was sent to Honcho.")),
    };
    let projects = summary
        .projects
        .iter()
        .map(|project| Row::note(format!("{}: {}", project.path, counts(project.tally.messages))));
    let mut sections = vec![[rows(transferred), vec![note]].concat().into()];
    sections.extend(
        (!summary.projects.is_empty()).then(|| Section::new("Messages by project", projects.collect())),
    );
    Report { title: title.into(), sections }
}

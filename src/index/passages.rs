//! Indexes one message or fact: its passages, their terms, and the rules that it states.

use rusqlite::{Connection, Result};

use crate::store::passages::{self, Holds, NewPassage, Source};
use crate::store::rules::{self, StatedRule};
use crate::text::terms::Terms;
use crate::text::{self, cues, prose};

pub fn add(db: &Connection, source: &Source, content: &str) -> Result<()> {
    let (typed, stated) = if source.is_prompt {
        (prose::typed(content), text::rules::find(content))
    } else {
        Default::default()
    };
    let passage = |span: std::ops::Range<usize>| {
        let tells = |line: &std::ops::Range<usize>| {
            let within = line.start.max(span.start)..line.end.min(span.end);
            !within.is_empty() && cues::has_statement(&content[within])
        };
        let is_statement = source.holds == Holds::Facts
            || stated.iter().any(|rule| span.contains(&rule.sentence.start))
            || typed.iter().any(tells);
        NewPassage { is_statement, terms: Terms::of(&content[span.clone()]), span }
    };
    let passages: Vec<_> = text::passages::passages(content).into_iter().map(passage).collect();
    let partition = passages::add(db, source, &passages)?;
    let removals = if source.is_prompt { text::rules::removals(content) } else { Vec::new() };
    let removals = removals
        .into_iter()
        .filter(|(span, _)| stated.iter().all(|rule| !rule.context.contains(&span.start)));
    let removals = removals.map(|(span, rejected)| (span, 0, true, Terms::of(&rejected)));
    let rules = stated.iter().map(|rule| {
        (rule.context.clone(), rule.strength, rule.is_change, Terms::of(&content[rule.sentence.clone()]))
    });
    for (span, strength, is_change, Terms { stems, .. }) in rules.chain(removals) {
        if strength > 0 || !stems.is_empty() {
            rules::add(
                db,
                partition,
                source,
                &StatedRule { message: source.id, span, strength, is_change, stems },
            )?;
        }
    }
    Ok(())
}

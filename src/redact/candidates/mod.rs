//! The finders. Each proposes values with a name and a tie, and leaves the judgement to the scorer.
//!
//! None calls another. Each looks a bounded way from its cue, or skips what it has read.

mod assignments;
mod blocks;
mod calls;
mod commands;
mod cues;
mod formats;
mod links;
mod nearby;
mod patterns;
mod sentences;
mod sink;
mod structure;

pub use sink::Sink;

use super::slices::{Spans, span_of};
use super::tokens::tokens;

const SHORTEST_TOKEN: usize = 6;

/// Runs every finder on the sink's text.
pub fn find(sink: &mut Sink<'_>) {
    let text = sink.text;
    let cues::Cues { mentions, windows, programs, links } = cues::find(text);
    // Certificates and links are full of what is random but public.
    let public = [blocks::find(sink), links::find(&links, sink)];
    patterns::find(&windows, sink);
    commands::find(&programs, sink);
    for mention in &mentions {
        // A name inside a value that was taken is part of that value.
        if sink.has_taken(mention.span.start) {
            continue;
        }
        let name = mention.name(text);
        structure::find(name, sink);
        calls::find(name, sink);
        if !assignments::find(name, sink) {
            sentences::find(name, sink);
        }
    }
    let (mut formats_read, mut nearby_read) = (0, 0);
    for token in tokens(text, SHORTEST_TOKEN) {
        formats::find(token, &mut formats_read, sink);
        if nearby::stands_out(token) {
            links::find_bare_login(token, sink);
            let start = span_of(text, token.text).start;
            if formats_read <= start && !public.iter().any(|spans| covers(spans, start)) {
                nearby::find(token, &mentions, &mut nearby_read, sink);
            }
        }
    }
}

fn covers(sorted: &Spans, position: usize) -> bool {
    sorted.get(sorted.partition_point(|span| span.end <= position)).is_some_and(|span| span.start <= position)
}

//! The finders. Each proposes values with a name and a tie, and leaves the judgement to the scorer.
//!
//! None calls another. Each looks a bounded way from its cue, or skips what it has read.

mod assignments;
mod blocks;
mod calls;
mod commands;
mod cues;
mod encoded;
mod formats;
mod links;
mod nearby;
mod patterns;
mod sentences;
mod sink;
mod structure;

pub use sink::Sink;

use super::score::Source;
use super::slices::{Spans, span_of};
use super::tokens::tokens;

const SHORTEST_TOKEN: usize = 6;

/// Runs every finder on the sink's text.
pub fn find(sink: &mut Sink<'_>) {
    let text = sink.text;
    let cues::Cues { mentions, windows, prefixes, programs, links } = cues::find(text);
    let odd_tokens: Vec<_> =
        tokens(text, SHORTEST_TOKEN).filter(|token| nearby::stands_out(*token)).collect();
    // These are full of what is random but public.
    let (files, armour) = (encoded::find(&odd_tokens, sink, holds_secret), blocks::find(sink));
    let links = links::find(&links, sink);
    for (format, prefix) in prefixes.into_iter().filter(|(_, prefix)| !covers(&files, prefix.start)) {
        formats::find(format, prefix, sink);
    }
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
    let (public, mut read) = ([files, armour, links], 0);
    for token in odd_tokens {
        if !public.iter().any(|spans| covers(spans, span_of(text, token.text).start)) {
            links::find_bare_login(token, sink);
            nearby::find(token, &mentions, &mut read, sink);
        }
    }
}

fn holds_secret(text: &str) -> bool {
    let mut sink = Sink::new(text, Source::Text);
    find(&mut sink);
    !sink.secrets.is_empty()
}

fn covers(sorted: &Spans, position: usize) -> bool {
    sorted.get(sorted.partition_point(|span| span.end <= position)).is_some_and(|span| span.start <= position)
}

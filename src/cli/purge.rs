//! `purge`.

use serde_json::json;

use super::{Exit, Invocation, Result, input, output};
use crate::memory::purge::purge;
use crate::store::purge::{self as stored, Contents};
use crate::text::count;
use crate::view::report::{Report, Row, Tone};

/// It needs no settings, so it works while memory is off or paused.
pub async fn run(invocation: &Invocation, yes: bool) -> Result {
    let services = &invocation.engine.loader.services;
    let (store, env) = (&services.store, services.config.env());
    let exists = store.path().exists();
    let contents = if exists { store.read(stored::contents).await? } else { Contents::default() };
    let (what, unsent) = (describe(contents), contents.unsent);
    if !yes {
        let whole = format!("This deletes {what}, of every project, from {}.", env.tilde(store.path()));
        let loss = format!(
            "{unsent} of them never reached Honcho. `opencode-honcho flush` sends what is waiting, and \
             `opencode-honcho export` makes a copy."
        );
        let loss =
            if unsent == 0 { Row::note("Nothing is unsent.") } else { Row::note(loss).tone(Tone::Warning) };
        output::preview(&Report {
            title: String::new(),
            sections: vec![vec![Row::note(whole), loss].into()],
        });
        input::confirm("Delete?")?;
    }
    if exists {
        purge(store, contents).await?;
    }
    let kept = "Honcho's memory and OpenCode's history are untouched. Ids, project paths, the list of \
                forgotten facts and hashes of replaced ones stay, so that nothing is sent twice or comes back.";
    let mut rows = vec![
        Row::note(format!("Deleted {what}, {unsent} of them unsent.")),
        Row::note(kept).tone(Tone::Muted),
    ];
    let damaged: Vec<_> = store.set_aside_files().iter().map(|file| env.tilde(file)).collect();
    rows.extend(damaged.iter().map(|file| {
        Row::note(format!("{file} is a corrupt earlier store that may hold text. Delete it yourself."))
            .tone(Tone::Warning)
    }));
    invocation.out.rows(&json!({ "ok": true, "deleted": contents, "corruptStores": damaged }), rows)?;
    Ok(Exit::Done)
}

pub fn describe(Contents { messages, conclusions, .. }: Contents) -> String {
    format!("{} and {}", count(messages as usize, "message"), count(conclusions as usize, "conclusion"))
}

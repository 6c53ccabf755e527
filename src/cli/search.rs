//! `search`.

use serde_json::json;

use super::{Exit, Failure, Invocation, Result, arguments, output};
use crate::context::consent::Use;
use crate::memory::Author;
use crate::memory::search::{Reach, Search};
use crate::view::record;
use crate::view::report::{Report, Row, Section, Tone};
use crate::{clock, index};

pub async fn run(invocation: &Invocation, arguments: &arguments::Search) -> Result {
    let memory = invocation.memory()?;
    let reach = match (arguments.session, arguments.project) {
        (true, _) => Reach::Session,
        (_, true) => Reach::Project,
        _ => Reach::Workspace,
    };
    let period = clock::period(arguments.since.as_deref(), arguments.until.as_deref())
        .map_err(|rule| Failure::new(Exit::Usage, rule))?;
    let search = Search {
        reach,
        limit: arguments.limit.into(),
        period,
        ..Search::new(&arguments.query.join(" "), Author::User)
    };
    let context = &memory.context;
    if context.allows(Use::Recall).is_ok() {
        // A command has no background in which to finish the index. The search reports a store that fails.
        let _ = index::catch_up(context.store()).await;
    }
    let found = if arguments.replaced {
        memory.replaced(search.limit).await?
    } else {
        memory.search(&search).await?
    };
    let failed = context.honcho.is_some() && found.note.is_some();

    let conclusions = found.conclusions.iter().flat_map(|found| {
        [Row::new(&found.id, &*found.content), Row::new("", record::standing(found)).tone(Tone::Muted)]
    });
    let messages = found.items.iter().flat_map(|found| {
        let origin = format!("{}, {}, {}", found.peer_id, record::day(&found.created_at), found.session_id);
        [Row::new(&found.id, &*found.content), Row::new("", origin).tone(Tone::Muted)]
    });
    let mut sections = vec![
        Section::new("Conclusions", conclusions.collect()),
        Section::new("Messages", messages.collect()),
    ];
    sections.retain(|section| !section.rows.is_empty());
    if sections.is_empty() {
        sections.push(
            vec![Row::note(if failed { "Nothing was found on this machine." } else { "Nothing was found." })]
                .into(),
        );
    }
    let mut value = json!(found);
    value["ok"] = (!failed).into();
    invocation.out.result(&value, &Report { title: String::new(), sections })?;
    if let Some(note) = found.note.filter(|_| failed && !invocation.out.json) {
        output::note(&output::for_shell(&note));
    }
    Ok(found.failure.filter(|_| failed).map_or(Exit::Done, |error| Failure::from(error).exit))
}

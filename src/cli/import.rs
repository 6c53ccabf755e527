//! `import`: history from OpenCode's export files.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::stream;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::{Exit, Failure, Invocation, Result, output};
use crate::import::selection::Selection;
use crate::import::sources::opencode::exports::{Exports, Skipped};
use crate::import::summary::Summary;
use crate::import::{Confirmed, Import, ImportRequest, Stop};
use crate::text::printable;
use crate::view::import as wording;
use crate::view::report::{Row, Section, Tone};

/// The import that Ctrl-C cancels. Ending the process instead would leave messages in the queue.
static UPLOADING: Mutex<Option<CancellationToken>> = Mutex::new(None);

#[derive(clap::Args)]
pub struct Arguments {
    /// Files from `opencode export` (2.x: `opencode session export`), or folders of them.
    /// With none, only what this machine has kept to itself is imported
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Import. Without it, this is a dry run
    #[arg(long, short)]
    yes: bool,
    /// Only the chats of the project in this directory
    #[arg(long, value_name = "DIRECTORY")]
    project: Option<PathBuf>,
    /// Only messages from this day on: 2026-01-31, or 30d for 30 days ago
    #[arg(long, value_name = "DAY")]
    since: Option<String>,
    /// Only messages up to the end of this day
    #[arg(long, value_name = "DAY")]
    until: Option<String>,
    /// Also copy the conclusions that only the other observationMode has
    #[arg(long)]
    copy_conclusions: bool,
}

#[derive(Serialize)]
struct Outcome<'a> {
    ok: bool,
    #[serde(flatten)]
    summary: &'a Summary,
    skipped: &'a [Skipped],
}

/// Says whether there was an upload to cancel.
pub fn interrupt() -> bool {
    UPLOADING.lock().take().inspect(CancellationToken::cancel).is_some()
}

pub(super) async fn run(invocation: &Invocation, arguments: Arguments) -> Result {
    let Arguments { paths, yes, project, since, until, copy_conclusions } = arguments;
    let selection = Selection { project, since, until };
    // What is wrong with the settings or the days is said before any file is read.
    let is_local = invocation.memory()?.context.honcho.is_none();
    selection.period(crate::clock::now())?;
    let exports = Exports::find(&paths);
    if exports.is_empty() && (is_local || !paths.is_empty()) {
        let fault =
            if paths.is_empty() { "there is nothing to import" } else { "there is no file in those folders" };
        return Err(Failure::new(
            Exit::Usage,
            format!("{fault}; name the files that `opencode export` wrote"),
        ));
    }
    let mut summary = pass(invocation, &exports, &selection, None).await?;
    if yes && summary.stopped.is_none() {
        if !invocation.out.json {
            output::preview(&wording::report(&summary));
        }
        summary = pass(invocation, &exports, &selection, Some(summary.confirm(copy_conclusions))).await?;
    }
    let mut report = wording::report(&summary);
    output::reword_for_shell(&mut report);
    if paths.is_empty() {
        let note = "No export file was named, so this covers only what this machine has kept to itself.";
        report.sections.push(vec![Row::note(note)].into());
    }
    if !exports.skipped.is_empty() {
        let rows = exports
            .skipped
            .iter()
            .map(|Skipped { path, cause }| Row::note(format!("{path}: {cause}")).tone(Tone::Error));
        report.sections.push(Section::new("Skipped", rows.collect()));
    }
    if summary.dry_run && summary.stopped.is_none() {
        let copy = if summary.conclusions.in_other_mode > 0 {
            ", and --copy-conclusions for the other mode's"
        } else {
            ""
        };
        report
            .sections
            .push(vec![Row::note(format!("This was a dry run. Add --yes to import{copy}."))].into());
    }
    let ok = summary.stopped.is_none() && summary.failures.is_empty() && exports.skipped.is_empty();
    invocation.out.result(&Outcome { ok, summary: &summary, skipped: &exports.skipped }, &report)?;
    Ok(match summary.stopped {
        None if ok => Exit::Done,
        None | Some(Stop::Cancelled) => Exit::Failed,
        Some(Stop::Moved) => Exit::Settings,
        Some(Stop::Stalled(_)) => Exit::Unreachable,
        Some(Stop::Memory(error)) => Failure::from(error).exit,
    })
}

async fn pass(
    invocation: &Invocation,
    exports: &Exports,
    selection: &Selection,
    confirmed: Option<Confirmed>,
) -> Result<Summary> {
    let (engine, is_real) = (&invocation.engine, confirmed.is_some());
    let request = ImportRequest {
        chats: exports.heads(),
        templates: Vec::new(),
        selection: selection.clone(),
        confirmed,
    };
    let import = Import::new(engine.loader.clone(), engine.sender.clone(), request).await?;
    *UPLOADING.lock() = is_real.then(|| import.canceller());
    // It draws only on a terminal.
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid"));
    let progress = import.progress();
    let draw = async {
        loop {
            let now = progress.borrow().clone();
            let (done, total) = now.fraction();
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(printable(&now.text()));
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let chats = stream::iter(import.wanted().into_iter().map(|chat| exports.read(&chat)));
    let summary = tokio::select! {
        summary = import.run(chats) => summary,
        never = draw => never,
    };
    bar.finish_and_clear();
    Ok(summary)
}

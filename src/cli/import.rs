//! `import`: history from files, or from Honcho.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{Exit, Failure, Invocation, Result, output};
use crate::import::selection::Selection;
use crate::import::sources::agents::Agent;
use crate::import::sources::files::{FileNotes, Files};
use crate::import::summary::Summary;
use crate::import::transfer::Transfer;
use crate::import::transfer::pull::Pull;
use crate::import::transfer::restore::restore;
use crate::import::{Confirmed, Import, ImportRequest, Stop};
use crate::text::printable;
use crate::view::import as wording;
use crate::view::report::Row;
use crate::view::{import_files, transfer};

const DRY_RUN: &str = "This was a dry run. Add --yes to import";

/// The import that Ctrl-C cancels. Ending the process instead would leave messages in the queue.
static UPLOADING: Mutex<Option<CancellationToken>> = Mutex::new(None);

#[derive(clap::Args)]
pub struct Arguments {
    /// Chats of Claude Code, Codex or pi, files from `opencode export` or from our
    /// `export --json`, or folders of any of those.
    /// With none, only what this machine has kept to itself is imported
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also the history that this program keeps
    #[arg(long, value_name = "SOURCE", value_delimiter = ',')]
    from: Vec<Source>,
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
    /// First check Honcho for all that it was sent before, and send again what it has lost
    #[arg(long, conflicts_with_all = ["project", "since", "until"])]
    refill: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Source {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Pi,
    /// Your messages and conclusions in Honcho, to this machine
    Honcho,
}

impl Source {
    fn agent(self) -> Option<Agent> {
        match self {
            Self::Claude => Some(Agent::Claude),
            Self::Codex => Some(Agent::Codex),
            Self::Pi => Some(Agent::Pi),
            Self::Honcho => None,
        }
    }
}

#[derive(Serialize)]
struct Outcome<'a> {
    ok: bool,
    #[serde(flatten)]
    summary: &'a Summary,
    #[serde(flatten)]
    files: &'a FileNotes,
    #[serde(skip_serializing_if = "Option::is_none")]
    refill: Option<super::refill::Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    carried: Option<&'a Transfer>,
}

/// Says whether there was an upload to cancel.
pub fn interrupt() -> bool {
    UPLOADING.lock().take().inspect(CancellationToken::cancel).is_some()
}

pub(super) async fn run(invocation: &Invocation, arguments: Arguments) -> Result {
    let Arguments { mut paths, from, yes, project, since, until, copy_conclusions, refill } = arguments;
    let selection = Selection { project, since, until };
    // What is wrong with the settings or the days is said before any file is read.
    let context = invocation.memory()?.context;
    selection.period(crate::clock::now())?;
    let env = context.services.config.env();
    let agents: Vec<_> = from.iter().filter_map(|source| source.agent()).collect();
    if agents.len() < from.len() {
        if !paths.is_empty() || !agents.is_empty() || refill {
            return Err(Failure::new(
                Exit::Usage,
                "--from honcho takes no other source; import those by themselves",
            ));
        }
        return pull(invocation, &selection, !yes).await;
    }
    for agent in agents {
        paths.extend(agent.history(env).map_err(|missing| Failure::new(Exit::Usage, missing))?);
    }
    let bar = progress_bar();
    let report = |done, total| show(&bar, (done, total), &format!("{done} of {total} files read"));
    let files = Arc::new(Files::find(paths.clone(), &context, report).await);
    bar.finish_and_clear();
    if files.is_empty() && (context.honcho.is_none() || !paths.is_empty()) {
        let fault =
            if paths.is_empty() { "there is nothing to import" } else { "there is no file in those folders" };
        return Err(Failure::new(
            Exit::Usage,
            format!("{fault}; name the files that `opencode export` wrote, or another agent with --from"),
        ));
    }
    let refill = if refill { Some(super::refill::run(invocation, yes).await?) } else { None };
    let restored = restore(&context, &files.restorable, &selection, !yes).await?;
    let mut summary = pass(invocation, &files, &selection, None).await?;
    if yes && summary.stopped.is_none() {
        // An export is restored by now, and a preview would say that nothing is new.
        if !invocation.out.json && files.restorable.is_empty() {
            output::preview(&wording::report(&summary));
        }
        summary = pass(invocation, &files, &selection, Some(summary.confirm(copy_conclusions))).await?;
    }
    restored.add_to(&mut summary);
    let restored = Some(&restored).filter(|_| !files.restorable.is_empty());
    let mut report = wording::report(&summary);
    report.sections.extend(refill.as_ref().map(super::refill::Outcome::section));
    report.sections.extend(restored.map(transfer::restored));
    output::reword_for_shell(&mut report);
    if paths.is_empty() {
        let note = "No export file was named, so this covers only what this machine has kept to itself.";
        report.sections.push(vec![Row::note(note)].into());
    }
    report.sections.extend(import_files::sections(&files.notes));
    if summary.dry_run && summary.stopped.is_none() {
        let copy = if summary.conclusions.in_other_mode > 0 {
            ", and --copy-conclusions for the other mode's"
        } else {
            ""
        };
        report.sections.push(vec![Row::note(format!("{DRY_RUN}{copy}."))].into());
    }
    let is_waiting = refill.as_ref().is_some_and(super::refill::Outcome::is_waiting);
    let ok = !is_waiting
        && summary.stopped.is_none()
        && summary.failures.is_empty()
        && files.notes.skipped.is_empty();
    invocation.out.result(
        &Outcome { ok, summary: &summary, files: &files.notes, refill, carried: restored },
        &report,
    )?;
    Ok(if is_waiting && summary.stopped.is_none() { Exit::Waiting } else { exit(summary.stopped, ok) })
}

/// `--from honcho`.
async fn pull(invocation: &Invocation, selection: &Selection, is_dry: bool) -> Result {
    let (pull, bar) = (Pull::new(invocation.memory()?.context, selection, is_dry)?, progress_bar());
    let outcome = pull
        .everything(|done, total| show(&bar, (done, total), &format!("{done} of {total} sessions read")))
        .await;
    bar.finish_and_clear();
    let (summary, transferred) = pull.into_summary(outcome);
    let (mut report, ok) = (transfer::pulled(&summary, &transferred), summary.stopped.is_none());
    report.sections.extend((is_dry && ok).then(|| vec![Row::note(format!("{DRY_RUN}."))].into()));
    let mut result = json!(summary);
    (result["ok"], result["carried"]) = (ok.into(), json!(transferred));
    invocation.out.result(&result, &report)?;
    Ok(exit(summary.stopped, ok))
}

fn exit(stopped: Option<Stop>, ok: bool) -> Exit {
    match stopped {
        None if ok => Exit::Done,
        None | Some(Stop::Cancelled) => Exit::Failed,
        Some(Stop::Moved) => Exit::Settings,
        Some(Stop::Stalled(_)) => Exit::Unreachable,
        Some(Stop::Memory(error)) => Failure::from(error).exit,
    }
}

async fn pass(
    invocation: &Invocation,
    files: &Arc<Files>,
    selection: &Selection,
    confirmed: Option<Confirmed>,
) -> Result<Summary> {
    let (engine, is_real) = (&invocation.engine, confirmed.is_some());
    let request = ImportRequest {
        chats: files.heads(),
        templates: Vec::new(),
        selection: selection.clone(),
        confirmed,
    };
    let import = Import::new(engine.loader.clone(), engine.sender.clone(), request).await?;
    *UPLOADING.lock() = is_real.then(|| import.canceller());
    let bar = progress_bar();
    let progress = import.progress();
    let draw = async {
        loop {
            let now = progress.borrow().clone();
            show(&bar, now.fraction(), &now.text());
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let chats = files.clone().stream(import.wanted()).boxed();
    let summary = tokio::select! {
        summary = import.run(chats) => summary,
        never = draw => never,
    };
    bar.finish_and_clear();
    Ok(summary)
}

/// It draws only on a terminal.
fn progress_bar() -> ProgressBar {
    ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid"))
}

fn show(bar: &ProgressBar, (done, total): (usize, usize), text: &str) {
    bar.set_length(total as u64);
    bar.set_position(done as u64);
    bar.set_message(printable(text));
}

//! The import dialog's side of an import. The run goes on in the background, and every request is
//! brief: it hands over the chats that were asked for, and gets the progress and the next ids.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::context::{ContextLoader, ProjectContext};
use crate::import::progress::Progress;
use crate::import::selection::Selection;
use crate::import::sources::agents::Agent;
use crate::import::sources::files::Files;
use crate::import::sources::opencode::transcript::Transcript;
use crate::import::summary::Summary;
use crate::import::transfer::pull::Pull;
use crate::import::{Import, ImportRequest};
use crate::memory::{MemoryError, Result};
use crate::sender::Sender;
use crate::text::printable;
use crate::view::import as wording;
use crate::view::report::Report;
use crate::view::{import_files, transfer};

const LONGEST_STEP: Duration = Duration::from_millis(200);
/// A run whose dialog has been silent this long gives way to a new one.
const SILENCE: Duration = Duration::from_secs(5);
/// And after this long it ends by itself.
const ABANDONED: Duration = Duration::from_mins(5);
/// A page holds about this many messages, going by the chats before it.
const PAGE_MESSAGES: usize = 1_000;
const PAGE_CHATS: usize = 16;

type Page = Vec<std::result::Result<Transcript, String>>;

#[derive(Deserialize)]
pub struct Step {
    run: u32,
    /// Each in the form of an export, or `{error}`.
    chats: Vec<Value>,
    cancel: bool,
}

#[derive(Serialize)]
pub struct Answer {
    run: u32,
    text: String,
    wanted: Vec<String>,
    /// Set once the run has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Value>,
}

struct Run {
    id: u32,
    /// `None` when the dialog hands over OpenCode's chats.
    files: Option<Arc<Files>>,
    unasked: VecDeque<String>,
    page_size: usize,
    pages: mpsc::Sender<Page>,
    progress: watch::Receiver<Progress>,
    task: JoinHandle<Option<Summary>>,
    /// Dropping it cancels the run.
    alive: Option<DropGuard>,
    heard_at: Instant,
}

#[derive(Default)]
pub struct Imports {
    current: Mutex<Option<Run>>,
    /// Kept from the first preview until the import itself.
    found: parking_lot::Mutex<Option<(Agent, Arc<Files>)>>,
}

pub fn sources(loader: &ContextLoader) -> Vec<Value> {
    let agents = Agent::found(loader.services.config.env()).into_iter();
    agents.map(|agent| json!({ "title": agent.name(), "value": agent })).collect()
}

pub async fn pull(context: Arc<ProjectContext>) -> Result<Report> {
    let pull = Pull::new(context, &Selection::default(), false)?;
    let outcome = pull.everything(|_, _| {}).await;
    let (summary, transferred) = pull.into_summary(outcome);
    Ok(transfer::pulled(&summary, &transferred))
}

fn interrupted() -> MemoryError {
    MemoryError::Invalid("the import was interrupted; /honcho:import goes on from where it stopped".into())
}

impl Imports {
    pub async fn find(&self, context: Arc<ProjectContext>, agent: Agent) -> Result<()> {
        let folders = agent.history(context.services.config.env()).map_err(MemoryError::Invalid)?;
        let files = Files::find(folders, &context, |_, _| {}).await;
        *self.found.lock() = Some((agent, Arc::new(files)));
        Ok(())
    }

    /// `stop` ends the run as a kill would, since the engine's sender and store end with it.
    pub async fn start(
        &self,
        loader: Arc<ContextLoader>,
        sender: Arc<Sender>,
        from: Option<Agent>,
        mut request: ImportRequest,
        stop: &CancellationToken,
    ) -> Result<Answer> {
        let mut current = self.current.lock().await;
        if let Some(Run { alive, task, .. }) =
            current.take_if(|run| run.heard_at.elapsed() > SILENCE || run.alive.is_none())
        {
            drop(alive);
            // It withdraws every import's messages as it ends.
            drop(task.await);
        }
        if current.is_some() {
            return Err(MemoryError::Invalid(
                "an import is running in another window; let it finish, or cancel it there".into(),
            ));
        }
        let found =
            || self.found.lock().clone().filter(|(agent, _)| Some(*agent) == from).ok_or_else(interrupted);
        let files = from.map(|_| found()).transpose()?.map(|(_, files)| files);
        if let Some(files) = &files {
            request.chats = files.heads();
            self.found.lock().take_if(|_| request.confirmed.is_some());
        }
        let import = Import::new(loader, sender, request).await?;
        let (pages, inbox) = mpsc::channel(1);
        let chats = stream::unfold(inbox, |mut inbox| async {
            Some((stream::iter(timeout(ABANDONED, inbox.recv()).await.ok()??), inbox))
        });
        let (chats, unasked) = match files.clone() {
            Some(files) => (files.stream(import.wanted()).boxed(), VecDeque::new()),
            None => (chats.flatten().boxed(), import.wanted().into()),
        };
        let run = current.insert(Run {
            id: fastrand::u32(..),
            files,
            unasked,
            page_size: 2,
            pages,
            progress: import.progress(),
            alive: Some(import.canceller().drop_guard()),
            heard_at: Instant::now(),
            task: tokio::spawn(stop.clone().run_until_cancelled_owned(import.run(chats))),
        });
        Ok(run.answer(Vec::new(), None))
    }

    pub async fn step(&self, Step { run: id, chats, cancel }: Step) -> Result<Answer> {
        let mut current = self.current.lock().await;
        let run = current.as_mut().filter(|run| run.id == id).ok_or_else(interrupted)?;
        if cancel {
            run.alive = None;
        } else if !chats.is_empty() {
            let page: Page = chats.into_iter().map(parse).collect();
            let longest = page.iter().flatten().map(|chat| chat.messages.len()).max().unwrap_or(0);
            run.page_size = (PAGE_MESSAGES / longest.max(1)).clamp(1, PAGE_CHATS.min(run.page_size * 2));
            // There is room, since these were asked for; or else the run has ended.
            drop(run.pages.try_send(page));
        }
        let (wanted, summary) = tokio::select! {
            biased;
            summary = &mut run.task => (0, Some(summary)),
            Ok(_) = run.pages.reserve(), if !cancel && !run.unasked.is_empty() => (run.page_size.min(run.unasked.len()), None),
            () = sleep(LONGEST_STEP) => (0, None),
        };
        run.heard_at = Instant::now();
        let wanted = run.unasked.drain(..wanted).collect();
        let Some(summary) = summary else { return Ok(run.answer(wanted, None)) };
        let answer = summary
            .ok()
            .flatten()
            .map(|summary| run.answer(Vec::new(), Some(&summary)))
            .ok_or_else(interrupted);
        *current = None;
        answer
    }
}

impl Run {
    fn answer(&self, wanted: Vec<String>, summary: Option<&Summary>) -> Answer {
        let result = summary.map(|summary| {
            let mut report = wording::report(summary);
            report.sections.extend(self.files.iter().flat_map(|files| import_files::sections(&files.notes)));
            json!({ "report": report, "offers": wording::offers(summary), "summary": summary })
        });
        Answer { run: self.id, text: printable(&self.progress.borrow().text()), wanted, result }
    }
}

fn parse(chat: Value) -> std::result::Result<Transcript, String> {
    match chat["error"].as_str() {
        Some(error) => Err(error.to_owned()),
        None => serde_json::from_value(chat).map_err(|error| error.to_string()),
    }
}

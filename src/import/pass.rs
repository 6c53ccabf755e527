//! One pass over the chats, dry or real.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use futures_util::{Stream, StreamExt};
use hashlink::LruCache;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::classify::Classifier;
use super::forks::Forks;
use super::plan::{Action, Draft, Here, Plan, Rules};
use super::progress::Progress;
use super::provenance::Provenance;
use super::remote_copies::{CHATS_AT_ONCE, Copies, RemoteCopies};
use super::routes::{self, Claims, Route};
use super::sources::opencode::transcript::{Message, Transcript};
use super::state_file::StateFile;
use super::summary::{Failure, ProjectSummary, ShownDestination, Summary, Tally};
use super::upload::Upload;
use super::{Confirmed, ImportRequest, PinnedContext, Stop, conclusions};
use crate::capture::expansions::Expansions;
use crate::clock;
use crate::context::consent::{self, Use};
use crate::context::secrets::{Known, Novelty};
use crate::context::{ContextLoader, ProjectContext};
use crate::forget::Screen;
use crate::identity::Project;
use crate::memory::MemoryError;
use crate::redact::Redactor;
use crate::sender::Sender;
use crate::store;
use crate::store::chats::{self, Chat};
use crate::store::import as stored;
use crate::threads::off_thread;

const DIRECTORIES_REMEMBERED: usize = 32;

pub struct Import {
    pinned: PinnedContext,
    sender: Arc<Sender>,
    confirmed: Option<Confirmed>,
    only: Option<Project>,
    period: Range<i64>,
    routes: Arc<[Route]>,
    hosts_commands: Arc<Expansions>,
    /// By directory.
    commands: LruCache<PathBuf, Arc<Expansions>>,
    remote_copies: RemoteCopies,
    forks: Forks,
    projects: BTreeMap<PathBuf, ProjectSummary>,
    summary: Summary,
    progress: watch::Sender<Progress>,
    cancel: CancellationToken,
}

impl Import {
    /// Refuses an order that cannot be carried out, and opens no connection.
    pub async fn new(
        loader: Arc<ContextLoader>,
        sender: Arc<Sender>,
        request: ImportRequest,
    ) -> Result<Self, MemoryError> {
        let ImportRequest { chats, templates, selection, confirmed } = request;
        let context = loader.load()?;
        consent::anywhere(&context.settings, Use::Save)?;
        let (only, period) = (selection.project(&context.project), selection.period(clock::now())?);
        let (destination, has_honcho) = (context.destination.clone(), context.honcho.is_some());
        // Entering a destination is what adopts the memory that was saved while local only.
        let local = context.store().write(move |db| {
            if has_honcho { stored::local_chats(db, destination.find_or_create(db)?) } else { Ok(Vec::new()) }
        });
        let (local, chosen) = (local.await?, (only.clone(), period.clone()));
        let current = context.project.clone();
        let routes =
            off_thread(move || routes::select(&current, chats, local, chosen.0.as_ref(), &chosen.1)).await;
        let expected = confirmed.as_ref().map(|confirmed| confirmed.expected);
        let progress = Progress {
            began: Instant::now(),
            chats: routes.len(),
            chats_read: 0,
            expected,
            imported: 0,
            trouble: None,
        };
        let destination = has_honcho.then(|| ShownDestination {
            endpoint: context.redactor.text(&context.destination.endpoint).into_string(),
            workspace: context.destination.workspace.to_string(),
            user_peer: context.destination.user.to_string(),
        });
        let urgent = context.settings.problems().into_iter().filter(|problem| problem.urgent);
        let mut notes: Vec<_> = urgent
            .map(|problem| format!("In the settings, {}. {}", problem.message, problem.fix))
            .map(|note| context.redactor.text(&note).into_string())
            .collect();
        if let Some(project) = only.as_ref().filter(|_| routes.is_empty()) {
            notes.push(format!("No chat of that period belongs to {}", project.path().display()));
        }
        Ok(Self {
            summary: Summary { dry_run: confirmed.is_none(), destination, notes, ..Summary::default() },
            pinned: PinnedContext { loader, first: context },
            sender,
            confirmed,
            only,
            period,
            routes: routes.into(),
            hosts_commands: Arc::new(Expansions::new(&templates)),
            commands: LruCache::new(DIRECTORIES_REMEMBERED),
            remote_copies: RemoteCopies::default(),
            forks: Forks::default(),
            projects: BTreeMap::new(),
            progress: watch::Sender::new(progress),
            cancel: CancellationToken::new(),
        })
    }

    /// The chats that [`Self::run`] is to be given, in this order.
    pub fn wanted(&self) -> Vec<String> {
        self.routes.iter().filter(|route| route.is_in_history).map(|route| route.head.id.clone()).collect()
    }

    pub fn progress(&self) -> watch::Receiver<Progress> {
        self.progress.subscribe()
    }

    pub fn canceller(&self) -> CancellationToken {
        self.cancel.clone()
    }

    /// `chats` gives each wanted chat, or why it cannot be read. If it ends early, that cancels.
    pub async fn run(mut self, chats: impl Stream<Item = Result<Transcript, String>> + Unpin) -> Summary {
        let context = self.pinned.first.clone();
        let state_file = context.honcho.as_ref().map(|_| StateFile {
            path: context.services.config.env().import_state_path(),
            workspace: context.settings.workspace.clone(),
        });
        let state_file = state_file
            .filter(|file| file.check().map_err(|error| self.summary.notes.push(error.to_string())).is_ok());
        let mut upload = self.confirmed.as_ref().map(|_| {
            Upload::new(
                self.pinned.clone(),
                self.sender.clone(),
                self.cancel.clone(),
                self.progress.clone(),
                state_file,
            )
        });
        self.summary.stopped = self.pass(chats, upload.as_mut()).await.err();
        if let Some(upload) = upload {
            upload.end(&mut self.summary).await;
        }
        self.summary.projects = self.projects.into_values().collect();
        self.summary
    }

    async fn pass(
        &mut self,
        mut chats: impl Stream<Item = Result<Transcript, String>> + Unpin,
        mut upload: Option<&mut Upload>,
    ) -> Result<(), Stop> {
        if self.confirmed.as_ref().is_some_and(|confirmed| confirmed.destination != self.summary.destination)
        {
            return Err(Stop::Moved);
        }
        if let Some(upload) = &mut upload {
            upload.wait_for_turn().await?;
        }
        let (context, cancel) = (self.pinned.context()?, self.cancel.clone());
        let claims = Claims::settle(&context, &self.routes, upload.is_none()).await?;
        let local = conclusions::local(&context, self.only.as_ref(), &self.period).await?;
        for (at, route) in self.routes.clone().iter().enumerate() {
            let read = if route.is_in_history {
                cancel
                    .run_until_cancelled(chats.next())
                    .await
                    .flatten()
                    .ok_or(Stop::Cancelled)?
                    .map(|chat| chat.messages)
            } else {
                Ok(Vec::new())
            };
            let context = self.pinned.context()?;
            let title = context.redactor.text(&route.head.title).excerpt(60).into_string();
            match read {
                Ok(messages) => {
                    let plan = cancel
                        .run_until_cancelled(self.plan(context.clone(), at, messages))
                        .await
                        .ok_or(Stop::Cancelled)??;
                    self.count(&context, route, &claims, &plan);
                    if let Some(upload) = &mut upload {
                        upload.add_chat(&context, route, title, plan).await?;
                    }
                }
                Err(cause) => {
                    let cause = format!("not read: {}", context.redactor.text(&cause).excerpt(300));
                    self.summary.failures.push(Failure { chat: Some(route.head.id.clone()), title, cause });
                }
            }
            self.progress.send_modify(|progress| progress.chats_read += 1);
        }
        let copies = if self.confirmed.as_ref().is_none_or(|confirmed| confirmed.copy_conclusions) {
            let left = conclusions::left_behind(&context, &self.routes, self.only.as_ref(), &self.period);
            cancel.run_until_cancelled(left).await.ok_or(Stop::Cancelled)??
        } else {
            Vec::new()
        };
        let counts = &mut self.summary.conclusions;
        (counts.local, counts.in_other_mode) = (local.len(), copies.len());
        counts.other_mode = conclusions::other_mode(&context).to_string();
        if let Some(upload) = upload { upload.finish(local, copies).await } else { Ok(()) }
    }

    async fn plan(
        &mut self,
        context: Arc<ProjectContext>,
        at: usize,
        messages: Vec<Message>,
    ) -> Result<Plan, Stop> {
        let route = &self.routes[at];
        let (chat, destination) = (
            Chat { id: route.head.id.clone(), parent: route.head.parent.clone() },
            context.destination.clone(),
        );
        let provenance = Provenance::of(&route.head, &messages);
        let target = route.target(&context, None);
        let ids = messages.iter().flat_map(Message::ids).collect();
        let read = context.store().read(move |db| {
            let destination = destination.find(db)?;
            Ok((
                (chats::is_settled(db, &chat.id)?, chats::all_private(db)?),
                stored::skipped(db, &ids)?,
                stored::pieces(db, destination, &chat.id, &ids)?,
                Screen::load(db)?,
                target.find(db)?,
            ))
        });
        let ((is_settled, private), skipped, pieces, screen, resolved) = read.await?;
        let is_private = self.forks.is_private(&route.head, &messages, is_settled, &private);
        let rules = Rules {
            period: self.period.clone(),
            is_excluded: is_private || route.is_excluded(&context),
            has_honcho: context.honcho.is_some(),
            tool_notes: consent::anywhere(&context.settings, Use::SaveToolNote).is_ok(),
        };
        let in_project = match self.commands.get(&route.head.directory) {
            Some(known) => known.clone(),
            None => Arc::new(Expansions::of_project(context.services.config.env(), &route.project)),
        };
        self.commands.insert(route.head.directory.clone(), in_project.clone());
        let commands = [in_project, self.hosts_commands.clone()];
        let (head, settings) = (route.head.clone(), context.settings.clone());
        let (draft, messages) = off_thread(move || {
            let is_excluded =
                &|directory: &Path| Project::locate(directory, directory).is_excluded(&settings);
            let classifier = Classifier {
                head: &head,
                skipped: &skipped,
                commands: &commands,
                is_excluded,
                now: clock::now(),
            };
            (Draft::new(classifier.classify(&messages), pieces, &rules), messages)
        })
        .await;
        let copies = if draft.is_settled() {
            Copies::default()
        } else {
            let coming = || {
                let allowed = self.routes[at..].iter().filter(|route| !route.is_excluded(&context));
                allowed.map(|route| route.head.whole_chat().to_owned()).take(CHATS_AT_ONCE).collect()
            };
            self.remote_copies.take(&context, route.head.whole_chat(), coming).await?
        };
        let (chat, destination) = (route.head.whole_chat().to_owned(), resolved.destination);
        let keyless = match draft.period() {
            Some(period) => {
                context.store().read(move |db| store::twins::keyless(db, destination, &period)).await?
            }
            None => Vec::new(),
        };
        let here = Here { project: resolved.project, session: resolved.session.to_string(), keyless };
        let plan = off_thread(move || {
            let redactor = if draft.is_settled() {
                context.redactor.clone()
            } else {
                with_secrets_of(&messages, &context.redactor)
            };
            draft.decide(&chat, &copies, &redactor, &screen, here)
        });
        Ok(provenance.stamp(plan.await))
    }

    fn count(&mut self, context: &ProjectContext, route: &Route, claims: &Claims, plan: &Plan) {
        if plan.has_oversized {
            let chat = &route.head.id;
            self.summary
                .notes
                .push(format!("Chat {chat} has a message over the limit of 10 MB, which is left out"));
        }
        self.summary.restating += plan.restating;
        if plan.tally.messages.sum() == 0 {
            return;
        }
        let path = route.project.path();
        let project = self.projects.entry(path.to_owned()).or_insert_with(|| ProjectSummary {
            path: path.display().to_string(),
            sessions: BTreeSet::new(),
            tally: Tally::default(),
        });
        // A subagent's tool notes belong to its parent's chat.
        let tally = if route.head.parent.is_some() {
            Tally { chats: <_>::default(), ..plan.tally }
        } else {
            plan.tally
        };
        project.tally.add(&tally);
        self.summary.total.add(&tally);
        let branches: BTreeSet<_> =
            plan.steps.iter().filter(|step| step.is_new()).map(|step| &step.branch).collect();
        project.sessions.extend(
            branches.into_iter().map(|branch| claims.session(&route.target(context, branch.clone()))),
        );
        self.summary.only_in_honcho +=
            plan.steps.iter().filter(|step| step.action == Action::Store && !step.is_new()).count();
    }
}

/// What is found anywhere in a chat is redacted all through it.
fn with_secrets_of(messages: &[Message], redactor: &Redactor) -> Redactor {
    let mut known = Known::default();
    for message in messages {
        known.learn(&message.secrets(redactor), Novelty::InHistory);
    }
    let add = |redactor, message: &Message| match message {
        Message::Secrets(learnt) => learnt.added_to(&redactor),
        _ => redactor,
    };
    messages.iter().fold(Arc::new(known).added_to(redactor), add)
}

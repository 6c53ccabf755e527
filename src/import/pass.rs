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

use super::plan::{Action, Draft, Plan, Rules};
use super::progress::Progress;
use super::routes::{self, Claims, Route};
use super::sift::Sieve;
use super::state_file::StateFile;
use super::summary::{Destination, Failure, ProjectSummary, Summary, Tally};
use super::survey::{CHATS_AT_ONCE, Copies, Survey};
use super::transcript::{Message, Transcript};
use super::upload::Upload;
use super::{Confirmed, Order, Stop, Target, conclusions, off_thread};
use crate::capture::expansions::Expansions;
use crate::clock;
use crate::identity::Project;
use crate::memory::MemoryError;
use crate::scope::consent::{self, Use};
use crate::scope::{Resolver, Scope};
use crate::sender::Sender;
use crate::store::chats::Chat;
use crate::store::forgotten::Forgotten;
use crate::store::history;

const DIRECTORIES_REMEMBERED: usize = 32;

pub struct Import {
    target: Target,
    sender: Arc<Sender>,
    confirmed: Option<Confirmed>,
    only: Option<Project>,
    period: Range<i64>,
    routes: Arc<[Route]>,
    hosts_commands: Arc<Expansions>,
    /// By directory.
    commands: LruCache<PathBuf, Arc<Expansions>>,
    survey: Survey,
    projects: BTreeMap<PathBuf, ProjectSummary>,
    summary: Summary,
    progress: watch::Sender<Progress>,
    cancel: CancellationToken,
}

impl Import {
    /// Refuses an order that cannot be carried out, and opens no connection.
    pub async fn new(
        resolver: Arc<Resolver>,
        sender: Arc<Sender>,
        order: Order,
    ) -> Result<Self, MemoryError> {
        let Order { chats, templates, selection, confirmed } = order;
        let scope = resolver.resolve()?;
        consent::anywhere(&scope.settings, Use::Save)?;
        let (only, period) = (selection.project(&scope.project), selection.period(clock::now())?);
        let (wall, has_honcho) = (scope.wall.clone(), scope.honcho.is_some());
        // Entering a wall is what adopts the memory that was saved while local only.
        let local = scope.store().write(move |db| {
            if has_honcho { history::local_chats(db, wall.enter(db)?) } else { Ok(Vec::new()) }
        });
        let (local, chosen) = (local.await?, (only.clone(), period.clone()));
        let routes = off_thread(move || routes::select(chats, local, chosen.0.as_ref(), &chosen.1)).await;
        let expected = confirmed.as_ref().map(|confirmed| confirmed.expected);
        let progress = Progress {
            began: Instant::now(),
            chats: routes.len(),
            chats_read: 0,
            expected,
            imported: 0,
            trouble: None,
        };
        let destination = has_honcho.then(|| Destination {
            endpoint: scope.redactor.text(&scope.wall.endpoint).into_string(),
            workspace: scope.wall.workspace.to_string(),
            user_peer: scope.wall.user.to_string(),
        });
        let urgent = scope.settings.problems().into_iter().filter(|problem| problem.urgent);
        let mut notes: Vec<_> = urgent
            .map(|problem| format!("In the settings, {}. {}", problem.message, problem.fix))
            .map(|note| scope.redactor.text(&note).into_string())
            .collect();
        if let Some(project) = only.as_ref().filter(|_| routes.is_empty()) {
            notes.push(format!("No chat of that period belongs to {}", project.path().display()));
        }
        Ok(Self {
            summary: Summary { dry_run: confirmed.is_none(), destination, notes, ..Summary::default() },
            target: Target { resolver, first: scope },
            sender,
            confirmed,
            only,
            period,
            routes: routes.into(),
            hosts_commands: Arc::new(Expansions::new(&templates)),
            commands: LruCache::new(DIRECTORIES_REMEMBERED),
            survey: Survey::default(),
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
        let scope = self.target.first.clone();
        let state_file = scope.honcho.as_ref().map(|_| StateFile {
            path: scope.services.config.env().import_state_path(),
            workspace: scope.settings.workspace.clone(),
        });
        let state_file = state_file
            .filter(|file| file.check().map_err(|error| self.summary.notes.push(error.to_string())).is_ok());
        let mut upload = self.confirmed.as_ref().map(|_| {
            Upload::new(
                self.target.clone(),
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
        let (scope, cancel) = (self.target.scope()?, self.cancel.clone());
        let claims = Claims::settle(&scope, &self.routes, upload.is_none()).await?;
        let local = conclusions::local(&scope, self.only.as_ref(), &self.period).await?;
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
            let scope = self.target.scope()?;
            let title = scope.redactor.text(&route.head.title).excerpt(60).into_string();
            match read {
                Ok(messages) => {
                    let plan = cancel
                        .run_until_cancelled(self.plan(scope.clone(), at, messages))
                        .await
                        .ok_or(Stop::Cancelled)??;
                    self.count(&scope, route, &claims, &plan);
                    if let Some(upload) = &mut upload {
                        upload.add_chat(&scope, route, title, plan).await?;
                    }
                }
                Err(cause) => {
                    let cause = format!("not read: {}", scope.redactor.text(&cause).excerpt(300));
                    self.summary.failures.push(Failure { chat: Some(route.head.id.clone()), title, cause });
                }
            }
            self.progress.send_modify(|progress| progress.chats_read += 1);
        }
        let copies = if self.confirmed.as_ref().is_none_or(|confirmed| confirmed.copy_conclusions) {
            let left = conclusions::left_behind(&scope, &self.routes, self.only.as_ref(), &self.period);
            cancel.run_until_cancelled(left).await.ok_or(Stop::Cancelled)??
        } else {
            Vec::new()
        };
        let counts = &mut self.summary.conclusions;
        (counts.local, counts.in_other_mode) = (local.len(), copies.len());
        counts.other_mode = conclusions::other_mode(&scope).to_string();
        if let Some(upload) = upload { upload.finish(local, copies).await } else { Ok(()) }
    }

    async fn plan(&mut self, scope: Arc<Scope>, at: usize, messages: Vec<Message>) -> Result<Plan, Stop> {
        let route = &self.routes[at];
        let (chat, wall) =
            (Chat { id: route.head.id.clone(), parent: route.head.parent.clone() }, scope.wall.clone());
        let ids = messages.iter().flat_map(Message::ids).collect();
        let read = scope.store().read(move |db| {
            let wall = wall.find(db)?;
            let is_private = consent::in_chat(db, &chat)?.is_err();
            Ok((
                is_private,
                history::skipped(db, &ids)?,
                history::pieces(db, wall, &chat.id)?,
                Forgotten::anywhere(db)?,
            ))
        });
        let (is_private, skipped, pieces, forgotten) = read.await?;
        let rules = Rules {
            period: self.period.clone(),
            is_excluded: is_private || route.is_excluded(&scope),
            has_honcho: scope.honcho.is_some(),
            tool_notes: consent::anywhere(&scope.settings, Use::SaveToolNote).is_ok(),
        };
        let in_project = match self.commands.get(&route.head.directory) {
            Some(known) => known.clone(),
            None => Arc::new(Expansions::of_project(scope.services.config.env(), &route.project)),
        };
        self.commands.insert(route.head.directory.clone(), in_project.clone());
        let commands = [in_project, self.hosts_commands.clone()];
        let (head, settings) = (route.head.clone(), scope.settings.clone());
        let draft = off_thread(move || {
            let is_excluded =
                &|directory: &Path| Project::locate(directory, directory).is_excluded(&settings);
            let sieve =
                Sieve { head: &head, skipped: &skipped, commands: &commands, is_excluded, now: clock::now() };
            Draft::new(sieve.sift(messages), pieces, &rules)
        })
        .await;
        let copies = if draft.is_settled() {
            Copies::default()
        } else {
            let coming = || {
                let allowed = self.routes[at..].iter().filter(|route| !route.is_excluded(&scope));
                allowed.map(|route| route.head.id.clone()).take(CHATS_AT_ONCE).collect()
            };
            self.survey.take(&scope, &route.head.id, coming).await?
        };
        let chat = route.head.id.clone();
        Ok(off_thread(move || draft.decide(&chat, &copies, &scope.redactor, &forgotten)).await)
    }

    fn count(&mut self, scope: &Scope, route: &Route, claims: &Claims, plan: &Plan) {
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
        project
            .sessions
            .extend(branches.into_iter().map(|branch| claims.session(&route.address(scope, branch.clone()))));
        self.summary.only_in_honcho +=
            plan.steps.iter().filter(|step| step.action == Action::Store && !step.is_new()).count();
    }
}

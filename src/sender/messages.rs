//! Sends each session's messages in order.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use serde_json::json;
use tokio::sync::Notify;

use super::lane::{Delivery, Lane, Trouble};
use super::sessions::Sessions;
use super::{attempts, bisect};
use crate::clock;
use crate::config::WriteFrequency;
use crate::context::consent::{self, Use};
use crate::context::{Channel, ProjectContext};

use crate::honcho::HonchoError;
use crate::honcho::MAX_MESSAGE_CHARS;
use crate::honcho::wire::{KEY_FIELD, Message, NewMessage, PROJECT_FIELD};
use crate::identity::{Id, Project, ProjectMarks, names_folder};
use crate::redact::Redacted;
use crate::store::messages::Kind;
use crate::store::outbox::{self, Outgoing, Selection, Table};

const BATCH: u32 = 100;
/// Keeps a request under common proxy limits, and well within its time limit.
const BATCH_BYTES: usize = 200_000;
/// Batches that one session sends before the others get a turn.
const BATCHES_PER_TURN: u32 = 10;

pub struct MessageLane {
    sessions: Arc<Sessions>,
    ceiling: Arc<AtomicI64>,
    /// A message that changed on its way is due a mark once it has arrived.
    wake_marks: Arc<Notify>,
}

impl Lane for MessageLane {
    type Work = (Id, Selection);
    const NAME: &'static str = "messages";
    const CHANNEL: Channel = Channel::Messages;

    async fn due(&self, context: &ProjectContext, destination: i64) -> Result<Vec<Self::Work>, Trouble> {
        let settings = context.settings.clone();
        if consent::anywhere(&settings, Use::Save).is_err() {
            return Ok(Vec::new());
        }
        let ceiling = match settings.write_frequency {
            WriteFrequency::Async => i64::MAX,
            _ => self.ceiling.load(Ordering::Relaxed),
        };
        let read = context.store().read(move |db| {
            let mut held = if settings.exclude_paths.is_empty() {
                Vec::new()
            } else {
                outbox::queued_chats(db, destination)?
            };
            held.retain(|(_, directory, worktree)| {
                let project = Project::locate(Path::new(directory), Path::new(worktree));
                consent::in_project(&settings, &project, Use::Save).is_err()
            });
            let selection = Selection {
                destination,
                // Rows that arrive later have not been checked against the excluded paths.
                ceiling: if settings.exclude_paths.is_empty() {
                    ceiling
                } else {
                    ceiling.min(outbox::newest(db)?)
                },
                tool_notes: consent::anywhere(&settings, Use::SaveToolNote).is_ok(),
                held_chats: held.into_iter().map(|(chat, ..)| chat).collect(),
            };
            Ok(selection
                .sessions(db)?
                .into_iter()
                .map(|session| (session, selection.clone()))
                .collect::<Vec<_>>())
        });
        // A session that keeps failing must not always stand before the rest.
        let mut due = read.await?;
        fastrand::shuffle(&mut due);
        Ok(due)
    }

    async fn perform(
        &self,
        to: &Delivery<'_>,
        (session, selection): Self::Work,
    ) -> Result<Duration, Trouble> {
        if let Some(wait) = self.sessions.rest(&session) {
            return Ok(wait);
        }
        let outcome = self.drain(to, &session, &selection).await;
        self.wake_marks.notify_one();
        match outcome {
            Err(Trouble::Honcho(error)) if error.is_about_request() => {
                Ok(self.sessions.refuse(to, &session, &error))
            }
            outcome => outcome,
        }
    }
}

impl MessageLane {
    pub fn new(sessions: Arc<Sessions>, ceiling: Arc<AtomicI64>, wake_marks: Arc<Notify>) -> Self {
        Self { sessions, ceiling, wake_marks }
    }

    async fn drain(
        &self,
        to: &Delivery<'_>,
        session: &Id,
        selection: &Selection,
    ) -> Result<Duration, Trouble> {
        for _ in 0..BATCHES_PER_TURN {
            let (selected, id) = (selection.clone(), session.clone());
            let mut batch =
                to.context.store().read(move |db| selected.head(db, &id, BATCH, BATCH_BYTES)).await?;
            // Settings that change meanwhile, such as memory turned off, apply from the next batch.
            if batch.is_empty() || !to.context.is_current() {
                break;
            }
            batch.truncate(bisect::narrowed(&batch));
            if let Some(wait) = reconcile(to, session, &mut batch).await? {
                return Ok(wait);
            }
            self.prepare(to, session, &batch).await?;
            let ids: Vec<_> = batch.iter().map(|message| message.id).collect();
            let texts: Vec<_> = batch.iter().map(|message| rechecked(to.context, message)).collect();
            let wire: Vec<_> = batch
                .iter()
                .zip(&texts)
                .map(|(message, text)| to_wire(to.context, session, message, text))
                .collect();
            let request = to.honcho.add_messages(session, &wire);
            match attempts::attempt(to, Table::Messages, &ids, &to.trace(&batch[0].key), request).await? {
                None => {}
                Some(Ok(stored)) => {
                    if record_delivered(to, &batch, &stored).await? < batch.len() {
                        return Err(HonchoError::Interrupted.into());
                    }
                    self.sessions.accept(session);
                }
                Some(Err(error)) => return bisect::judge(to, &self.sessions, session, &batch, error).await,
            }
        }
        Ok(Duration::ZERO)
    }

    async fn prepare(&self, to: &Delivery<'_>, session: &Id, batch: &[Outgoing]) -> Result<(), HonchoError> {
        // An import counts as one chat, or it would set a session up hundreds of times.
        let is_live = |message: &&Outgoing| message.metadata["backfill"] != true;
        let chats: Vec<_> = batch.iter().map(|m| if is_live(&m) { m.chat.as_str() } else { "" }).collect();
        let starts_turn = batch.iter().filter(is_live).any(|message| message.kind == Kind::Prompt);
        // What goes again may do so because Honcho has lost the session.
        let rejoin = starts_turn || batch[0].attempt.is_some();
        self.sessions.prepare(to, session, &batch[0].agent, &chats, rejoin).await
    }
}

/// Looks up what may have been sent before. Returns a wait unless the batch may be sent as it is.
async fn reconcile(
    to: &Delivery<'_>,
    session: &Id,
    batch: &mut [Outgoing],
) -> Result<Option<Duration>, Trouble> {
    for message in &mut *batch {
        let row = (message.id, message.attempt);
        message.attempt = attempts::latest(to, Table::Messages, row, &to.trace(&message.key)).await?;
    }
    let newest_in_doubt = to.write(outbox::newest_in_doubt).await?;
    let in_doubt = batch.iter().filter(|message| message.attempt.is_some() || message.id <= newest_in_doubt);
    let keys: Vec<_> = in_doubt.map(|message| message.key.as_str()).collect();
    if keys.is_empty() {
        return Ok(None);
    }
    let attempts = batch.iter().filter_map(|message| Some((message.id, message.attempt?))).collect();
    let doubt = attempts::time_in_doubt(to, Table::Messages, attempts).await?;
    let found = to.honcho.find_messages(session, &keys).await?;
    if !found.is_empty() {
        record_delivered(to, batch, &found).await?;
        found.iter().filter_map(Message::key).for_each(|key| to.trace(key).remove());
        return Ok(Some(Duration::ZERO));
    }
    // The write usually shows up long before it has to.
    Ok((!doubt.is_zero()).then(|| doubt.min(to.context.services.timings.settle / 8)))
}

/// A pattern may have been added while it waited. A marker can be longer than what it replaces.
fn rechecked(context: &ProjectContext, message: &Outgoing) -> Redacted {
    context.recheck(message.content.clone()).excerpt(MAX_MESSAGE_CHARS)
}

fn to_wire<'a>(
    context: &'a ProjectContext,
    session: &Id,
    message: &'a Outgoing,
    content: &'a Redacted,
) -> NewMessage<'a> {
    let mut metadata = message.metadata.clone();
    metadata[KEY_FIELD] = json!(message.key);
    // A second machine has to know the project.
    let is_named = |name: &String| names_folder(session, &context.peers.workspace, Path::new(name));
    if message.project.repository.is_some() || !message.project.name.as_ref().is_some_and(is_named) {
        let name = message.project.name.as_ref().map(|name| context.redactor.text(name).into_string());
        metadata[PROJECT_FIELD] = json!(ProjectMarks { name, ..message.project.clone() });
    }
    NewMessage {
        peer_id: if message.kind == Kind::Prompt { &context.peers.user } else { &message.agent },
        content,
        metadata,
        created_at: clock::rfc3339(message.created_at),
        configuration: (message.kind == Kind::Tool).then(|| json!({ "reasoning": { "enabled": false } })),
    }
}

/// Returns how many of `batch` are among `stored`.
async fn record_delivered(
    to: &Delivery<'_>,
    batch: &[Outgoing],
    stored: &[Message],
) -> Result<usize, Trouble> {
    let remote_id =
        |key: &str| stored.iter().find(|message| message.key() == Some(key)).map(|m| m.id.clone());
    let rows: Vec<_> =
        batch.iter().filter_map(|message| Some((message.id, remote_id(&message.key)?))).collect();
    let count = rows.len();
    to.write(move |db| rows.iter().try_for_each(|(id, remote)| outbox::delivered(db, *id, remote))).await?;
    if count > 0 {
        to.advance();
    }
    Ok(count)
}

//! Sends saved conclusions and deletions. They have a lane of their own because they need
//! Honcho's embedding provider, which can be down while messages flow.

use std::path::Path;
use std::time::Duration;

use super::attempts;
use super::lane::{Delivery, Lane, Trouble};
use crate::clock;
use crate::context::consent::{self, Use};
use crate::context::{Channel, ProjectContext};
use crate::fact::Fact;
use crate::honcho::wire::{Conclusion, Pair};
use crate::honcho::{HonchoError, PAGE};
use crate::identity::{Id, Project};
use crate::notices::Level;
use crate::store::facts;
use crate::store::forgotten::{self, Deletion};
use crate::store::outbox::Table;

pub enum Change {
    Save(Box<Fact>),
    Delete(Deletion),
}

pub struct ConclusionLane;

impl Lane for ConclusionLane {
    type Work = Change;
    const NAME: &'static str = "conclusions";
    const CHANNEL: Channel = Channel::Conclusions;

    async fn due(&self, context: &ProjectContext, destination: i64) -> Result<Vec<Change>, Trouble> {
        let settings = context.settings.clone();
        if consent::anywhere(&settings, Use::Recall).is_err() {
            return Ok(Vec::new());
        }
        let read = context.store().read(move |db| {
            let mut saves = facts::queued(db, destination)?;
            saves.retain(|saved| match saved.directory.as_ref().map(Path::new) {
                Some(directory) if !settings.exclude_paths.is_empty() => {
                    consent::in_project(&settings, &Project::locate(directory, directory), Use::Save).is_ok()
                }
                _ => consent::anywhere(&settings, Use::Save).is_ok(),
            });
            // One that keeps failing must not always stand before the rest.
            fastrand::shuffle(&mut saves);
            let deletions = forgotten::deletions(db, destination)?.into_iter().map(Change::Delete);
            Ok(deletions.chain(saves.into_iter().map(Box::new).map(Change::Save)).collect())
        });
        Ok(read.await?)
    }

    async fn perform(&self, to: &Delivery<'_>, change: Change) -> Result<Duration, Trouble> {
        match change {
            _ if !to.context.is_current() => Ok(Duration::ZERO),
            Change::Delete(deletion) => delete(to, deletion).await,
            Change::Save(conclusion) => match save(to, &conclusion).await {
                Err(Trouble::Honcho(error @ HonchoError::Refused { .. })) => {
                    set_aside(to, conclusion.id, &error).await
                }
                outcome => outcome,
            },
        }
    }
}

/// Conclusions have no metadata to hold a key, so their text is the key.
async fn save(to: &Delivery<'_>, conclusion: &Fact) -> Result<Duration, Trouble> {
    let (context, id) = (to.context, conclusion.id);
    let user = &context.peers.user;
    let observer = conclusion.observer.as_deref().and_then(Id::parse);
    let pair = Pair { observer: observer.as_ref().unwrap_or(user), observed: user };
    let trace = to.trace(&format!("conclusion {id} {}", conclusion.created_at));
    let attempt = attempts::latest(to, Table::Facts, (id, conclusion.attempt), &trace).await?;
    let attempts = attempt.map(|attempt| (id, attempt)).into_iter().collect();
    let doubt = attempts::time_in_doubt(to, Table::Facts, attempts).await?;
    // The look-up sends the text too.
    if !context.is_current() {
        return Ok(Duration::ZERO);
    }
    let content = context.recheck(conclusion.remote_text());
    let mut copies = to.honcho.find_conclusions(pair, &content).await?;
    copies.retain(Conclusion::is_lasting);
    if copies.is_empty() {
        if !doubt.is_zero() {
            return Ok(doubt);
        }
        let request = to.honcho.add_conclusion(pair, &content);
        let Some(outcome) = attempts::attempt(to, Table::Facts, &[id], &trace, request).await? else {
            return Ok(Duration::ZERO);
        };
        copies = outcome?;
    }
    let copy = copies.pop().ok_or(HonchoError::Interrupted)?;
    trace.remove();
    to.write(move |db| facts::delivered(db, id, &copy.id, clock::parse(&copy.created_at))).await?;
    to.advance();
    Ok(Duration::ZERO)
}

async fn set_aside(to: &Delivery<'_>, id: i64, error: &HonchoError) -> Result<Duration, Trouble> {
    let cause = to.context.redactor.text(&error.to_string());
    to.write(move |db| Table::Facts.set_aside(db, id, &cause)).await?;
    let message = format!("One conclusion was set aside: {error}. It is still recalled on this machine.");
    to.context.notices().tell(Level::Warning, &message);
    Ok(Duration::ZERO)
}

/// Deletes every copy of the text, in both observation modes' collections.
async fn delete(to: &Delivery<'_>, deletion: Deletion) -> Result<Duration, Trouble> {
    // A longer wait than any write takes was counted from an earlier start of the machine.
    let wait = Duration::from_millis(u64::try_from(deletion.due_at - clock::steady()).unwrap_or(0));
    if !wait.is_zero() && wait <= to.context.services.timings.settle {
        return Ok(wait);
    }
    let (user, mut copies, mut more) = (&to.context.peers.user, deletion.copies.clone(), false);
    // One that was purged has only its ids.
    for observer in [user, &to.context.peers.agent].into_iter().filter(|_| !deletion.content.is_empty()) {
        let found = to.honcho.find_conclusions(Pair { observer, observed: user }, &deletion.content).await?;
        more |= found.len() == PAGE;
        copies.extend(found.iter().filter_map(|copy| Id::parse(&copy.id)));
    }
    for copy in copies.iter().collect::<std::collections::HashSet<_>>() {
        to.honcho.delete_conclusion(copy).await?;
    }
    if !more {
        to.write(move |db| forgotten::deleted(db, &deletion)).await?;
    }
    to.advance();
    Ok(Duration::ZERO)
}

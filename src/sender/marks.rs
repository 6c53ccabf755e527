//! Marks Honcho's copy of a message that was forgotten or undone here, wholly or in part.
//! Marks have a lane of their own, so that they and conclusions never wait for each other.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::lane::{Delivery, Lane, Trouble};
use crate::context::consent::{self, Use};
use crate::context::{Channel, ProjectContext};
use crate::forget::mark::{self, Mark};
use crate::honcho::HonchoError;
use crate::honcho::wire::Message;
use crate::identity::Id;
use crate::notices::Topic;
use crate::store::marks::{self, Due};
use crate::timings::Timings;
use crate::{clock, index};

pub struct MarkLane;

impl Lane for MarkLane {
    type Work = Due;
    const NAME: &'static str = "marks";
    const CHANNEL: Channel = Channel::Marks;

    async fn due(&self, context: &ProjectContext, destination: i64) -> Result<Vec<Due>, Trouble> {
        if consent::anywhere(&context.settings, Use::Recall).is_err() {
            return Ok(Vec::new());
        }
        let mut due = context.store().read(move |db| marks::due(db, destination)).await?;
        // One that keeps failing must not always stand before the rest.
        fastrand::shuffle(&mut due);
        Ok(due)
    }

    async fn perform(&self, to: &Delivery<'_>, due: Due) -> Result<Duration, Trouble> {
        if !to.context.is_current() {
            return Ok(Duration::ZERO);
        }
        let (due, timings) = (Arc::new(due), &to.context.services.timings);
        let doubt = time_in_doubt(&due, timings);
        match find(to, &due).await {
            Ok(Some((session, copy))) if is_own(to, &due, &session, &copy).await? => {
                mark(to, &due, &session, copy).await?;
            }
            Ok(None) if !doubt.is_zero() => return Ok(doubt.min(timings.settle / 8)),
            Err(error) if !error.is_about_request() => return Err(error.into()),
            _ => {}
        }
        to.write(move |db| due.finish(db)).await?;
        to.advance();
        Ok(Duration::ZERO)
    }
}

/// For how long a message whose attempt had no answer may still turn up.
fn time_in_doubt(due: &Due, timings: &Timings) -> Duration {
    let Some(attempt) = due.attempt.filter(|_| due.remote_id.is_none()) else { return Duration::ZERO };
    let longest = clock::millis(timings.request + timings.settle);
    let left = attempt.settles_at.unwrap_or(attempt.began_at + longest) - clock::steady();
    // A longer wait was counted from an earlier start of the machine.
    Duration::from_millis(if left > longest { 0 } else { u64::try_from(left).unwrap_or(0) })
}

/// In a shared session, other people's chats are not ours to take from them.
async fn is_own(to: &Delivery<'_>, due: &Due, session: &Id, copy: &Message) -> Result<bool, HonchoError> {
    let user = &to.context.peers.user;
    if due.attempt.is_some() || copy.peer_id == user.to_string() {
        return Ok(true);
    }
    let Some((field, chat)) = copy.chat() else { return Ok(false) };
    let prompts = json!({ "peer_id": user, "metadata": { field: chat } });
    Ok(!to.honcho.list_messages(session, &prompts, 1).await?.items.is_empty())
}

/// Whether a server that has just shown a message will never let it be changed, as behind a strict proxy.
fn is_final(error: &HonchoError) -> bool {
    error.is_about_request()
        || matches!(
            error,
            HonchoError::Unauthorized
                | HonchoError::OutOfScope
                | HonchoError::NotHoncho { status: 400.., .. }
                | HonchoError::Unavailable { status: 501, .. }
        )
}

async fn mark(to: &Delivery<'_>, due: &Arc<Due>, session: &Id, copy: Message) -> Result<(), Trouble> {
    let earlier = Mark::on(&copy).unwrap_or_default();
    let is_of_fact = due.is_of_fact || earlier.is_of_fact;
    let shown = due.text.as_deref().filter(|_| !due.is_hidden);
    let mut mark = Mark::lacking(&copy.content, shown, is_of_fact);
    if earlier.at > due.marked_at {
        if !follow(to, due, &copy, &earlier).await? {
            return Ok(());
        }
        mark.join(&earlier);
    }
    if mark.is_same_as(&earlier) {
        return Ok(());
    }
    mark.at = clock::now().max(earlier.at.saturating_add(1));
    // First, so that a mark whose answer is lost is still known as ours.
    let (noted, at) = (due.clone(), mark.at);
    to.write(move |db| noted.set_marked_at(db, at)).await?;
    let Some(id) = Id::parse(&copy.id) else { return Ok(()) };
    match to.honcho.set_metadata(session, &id, mark.added_to(copy.metadata)).await {
        Err(HonchoError::Missing) => {}
        Err(error) if is_final(&error) => {
            let message = format!(
                "Other machines can still bring down a message that is withheld here, because it could not be \
                 marked: {error}. Once the server takes PUT requests, run `opencode-honcho import --refill --yes`."
            );
            to.context.notices().raise(Topic::Marks, &message);
        }
        outcome => outcome?,
    }
    Ok(())
}

/// Takes out of the text here what another machine has withheld, so that a later mark is made from the
/// text alone. False if the message has changed again, which leaves it due.
async fn follow(to: &Delivery<'_>, due: &Arc<Due>, copy: &Message, theirs: &Mark) -> Result<bool, Trouble> {
    let redactor = &to.context.redactor;
    let mut both = Mark::lacking(&copy.content, due.text.as_deref(), false);
    both.join(theirs);
    let shown = (!theirs.is_empty()).then(|| redactor.text(&both.applied_to(&copy.content)));
    let is_prompt = copy.peer_id == to.context.peers.user.to_string();
    let giveaways = is_prompt.then(|| redactor.text(&theirs.giveaways_in(&copy.content)));
    let (due, id, at) = (due.clone(), copy.id.clone(), theirs.at);
    let write = to.write(move |db| {
        if due.has_changed_again(db)? {
            return Ok(false);
        }
        giveaways.iter().try_for_each(|text| mark::withhold_derived(db, &id, text))?;
        shown.iter().try_for_each(|text| mark::revise(db, due.destination, &due.key, text))?;
        due.set_marked_at(db, at)?;
        index::update(db).map(|_| true)
    });
    write.await
}

async fn find(to: &Delivery<'_>, due: &Due) -> Result<Option<(Id, Message)>, HonchoError> {
    let sessions = match &due.session {
        Some(session) => vec![session.clone()],
        None => to
            .honcho
            .sessions_of(&to.context.peers.user)
            .await?
            .iter()
            .filter_map(|id| Id::parse(id))
            .collect(),
    };
    for session in sessions.into_iter().rev() {
        let copy = match &due.remote_id {
            Some(id) => to.honcho.message(&session, id).await?,
            None => to.honcho.find_messages(&session, &[&due.key]).await?.pop(),
        };
        if let Some(copy) = copy {
            return Ok(Some((session, copy)));
        }
    }
    Ok(None)
}

//! Marks Honcho's copy of a message that was forgotten or undone here, wholly or in part.

use std::sync::Arc;
use std::time::Duration;

use super::lane::{Delivery, Trouble};
use crate::clock;
use crate::forget::mark::Mark;
use crate::honcho::HonchoError;
use crate::honcho::wire::Message;
use crate::identity::Id;
use crate::store::marks::Due;

pub async fn send(to: &Delivery<'_>, due: Due) -> Result<Duration, Trouble> {
    let due = Arc::new(due);
    match mark(to, &due).await {
        // The copy is gone, or will never take it.
        Err(Trouble::Honcho(error)) if error.is_about_request() => {
            to.context.notices().record(&format!("a withheld message was not marked in Honcho: {error}"));
        }
        outcome => outcome?,
    }
    to.write(move |db| due.finish(db)).await?;
    to.advance();
    Ok(Duration::ZERO)
}

async fn mark(to: &Delivery<'_>, due: &Arc<Due>) -> Result<(), Trouble> {
    let Some((session, copy)) = find(to, due).await? else { return Ok(()) };
    let earlier = Mark::on(&copy).unwrap_or_default();
    let mut mark = Mark::lacking(&copy.content, due.shown.as_deref(), due.is_of_fact);
    // The text here does not show yet what another machine has withheld.
    let is_news = earlier.at > due.marked_at;
    if is_news {
        mark.join(&earlier);
    }
    if mark.is_same_as(&earlier) {
        return Ok(());
    }
    mark.at = clock::now().max(earlier.at + 1);
    if !is_news {
        // First, so that a mark whose answer is lost is still known as ours.
        let (due, at) = (due.clone(), mark.at);
        to.write(move |db| due.set_marked_at(db, at)).await?;
    }
    let id = Id::parse(&copy.id).ok_or(HonchoError::Missing)?;
    Ok(to.honcho.set_metadata(&session, &id, mark.added_to(copy.metadata)).await?)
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

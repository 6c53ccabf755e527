//! In a workspace that several people use, folders of one name share a session, and everyone shares the
//! agent's peer. Each person gets only their own, unless they named the session.

use std::collections::{HashMap, HashSet};

use futures_util::future::try_join_all;

use crate::context::ProjectContext;
use crate::honcho::wire::Message;
use crate::honcho::{Honcho, HonchoError};
use crate::identity::Id;
use crate::store::chats;

fn is_named(context: &ProjectContext, session: &str) -> bool {
    context.settings.sessions.values().any(|name| *Id::chosen(name) == *session)
}

/// With or without the prefix, which `removeUserPrefix` may have changed.
fn is_user(context: &ProjectContext, peer: &str) -> bool {
    peer.trim_start_matches("user-") == context.peers.user.trim_start_matches("user-")
}

/// Whether someone else has written to a session that the user did not name.
pub async fn is_shared(context: &ProjectContext, honcho: &Honcho, session: &Id) -> Result<bool, HonchoError> {
    let is_other = |peer: &String| !is_user(context, peer) && *peer != *context.peers.agent;
    Ok(!is_named(context, session) && honcho.members(session).await?.iter().any(is_other))
}

/// The user's messages, and those that were written to the user.
pub async fn own(
    context: &ProjectContext,
    honcho: &Honcho,
    mut found: Vec<Message>,
) -> Result<Vec<Message>, HonchoError> {
    let chat_of = |message: &Message| {
        ["sessionId", "openCodeSessionId"]
            .iter()
            .find_map(|field| message.metadata[field].as_str().map(String::from))
    };
    let ids: Vec<_> = found.iter().filter_map(chat_of).collect();
    let known = context.store().read(move |db| chats::known(db, &ids)).await.unwrap_or_default();
    let is_own = |message: &Message| {
        is_user(context, &message.peer_id)
            || is_named(context, &message.session_id)
            || message.peer_id == *context.peers.agent
                && chat_of(message).is_some_and(|chat| known.contains(&chat))
    };
    let unsure: HashSet<_> = found
        .iter()
        .filter(|message| !is_own(message))
        .filter_map(|message| Id::parse(&message.session_id))
        .collect();
    let members = try_join_all(unsure.iter().map(|session| honcho.members(session))).await?;
    let members: HashMap<_, _> = unsure.iter().map(|session| &**session).zip(members).collect();
    let is_to_user = |message: &Message| {
        let others: Vec<_> = members
            .get(&*message.session_id)
            .into_iter()
            .flatten()
            .filter(|peer| **peer != message.peer_id)
            .collect();
        !others.is_empty() && others.iter().all(|peer| is_user(context, peer))
    };
    found.retain(|message| is_own(message) || is_to_user(message));
    Ok(found)
}

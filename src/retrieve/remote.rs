//! Facts from Honcho. Each read is one round trip, and leaves a copy in the store for outages.

use futures_util::future::try_join3;

use super::question;
use crate::clock;
use crate::config::PerTurn;
use crate::context::ProjectContext;
use crate::fact::{MemoryItem, Section};
use crate::honcho::wire::{Conclusion, PeerContext};
use crate::honcho::{Honcho, HonchoError, representation};
use crate::identity::Id;
use crate::redact::Redacted;
use crate::store::profiles;
use crate::store::{Pending, facts};

const PROFILE_FACTS: usize = 25;
const AGENT_FACTS: usize = 8;
/// A server may ignore the limit that we ask for.
const MOST_LINES: usize = 100;
/// Nothing longer could fit a budget, so it is not worth keeping.
const LONGEST_TEXT: usize = 16_000;
/// Cosine distance past which a conclusion has nothing to do with the prompt.
const RELEVANT: f64 = 0.7;

fn to_facts(
    context: &ProjectContext,
    section: Section,
    texts: Vec<String>,
) -> impl Iterator<Item = MemoryItem> {
    let usable = texts.into_iter().filter(|text| text.len() <= LONGEST_TEXT).take(MOST_LINES);
    usable.map(move |text| MemoryItem::new(section, context.redactor.text(&text)))
}

fn prose(context: &ProjectContext, section: Section, text: Option<String>) -> Option<MemoryItem> {
    text.map(|text| MemoryItem::new(section, context.redactor.text(&text).excerpt(LONGEST_TEXT)))
}

/// The card, the session's summary, and what is known of the user and of an observed agent.
pub async fn profile(
    context: &ProjectContext,
    honcho: &Honcho,
    session: &Id,
) -> Result<Vec<MemoryItem>, HonchoError> {
    let agent = async {
        if context.peers.agent_observed {
            honcho.peer_context(context.about_agent(), AGENT_FACTS).await
        } else {
            Ok(PeerContext::default())
        }
    };
    let (user, agent, summary) =
        try_join3(honcho.peer_context(context.about_user(), PROFILE_FACTS), agent, honcho.summary(session))
            .await?;
    let known =
        |context: &PeerContext| representation::facts(context.representation.as_deref().unwrap_or_default());
    let found: Vec<_> = to_facts(context, Section::Card, user.peer_card.clone().unwrap_or_default())
        .chain(prose(context, Section::Summary, summary))
        .chain(to_facts(context, Section::Profile, known(&user)))
        .chain(to_facts(
            context,
            Section::Agent,
            [agent.peer_card.clone().unwrap_or_default(), known(&agent)].concat(),
        ))
        .collect();
    let (destination, session, cached) = (context.destination.clone(), session.clone(), found.clone());
    drop(context.store().write(move |db| profiles::cache_profile(db, &destination, &session, &cached)));
    Ok(found)
}

/// What Honcho has that bears on `prompt`, as `perTurn` asks for it.
pub async fn relevant(
    context: &ProjectContext,
    honcho: &Honcho,
    session: &Id,
    prompt: &Redacted,
) -> Result<Vec<MemoryItem>, HonchoError> {
    match context.settings.per_turn {
        PerTurn::Off => Ok(Vec::new()),
        PerTurn::Chat => {
            let (question, level) =
                (question::for_chat(context, prompt), question::level(&context.settings, prompt));
            let answer = honcho.chat(context.about_user(), session, &question, level).await?;
            Ok(prose(context, Section::Answer, answer).into_iter().collect())
        }
        PerTurn::Context => {
            // Some of them will be copies, or given already.
            let limit = context.settings.max_conclusions * 2;
            let found = match honcho.query_conclusions(context.about_user(), prompt, limit, RELEVANT).await {
                Err(HonchoError::Missing) => Vec::new(),
                found => found?,
            };
            let as_fact = |seen: Seen| MemoryItem {
                origin: Some(seen.id),
                ..MemoryItem::new(Section::Conclusion, seen.content)
            };
            Ok(cache_conclusions(context, found).0.into_iter().map(as_fact).collect())
        }
    }
}

#[derive(Clone)]
pub struct Seen {
    pub id: String,
    pub content: Redacted,
    pub created_at: i64,
}

/// Redacts Honcho's conclusions, and notes them in the store.
pub fn cache_conclusions(context: &ProjectContext, found: Vec<Conclusion>) -> (Vec<Seen>, Pending<()>) {
    let redact = |found: Conclusion| Seen {
        content: context.redactor.text(&found.content),
        created_at: clock::parse(&found.created_at).unwrap_or_else(clock::now),
        id: found.id,
    };
    let seen: Vec<_> = found.into_iter().take(MOST_LINES).map(redact).collect();
    let (destination, noted) = (context.destination.clone(), seen.clone());
    let stored = context.store().write(move |db| {
        noted
            .iter()
            .try_for_each(|seen| facts::see(db, &destination, &seen.id, &seen.content, seen.created_at))?;
        crate::index::update(db).map(drop)
    });
    (seen, stored)
}

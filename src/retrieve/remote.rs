//! What Honcho knows. Each read is one round trip, is screened as it arrives, and leaves a copy in the
//! store for outages.

use futures_util::future::{OptionFuture, try_join5};

use super::conclusions::{self, Arrived};
use super::query::Query;
use super::{question, sharing};
use crate::config::PerTurn;
use crate::context::ProjectContext;
use crate::fact::{MemoryItem, Section, unqualified};
use crate::forget::{Screen, Source, is_spent};
use crate::honcho::wire::PeerContext;
use crate::honcho::{Honcho, HonchoError, or_empty, representation};
use crate::identity::Id;
use crate::redact::Redacted;
use crate::store::{facts, profiles};
use crate::{clock, text};

const PROFILE_FACTS: usize = 25;
const AGENT_FACTS: usize = 8;
/// A server may ignore the limit that we ask for.
const MOST_LINES: usize = 100;
/// Nothing longer could fit a budget, so it is not worth keeping.
const LONGEST_TEXT: usize = 16_000;
/// The most that Honcho accepts. What a distance means depends on the server's embedding model.
const ANY_DISTANCE: f64 = 1.0;
/// Finds what lasts among conclusions of any age. The representation has only the newest.
const LASTING_QUERY: &str = "The user always prefers, never uses, likes, dislikes, works as";
/// What marks one of the nearest to that as lasting.
const LASTING_WORDS: [&str; 10] =
    ["always", "never", "prefers", "likes", "dislikes", "avoids", "uses", "works", "insists", "wants"];

fn lines(
    context: &ProjectContext,
    section: Section,
    texts: Vec<(String, Option<i64>)>,
) -> impl Iterator<Item = MemoryItem> {
    let usable = texts.into_iter().filter(|(text, _)| text.len() <= LONGEST_TEXT).take(MOST_LINES);
    usable.map(move |(text, dated)| MemoryItem {
        dated,
        ..MemoryItem::new(section, context.redactor.text(&text))
    })
}

/// About the last `chars` characters of `text`, from the start of a sentence.
pub fn ending(text: &Redacted, chars: usize) -> Redacted {
    use unicode_segmentation::UnicodeSegmentation;
    let Some((earliest, _)) = text.char_indices().nth_back(chars) else { return text.clone() };
    let sentence = text.split_sentence_bound_indices().map(|(at, _)| at).find(|at| *at > earliest);
    let start = sentence.unwrap_or_else(|| text.ceil_char_boundary(earliest + 1));
    Redacted::join(&[Redacted::literal("… "), text.slice(start..text.len())], "")
}

/// The card, the session's summary, and what is known of the user and of an observed agent.
pub async fn profile(
    context: &ProjectContext,
    honcho: &Honcho,
    session: &Id,
) -> Result<Vec<MemoryItem>, HonchoError> {
    let agent = OptionFuture::from(
        context.peers.agent_observed.then(|| honcho.peer_context(context.about_agent(), AGENT_FACTS)),
    );
    let query = Redacted::literal(LASTING_QUERY);
    let (user, agent, summary, is_shared, lasting) = try_join5(
        honcho.peer_context(context.about_user(), PROFILE_FACTS),
        async { agent.await.transpose().map(Option::unwrap_or_default) },
        honcho.summary(session),
        sharing::is_shared(context, honcho, session),
        // It needs Honcho's embedding provider, which the rest does without.
        async {
            let lasting = honcho.query_conclusions(context.about_user(), &query, PROFILE_FACTS, ANY_DISTANCE);
            Ok(if context.settings.per_turn == PerTurn::Context {
                lasting.await.unwrap_or_default()
            } else {
                Vec::new()
            })
        },
    )
    .await?;
    let known =
        |peer: &PeerContext| representation::facts(peer.representation.as_deref().unwrap_or_default());
    let card = |peer: &PeerContext| {
        peer.peer_card.iter().flatten().map(|line| (line.clone(), None)).collect::<Vec<_>>()
    };
    let lasts =
        |text: &str| text.split(' ').any(|word| LASTING_WORDS.contains(&word.to_lowercase().as_str()));
    let lasting = lasting
        .into_iter()
        .filter(|found| lasts(&found.content))
        .map(|found| (found.content, clock::parse(&found.created_at)));
    let mut about: Vec<_> = lasting.enumerate().chain(known(&user).into_iter().enumerate()).collect();
    about.sort_by_key(|(rank, _)| *rank);
    let summary =
        summary.filter(|_| !is_shared).map(|text| ending(&context.redactor.text(&text), LONGEST_TEXT));
    let found: Vec<_> = lines(context, Section::Card, card(&user))
        .chain(summary.map(|text| MemoryItem::new(Section::Summary, text)))
        .chain(lines(context, Section::Profile, about.into_iter().map(|(_, fact)| fact).collect()))
        .chain(lines(context, Section::Agent, [card(&agent), known(&agent)].concat()))
        .collect();
    let found = screened(context, found).await;
    let (destination, session, cached) = (context.destination.clone(), session.clone(), found.clone());
    drop(context.store().write(move |db| profiles::cache_profile(db, &destination, &session, &cached)));
    Ok(found)
}

/// Without what is forgotten, replaced or another project's. Nothing, if that cannot be read.
async fn screened(context: &ProjectContext, items: Vec<MemoryItem>) -> Vec<MemoryItem> {
    let target = context.target(None);
    let read = context.store().read(move |db| {
        let (screen, source) = (Screen::load(db)?, Source::Derived { project: target.find(db)?.project });
        let mut seen = std::collections::HashSet::new();
        let mut kept = Vec::new();
        for item in items.iter().filter(|item| seen.insert((item.section, text::fold::fold(&item.content)))) {
            let (named, fact) = unqualified(&item.content);
            // What was saved here is given from here, with its id and its scope.
            let is_saved = || {
                Ok::<_, rusqlite::Error>(
                    facts::by_text(db, &target.destination, fact)?
                        .iter()
                        .any(|own| own.state != crate::fact::State::Seen),
                )
            };
            if item.section.is_prose() {
                kept.extend(
                    Some(screen.mask(&item.content, source))
                        .filter(|rest| !is_spent(rest))
                        .map(|content| MemoryItem { content, ..item.clone() }),
                );
            } else if named.is_none_or(|name| name == &*target.project_name)
                && !screen.withholds(fact, source)
                && !(item.section == Section::Profile && is_saved()?)
            {
                kept.push(item.clone());
            }
        }
        Ok(kept)
    });
    read.await.unwrap_or_default()
}

/// Honcho's answer to `prompt`, or the conclusions nearest to its `query`, as `perTurn` asks.
pub async fn relevant(
    context: &ProjectContext,
    honcho: &Honcho,
    session: &Id,
    prompt: &Redacted,
    query: &Query,
) -> Result<Vec<MemoryItem>, HonchoError> {
    match context.settings.per_turn {
        PerTurn::Off => Ok(Vec::new()),
        PerTurn::Chat => {
            let (question, level) =
                (question::for_chat(context, prompt), question::level(&context.settings, prompt));
            let answer = honcho.chat(context.about_user(), session, &question, level).await?;
            let answer = answer.map(|text| {
                MemoryItem::new(Section::Answer, context.redactor.text(&text).excerpt(LONGEST_TEXT))
            });
            Ok(screened(context, answer.into_iter().collect()).await)
        }
        PerTurn::Context => {
            // Some of them will be copies, or given already.
            let limit = context.settings.max_conclusions * 2;
            let found = or_empty(
                honcho.query_conclusions(context.about_user(), &query.text, limit, ANY_DISTANCE).await,
            )?;
            let arrived = conclusions::admit(context, found.into_iter().take(MOST_LINES).collect(), false)
                .await
                .map(|(arrived, _)| arrived);
            Ok(arrived.unwrap_or_default().iter().map(Arrived::item).collect())
        }
    }
}

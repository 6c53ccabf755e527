//! What a chat starts with.

use std::collections::HashSet;
use std::sync::Arc;

use rusqlite::{Connection, Result};

use super::render;
use crate::config::Settings;
use crate::context::ProjectContext;
use crate::fact::{Fact, MemoryItem, Scope, Section};
use crate::retrieve::local::{from_fact, from_message, stated_rules};
use crate::retrieve::question;
use crate::store::destinations::{Destination, ResolvedTarget};
use crate::store::facts::{self, Filter};
use crate::store::messages::Message;
use crate::store::{Pending, messages, profiles};
use crate::text::{cues, estimate_tokens};

/// Of each scope. No budget in common use has room for more.
const MOST_FACTS: u32 = 100;
const EARLIER_PROMPTS: usize = 5;
const PROMPT_REACH: u32 = 60;

/// What a snapshot can be made of without Honcho.
#[derive(Default)]
pub struct Stored {
    /// Honcho's profile as it was last fetched.
    pub profile: Vec<MemoryItem>,
    /// Pins, saved facts, the user's last few prompts in this session's other chats, and stated rules.
    pub own: Vec<MemoryItem>,
}

pub fn stored(context: &Arc<ProjectContext>, resolved: &ResolvedTarget, chat: &str) -> Pending<Stored> {
    let (destination, resolved, chat) = (context.destination.clone(), resolved.clone(), chat.to_owned());
    let (tokens, owned) = (context.settings.context_tokens, context.clone());
    context.store().read(move |db| {
        let mut own = saved(db, &destination, resolved.project)?;
        own.extend(super::handoff::find(db, &owned, &resolved, &chat)?);
        let prompts = messages::earlier_prompts(db, &resolved, &chat, PROMPT_REACH)?;
        // A script gives the model a role, or opens each of its runs alike.
        let mut openings = HashSet::new();
        let telling = prompts.iter().filter(|Message { content, .. }| {
            openings.insert(cues::opening(content))
                && !question::is_trivial(content)
                && !cues::assigns_role(content)
        });
        let mut recent: Vec<_> =
            telling.take(EARLIER_PROMPTS).map(|prompt| from_message(prompt, 0)).collect();
        recent.retain(|prompt| {
            !own.iter().any(|item| item.origin == prompt.origin && item.content.ends_with(&*prompt.content))
        });
        own.extend(recent);
        own.extend(stated_rules(db, &resolved, &chat, tokens)?);
        Ok(Stored { profile: profiles::profile(db, &destination, &resolved.session)?, own })
    })
}

/// All that a chat which has its snapshot may still lack.
pub fn stored_profile(context: &ProjectContext, resolved: &ResolvedTarget) -> Pending<Vec<MemoryItem>> {
    let (destination, session) = (context.destination.clone(), resolved.session.clone());
    context.store().read(move |db| profiles::profile(db, &destination, &session))
}

/// Pins, then the project's facts and the user's in turn, so that neither crowds the other out.
fn saved(db: &Connection, destination: &Destination, project: i64) -> Result<Vec<MemoryItem>> {
    let newest = |scope| {
        let filter = Filter { holding_in: Some(project), seen: false, scope: Some(scope) };
        facts::newest(db, destination, filter, MOST_FACTS)
    };
    // What was learnt here comes before what follows the user from elsewhere.
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        newest(Scope::User)?.into_iter().partition(|fact| fact.project == Some(project));
    let lists = [newest(Scope::Project)?, here, elsewhere];
    let mut ranked: Vec<_> =
        lists.iter().flat_map(|list| list.iter().filter(|fact| !fact.is_pinned).enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let pins = facts::pinned(db, destination)?;
    let pins = pins
        .iter()
        .filter(|fact| fact.holds_in(project))
        .map(|fact| from_fact(Section::Pinned, fact, project));
    Ok(pins.chain(ranked.into_iter().map(|(_, fact)| from_fact(Section::Saved, fact, project))).collect())
}

/// The most wanted first.
pub fn candidates(profile: Vec<MemoryItem>, own: Vec<MemoryItem>) -> Vec<MemoryItem> {
    let mut items = [own, profile].concat();
    items.sort_by_key(|item| match item.section {
        Section::Pinned => 0,
        Section::Card | Section::HandOff | Section::Summary => 1,
        Section::Rule => 3,
        _ => 2,
    });
    items
}

/// The tokens of a snapshot that pins may take.
pub fn room_for_pins(settings: &Settings) -> usize {
    settings.context_tokens / 2
}

/// The tokens that `pins` take in the project that has the most of them.
pub fn cost_of_pins(pins: &[Fact]) -> usize {
    let cost_in = |project| {
        let items: Vec<_> = pins
            .iter()
            .filter(|pin| pin.holds_in(project))
            .map(|pin| from_fact(Section::Pinned, pin, project))
            .collect();
        render::block(&items).map_or(0, |block| estimate_tokens(&block) + items.len())
    };
    pins.iter().filter_map(|pin| pin.project).chain([0]).map(cost_in).max().unwrap_or(0)
}

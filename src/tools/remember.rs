//! The tools that read and write memory.

use serde_json::{Value, json};

use super::{Outcome, done, merged, parameters};
use crate::clock;
use crate::fact::Scope;
use crate::memory::ask::{Answer, Question};
use crate::memory::remember::NewFact;
use crate::memory::search::Search;
use crate::memory::{Author, Memory, MemoryError, Result};

async fn heading(memory: &Memory, ok: bool) -> Result<Value> {
    Ok(
        json!({ "ok": ok, "workspace": memory.context.peers.workspace, "sessionKey": memory.session().await? }),
    )
}

fn routing(memory: &Memory) -> Value {
    json!({ "observationMode": memory.context.peers.mode, "observer": memory.context.peers.observer() })
}

pub async fn search(memory: &Memory, arguments: parameters::Search) -> Result<Value> {
    let parameters::Search { query, max_items, scope, since, until, around } = arguments;
    let period = clock::period(since.as_deref(), until.as_deref())
        .map_err(|rule| MemoryError::Invalid(rule.into()))?;
    let plain = Search::new(&query.unwrap_or_default(), Author::Agent);
    let search =
        Search { reach: scope.unwrap_or_default(), limit: max_items.unwrap_or(plain.limit), period, ..plain };
    let found = match around {
        Some(id) => memory.around(&id).await?,
        None => memory.search(&search).await?,
    };
    Ok(merged(heading(memory, true).await?, found))
}

pub async fn chat(memory: &Memory, arguments: parameters::Chat) -> Result<Value> {
    let call = &arguments.question;
    // What a question leaves out, it takes from the call.
    let question = |one: &parameters::Question| Question {
        text: one.query.clone().unwrap_or_default(),
        level: one
            .reasoning_level
            .as_ref()
            .or(call.reasoning_level.as_ref())
            .and_then(|level| level.parse().ok()),
        about: one.about.or(call.about).unwrap_or_default(),
    };
    let questions: Vec<_> = [call]
        .into_iter()
        .chain(&arguments.questions)
        .filter(|one| one.query.is_some())
        .map(question)
        .collect();
    if !(1..=5).contains(&questions.len()) {
        return Err(MemoryError::Invalid("give a query, or questions: one to five in all".into()));
    }
    let answers = memory.ask(&questions).await?;
    let ok = answers.iter().any(|answer| answer.error.is_none());
    let result = merged(heading(memory, ok).await?, routing(memory));
    Ok(match answers.as_slice() {
        [answer] => merged(result, answer),
        _ if ok => merged(result, json!({ "answers": answers })),
        _ => {
            let error = answers.iter().find_map(|answer: &Answer| answer.error.as_ref());
            merged(result, json!({ "response": null, "error": error, "answers": answers }))
        }
    })
}

/// What to ask before `lines` are written, unless the person has just `approved` it.
async fn question(memory: &Memory, lines: &[String], approved: Option<&str>) -> Result<Option<String>> {
    let question = memory.forgotten_in(&lines.join("\n")).await?.map(|part| {
        format!("remember again what was forgotten: {}", memory.context.notices().redact(&part).excerpt(120))
    });
    Ok(question.filter(|question| approved != Some(question)))
}

pub async fn profile(
    memory: &Memory,
    parameters::Profile { card }: parameters::Profile,
    approved: Option<&str>,
) -> Result<Outcome> {
    if !card.is_empty() {
        if let Some(question) = question(memory, &card, approved).await? {
            return Ok(Outcome::NeedsApproval(question));
        }
        memory.correct_card(&card).await?;
    }
    let profile = memory.profile().await?;
    Ok(done(&merged(heading(memory, true).await?, profile)))
}

pub async fn create_conclusion(
    memory: &Memory,
    arguments: parameters::CreateConclusion,
    approved: Option<&str>,
) -> Result<Outcome> {
    let parameters::CreateConclusion { content, scope, replaces, pin, files } = arguments;
    if let Some(question) = question(memory, std::slice::from_ref(&content), approved).await? {
        return Ok(Outcome::NeedsApproval(question));
    }
    let scope = scope.map(|scope| if scope == "project" { Scope::Project } else { Scope::User });
    // A model that fills in every argument sends false, which must not unpin what it corrects.
    let saved = memory
        .remember(NewFact { content, scope, replaces, pin: pin.then_some(true), files }, Author::Agent)
        .await?;
    let result = merged(merged(heading(memory, saved.is_new).await?, routing(memory)), &saved);
    let message = match (saved.is_new, saved.similar.is_empty()) {
        (false, _) => "This was remembered already.",
        (true, false) => "If it corrects one of the similar facts, save it again with that id as replaces.",
        (true, true) => return Ok(done(&result)),
    };
    Ok(done(&merged(result, json!({ "message": message }))))
}

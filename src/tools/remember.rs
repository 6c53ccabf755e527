//! The tools that read and write memory.

use serde_json::{Value, json};

use super::{merged, text};
use crate::memory::ask::{About, Answer, Question};
use crate::memory::search::Reach;
use crate::memory::{Memory, MemoryError, Result};

async fn heading(memory: &Memory, ok: bool) -> Result<Value> {
    Ok(
        json!({ "ok": ok, "workspace": memory.context.peers.workspace, "sessionKey": memory.session().await? }),
    )
}

fn routing(memory: &Memory) -> Value {
    json!({ "observationMode": memory.context.peers.mode, "observer": memory.context.peers.observer() })
}

pub async fn search(memory: &Memory, arguments: &Value) -> Result<Value> {
    let reach = if arguments["scope"] == "workspace" { Reach::Workspace } else { Reach::Session };
    let limit = arguments["max_items"].as_u64().and_then(|limit| limit.try_into().ok()).unwrap_or(5);
    let found = memory.search(text(arguments, "query"), reach, limit).await?;
    Ok(merged(heading(memory, true).await?, found))
}

pub async fn chat(memory: &Memory, arguments: &Value) -> Result<Value> {
    // What a question leaves out, it takes from the call.
    let question = |one: &Value| {
        let inherited = |name| one[name].as_str().unwrap_or(text(arguments, name));
        Question {
            text: text(one, "query").to_owned(),
            level: inherited("reasoning_level").parse().ok(),
            about: if inherited("about") == "agent" { About::Agent } else { About::User },
        }
    };
    let single = Some(arguments).filter(|arguments| !text(arguments, "query").is_empty());
    let questions: Vec<_> = single
        .into_iter()
        .chain(arguments["questions"].as_array().into_iter().flatten())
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

pub async fn profile(memory: &Memory, arguments: &Value) -> Result<Value> {
    let card: Vec<String> = serde_json::from_value(arguments["card"].clone()).unwrap_or_default();
    if !card.is_empty() {
        memory.correct_card(&card).await?;
    }
    let profile = memory.profile().await?;
    Ok(merged(heading(memory, true).await?, profile))
}

pub async fn create_conclusion(memory: &Memory, arguments: &Value) -> Result<Value> {
    let saved = memory.remember(text(arguments, "content")).await?;
    let result = merged(merged(heading(memory, saved.is_new).await?, routing(memory)), &saved);
    Ok(if saved.is_new {
        result
    } else {
        merged(result, json!({ "message": "This was remembered already." }))
    })
}

//! Questions for Honcho's own model.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::{Memory, MemoryError, Result};
use crate::config::ReasoningLevel;
use crate::context::consent::Use;
use crate::forget::Source;
use crate::honcho::{HonchoError, MAX_QUESTION_CHARS};

#[derive(Clone, Copy, Default, Deserialize, Serialize, PartialEq, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum About {
    #[default]
    User,
    Agent,
}

pub struct Question {
    pub text: String,
    /// The `reasoningLevel` setting if left out.
    pub level: Option<ReasoningLevel>,
    pub about: About,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub query: String,
    pub about: About,
    /// `None` with no `error` means that Honcho knows nothing of it yet.
    pub response: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
}

impl Memory {
    /// Asks side by side. One question's failure leaves the others' answers.
    pub async fn ask(&self, questions: &[Question]) -> Result<Vec<Answer>> {
        let (resolved, screen) = self.open(Use::Recall).await?;
        let context = &*self.context;
        let honcho = context
            .honcho
            .as_ref()
            .ok_or(MemoryError::LocalOnly)?
            .within(context.services.timings.request * 2);
        if questions.iter().any(|question| question.text.chars().nth(MAX_QUESTION_CHARS).is_some()) {
            return Err(MemoryError::Invalid("a question holds up to 10,000 characters; shorten it".into()));
        }
        let texts: Vec<_> = questions.iter().map(|question| context.redactor.text(&question.text)).collect();
        if texts.iter().any(|text| text.trim().is_empty()) {
            return Err(MemoryError::Invalid("a question is empty; say what you want to know".into()));
        }
        let outcomes = join_all(questions.iter().zip(&texts).map(|(question, text)| {
            let pair =
                if question.about == About::User { context.about_user() } else { context.about_agent() };
            honcho.chat(
                pair,
                &resolved.session,
                text,
                question.level.unwrap_or(context.settings.reasoning_level),
            )
        }))
        .await;
        let answers = questions.iter().zip(texts).zip(outcomes).map(|((question, text), outcome)| Answer {
            query: text.into_string(),
            about: question.about,
            timed_out: outcome == Err(HonchoError::Timeout),
            error: outcome.as_ref().err().map(ToString::to_string),
            response: outcome.ok().flatten().map(|text| {
                screen
                    .mask(
                        &context.redactor.text(&text).excerpt(16_000),
                        Source::Derived { project: resolved.project },
                    )
                    .into_string()
            }),
        });
        Ok(answers.collect())
    }
}

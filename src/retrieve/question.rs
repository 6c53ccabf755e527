//! What, if anything, a prompt asks of memory.

use super::query::Query;
use crate::config::{ReasoningLevel, Settings};
use crate::context::ProjectContext;
use crate::honcho::MAX_QUESTION_CHARS;
use crate::redact::Redacted;
use crate::text::is_question;

const ACKNOWLEDGEMENTS: &str = "
    ok okay k kk y n yes yeah yep yup no nope sure fine good great nice cool perfect right done thanks thank you
    thx ty please pls go on ahead continue proceed next again retry do it that this sounds looks lgtm stop wait
    hi hello hey bye si sí vale gracias sigue oui non merci ja nein danke weiter sim não obrigado да нет спасибо
    好 好的 是 是的 对 行 嗯 可以 继续 谢谢 你好 はい いいえ ありがとう 続けて 了解 네 예 계속 감사합니다";

/// "Yes, go ahead" says nothing to look up, and nothing worth showing to a later chat.
pub fn is_trivial(prompt: &str) -> bool {
    prompt.len() < 80
        && prompt
            .to_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.chars().all(|c| c.is_ascii_digit()))
            .all(|word| ACKNOWLEDGEMENTS.split_whitespace().any(|known| known == word))
}

/// "What are my preferences?", but not "Why is my build failing?".
pub fn asks_about_self(prompt: &str) -> bool {
    const PHRASES: [&str; 11] = [
        "about me",
        "about myself",
        "know about my",
        "remember about my",
        "what s my",
        "what is my",
        "what are my",
        "who am i",
        "do i like",
        "do i prefer",
        "do i have any",
    ];
    prompt.len() < 120 && holds_any(prompt, &PHRASES)
}

/// A short remark on who the user is or what they like.
pub fn speaks_of_self(prompt: &str) -> bool {
    const PHRASES: [&str; 17] = [
        "i am",
        "i m",
        "i prefer",
        "i like",
        "i love",
        "i hate",
        "i use",
        "i work",
        "i live",
        "i always",
        "i never",
        "i usually",
        "call me",
        "my name",
        "my favourite",
        "my favorite",
        "my preferred",
    ];
    prompt.len() < 400 && !is_question(prompt) && holds_any(prompt, &PHRASES)
}

fn holds_any(text: &str, phrases: &[&str]) -> bool {
    let words = format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    phrases.iter().any(|phrase| words.contains(&format!(" {phrase} ")))
}

/// A prompt of 120 characters raises the level by one, and one of 400 by two, up to the cap.
pub fn level(settings: &Settings, prompt: &str) -> ReasoningLevel {
    let length = prompt.chars().take(400).count();
    let raise = usize::from(length >= 120) + usize::from(length >= 400);
    let levels = ReasoningLevel::ALL.iter().copied();
    let allowed =
        levels.filter(|level| (settings.reasoning_level..=settings.reasoning_level_cap).contains(level));
    allowed.take(raise + 1).last().unwrap_or(settings.reasoning_level)
}

/// A long prompt is cut down to what it asks, so that the template's own words survive.
pub fn for_chat(context: &ProjectContext, prompt: &Redacted) -> Redacted {
    let template = &context.settings.chat_template;
    let room = MAX_QUESTION_CHARS.saturating_sub(template.chars().count())
        / template.matches("{prompt}").count().max(1);
    let room = room.clamp(200, 4_000);
    let asked = if prompt.chars().nth(room).is_some() { Query::new(prompt).text } else { prompt.clone() };
    context.redactor.text(&template.replace("{prompt}", &asked.excerpt(room)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_some_prompts_are_about_the_user() {
        for (prompt, asks, speaks) in [
            ("What's my name?", true, false),
            ("Tell me what you know about me", true, false),
            ("Why is my build failing?", false, false),
            ("I'm allergic to peanuts", false, true),
            ("Call me Annie.", false, true),
            ("Should I use tabs?", false, false),
            ("Make the API merge lists", false, false),
        ] {
            assert_eq!(
                (super::asks_about_self(prompt), super::speaks_of_self(prompt)),
                (asks, speaks),
                "{prompt}"
            );
        }
    }

    #[test]
    fn only_acknowledgements_are_trivial() {
        for prompt in ["", "?", "ok", "Yes, go ahead!", "\"thank you\"", "2", "好的，继续", "👍"] {
            assert!(super::is_trivial(prompt), "{prompt}");
        }
        for prompt in ["who am I", "tabs?", "我的猫", "go fmt", "no mocks"] {
            assert!(!super::is_trivial(prompt), "{prompt}");
        }
    }
}

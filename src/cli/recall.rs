//! `recall`.

use serde_json::json;

use super::{Exit, Invocation, Result, input};
use crate::context::consent::Use;
use crate::fact::MemoryItem;
use crate::index;
use crate::inject::render;
use crate::memory::MemoryError;
use crate::text::shortened;

const SHOWN_CHARS: usize = 60;

fn source(item: &MemoryItem) -> String {
    let from = item.origin.as_deref().unwrap_or("Honcho");
    let why = item.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("{from}{why}: {}", shortened(&render::one_line(&item.content), SHOWN_CHARS))
}

pub async fn run(invocation: &Invocation, words: &[String]) -> Result {
    let context = invocation.memory()?.context;
    context.allows(Use::Recall).map_err(MemoryError::from)?;
    let prompt = context.redactor.text(&if words == ["-"] { input::all()? } else { words.join(" ") });
    // A running plugin has both ready.
    index::catch_up(context.store()).await?;
    context.model().await;
    let given = invocation.engine.injector.preview(&context, &prompt).await?;

    let (snapshot, block) = (render::block(&given.snapshot), render::block(&given.recalled));
    let mut lines = Vec::new();
    for (title, text, items) in [
        ("At the start of a chat", &snapshot, &given.snapshot),
        ("With this prompt", &block, &given.recalled),
    ] {
        lines.push(format!("{title}:\n{}", text.as_deref().unwrap_or("Nothing.")));
        lines.extend(items.iter().map(|item| format!("  {}", source(item))));
        lines.push(String::new());
    }
    lines.extend(
        given.fell_short.as_ref().map(|item| format!("The best that fell short:\n  {}", source(item))),
    );
    let value = json!({
        "ok": true,
        "snapshot": { "text": snapshot, "items": given.snapshot },
        "recall": { "text": block, "items": given.recalled },
        "fellShort": given.fell_short,
    });
    invocation.out.done(&value, lines.join("\n").trim_end())?;
    Ok(Exit::Done)
}

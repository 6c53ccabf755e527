//! Reads a finished tool call for what memory may have to say about it.

use std::path::Path;
use std::sync::Arc;

use futures_util::future::OptionFuture;

use super::Engine;
use crate::capture::activity::ToolCall;
use crate::capture::live::Turn;
use crate::config::RecallMode;
use crate::context::ProjectContext;
use crate::context::consent::Use;
use crate::context::secrets::Known;
use crate::inject::hints::Occasion;
use crate::redact::Redactor;
use crate::store::chats::Chat;
use crate::store::{messages, recent_work};
use crate::text::errors::{self, ErrorLine};

/// The output is redacted whole, since a secret can span lines.
fn errors_in(call: &ToolCall, redactor: &Redactor) -> Vec<ErrorLine> {
    if !call.failed {
        return Vec::new();
    }
    errors::lines(&redactor.text(&errors::ends(&call.output).join("\n")))
}

impl Engine {
    /// Gives the function that starts the look-up, which needs the runtime.
    pub(super) fn hints_for(self: &Arc<Self>, turn: &Turn, call: &Arc<ToolCall>) -> impl FnOnce() + use<> {
        let (engine, chat, call) = (self.clone(), turn.chat.clone(), call.clone());
        move || {
            if chat.parent.is_none() && (call.failed || !call.files().is_empty()) {
                engine.look_for_hints(&chat, call);
            }
        }
    }

    fn look_for_hints(self: &Arc<Self>, chat: &Chat, call: Arc<ToolCall>) {
        // An error's signature is taken with the chat's secrets out of it.
        let (engine, known) = (self.clone(), OptionFuture::from(call.failed.then(|| self.known(chat))));
        self.injector.hints.look_up(&chat.id, async move {
            let known = known.await.unwrap_or_default();
            let context = engine
                .loader
                .load()
                .ok()
                .filter(|context| context.settings.recall_mode != RecallMode::Tools)?;
            context.allows(Use::Recall).ok()?;
            let with_text = |error: ErrorLine| {
                let text = context.redactor.text(&error.text);
                (error, text)
            };
            let errors =
                errors_in(&call, &known.added_to(&context.redactor)).into_iter().map(with_text).collect();
            let files =
                call.files().into_iter().map(|file| context.project.relative(Path::new(file))).collect();
            Some((context.clone(), Occasion { errors, files }))
        });
    }
}

/// Keeps a hash of each error beside the call's note, which must have been handed to the store.
pub(super) fn note_errors(context: &ProjectContext, known: &Arc<Known>, turn: &Turn, call: &ToolCall) {
    let signatures: Vec<_> =
        errors_in(call, &known.added_to(&context.redactor)).iter().map(ErrorLine::signature).collect();
    if !signatures.is_empty() {
        let (destination, key) = (context.destination.clone(), messages::key(&turn.note_id(), 0));
        drop(context.store().write_with_retry(0, move |db| {
            let destination = destination.find(db)?;
            signatures
                .iter()
                .try_for_each(|signature| recent_work::note_failure(db, destination, &key, *signature))
        }));
    }
}

//! Forgetting a fact or a message, by any id that has been shown.

use serde::Serialize;

use super::lookup::Remembered;
use super::{Author, Memory, MemoryError, Result};
use crate::context::consent::Use;
use crate::identity::Id;
use crate::store::{forgotten, marks, messages};
use crate::{clock, forget};

const HONCHO_ID_LENGTH: usize = 21;

/// It never repeats the forgotten text, which would put it back before the model.
#[derive(Serialize)]
pub struct Forgot {
    pub kind: &'static str,
    pub message: &'static str,
}

impl Memory {
    pub async fn forget(&self, id: &str, author: Author) -> Result<Forgot> {
        let (resolved, _) = self.open(Use::Recall).await?;
        let (id, store) = (id.trim(), self.context.store());
        let forgot = match self.look_up(&resolved, id, author).await? {
            Some(Remembered::Fact(fact)) => {
                let request = match self.chat.clone().filter(|_| author == Author::Agent) {
                    // Through the writer, which has this turn's prompt.
                    Some(chat) => store.write(move |db| messages::last_turn(db, chat.root())).await?,
                    None => None,
                };
                let settle = clock::millis(self.context.services.timings.settle);
                let in_honcho = forget::write::fact(store, fact, request, settle).await?;
                let message = if in_honcho {
                    "Forgotten. It is withheld from now on, and deleted in Honcho as soon as that can be reached."
                } else {
                    "Forgotten. It is withheld from now on."
                };
                Forgot { kind: "conclusion", message }
            }
            Some(Remembered::Message(message)) => {
                store.write(move |db| forget::write::message(db, &message)).await?;
                let message = "Dropped from memory. Honcho cannot delete a single message, so if it was already sent, \
                               the copy there is marked as withheld, and stays until its whole session is deleted.";
                Forgot { kind: "message", message }
            }
            // It is none of Honcho's conclusions, and Honcho cannot look a message up by its id.
            None if self.context.honcho.is_some()
                && id.len() == HONCHO_ID_LENGTH
                && Id::parse(id).is_some() =>
            {
                let id = id.to_owned();
                let destination = self.context.destination.clone();
                let write = store.write(move |db| {
                    forgotten::hide_message(db, &id)?;
                    marks::queue_by_id(db, destination.find_or_create(db)?, &id)
                });
                write.await?;
                let message = "No conclusion has that id. A message that has it is hidden from searches. \
                               Honcho cannot delete a single message.";
                Forgot { kind: "message", message }
            }
            None => {
                return Err(MemoryError::Invalid(
                    "no conclusion or locally remembered message has that id; take one from a search. \
                     Honcho cannot delete a single message"
                        .into(),
                ));
            }
        };
        self.sender.wake_conclusions();
        drop(store.erase_deleted());
        Ok(forgot)
    }
}

//! The one offer of the embedding model.

use crate::account::{Level, Outcome};
use crate::context::ProjectContext;
use crate::context::consent::Use;
use crate::private_files;
use crate::view::index::{IndexStatus, MODEL_OFFER};

/// With fewer passages there is little to recall, and a new user has enough questions.
const WORTH_IT: u32 = 50;

/// The question, the first time that it is worth asking.
pub async fn offer(context: &ProjectContext) -> Option<&'static str> {
    let (store, on) = (context.store().path(), context.allows(Use::Recall));
    let is_due = on.is_ok()
        && context.lacks_default_model()
        && store.exists()
        && IndexStatus::read(context).await.is_ok_and(|index| index.passages >= WORTH_IT);
    let mark = || private_files::options().create_new(true).open(store.with_file_name("model-offered"));
    (is_due && mark().is_ok()).then_some(MODEL_OFFER)
}

pub async fn download(context: &ProjectContext) -> Outcome {
    match context.download_model(|_| {}).await {
        Ok(_) => Outcome::done("The model is here. Earlier chats are embedded in the background."),
        Err(error) => Outcome::new(
            Level::Warning,
            &format!("Recall goes by words alone: {error}. `opencode-honcho index` tries again."),
        ),
    }
}

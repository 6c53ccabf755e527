//! What the engine hears from terminals.

use std::collections::HashMap;

use napi::bindgen_prelude::Object;
use napi::{Env, Result};
use napi_derive::napi;

use super::engine::Engine;
use super::runtime::{chore, promise};
use super::types::Chat;

#[napi]
impl Engine {
    /// Answers one of the requests in `src/tui_api/request.rs`.
    #[napi(
        catch_unwind,
        ts_args_type = "body: object",
        ts_return_type = "Promise<{ ok: unknown } | { error: string }>"
    )]
    pub fn request<'e>(&self, env: &'e Env, body: serde_json::Value) -> Result<Object<'e>> {
        chore(env, self.tui.request(body))
    }

    /// Call it before `prompt` with the variables of a terminal that sent no `beforePrompt` request, or
    /// null if they could not be read. Gives what that terminal should be told.
    #[napi(catch_unwind, ts_return_type = "Promise<string | null>")]
    pub fn follow_terminal<'e>(
        &self,
        env: &'e Env,
        chat: Chat,
        variables: Option<HashMap<String, String>>,
    ) -> Result<Object<'e>> {
        let tui = self.tui.clone();
        promise(env, async move { tui.follow_terminal(chat.into(), variables).await })
    }
}

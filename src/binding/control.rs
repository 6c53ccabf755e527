//! The TUI's one way into the engine.

use napi::bindgen_prelude::Object;
use napi::{Env, Result};
use napi_derive::napi;

use super::engine::Engine;
use super::runtime::promise;

#[napi]
impl Engine {
    /// Answers one of the requests in `src/control/request.rs`.
    #[napi(
        catch_unwind,
        ts_args_type = "body: object",
        ts_return_type = "Promise<{ ok: unknown } | { error: string }>"
    )]
    pub fn request<'e>(&self, env: &'e Env, body: serde_json::Value) -> Result<Object<'e>> {
        promise(env, self.core.control.request(body))
    }
}

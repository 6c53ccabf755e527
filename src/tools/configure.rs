//! The tools that read and change settings. The model changes none without the person's say.

use serde_json::{Value, json};

use super::definitions::Tool;
use super::{Call, Outcome, Toolbox, done, merged, text};
use crate::account::settings;
use crate::config::{Change, Settings};
use crate::memory::{Memory, MemoryError, Result};
use crate::view::status::Status;

const SETUP_FIELDS: [&str; 4] = ["apiKey", "baseUrl", "peerName", "observationMode"];

/// Each setting's value as the model may see it. A pattern may spell out the secret that it hides.
fn shown(settings: &Settings) -> Value {
    let mut shown: Value =
        settings.describe().into_iter().map(|setting| (setting.key, json!(setting.value))).collect();
    shown["redactPatterns"] =
        json!(format!("{} patterns, which only the user can see", settings.redact_patterns.len()));
    shown
}

pub async fn get_config(memory: &Memory, arguments: &Value) -> Result<Value> {
    let all =
        merged(json!(Status::local(memory).await), json!({ "settings": shown(&memory.context.settings) }));
    let field = text(arguments, "field").trim();
    if field.is_empty() {
        return Ok(all);
    }
    let value = all.pointer(&format!("/{}", field.replace('.', "/"))).or_else(|| all["settings"].get(field));
    let unknown = || MemoryError::Invalid(format!("there is no field {field}; leave it out to see them all"));
    Ok(json!({ "ok": true, "field": field, "value": value.ok_or_else(unknown)? }))
}

impl Toolbox {
    pub(super) async fn change_settings(&self, tool: Tool, call: &Call) -> Result<Outcome> {
        let arguments = &call.arguments;
        let changes = if tool == Tool::Setup {
            let given = SETUP_FIELDS.into_iter().filter(|field| !text(arguments, field).trim().is_empty());
            given
                .map(|field| Change::set(field, text(arguments, field)))
                .collect::<std::result::Result<_, _>>()?
        } else {
            vec![Change::set(text(arguments, "field"), text(arguments, "value"))?]
        };
        // Worked out afresh on the second call, so an approval covers exactly what was shown.
        if let Some(needed) = settings::approval_for(&self.loader, &changes)?
            && call.approved.as_ref() != Some(&needed)
        {
            return Ok(Outcome::NeedsApproval(needed));
        }
        let result = if tool == Tool::Setup {
            self.set_up(call, &changes).await?
        } else {
            self.set(call, &changes).await?
        };
        self.sender.wake_messages();
        self.sender.wake_conclusions();
        let status = Status::local(&self.memory(call)?).await;
        Ok(done(&merged(merged(result, json!({ "status": status })), status.upgrade)))
    }

    async fn set(&self, call: &Call, changes: &[Change]) -> Result<Value> {
        settings::save(&self.loader, changes).await?;
        let (field, context) = (changes[0].key(), self.memory(call)?.context);
        let setting = context.settings.describe().into_iter().find(|setting| setting.key == field);
        let shadow = setting.as_ref().and_then(|setting| setting.shadowed_by.as_ref());
        Ok(json!({
            "ok": true,
            "configPath": context.services.config.path().display().to_string(),
            "field": field,
            "value": shown(&context.settings)[field],
            "message": shadow.map_or("Saved.".into(), |variable| format!("Saved, but {variable} overrides it.")),
        }))
    }

    async fn set_up(&self, call: &Call, changes: &[Change]) -> Result<Value> {
        let persist = call.arguments["persistGlobal"] != false && !changes.is_empty();
        if persist {
            settings::set_up(&self.loader, changes).await?;
        } else {
            settings::check(&self.loader, changes).await?;
            settings::install_skill(&self.memory(call)?.context);
        }
        let config = &self.loader.services.config;
        let message = match (config.preview(changes)?.configured(), persist) {
            (true, true) => "Honcho answered, and the settings are saved.",
            (true, false) => "Honcho answered. Nothing was saved.",
            (false, _) => "Memory is local only. To connect Honcho, the user can run /honcho:setup.",
        };
        let saved: Vec<_> = changes.iter().filter(|_| persist).map(Change::key).collect();
        Ok(json!({
            "ok": true,
            "globalConfigPath": config.path().display().to_string(),
            "persistedFields": saved,
            "message": message,
        }))
    }
}

//! The tools that read and change settings. The model changes none without the person's say.

use serde_json::{Value, json};

use super::{Call, Outcome, Toolbox, done, merged, parameters};
use crate::account::settings;
use crate::config::{Change, Settings};
use crate::memory::{Memory, MemoryError, Result};
use crate::view::status::Status;

/// Each setting's value as the model may see it. A pattern may spell out the secret that it hides.
fn shown(settings: &Settings) -> Value {
    let mut shown: Value =
        settings.describe().into_iter().map(|setting| (setting.key, json!(setting.value))).collect();
    shown["redactPatterns"] =
        json!(format!("{} patterns, which only the user can see", settings.redact_patterns.len()));
    shown
}

pub async fn get_config(memory: &Memory, arguments: parameters::GetConfig) -> Result<Value> {
    let all =
        merged(json!(Status::local(memory).await), json!({ "settings": shown(&memory.context.settings) }));
    let Some(field) = arguments.field.as_deref().map(str::trim) else { return Ok(all) };
    let value = all.pointer(&format!("/{}", field.replace('.', "/"))).or_else(|| all["settings"].get(field));
    let unknown = || MemoryError::Invalid(format!("there is no field {field}; leave it out to see them all"));
    Ok(json!({ "ok": true, "field": field, "value": value.ok_or_else(unknown)? }))
}

impl Toolbox {
    pub(super) async fn set_config(&self, call: &Call, arguments: parameters::SetConfig) -> Result<Outcome> {
        let changes = [Change::set(&arguments.field, &arguments.value)?];
        self.change_settings(call, &changes, self.set(call, &changes)).await
    }

    pub(super) async fn setup(&self, call: &Call, arguments: parameters::Setup) -> Result<Outcome> {
        let parameters::Setup { api_key, base_url, peer_name, observation_mode, persist_global } = arguments;
        let fields = [
            ("apiKey", api_key),
            ("baseUrl", base_url),
            ("peerName", peer_name),
            ("observationMode", observation_mode),
        ];
        let changes = fields.iter().filter_map(|(field, text)| Some(Change::set(field, text.as_ref()?)));
        let changes = changes.collect::<std::result::Result<Vec<_>, _>>()?;
        self.change_settings(call, &changes, self.set_up(call, &changes, persist_global != Some(false))).await
    }

    /// `apply` runs only once the person has approved `changes`.
    async fn change_settings(
        &self,
        call: &Call,
        changes: &[Change],
        apply: impl Future<Output = Result<Value>>,
    ) -> Result<Outcome> {
        // Worked out afresh on the second call, so an approval covers exactly what was shown.
        if let Some(needed) = settings::approval_for(&self.loader, changes)?
            && call.approved.as_ref() != Some(&needed)
        {
            return Ok(Outcome::NeedsApproval(needed));
        }
        let result = apply.await?;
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

    async fn set_up(&self, call: &Call, changes: &[Change], persist: bool) -> Result<Value> {
        let persist = persist && !changes.is_empty();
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

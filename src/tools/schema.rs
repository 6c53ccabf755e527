//! A tool's JSON Schema, derived from the type of its arguments.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// With only the keywords that every provider takes, and that [`super::arguments::check`] knows.
pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    simplify(&mut schema);
    schema.as_object_mut().map(|fields| fields.entry("properties").or_insert(json!({})));
    schema
}

fn simplify(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.retain(|keyword, _| !["$schema", "title", "format", "default"].contains(&keyword.as_str()));
    // An optional argument is one that is not required; it is not offered as null.
    if let Some(kind) = fields.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        fields["type"] = kind;
    }
    fields
        .get_mut("enum")
        .and_then(Value::as_array_mut)
        .into_iter()
        .for_each(|choices| choices.retain(Value::is_string));
    children(schema).for_each(simplify);
}

/// What the model is shown. OpenCode 2.x refuses a call that breaks it, so a rule that a blank
/// argument would break is put in words or left to our own check.
pub fn admit_blanks(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.retain(|keyword, _| !["minimum", "additionalProperties"].contains(&keyword.as_str()));
    if let Some(Value::Array(choices)) = fields.shift_remove("enum") {
        let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
        let more = fields
            .get("description")
            .and_then(Value::as_str)
            .map(|text| format!(". {text}"))
            .unwrap_or_default();
        fields.insert("description".into(), json!(choices.join("|") + &more));
    }
    children(schema).for_each(admit_blanks);
}

fn children(schema: &mut Value) -> impl Iterator<Item = &mut Value> {
    schema.as_object_mut().into_iter().flatten().flat_map(|(keyword, value)| {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().collect(),
            ("items", item) => vec![item],
            _ => Vec::new(),
        }
    })
}

//! Checks a call against its tool's schema, which OpenCode 1.x does not do.
//! A message names the argument and never quotes its value, which may be a key.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Some models send every optional argument, as null, "", 0 or []. Those count as left out.
pub fn drop_blanks(schema: &Value, value: &mut Value) {
    let is_blank = |value: &Value| match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        other => other.is_null() || other.as_f64() == Some(0.0),
    };
    match value {
        Value::Object(fields) => fields.retain(|name, value| {
            drop_blanks(&schema["properties"][name], value);
            !is_blank(value)
                || schema["required"].as_array().is_some_and(|required| required.iter().any(|it| it == name))
        }),
        Value::Array(items) => items.retain_mut(|item| {
            drop_blanks(&schema["items"], item);
            !is_blank(item)
        }),
        _ => {}
    }
}

/// For arguments that have passed [`check`]. The parser's own message would quote them.
pub fn typed<T: DeserializeOwned>(arguments: &Value) -> crate::memory::Result<T> {
    T::deserialize(arguments)
        .map_err(|_| crate::memory::MemoryError::Invalid("the arguments do not fit the tool's schema".into()))
}

/// Covers the keywords that our definitions use.
pub fn check(schema: &Value, value: &Value, name: &str) -> Result<(), String> {
    let kind = schema["type"].as_str().unwrap_or_default();
    let require = |holds: bool, what: String| if holds { Ok(()) } else { Err(format!("{name} must {what}")) };
    match (kind, value) {
        ("object", Value::Object(fields)) => {
            let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let Some(missing) = required.find(|field| value[field].is_null()) {
                return Err(format!("{missing} is required"));
            }
            fields.iter().try_for_each(|(field, value)| {
                let properties = schema["properties"].as_object().into_iter().flatten();
                let known = || properties.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
                let schema = schema["properties"].get(field);
                check(
                    schema.ok_or_else(|| format!("{field} is not an argument; there are: {}", known()))?,
                    value,
                    field,
                )
            })
        }
        ("array", Value::Array(items)) => {
            let most = schema["maxItems"].as_u64().unwrap_or(u64::MAX);
            require(items.len() as u64 <= most, format!("have at most {most} entries"))?;
            items.iter().try_for_each(|item| check(&schema["items"], item, &format!("each entry of {name}")))
        }
        ("integer", Value::Number(number)) => {
            let (least, most) = (&schema["minimum"], &schema["maximum"]);
            let within = (least.as_u64()..=most.as_u64()).contains(&number.as_u64());
            require(within, format!("be a whole number from {least} to {most}"))
        }
        ("string", Value::String(_)) => {
            let choices = &schema["enum"];
            require(
                choices.as_array().is_none_or(|choices| choices.contains(value)),
                format!("be one of {choices}"),
            )
        }
        ("boolean", Value::Bool(_)) => Ok(()),
        _ => require(false, format!("be of type {kind}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::tools::definitions::Tool;

    #[test]
    fn names_the_argument_at_fault() {
        for (tool, mut arguments, expected) in [
            (Tool::Search, json!({ "query": "", "max_items": null }), None),
            (
                Tool::Search,
                json!({ "query": "a", "max_items": 0, "scope": "", "since": " ", "around": "" }),
                None,
            ),
            (
                Tool::CreateConclusion,
                json!({ "content": "a", "scope": "", "replaces": "", "files": [""] }),
                None,
            ),
            (
                Tool::Chat,
                json!({ "query": "a", "about": "", "questions": [{ "query": "", "about": "" }] }),
                None,
            ),
            (Tool::CreateConclusion, json!({}), Some("content is required")),
            (Tool::Search, json!({ "query": 7 }), Some("query must be of type string")),
            (
                Tool::Search,
                json!({ "query": "a", "max_items": 1.5 }),
                Some("max_items must be a whole number from 1 to 100"),
            ),
            (
                Tool::Search,
                json!({ "query": "a", "scope": "all" }),
                Some(r#"scope must be one of ["project","session","workspace"]"#),
            ),
            (Tool::Forget, json!({ "id": "a", "peer": "b" }), Some("peer is not an argument; there are: id")),
            (
                Tool::Chat,
                json!({ "questions": ["a"] }),
                Some("each entry of questions must be of type object"),
            ),
            (
                Tool::Chat,
                json!({ "questions": vec![json!({ "query": "a" }); 6] }),
                Some("questions must have at most 5 entries"),
            ),
        ] {
            super::drop_blanks(&tool.schema(), &mut arguments);
            let result = super::check(&tool.schema(), &arguments, "arguments");
            assert_eq!(result.err().as_deref(), expected);
        }
    }
}

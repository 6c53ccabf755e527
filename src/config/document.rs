//! The config file's text, edited in place so that comments, order and unknown keys survive.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::errors::ParseError;
use serde_json::{Value, json};

use super::ConfigError;

/// JSON with comments and trailing commas. Anything looser would hide a slip, such as a lost comma.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What a missing file stands for, and what a new one starts as.
pub const NEW_FILE: &str = r#"{
  "hosts": {
    "opencode": {
      "observationMode": "unified",
      "removeUserPrefix": true
    }
  }
}
"#;

fn syntax_error(path: &Path, error: &ParseError) -> ConfigError {
    let (line, column) = (error.line_display(), error.column_display());
    ConfigError::Syntax { path: path.into(), line, column, cause: error.kind().to_string().to_lowercase() }
}

/// The root object. An empty file gives an empty one.
pub fn parse(text: &str, path: &Path) -> Result<Value, ConfigError> {
    let root: Option<Value> =
        jsonc_parser::parse_to_serde_value(text, &SYNTAX).map_err(|error| syntax_error(path, &error))?;
    let root = trim_keys(root.unwrap_or_else(|| json!({})));
    for (place, pointer) in [("the content", ""), ("hosts", "/hosts"), ("hosts.opencode", "/hosts/opencode")]
    {
        if root.pointer(pointer).is_some_and(|value| !value.is_object() && !value.is_null()) {
            return Err(ConfigError::invalid(
                &format!("{place} of {}", path.display()),
                "must be an object: { … }",
            ));
        }
    }
    Ok(root)
}

/// It holds no value, though it may hold comments.
pub fn is_blank(text: &str) -> bool {
    matches!(jsonc_parser::parse_to_serde_value::<Option<Value>>(text, &SYNTAX), Ok(None))
}

fn trim_keys(value: Value) -> Value {
    match value {
        Value::Object(map) => {
            map.into_iter().map(|(key, value)| (key.trim().to_owned(), trim_keys(value))).collect()
        }
        other => other,
    }
}

pub struct Document<'a> {
    tree: CstRootNode,
    path: &'a Path,
}

impl<'a> Document<'a> {
    pub fn parse(text: &str, path: &'a Path) -> Result<Self, ConfigError> {
        parse(text, path)?;
        Ok(Self {
            tree: CstRootNode::parse(text, &SYNTAX).map_err(|error| syntax_error(path, &error))?,
            path,
        })
    }

    pub fn text(&self) -> String {
        self.tree.to_string()
    }

    pub fn root(&self) -> Result<Value, ConfigError> {
        parse(&self.text(), self.path)
    }

    pub fn set(&self, location: &[&str], value: &Value) {
        let Some((key, parents)) = location.split_last() else { return };
        let mut object = self.tree.object_value_or_set();
        for parent in parents {
            let existing = properties(&object, parent).pop();
            object =
                existing.unwrap_or_else(|| object.append(parent, input(&json!({})))).object_value_or_set();
        }
        match properties(&object, key).pop() {
            Some(property) => property.set_value(input(value)),
            None => drop(object.append(key, input(value))),
        }
    }

    pub fn remove(&self, location: &[&str]) {
        let Some((key, parents)) = location.split_last() else { return };
        let descend = |object: CstObject, parent: &&str| properties(&object, parent).pop()?.object_value();
        if let Some(object) = self.tree.object_value().and_then(|root| parents.iter().try_fold(root, descend))
        {
            properties(&object, key).into_iter().for_each(CstObjectProp::remove);
        }
    }
}

/// A key may be there twice, and then the last one counts.
fn properties(object: &CstObject, key: &str) -> Vec<CstObjectProp> {
    let mut properties = object.properties();
    properties.retain(|property| property.decoded_name().is_some_and(|name| name.trim() == key));
    properties
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

//! Go's templates, with the two functions that Kubernetes adds.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use gotmpl::{MissingKey, Template, TemplateError, Value};

pub fn parse(text: &str) -> Result<Template> {
    Ok(Template::new("output").func("exists", exists).func("base64decode", base64_decode).parse(text)?)
}

pub fn render(text: &str, document: &serde_json::Value, allows_missing: bool, output: &mut impl Write) -> Result<()> {
    let template = parse(text)?.missing_key(if allows_missing { MissingKey::Invalid } else { MissingKey::Error });
    Ok(template.execute_fmt(output, &from_json(document))?)
}

fn from_json(value: &serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match value {
        Json::Null => Value::Nil,
        Json::Bool(value) => Value::Bool(*value),
        Json::Number(number) => number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::Int),
        Json::String(text) => Value::String(text.as_str().into()),
        Json::Array(items) => Value::List(items.iter().map(from_json).collect()),
        Json::Object(fields) => {
            Value::Map(Arc::new(fields.iter().map(|(name, value)| (name.as_str().into(), from_json(value))).collect()))
        }
    }
}

/// Whether `index` would find something with these arguments.
fn exists(arguments: &[Value]) -> Result<Value, TemplateError> {
    let found = arguments.split_first().and_then(|(start, keys)| {
        keys.iter().try_fold(start, |value, key| match value {
            Value::List(items) => items.get(usize::try_from(key.as_int()?).ok()?),
            Value::Map(fields) => fields.get(key.as_str()?),
            _ => None,
        })
    });
    Ok(Value::Bool(found.is_some_and(|found| !matches!(found, Value::Nil))))
}

fn base64_decode(arguments: &[Value]) -> Result<Value, TemplateError> {
    let bytes = match arguments {
        [Value::String(text)] => BASE64_STANDARD.decode(text.as_bytes()).ok(),
        _ => None,
    };
    let bytes = bytes.ok_or_else(|| TemplateError::Exec("base64decode takes one text in base64".into()))?;
    Ok(Value::String(String::from_utf8_lossy(&bytes).into()))
}

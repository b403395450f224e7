//! Go's templates, with the two functions that Kubernetes adds.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use gotmpl::{MissingKey, Template, TemplateError, Value};

use super::MAX_OUTPUT_BYTES;

const TEXT_MAKERS: [&str; 6] = ["print", "printf", "println", "html", "js", "urlquery"];

pub fn parse(text: &str) -> Result<Template> {
    let template = Template::new("output").func("exists", exists).func("base64decode", base64_decode);
    let made = Arc::new(AtomicUsize::new(0));
    let ration = |template: Template, name: &'static str| {
        let made = made.clone();
        template.func(name, move |arguments| make_text(name, arguments, &made))
    };
    Ok(TEXT_MAKERS.into_iter().fold(template, ration).parse(text)?)
}

/// Calls Go's own function of this name, and counts what it makes: a variable could otherwise double without end.
fn make_text(name: &str, arguments: &[Value], made: &AtomicUsize) -> Result<Value, TemplateError> {
    let operands: String = (0..arguments.len()).map(|index| format!(" (index . {index})")).collect();
    let text = gotmpl::execute(&format!("{{{{{name}{operands}}}}}"), &Value::List(arguments.into()))?;
    if made.fetch_add(text.len(), Ordering::Relaxed) + text.len() > MAX_OUTPUT_BYTES {
        return Err(TemplateError::Exec(format!(
            "the template makes more than {} MiB of text",
            MAX_OUTPUT_BYTES >> 20
        )));
    }
    Ok(Value::String(text.into()))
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

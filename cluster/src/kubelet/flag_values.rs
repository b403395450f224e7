//! How a flag spells the value of its field.

use serde_json::{Map, Value, json};

use super::fields::{Kind, kind_of};
use super::managers::boolean;
use crate::names::{is_label_key, is_label_value};
use crate::node_setup::TAINT_EFFECTS;

/// The error says what the text should have been.
pub fn read(field: &str, text: &str) -> Result<Value, &'static str> {
    let as_text = |value: &str| Some(value.into());
    let (value, expected) = match (field, kind_of(field)) {
        ("evictionHard" | "evictionSoft", _) => (pairs(text, '<', as_text), "a list of SIGNAL<VALUE"),
        ("featureGates", _) => {
            (pairs(text, '=', |value| boolean(value).map(Value::from)), "a list of GATE=true or GATE=false")
        }
        ("registerWithTaints", _) => (items(text).map(taint).collect(), "a list of KEY[=VALUE]:EFFECT"),
        ("reservedMemory", _) => {
            (text.split(';').map(reservation).collect(), "a list of NODE:RESOURCE=AMOUNT, apart by semicolons")
        }
        ("staticPodURLHeader", _) => (headers(text), "a list of NAME:VALUE"),
        ("logging.verbosity", _) | (_, Some(Kind::Integer(..))) => {
            (text.parse::<i64>().ok().map(Value::from), "a whole number")
        }
        (_, Some(Kind::Flag)) => (boolean(text).map(Value::from), "true or false"),
        (_, Some(Kind::List)) => return Ok(items(text).collect()),
        (_, Some(Kind::Map | Kind::Quantities)) => (pairs(text, '=', as_text), "a list of NAME=VALUE"),
        _ => return Ok(text.into()),
    };
    value.ok_or(expected)
}

pub fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn pairs(text: &str, sign: char, read: impl Fn(&str) -> Option<Value>) -> Option<Value> {
    let pair = |item: &str| item.split_once(sign).and_then(|(name, it)| Some((name.trim().into(), read(it.trim())?)));
    items(text).map(pair).collect::<Option<Map<_, _>>>().map(Value::from)
}

fn taint(text: &str) -> Option<Value> {
    let (pair, effect) = text.rsplit_once(':')?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    (is_label_key(key) && is_label_value(value) && TAINT_EFFECTS.contains(&effect))
        .then(|| json!({"key": key, "value": Some(value).filter(|it| !it.is_empty()), "effect": effect}))
}

fn reservation(text: &str) -> Option<Value> {
    let (node, limits) = text.split_once(':')?;
    Some(json!({"numaNode": node.trim().parse::<u16>().ok()?, "limits": pairs(limits, '=', |it| Some(it.into()))?}))
}

fn headers(text: &str) -> Option<Value> {
    let mut headers = Map::new();
    for item in items(text) {
        let (name, value) = item.split_once(':')?;
        headers.entry(name).or_insert(json!([])).as_array_mut()?.push(value.trim().into());
    }
    Some(headers.into())
}

//! The JSON files that nodectl keeps on a node, each of which names its format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fault::Fault;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

/// Refuses a format later than `newest`. `what` names the file to the operator.
pub fn from_json<T: DeserializeOwned>(bytes: &[u8], newest: u32, what: &str) -> Result<T, Fault> {
    let damaged = |error| Fault::new(format!("{what} is damaged: {error}"));
    let stored: Versioned<Value> = serde_json::from_slice(bytes).map_err(damaged)?;
    if stored.format > newest {
        return Err(Fault::new(format!("a newer nodectl wrote {what}")).help("use that release or a later one"));
    }
    serde_json::from_value(stored.content).map_err(damaged)
}

pub fn to_json(content: &impl Serialize, format: u32) -> String {
    format!("{:#}\n", json!(Versioned { format, content }))
}

//! Limits on patches. A few lines of one can ask for any amount of memory or time.

use json_patch::PatchOperation;
use serde_json::Value;

use crate::yaml::MAX_DEPTH;

const MAX_TOTAL_BYTES: usize = 4 << 20;
/// The largest object that etcd stores.
const MAX_OBJECT_BYTES: usize = 3 << 19;
/// As many as the API server takes.
const MAX_OPERATIONS: usize = 10_000;
const MAX_MERGED_ENTRIES: usize = 1_000_000;

/// What patches have used up so far.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    read: usize,
    operations: usize,
    copied: usize,
    merged: usize,
}

impl Budget {
    pub fn read(&mut self, bytes: usize) -> Result<(), String> {
        spend(&mut self.read, bytes, MAX_TOTAL_BYTES, "the patches are together larger than 4 MiB")
    }

    /// For going through the entries of a list or a map.
    pub fn merge(&mut self, entries: usize) -> Result<(), String> {
        spend(&mut self.merged, entries, MAX_MERGED_ENTRIES, "its patches go through more than 1,000,000 entries")
    }

    /// Refuses beforehand an operation that would make `document` too large or too deep.
    pub fn operate(&mut self, document: &Value, operation: &PatchOperation) -> Result<(), String> {
        spend(&mut self.operations, 1, MAX_OPERATIONS, "its JSON patches have more than 10,000 operations")?;
        let mut taken_from = |from: &str| {
            let value = document.pointer(from).unwrap_or(&Value::Null);
            let excess = "its JSON patches copy or move more than 1.5 MiB";
            spend(&mut self.copied, size(value), MAX_OBJECT_BYTES, excess).map(|()| value)
        };
        let value = match operation {
            PatchOperation::Add(add) => &add.value,
            PatchOperation::Replace(replace) => &replace.value,
            PatchOperation::Copy(copy) => taken_from(copy.from.as_str())?,
            PatchOperation::Move(shift) => taken_from(shift.from.as_str())?,
            PatchOperation::Remove(_) | PatchOperation::Test(_) => return Ok(()),
        };
        spend(&mut operation.path().count(), depth(value), MAX_DEPTH, "it would be more than 64 levels deep")
    }
}

pub fn check_result(document: &Value) -> Result<(), String> {
    spend(&mut 0, size(document), MAX_OBJECT_BYTES, "it would be larger than 1.5 MiB")
}

/// In bytes of JSON.
pub fn size(value: &Value) -> usize {
    value.to_string().len()
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn spend(spent: &mut usize, amount: usize, limit: usize, excess: &str) -> Result<(), String> {
    *spent += amount;
    if *spent > limit { Err(excess.into()) } else { Ok(()) }
}

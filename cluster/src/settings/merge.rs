//! Merges what is given again into what is stored, as `kubectl apply` does: against what was given last time.

use serde_json::Value;

use super::changes::{Change, leaves};
use crate::fault::Fault;

/// What was given last time.
#[derive(Clone, Copy)]
pub enum Last<'a> {
    Known(&'a Value),
    /// There is no record, so all that differs from these defaults may be new, or may have been edited since.
    Unknown {
        defaults: &'a Value,
    },
}

#[derive(Debug, Default)]
pub struct Merge {
    /// What becomes of the stored document, if the given side wins each conflict.
    pub changes: Vec<Change>,
    /// Those among them that would undo somebody's edit.
    pub conflicts: Vec<Change>,
}

impl Merge {
    /// A stored value that is in `also_given` came from this node too, and so is nobody's edit.
    pub fn of(last: Last, given: &Value, stored: &Value, also_given: &Value) -> Self {
        let (Last::Known(before) | Last::Unknown { defaults: before }) = last;
        let (stored, also_given, mut merge) = (leaves(stored), leaves(also_given), Self::default());
        for Change { path, old, new } in Change::between(before, given) {
            let found = stored.get(&path);
            let is_edited = match last {
                _ if found == new.as_ref() => continue,
                Last::Unknown { .. } if new.is_none() => continue,
                _ if found.is_some() && found == also_given.get(&path) => false,
                Last::Known(_) => found != old.as_ref(),
                // kubeadm spells out what is unset.
                Last::Unknown { .. } => found.is_some_and(|found| found != "" && found != "0s"),
            };
            let change = Change { old: found.cloned(), path, new };
            merge.conflicts.extend(is_edited.then(|| change.clone()));
            merge.changes.push(change);
        }
        merge
    }

    /// Makes `changes` to a document that may have been edited since they were worked out.
    pub fn rebase(changes: &[Change], document: &Value) -> Result<Vec<Change>, Fault> {
        let found = leaves(document);
        let is_moved = |it: &&Change| ![&it.old, &it.new].contains(&&found.get(&it.path).cloned());
        if let Some(Change { path, .. }) = changes.iter().find(is_moved) {
            let fault = Fault::new(format!("{path} has been set to {} meanwhile", path.show(found.get(path))));
            return Err(fault.help("run the same command again"));
        }
        Ok(changes.iter().filter(|change| found.get(&change.path) != change.new.as_ref()).cloned().collect())
    }

    /// Both values of each conflict, under the name of the place that `holds` the stored one.
    pub fn faults(&self, holder: &str) -> Vec<Fault> {
        let fault = |Change { path, old, new }: &Change| {
            let [old, new] = [old, new].map(|value| path.show(value.as_ref()));
            Fault::new(format!("{path} is {old} in {holder}, and is given here as {new}"))
        };
        self.conflicts.iter().filter(|conflict| conflict.is_telling()).map(fault).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The merged document, and the conflicts' paths.
    fn merged(last: Last, given: Value, mut stored: Value) -> (Value, Vec<String>) {
        let merge = Merge::of(last, &given, &stored, &json!({"own": 2}));
        merge.changes.iter().for_each(|change| change.make(&mut stored));
        (stored, merge.conflicts.iter().map(|conflict| conflict.path.to_string()).collect())
    }

    #[test]
    fn only_what_the_file_changed_is_changed() {
        let flags = |names: &[&str]| names.iter().map(|name| json!({"name": name, "value": "1"})).collect::<Value>();
        let last = json!({"same": 1, "changed": 1, "dropped": 1, "deleted": 1, "extraArgs": flags(&["a", "b"])});
        let given = json!({"same": 1, "changed": 2, "deleted": 1, "extraArgs": flags(&["a", "c"])});
        let stored = json!({"same": 9, "changed": 1, "dropped": 1, "added": 9, "extraArgs": flags(&["a", "b", "z"])});
        let expected = json!({"same": 9, "changed": 2, "added": 9, "extraArgs": flags(&["a", "z", "c"])});
        assert_eq!(merged(Last::Known(&last), given, stored), (expected, vec![]));
    }

    #[test]
    fn what_both_sides_changed_is_a_conflict_unless_they_agree() {
        let last = json!({"both": 1, "agreed": 1, "dropped": 1, "deleted": 1, "own": 1});
        let given = json!({"both": 2, "agreed": 2, "deleted": 2, "new": 2, "own": 3});
        let stored = json!({"both": 3, "agreed": 2, "dropped": 3, "new": 3, "own": 2});
        assert_eq!(merged(Last::Known(&last), given, stored).1, ["dropped", "both", "deleted", "new"]);
    }

    #[test]
    fn with_no_record_nothing_is_dropped_or_overwritten() {
        let defaults = json!({"silent": 0, "differs": 0, "unset": "", "gone": 0});
        let given = json!({"silent": 0, "differs": 1, "unset": "x", "new": 1});
        let stored = json!({"silent": 9, "differs": 0, "unset": "", "gone": 0, "added": 9});
        let (document, conflicts) = merged(Last::Unknown { defaults: &defaults }, given, stored);
        assert_eq!(document, json!({"silent": 9, "differs": 1, "unset": "x", "gone": 0, "added": 9, "new": 1}));
        assert_eq!(conflicts, ["differs"]);
    }

    #[test]
    fn an_edit_that_came_in_between_is_not_overwritten() {
        let changes = Change::between(&json!({"a": 1, "b": 1}), &json!({"a": 2, "b": 2}));
        assert_eq!(Merge::rebase(&changes, &json!({"a": 2, "b": 1, "c": 1})).unwrap(), changes[1..]);
        let refusal = Merge::rebase(&changes, &json!({"a": 3, "b": 1})).unwrap_err();
        assert_eq!(refusal.message, "a has been set to 3 meanwhile");
    }
}

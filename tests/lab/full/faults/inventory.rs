//! All that a node holds for pods, as the kernel, the disk and containerd show it. The agent is not asked.

use std::fmt;

use crate::harness::Host;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub kind: String,
    /// The uid of a pod, or the id of a sandbox or container.
    pub owner: String,
    pub detail: String,
}

impl Item {
    /// Of a sandbox or container, whose detail is its id, name and restart count.
    pub fn id(&self) -> &str {
        self.detail.split(' ').next().unwrap_or_default()
    }
}

impl fmt::Debug for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} of {} ({})", self.kind, self.owner, self.detail)
    }
}

/// In order. What is there twice is listed twice.
pub struct Inventory(pub Vec<Item>);

impl Inventory {
    pub fn of(node: &Host) -> Self {
        // It fails when something goes while it is being listed.
        let listing = node.until(include_str!("inventory.sh"));
        let parse = |line: &str| match line.splitn(3, '|').collect::<Vec<_>>()[..] {
            [kind, owner, detail] => Item { kind: kind.into(), owner: owner.into(), detail: detail.into() },
            _ => panic!("{line:?} is no item"),
        };
        let (aliases, mut items): (Vec<_>, Vec<_>) = listing.lines().map(parse).partition(|item| item.kind == "alias");
        for item in &mut items {
            if let Some(alias) = aliases.iter().find(|alias| alias.detail == item.owner) {
                item.detail = std::mem::replace(&mut item.owner, alias.owner.clone());
            }
        }
        items.sort();
        Self(items)
    }

    pub fn owned(&self, kind: &str, owner: &str) -> Vec<&Item> {
        self.0.iter().filter(|item| item.kind == kind && item.owner == owner).collect()
    }

    pub fn runs(&self, id: &str) -> bool {
        self.owned("task", id).iter().any(|task| task.detail.starts_with("RUNNING"))
    }

    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let (mut changes, mut new) = (Vec::new(), self.0.clone());
        for item in &earlier.0 {
            match new.iter().position(|other| other == item) {
                Some(index) => drop(new.remove(index)),
                None => changes.push(format!("gone: {item:?}")),
            }
        }
        changes.extend(new.iter().map(|item| format!("new: {item:?}")));
        changes
    }
}

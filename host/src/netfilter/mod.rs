//! The kernel's packet filter, over netlink: nftables and connection tracking. No program is run for either.

pub mod conntrack;
mod expressions;
mod rules;
mod transaction;
mod wire;

pub use self::rules::{Action, Chain, Family, Hook, Match, Protocol, Rule, Set, Side, Table};
pub use self::transaction::{check_support, remove_table};

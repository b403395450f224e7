//! `/metrics` and `/metrics/resource`, under the kubelet's names and labels.

mod agent;
mod page;
mod resources;
mod traffic;

pub use self::agent::of_agent;
pub use self::resources::of_resources;
pub use self::traffic::{Traffic, count};

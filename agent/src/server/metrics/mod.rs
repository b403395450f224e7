//! The paths under `/metrics`, with the kubelet's names and labels.

mod agent;
mod cadvisor;
mod page;
mod resources;
mod traffic;

pub use self::agent::{of_agent, of_health, of_probes};
pub use self::cadvisor::of_containers;
pub use self::resources::of_resources;
pub use self::traffic::count;

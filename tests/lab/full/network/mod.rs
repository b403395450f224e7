//! The built-in network on difficult hosts and links, as a CNI plugin, and with policies.

mod firewalls;
mod generated_policies;
mod links;
mod mending;
mod model;
mod outages;
mod plugin;

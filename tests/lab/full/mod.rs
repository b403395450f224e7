//! The long tests, which `scripts/test --full` adds.

mod mixing;
mod node_settings;
mod upgrade_from_kubeadm;
mod upgrade_kills;
mod upgrade_plan;
mod virtual_machine;

//! The long tests, which `scripts/test --full` adds.

mod csi;
mod faults;
mod mixing;
mod node_settings;
mod pressure;
mod rotation;
mod upgrade_from_kubeadm;
mod upgrade_kills;
mod upgrade_plan;
mod virtual_machine;

//! The machine that nodectl runs on: its files, mounts, addresses, services and container runtime.

pub mod addresses;
pub mod api;
pub mod backup;
pub mod cgroups;
pub mod control_plane;
pub mod durable;
pub mod endpoint;
pub mod etcd_data;
pub mod files;
pub mod firewalls;
pub mod health;
pub mod kernel;
pub mod lock;
pub mod machine;
pub mod mounts;
mod netlink;
pub mod networks;
pub mod node_identity;
pub mod node_record;
pub mod pki;
pub mod pod_network;
pub mod ports;
pub mod programs;
mod routes;
pub mod runtime;
pub mod services;
pub mod snapshots;

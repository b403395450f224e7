//! The machine that nodectl runs on: its files, mounts, addresses, services and container runtime.

pub mod durable;
pub mod mounts;
pub mod pod_network;
pub mod runtime;
pub mod services;

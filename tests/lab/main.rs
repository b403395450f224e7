//! Real clusters on throwaway hosts. They need root, so `cargo test` ignores them and `scripts/test` runs them.

mod harness;

mod agent;
mod bundles;
mod control_planes;
mod csi;
mod downloads;
mod external_ca;
mod fleet;
mod full;
mod images;
mod init;
mod join;
mod kubeadm;
mod lifecycle;
mod names;
mod node_api;
mod pod_network;
mod pods;
mod preflight;
mod pressure;
mod probes;
mod report;
mod reset;
mod resources;
mod services;
mod settings;
mod surroundings;
mod upgrade;
mod volumes;

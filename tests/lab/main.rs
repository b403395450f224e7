//! Real clusters on throwaway hosts. They need root, so `cargo test` ignores them and `scripts/test` runs them.

mod harness;

mod agent;
mod downloads;
mod full;
mod init;
mod join;
mod pod_network;
mod pods;
mod preflight;
mod reset;
mod services;

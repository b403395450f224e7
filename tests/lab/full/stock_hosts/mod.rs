//! Hosts as people have them.

mod images;
mod kernel;
mod kubelet;

const PREFLIGHT: &str = "nodectl init phase preflight --config /root/cluster.yaml";

//! What a cluster is made of. Everything here takes values and returns values: no files, network or clock.

pub mod kubelet;
pub mod paths;
pub mod quantity;

//! The node agent: a kubelet as far as the cluster and the tools of a node can tell.

pub mod network;

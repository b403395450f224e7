//! The two add-ons without which a cluster does not conform.

pub mod coredns;
pub mod corefile;
pub mod kube_proxy;

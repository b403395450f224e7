//! What phases talk to: the Kubernetes API, etcd, and the servers that publish versions.

pub mod api;
pub mod download;
pub mod etcd;
pub mod versions;

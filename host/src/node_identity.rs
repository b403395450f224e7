//! The node's client certificate, kept as the kubelet keeps it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};
use nodectl_cluster::pki::Key;

use crate::durable::{self, PRIVATE};

pub const CURRENT: &str = "kubelet-client-current.pem";

/// Makes this certificate the node's current one, and points the kubeconfig at it.
///
/// Each step leaves a working pair behind, so a stop between two of them loses nothing.
pub fn store(pki_dir: &Path, kubeconfig: &Path, cluster: Cluster, certificate_pem: &str, key: &Key) -> Result<()> {
    let (dated, content) = dated_file(pki_dir, certificate_pem, key, Timestamp::now());
    let current = pki_dir.join(CURRENT);
    durable::write(&dated, content, PRIVATE)?;
    durable::link(&current, &dated)?;
    let pointing = Kubeconfig::new("default-cluster", cluster, "default-auth", User::with_certificate_file(current));
    durable::write(kubeconfig, pointing.to_yaml()?, PRIVATE)
}

/// The name and content of the file that holds a certificate and its key.
pub fn dated_file(pki_dir: &Path, certificate_pem: &str, key: &Key, now: Timestamp) -> (PathBuf, String) {
    let name = format!("kubelet-client-{}.pem", now.strftime("%Y-%m-%d-%H-%M-%S"));
    (pki_dir.join(name), format!("{}\n{}", certificate_pem.trim_end(), key.to_pem()))
}

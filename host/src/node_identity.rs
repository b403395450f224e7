//! The certificates that the cluster signs for the node, kept as the kubelet keeps them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};
use nodectl_cluster::paths::{KUBELET_CLIENT_CURRENT, KUBELET_PKI_DIR};
use nodectl_cluster::pki::{Certificate, Key};

use crate::durable::{self, PRIVATE};
use crate::files::{Files, names_in};

pub const CURRENT: &str = "kubelet-client-current.pem";
pub const CURRENT_SERVING: &str = "kubelet-server-current.pem";
const CLIENT: &str = "kubelet-client-";
const SERVING: &str = "kubelet-server-";

/// Makes this certificate the node's current one, and points the kubeconfig at it.
///
/// Each step leaves a working pair behind, so a stop between two of them loses nothing.
pub fn store(pki_dir: &Path, kubeconfig: &Path, cluster: Cluster, certificate_pem: &str, key: &Key) -> Result<()> {
    let current = pki_dir.join(CURRENT);
    make_current(&current, dated_file(pki_dir, certificate_pem, key, Timestamp::now()))?;
    let pointing = Kubeconfig::new("default-cluster", cluster, "default-auth", User::with_certificate_file(current));
    durable::write(kubeconfig, pointing.to_yaml()?, PRIVATE)?;
    remove_expired(pki_dir, CLIENT)
}

/// Puts a certificate that was signed on this node where `kubelet.conf` points, or will.
pub fn put_current(files: &Files, certificate_pem: &str, key: &Key) -> Result<()> {
    let (dated, content) = dated_file(Path::new(KUBELET_PKI_DIR), certificate_pem, key, Timestamp::now());
    files.write(&dated, content, PRIVATE)?;
    files.link(KUBELET_CLIENT_CURRENT, dated.strip_prefix(KUBELET_PKI_DIR)?)
}

/// Makes this certificate the one that the node serves with.
pub fn store_serving(pki_dir: &Path, certificate_pem: &str, key: &Key) -> Result<()> {
    make_current(&pki_dir.join(CURRENT_SERVING), dated(pki_dir, SERVING, certificate_pem, key, Timestamp::now()))?;
    remove_expired(pki_dir, SERVING)
}

/// The name and content of the file that holds a client certificate and its key.
pub fn dated_file(pki_dir: &Path, certificate_pem: &str, key: &Key, now: Timestamp) -> (PathBuf, String) {
    dated(pki_dir, CLIENT, certificate_pem, key, now)
}

fn dated(pki_dir: &Path, prefix: &str, certificate_pem: &str, key: &Key, now: Timestamp) -> (PathBuf, String) {
    let name = format!("{prefix}{}.pem", now.strftime("%Y-%m-%d-%H-%M-%S"));
    (pki_dir.join(name), format!("{}\n{}", certificate_pem.trim_end(), key.to_pem()))
}

fn make_current(link: &Path, (dated, content): (PathBuf, String)) -> Result<()> {
    durable::write(&dated, content, PRIVATE)?;
    durable::link(link, &dated)
}

/// Short-lived certificates would pile up over the years.
fn remove_expired(pki_dir: &Path, prefix: &str) -> Result<()> {
    let is_dated = |name: &String| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_numeric) && rest.ends_with(".pem"))
    };
    let has_expired = |path: &PathBuf| {
        let certificate = fs::read(path).ok().and_then(|pem| Certificate::from_pem(pem).ok());
        certificate.is_some_and(|certificate| certificate.not_after() < Timestamp::now())
    };
    let dated = names_in(pki_dir)?.into_iter().filter(is_dated).map(|name| pki_dir.join(name));
    dated.filter(has_expired).try_for_each(|path| durable::remove(path).map(drop))
}

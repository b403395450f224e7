//! The certificates that the cluster signs for the node, kept as the kubelet keeps them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};
use nodectl_cluster::paths::KUBELET_PKI_DIR;
use nodectl_cluster::pki::{Certificate, Key};

use crate::durable::{self, PRIVATE};
use crate::files::{Files, names_in};

pub const CURRENT_SERVING: &str = "kubelet-server-current.pem";
const CLIENT: &str = "kubelet-client-";
const SERVING: &str = "kubelet-server-";

/// Makes this certificate the node's current one, and points the kubeconfig at it.
///
/// Each step leaves a working pair behind, so a stop between two of them loses nothing.
pub fn store(pki_dir: &Path, kubeconfig: &Path, cluster: Cluster, certificate_pem: &str, key: &Key) -> Result<()> {
    let current = make_current(&Files::default(), pki_dir, CLIENT, certificate_pem, key)?;
    let pointing = Kubeconfig::new("default-cluster", cluster, "default-auth", User::with_certificate_file(current));
    durable::write(kubeconfig, pointing.to_yaml()?, PRIVATE)?;
    remove_expired(pki_dir, CLIENT)
}

/// Puts a certificate that was signed on this node where `kubelet.conf` points, or will.
pub fn put_current(files: &Files, certificate_pem: &str, key: &Key) -> Result<()> {
    make_current(files, Path::new(KUBELET_PKI_DIR), CLIENT, certificate_pem, key).map(drop)
}

/// Makes this certificate the one that the node serves with.
pub fn store_serving(pki_dir: &Path, certificate_pem: &str, key: &Key) -> Result<()> {
    make_current(&Files::default(), pki_dir, SERVING, certificate_pem, key)?;
    remove_expired(pki_dir, SERVING)
}

/// Writes a certificate and its key to one dated file, and gives the link that then leads to it.
fn make_current(files: &Files, pki_dir: &Path, prefix: &str, certificate_pem: &str, key: &Key) -> Result<PathBuf> {
    let dated = format!("{prefix}{}.pem", Timestamp::now().strftime("%Y-%m-%d-%H-%M-%S"));
    files.write(pki_dir.join(&dated), format!("{}\n{}", certificate_pem.trim_end(), key.to_pem()), PRIVATE)?;
    let link = pki_dir.join(format!("{prefix}current.pem"));
    files.link(&link, dated).map(|()| link)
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

#[cfg(test)]
mod tests {
    use nodectl_cluster::paths::KUBELET_CLIENT_CURRENT;
    use nodectl_cluster::pki::KeyAlgorithm;

    use super::*;

    #[test]
    fn the_links_are_where_their_readers_look() {
        let (scratch, key) = (tempfile::tempdir().unwrap(), Key::generate(KeyAlgorithm::EcdsaP256).unwrap());
        let (files, pair) = (Files::new(Some(scratch.path().into()), false), format!("certificate\n{}", key.to_pem()));
        put_current(&files, "certificate\n", &key).unwrap();
        assert_eq!(files.require(KUBELET_CLIENT_CURRENT).unwrap(), pair.as_bytes());
        store_serving(scratch.path(), "certificate", &key).unwrap();
        assert_eq!(fs::read_to_string(scratch.path().join(CURRENT_SERVING)).unwrap(), pair);
    }
}

//! What a kubeconfig says of where the cluster is and who we are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use k8s_openapi::ByteString;
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig};
use nodectl_cluster::pki::{Certificate, Key};
use nodectl_host::files;

#[derive(PartialEq)]
pub struct Identity {
    pub cluster: Cluster,
    /// `None` for a token or a credential plugin.
    pub certificate: Option<Certificate>,
}

impl Identity {
    /// Fails for one that the API server could not accept: missing, corrupt, expired or without its key.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_unexplained(path).with_context(|| format!("cannot use {}", path.display()))
    }

    fn read_unexplained(path: &Path) -> Result<Self> {
        let beside = |file: &PathBuf| path.with_file_name("").join(file);
        let content = |data: &Option<ByteString>, file: &Option<PathBuf>| match (data, file.as_ref().map(beside)) {
            (Some(data), _) => Ok(Some(data.0.clone())),
            (None, Some(file)) => {
                files::read(&file).map(Some).with_context(|| format!("cannot read {}", file.display()))
            }
            (None, None) => Ok(None),
        };
        let kubeconfig = Kubeconfig::parse(&files::read(path)?)?;
        let user = kubeconfig.user().context("it has no user")?;
        let certificate = content(&user.client_certificate_data, &user.client_certificate)?;
        let certificate = certificate.map(Certificate::from_pem).transpose()?;
        if let Some(certificate) = &certificate {
            if let Some(lapse) = certificate.lapse(Timestamp::now()) {
                bail!("its certificate {lapse}");
            }
            let key = content(&user.client_key_data, &user.client_key)?.context("it has no key")?;
            ensure!(certificate.matches(&Key::from_pem(key)?), "its certificate is for another key");
        } else {
            ensure!(user.token.is_some() || !user.rest.is_empty(), "its user has no credentials");
        }
        let mut cluster = kubeconfig.cluster()?.clone();
        cluster.certificate_authority = cluster.certificate_authority.as_ref().map(beside);
        Ok(Self { cluster, certificate })
    }
}

#[cfg(test)]
mod tests {
    use nodectl_cluster::kubeconfig::User;

    use super::super::schedule::tests::issued_at;
    use super::*;

    #[test]
    fn only_a_live_certificate_with_its_own_key_is_an_identity() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("kubelet.conf");
        let (live, key) = issued_at(Timestamp::now());
        let (expired, other_key) = issued_at(Timestamp::from_second(1_000_000_000).unwrap());
        for (user, complaint) in [
            (User::with_certificate(&live, &key), None),
            (User::with_certificate(&expired, &other_key), Some("expired")),
            (User::with_certificate(&live, &other_key), Some("another key")),
            (User::with_certificate_file("gone.pem"), Some("gone.pem")),
            (User::default(), Some("no credentials")),
        ] {
            let kubeconfig = Kubeconfig::new("c", Cluster::new("https://cluster.test", live.to_pem()), "u", user);
            std::fs::write(&path, kubeconfig.to_yaml().unwrap()).unwrap();
            let error = Identity::read(&path).err().map(|error| format!("{error:#}"));
            assert_eq!(error.is_some(), complaint.is_some(), "{error:?}");
            assert!(error.unwrap_or_default().contains(complaint.unwrap_or_default()), "{complaint:?}");
        }
    }
}

//! Reading and renewing an issued certificate, whether it is in a file of its own or in a kubeconfig.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use k8s_openapi::ByteString;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::{Kubeconfig, User};
use nodectl_cluster::names::Host;
use nodectl_cluster::paths::KUBELET_CLIENT_CURRENT;
use nodectl_cluster::pki::{Certificate, Issued, Key, Profile};

use super::{Credential, Pki, from_now, read_kubeconfig};
use crate::durable::{PRIVATE, PUBLIC};
use crate::node_identity;

impl Pki<'_> {
    /// The file that holds the certificate.
    pub fn path_of(&self, issued: Issued) -> PathBuf {
        match issued {
            Issued::Leaf(leaf) => self.pair_paths(leaf.stem()).0,
            Issued::Kubeconfig(identity) => self.kubeconfig_path(identity),
        }
    }

    pub fn certificate_of(&self, issued: Issued) -> Result<Option<Certificate>> {
        match issued {
            Issued::Leaf(_) => self.load(&self.path_of(issued), |pem| Certificate::from_pem(pem)),
            Issued::Kubeconfig(_) => {
                self.embedded(issued, |user| user.client_certificate_data, |pem| Certificate::from_pem(pem))
            }
        }
    }

    pub(super) fn key_of(&self, issued: Issued) -> Result<Option<Key>> {
        match issued {
            Issued::Leaf(leaf) => self.load(&self.pair_paths(leaf.stem()).1, |pem| Key::from_pem(pem)),
            Issued::Kubeconfig(_) => self.embedded(issued, |user| user.client_key_data, |pem| Key::from_pem(pem)),
        }
    }

    /// Replaces a certificate and its key with new ones for the same subject, names and usages.
    pub async fn renew(&self, issued: Issued) -> Result<Certificate> {
        self.renew_with(issued, BTreeSet::new()).await
    }

    /// The same, with more names.
    pub async fn renew_with(&self, issued: Issued, mut hosts: BTreeSet<Host>) -> Result<Certificate> {
        let path = self.path_of(issued);
        let old =
            self.certificate_of(issued)?.ok_or_else(|| Fault::new(format!("{} is missing", self.shown(&path))))?;
        let Some(authority) = self.require_signer(issued.ca())?.authority else {
            return Err(self.unfit_supply(issued.ca(), &path, vec!["cannot be renewed here".into()]).into());
        };
        let key = self.keys.take().await?;
        hosts.extend(old.profile().hosts.iter().cloned());
        let certificate = self.issue(&authority, &Profile { hosts, ..old.profile().clone() }, &key)?;
        self.store(issued, std::slice::from_ref(&certificate), &key)?;
        Ok(certificate)
    }

    /// Issues it again for as long as before. The key stays, so that one rename does it all, and a component that
    /// reads the pair while it runs never finds half of each.
    pub fn prolong(&self, issued: Issued) -> Result<()> {
        self.reissue(issued, &self.credential_of(issued)?.certificate().profile().hosts).map(drop)
    }

    /// Issues it again for other names. The key stays, as in [`Self::prolong`].
    pub fn reissue(&self, issued: Issued, hosts: &BTreeSet<Host>) -> Result<Certificate> {
        let Credential { chain, key } = self.credential_of(issued)?;
        let authority = self.require_signer(issued.ca())?.authority.context("its CA's key is not here")?;
        let validity = from_now(Duration(chain[0].period().unsigned_abs()));
        let certificate =
            authority.issue(&Profile { hosts: hosts.clone(), ..chain[0].profile().clone() }, &key, validity)?;
        self.store(issued, std::slice::from_ref(&certificate), &key).map(|()| certificate)
    }

    /// Each reason why it cannot serve as what it says that it is.
    pub fn defects_of(&self, issued: Issued) -> Result<Vec<String>> {
        let credential = self.credential_of(issued)?;
        Ok(credential.defects(credential.certificate().profile(), &self.require_signer(issued.ca())?.certificates))
    }

    fn credential_of(&self, issued: Issued) -> Result<Credential> {
        let path = self.path_of(issued);
        let credential = match issued {
            Issued::Leaf(leaf) => {
                Credential::from_pem(&self.files.require(&path)?, &self.files.require(self.pair_paths(leaf.stem()).1)?)
            }
            Issued::Kubeconfig(_) => Credential::of(
                &read_kubeconfig(self.files, &path)?.with_context(|| format!("{} is missing", self.shown(&path)))?,
            ),
        };
        Ok(credential.map_err(|fault| fault.at(self.shown(&path)))?)
    }

    /// Puts a certificate and its key in their place. All else in a kubeconfig stays.
    pub(super) fn store(&self, issued: Issued, chain: &[Certificate], key: &Key) -> Result<()> {
        let (path, chain) = (self.path_of(issued), Certificate::all_to_pem(chain));
        if let Issued::Leaf(leaf) = issued {
            if !self.key_of(issued).is_ok_and(|old| old.is_some_and(|old| old.to_pem() == key.to_pem())) {
                self.files.write(self.pair_paths(leaf.stem()).1, key.to_pem(), PRIVATE)?;
            }
            return self.files.write(path, chain, PUBLIC).map(drop);
        }
        let mut kubeconfig =
            Kubeconfig::parse(&self.files.require(&path)?).map_err(|fault| fault.at(self.shown(&path)))?;
        let current = Path::new(KUBELET_CLIENT_CURRENT);
        if kubeconfig.user().is_some_and(|user| user.client_certificate.as_deref() == Some(current)) {
            return node_identity::put_current(self.files, &chain, key);
        }
        if let Some(user) = kubeconfig.user_mut() {
            (user.client_certificate, user.client_certificate_data) = (None, Some(ByteString(chain.into())));
            (user.client_key, user.client_key_data) = (None, Some(ByteString(key.to_pem().into())));
        }
        if let Some(cluster) = kubeconfig.cluster_mut()
            && cluster.certificate_authority.is_none()
            && cluster.certificate_authority_data.is_none()
        {
            let authority = self.require_signer(issued.ca())?.certificate().to_pem();
            cluster.certificate_authority_data = Some(ByteString(authority.into()));
        }
        self.files.write(path, kubeconfig.to_yaml()?, PRIVATE).map(drop)
    }

    fn embedded<T>(
        &self,
        issued: Issued,
        part: fn(User) -> Option<ByteString>,
        parse: fn(&[u8]) -> Result<T, Fault>,
    ) -> Result<Option<T>> {
        let path = self.path_of(issued);
        let pem = read_kubeconfig(self.files, &path)?.and_then(|kubeconfig| part(kubeconfig.user()?.clone()));
        Ok(pem.map(|pem| parse(&pem.0)).transpose().map_err(|fault| fault.at(self.shown(&path)))?)
    }
}

//! Dealings with an external CA: requests go out, and signed certificates come back. Keys never leave the node.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::ByteString;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};
use nodectl_cluster::pki::{self, Ca, Certificate, Issued};

use super::{Credential, Pki};
use crate::durable::{PRIVATE, PUBLIC};
use crate::files::{Files, names_in};

/// What came of an import.
#[derive(Default)]
pub struct Import {
    pub placed: Vec<PathBuf>,
    /// Certificate files whose names say nothing about where they belong.
    pub unknown: Vec<PathBuf>,
}

impl Pki<'_> {
    /// Writes a request beside the certificate's place, with the key that is there or else a new one.
    pub async fn request(&self, issued: Issued) -> Result<PathBuf> {
        let profile = issued.profile(self.plan)?;
        let key = match (issued, self.key_of(issued)?) {
            (_, Some(key)) => key,
            (Issued::Leaf(leaf), None) => self.lasting_key(&self.pair_paths(leaf.stem()).1).await?,
            (Issued::Kubeconfig(identity), None) => {
                let (path, key) = (self.path_of(issued), self.keys.take().await?);
                if self.files.exists(&path) {
                    return Err(Fault::new(format!("{} has no client key", self.shown(path)))
                        .help("move it away")
                        .into());
                }
                let cluster = Cluster { server: identity.server(self.plan)?.url(), ..Cluster::default() };
                let user = User { client_key_data: Some(ByteString(key.to_pem().into())), ..User::default() };
                let unsigned =
                    Kubeconfig::new(&self.plan.cluster.cluster_name, cluster, &profile.subject.common_name, user);
                self.files.write(path, unsigned.to_yaml()?, PRIVATE)?;
                key
            }
        };
        self.files.write(self.request_path(issued), pki::request(&profile, &key)?, PRIVATE)?;
        Ok(self.request_path(issued))
    }

    /// Checks the certificates in `directory` and, if all are fit, puts each in its place.
    ///
    /// Each is held against the request that asked for it, or with `by_plan` against the configuration.
    pub fn import(&self, directory: &Path, by_plan: bool) -> Result<Import> {
        let mut delivery = Delivery::read(directory)?;
        let (mut faults, mut authorities, mut credentials) = (Faults::default(), Vec::new(), Vec::new());
        for ca in Ca::ALL {
            let (here, delivered) = (self.signer(ca)?, delivery.take(&[ca.stem().into(), ca.name()], &mut faults));
            let trusted = match (here, delivered) {
                (Some(here), Some((path, chain))) if here.certificate().pin() != chain[0].pin() => {
                    let own = self.shown(self.pair_paths(ca.stem()).0);
                    faults.push(Fault::new(format!(
                        "{} is another CA than {own}, which nodectl does not replace",
                        path.display()
                    )));
                    here.certificates
                }
                (Some(here), _) => here.certificates,
                (None, Some((path, chain))) => {
                    let defect =
                        chain[0].lapse(Timestamp::now()).or((!chain[0].is_authority()).then(|| "is not a CA".into()));
                    faults.extend(defect.map(|defect| Fault::new(format!("{} {defect}", path.display()))));
                    authorities.push((ca, chain.clone()));
                    chain
                }
                (None, None) => Vec::new(),
            };
            for issued in Issued::all(&self.plan.cluster).into_iter().filter(|issued| issued.ca() == ca) {
                let Some((path, chain)) = delivery.take(&names_of(issued), &mut faults) else { continue };
                match self.examine(issued, chain, &trusted, by_plan)? {
                    Ok(credential) => credentials.push((issued, credential)),
                    Err(defects) => {
                        faults.extend(defects.iter().map(|defect| Fault::new(format!("{} {defect}", path.display()))))
                    }
                }
            }
        }
        faults.into_result()?;

        let mut placed = Vec::new();
        for (ca, chain) in authorities {
            let path = self.pair_paths(ca.stem()).0;
            self.files.write(&path, Certificate::all_to_pem(&chain), PUBLIC)?;
            placed.push(path);
        }
        for (issued, Credential { chain, key }) in credentials {
            self.store(issued, &chain, &key)?;
            placed.push(self.path_of(issued));
        }
        Ok(Import { placed, unknown: delivery.files.into_iter().map(|(_, path)| path).collect() })
    }

    fn examine(
        &self,
        issued: Issued,
        chain: Vec<Certificate>,
        trusted: &[Certificate],
        by_plan: bool,
    ) -> Result<Result<Credential, Vec<String>>> {
        let Some(key) = self.key_of(issued)? else {
            return Ok(Err(vec!["has no key on this node, which did not ask for it".into()]));
        };
        if trusted.is_empty() {
            return Ok(Err(vec![format!("cannot be checked without {}.crt beside it", issued.ca().stem())]));
        }
        let requested = self.load(&self.request_path(issued), pki::requested)?.filter(|_| !by_plan);
        let profile = requested.map_or_else(|| issued.profile(self.plan), Ok)?;
        let credential = Credential { chain, key };
        let defects = credential.defects(&profile, trusted);
        Ok(if defects.is_empty() { Ok(credential) } else { Err(defects) })
    }

    /// `apiserver.csr`, but `admin.conf.csr`.
    fn request_path(&self, issued: Issued) -> PathBuf {
        match issued {
            Issued::Leaf(_) => self.path_of(issued).with_extension("csr"),
            Issued::Kubeconfig(_) => self.path_of(issued).with_added_extension("csr"),
        }
    }
}

/// What a signer may have called a certificate, less the extension.
fn names_of(issued: Issued) -> [String; 2] {
    match issued {
        Issued::Leaf(leaf) => [leaf.stem().into(), leaf.name()],
        Issued::Kubeconfig(identity) => [identity.file_name().into(), identity.file_name().replace(".conf", "")],
    }
}

/// The certificate files of a directory that is laid out like the node's, or flat, each under its stem.
struct Delivery {
    files: Vec<(String, PathBuf)>,
}

impl Delivery {
    fn read(directory: &Path) -> Result<Self> {
        anyhow::ensure!(directory.is_dir(), "{} is not a directory", directory.display());
        let mut files = Vec::new();
        for (folder, prefix) in [("", ""), ("etcd", "etcd/"), ("pki", ""), ("pki/etcd", "etcd/")] {
            let folder = directory.join(folder);
            for name in if folder.is_dir() { names_in(&folder)? } else { Vec::new() } {
                let stem = [".crt", ".pem", ".cer"].iter().find_map(|extension| name.strip_suffix(extension));
                files.extend(stem.map(|stem| (format!("{prefix}{stem}"), folder.join(&name))));
            }
        }
        anyhow::ensure!(!files.is_empty(), "{} holds no file that ends in .crt", directory.display());
        Ok(Self { files })
    }

    fn take(&mut self, stems: &[String], faults: &mut Faults) -> Option<(PathBuf, Vec<Certificate>)> {
        let mut found = self.files.extract_if(.., |(stem, _)| stems.contains(stem)).map(|(_, path)| path);
        let path = found.next()?;
        faults.extend(
            found.map(|other| Fault::new(format!("{} and {} are for the same place", path.display(), other.display()))),
        );
        let pem = Files::default().require(&path).map_err(|error| Fault::new(format!("{error:#}")));
        let chain = faults.keep(pem.and_then(Certificate::all_from_pem).map_err(|fault| fault.at(path.display())))?;
        Some((path, chain))
    }
}

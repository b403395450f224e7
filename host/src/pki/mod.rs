//! A control plane's certificates, keys and kubeconfigs on disk.
//!
//! A key is always written before its certificate. So a stop between the two leaves a key that the next run uses, and
//! a CA's certificate without its key can only mean that the key is kept elsewhere.

mod certificates;
mod installed;
mod issued;
mod keys;
mod kubeconfigs;
mod outside;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::pki::{Authority, Ca, Certificate, Key, Profile, Validity};
use nodectl_cluster::plan::Plan;

pub use self::installed::{Expiration, Installed};
pub use self::keys::KeySupply;
pub use self::kubeconfigs::{read_kubeconfig, trusted_by};
use crate::files::Files;

pub struct Pki<'a> {
    pub files: &'a Files,
    pub plan: &'a Plan,
    pub keys: &'a KeySupply,
    pub kubeconfig_dir: &'a Path,
}

/// What it took to make a file right.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Created,
    Kept,
    /// For this reason.
    Replaced(String),
    /// It comes from an external CA and is fit for use, perhaps with a caveat.
    Supplied(Option<Fault>),
}

/// A CA as this node has it.
pub struct Signer {
    /// Its own certificate, and any that follow it in its file.
    pub certificates: Vec<Certificate>,
    /// None for an external CA.
    pub authority: Option<Authority>,
}

impl Signer {
    pub fn certificate(&self) -> &Certificate {
        &self.certificates[0]
    }
}

/// A certificate, the intermediates that follow it, and its key.
pub struct Credential {
    pub chain: Vec<Certificate>,
    pub key: Key,
}

impl Credential {
    pub fn from_pem(certificates: &[u8], key: &[u8]) -> Result<Self, Fault> {
        Ok(Self { chain: Certificate::all_from_pem(certificates)?, key: Key::from_pem(key)? })
    }

    pub fn certificate(&self) -> &Certificate {
        &self.chain[0]
    }

    /// Each reason why it cannot serve as `profile` among those who trust `trusted`, to follow a file's name.
    pub fn defects(&self, profile: &Profile, trusted: &[Certificate]) -> Vec<String> {
        let mut defects = chain_defects(&self.chain, profile, trusted);
        defects.extend((!self.certificate().matches(&self.key)).then(|| "does not match its key".into()));
        defects
    }
}

fn chain_defects(chain: &[Certificate], profile: &Profile, trusted: &[Certificate]) -> Vec<String> {
    let Some((certificate, intermediates)) = chain.split_first() else { return Vec::new() };
    let mut defects = profile.shortfalls(certificate);
    if !certificate.chains_to(trusted, intermediates) {
        let authority = trusted.first().map(|authority| authority.subject().to_string()).unwrap_or_default();
        defects.push(format!("is not signed by its CA, {authority}"));
    }
    let now = Timestamp::now();
    defects.extend(certificate.lapse(now));
    let lapsed = intermediates.iter().filter_map(|intermediate| intermediate.lapse(now));
    defects.extend(lapsed.map(|lapse| format!("has an intermediate CA that {lapse}")));
    defects
}

impl Pki<'_> {
    /// The CA, if it has a certificate here.
    pub fn signer(&self, ca: Ca) -> Result<Option<Signer>> {
        let (certificate_path, key_path) = self.pair_paths(ca.stem());
        let Some(certificates) = self.load(&certificate_path, |pem| Certificate::all_from_pem(pem))? else {
            return Ok(None);
        };
        let unfit = |fault: Fault| fault.at(self.shown(&certificate_path));
        if !certificates[0].is_authority() {
            return Err(unfit(Fault::new("the first certificate in this file is not that of a CA")).into());
        }
        let key = self.load(&key_path, |pem| Key::from_pem(pem))?;
        let authority = key.map(|key| Authority::new(certificates[0].clone(), key)).transpose().map_err(unfit)?;
        Ok(Some(Signer { certificates, authority }))
    }

    pub fn require_signer(&self, ca: Ca) -> Result<Signer> {
        self.signer(ca)?.ok_or_else(|| {
            let help =
                format!("copy it from a control plane, or make a new CA with `nodectl init phase certs {}`", ca.name());
            Fault::new(format!("{} is missing", self.shown(self.pair_paths(ca.stem()).0))).help(help).into()
        })
    }

    /// Whether the CA's certificate is here and its key is not.
    pub fn is_external(&self, ca: Ca) -> bool {
        let (certificate, key) = self.pair_paths(ca.stem());
        self.files.exists(certificate) && !self.files.exists(key)
    }

    /// The certificate and the key of this stem.
    pub fn pair_paths(&self, stem: &str) -> (PathBuf, PathBuf) {
        let path = |extension| self.plan.cluster.pki_file(&format!("{stem}.{extension}")).into();
        (path("crt"), path("key"))
    }

    /// A path as the operator would have to type it.
    pub fn shown(&self, path: impl AsRef<Path>) -> String {
        self.files.resolve(path).display().to_string()
    }

    fn load<T>(&self, path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, Fault>) -> Result<Option<T>> {
        Ok(self.files.read(path)?.map(|pem| parse(&pem)).transpose().map_err(|fault| fault.at(self.shown(path)))?)
    }

    fn issue(&self, authority: &Authority, profile: &Profile, key: &Key) -> Result<Certificate, Fault> {
        authority.issue(profile, key, from_now(self.plan.cluster.certificate_validity_period))
    }

    /// The defects of a file that only an external CA can mend.
    fn unfit_supply(&self, ca: Ca, path: &Path, defects: Vec<String>) -> Faults {
        let help = format!(
            "{} is an external CA, as its key is not here: `nodectl certs generate-csr` asks it for what is needed",
            ca.name()
        );
        Faults(defects.iter().map(|defect| Fault::new(format!("{} {defect}", self.shown(path))).help(&help)).collect())
    }
}

fn from_now(period: Duration) -> Validity {
    Validity::starting(Timestamp::now(), period)
}

#[deprecated(note = "renamed to `Expiration`")]
pub type Life = Expiration;

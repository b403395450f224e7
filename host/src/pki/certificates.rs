//! The files of the certificates' directory.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pki::{Authority, Ca, Certificate, Key, Leaf, SERVICE_ACCOUNT_KEY, SERVICE_ACCOUNT_PUBLIC_KEY};

use super::{Credential, Outcome, Pki, chain_defects, from_now};
use crate::durable::{PRIVATE, PUBLIC};

impl Pki<'_> {
    /// Makes the CA if there is none. A key that is there is never replaced.
    pub async fn ensure_authority(&self, ca: Ca) -> Result<Outcome> {
        let (certificate_path, key_path) = self.pair_paths(ca.stem());
        if let Some(signer) = self.signer(ca)? {
            if let Some(lapse) = signer.certificate().lapse(Timestamp::now()) {
                let fault = Fault::new(format!("{} {lapse}", self.shown(&certificate_path)));
                return Err(fault.help("check this host's clock; if it is right, the CA must be replaced").into());
            }
            return Ok(if signer.authority.is_some() { Outcome::Kept } else { Outcome::Supplied(None) });
        }
        let mut signed =
            Leaf::ALL.into_iter().filter(|leaf| leaf.ca() == ca).map(|leaf| self.pair_paths(leaf.stem()).0);
        if let Some(orphan) = signed.find(|path| self.files.exists(path)).filter(|_| !self.files.exists(&key_path)) {
            let message =
                format!("{} is missing, though {} is here", self.shown(&certificate_path), self.shown(orphan));
            let help =
                "restore the CA from a control plane or a backup; for a new CA, move its certificates away first";
            return Err(Fault::new(message).help(help).into());
        }
        let validity = from_now(self.plan.cluster.ca_certificate_validity_period);
        let authority = Authority::create(ca.common_name(), self.lasting_key(&key_path).await?, validity)?;
        self.files.write(certificate_path, authority.certificate().to_pem(), PUBLIC)?;
        Ok(Outcome::Created)
    }

    /// Issues the certificate if it is missing or stale. Under an external CA it only checks.
    pub async fn ensure_leaf(&self, leaf: Leaf) -> Result<Outcome> {
        let (certificate_path, key_path) = self.pair_paths(leaf.stem());
        let (profile, signer) = (leaf.profile(self.plan)?, self.require_signer(leaf.ca())?);
        let chain = self.files.read(&certificate_path)?.map(Certificate::all_from_pem);
        let key = self.files.read(&key_path)?.map(Key::from_pem);
        let unusable = |fault: &Fault| format!("cannot be used: {}", fault.message);
        let defects = match (&chain, &key) {
            (Some(Ok(chain)), Some(Ok(key))) => {
                Credential { chain: chain.clone(), key: key.clone() }.defects(&profile, &signer.certificates)
            }
            (Some(Ok(chain)), _) => chain_defects(chain, &profile, &signer.certificates),
            (Some(Err(fault)), _) => vec![unusable(fault)],
            (None, _) => vec!["is missing".into()],
        };
        let key_defect = key.as_ref().map_or(Some("is missing".into()), |key| key.as_ref().err().map(unusable));
        let Some(authority) = &signer.authority else {
            let mut faults = self.unfit_supply(leaf.ca(), &certificate_path, defects);
            faults.extend(self.unfit_supply(leaf.ca(), &key_path, key_defect.into_iter().collect()).0);
            faults.into_result()?;
            return Ok(Outcome::Supplied(None));
        };
        let Some(reason) =
            defects.into_iter().chain(key_defect.map(|defect| format!("has a key that {defect}"))).next()
        else {
            return Ok(Outcome::Kept);
        };
        let key = match key {
            Some(Ok(key)) => key,
            _ => self.new_key(&key_path).await?,
        };
        self.files.write(certificate_path, self.issue(authority, &profile, &key)?.to_pem(), PUBLIC)?;
        let Some(chain) = chain else { return Ok(Outcome::Created) };
        let old_hosts = chain.iter().flatten().take(1).flat_map(|old| &old.profile().hosts);
        let dropped: Vec<_> = old_hosts.filter(|host| !profile.hosts.contains(host)).map(ToString::to_string).collect();
        Ok(Outcome::Replaced(match dropped.is_empty() {
            true => reason,
            false => format!("{reason}; the new one no longer covers {}", dropped.join(", ")),
        }))
    }

    /// Makes the key that signs service accounts' tokens, if there is none and `may_create`.
    pub async fn ensure_service_account_key(&self, may_create: bool) -> Result<Outcome> {
        let [key_path, public_path] = [SERVICE_ACCOUNT_KEY, SERVICE_ACCOUNT_PUBLIC_KEY]
            .map(|name| PathBuf::from(self.plan.cluster.pki_file(name)));
        let public = self.files.read(&public_path)?;
        if !self.files.exists(&key_path) && (public.is_some() || !may_create) {
            let help =
                "copy sa.key and sa.pub from a control plane, or for a new cluster run `nodectl init phase certs sa`";
            return Err(Fault::new(format!("{} is missing", self.shown(&key_path))).help(help).into());
        }
        let key = self.lasting_key(&key_path).await?;
        let Some(public) = public else {
            self.files.write(public_path, key.public_pem(), PRIVATE)?;
            return Ok(Outcome::Created);
        };
        if !key.is_among_public(&public).map_err(|fault| fault.at(self.shown(&public_path)))? {
            let fault = Fault::new(format!("{} does not match {SERVICE_ACCOUNT_KEY}", self.shown(&public_path)));
            return Err(fault.help("restore the pair from a control plane or a backup").into());
        }
        Ok(Outcome::Kept)
    }

    /// The key at `path`, which is made if there is none and never replaced, not even when it is damaged.
    pub(super) async fn lasting_key(&self, path: &Path) -> Result<Key> {
        match self.load(path, |pem| Key::from_pem(pem))? {
            Some(key) => Ok(key),
            None => self.new_key(path).await,
        }
    }

    async fn new_key(&self, path: &Path) -> Result<Key> {
        let key = self.keys.take().await?;
        self.files.write(path, key.to_pem(), PRIVATE)?;
        Ok(key)
    }
}

//! The kubeconfigs of a control plane.

use std::path::{Path, PathBuf};

use anyhow::Result;
use k8s_openapi::ByteString;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};
use nodectl_cluster::pki::{Ca, Certificate, Identity};

use super::{Credential, Outcome, Pki};
use crate::durable::PRIVATE;
use crate::files::Files;

/// The kubeconfig at `path`, with the content of the certificate files that it names in place of their names.
pub fn read_kubeconfig(files: &Files, path: impl AsRef<Path>) -> Result<Option<Kubeconfig>> {
    let path = path.as_ref();
    let Some(bytes) = files.read(path)? else { return Ok(None) };
    let mut kubeconfig = Kubeconfig::parse(&bytes).map_err(|fault| fault.at(files.resolve(path).display()))?;
    let embed = |name: &mut Option<PathBuf>, data: &mut Option<ByteString>| -> Result<()> {
        if let Some(name) = name.take().filter(|_| data.is_none()) {
            *data = files.read(path.with_file_name("").join(name))?.map(ByteString);
        }
        Ok(())
    };
    if let Some(cluster) = kubeconfig.cluster_mut() {
        embed(&mut cluster.certificate_authority, &mut cluster.certificate_authority_data)?;
    }
    if let Some(user) = kubeconfig.user_mut() {
        embed(&mut user.client_certificate, &mut user.client_certificate_data)?;
        embed(&mut user.client_key, &mut user.client_key_data)?;
    }
    Ok(Some(kubeconfig))
}

/// The CAs by which a cluster's API server is known.
pub fn trusted_by(cluster: &Cluster) -> Result<Vec<Certificate>, Fault> {
    let pem = cluster.certificate_authority_data.as_ref().ok_or_else(|| Fault::new("the kubeconfig has no CA"))?;
    Certificate::all_from_pem(&pem.0).map_err(|fault| fault.about("the kubeconfig's CA"))
}

impl Credential {
    /// That of the current user of a kubeconfig from [`read_kubeconfig`].
    pub fn of(kubeconfig: &Kubeconfig) -> Result<Self, Fault> {
        let pair = kubeconfig.user().map(|user| (&user.client_certificate_data, &user.client_key_data));
        match pair {
            Some((Some(certificate), Some(key))) => Self::from_pem(&certificate.0, &key.0),
            Some((Some(_), None)) => Err(Fault::new("it has no client key")),
            _ => Err(Fault::new("it has no client certificate")),
        }
    }
}

impl Pki<'_> {
    pub fn kubeconfig_path(&self, identity: Identity) -> PathBuf {
        self.kubeconfig_dir.join(identity.file_name())
    }

    /// Writes the kubeconfig if it is missing or stale. Under an external CA it only checks.
    pub async fn ensure_kubeconfig(&self, identity: Identity) -> Result<Outcome> {
        let (path, signer) = (self.kubeconfig_path(identity), self.require_signer(Ca::Cluster)?);
        let (profile, server) = (identity.profile(self.plan), identity.server(self.plan)?.url());
        let found = read_kubeconfig(self.files, &path)?;
        let mut defects = match found.as_ref().map(Credential::of) {
            Some(Ok(credential)) => credential.defects(&profile, &signer.certificates),
            Some(Err(fault)) => vec![format!("cannot be used: {}", fault.message)],
            None => vec!["is missing".into()],
        };
        let cluster = found.as_ref().map(Kubeconfig::cluster).transpose()?;
        let is_ours = |trusted: Vec<Certificate>| {
            trusted.iter().any(|theirs| signer.certificates.iter().any(|ours| ours.pin() == theirs.pin()))
        };
        let is_foreign = cluster.is_some_and(|cluster| !trusted_by(cluster).is_ok_and(is_ours));
        let foreign = || format!("trusts another CA than {}", self.shown(self.pair_paths(Ca::Cluster.stem()).0));
        let elsewhere = cluster.filter(|cluster| cluster.server != server);
        let elsewhere = elsewhere.map(|cluster| format!("points at {}, not at {server}", cluster.server));

        let Some(authority) = &signer.authority else {
            defects.extend(is_foreign.then(foreign));
            self.unfit_supply(Ca::Cluster, &path, defects).into_result()?;
            return Ok(Outcome::Supplied(
                elsewhere.map(|caveat| Fault::new(format!("{} {caveat}", self.shown(&path)))),
            ));
        };
        if is_foreign {
            let fault = Fault::new(format!("{} {}", self.shown(&path), foreign()));
            return Err(fault
                .help("it may be the only way into another cluster: move it away, and run this again")
                .into());
        }
        let Some(reason) = defects.into_iter().chain(elsewhere).next() else { return Ok(Outcome::Kept) };
        let key = self.keys.take().await?;
        let user = User::with_certificate(&self.issue(authority, &profile, &key)?, &key);
        let cluster = Cluster::new(server, signer.certificate().to_pem());
        let kubeconfig = Kubeconfig::new(&self.plan.cluster.cluster_name, cluster, &profile.subject.common_name, user);
        self.files.write(path, kubeconfig.to_yaml()?, PRIVATE)?;
        Ok(if found.is_some() { Outcome::Replaced(reason) } else { Outcome::Created })
    }
}

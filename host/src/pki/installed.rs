//! The PKI of a node that has been set up, known from its files alone: the cluster may be down.

use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;
use nodectl_cluster::pki::{Ca, Certificate, Identity, Issued};
use nodectl_cluster::plan::Plan;

use super::{KeySupply, Pki};
use crate::control_plane;
use crate::files::Files;

pub struct Installed {
    files: Files,
    plan: Plan,
    keys: KeySupply,
    is_control_plane: bool,
    has_etcd: bool,
}

/// When one certificate, or one CA, runs out.
#[derive(Clone)]
pub struct Expiration {
    pub name: String,
    pub expires: Timestamp,
    /// It has expired, or was issued while the clock was ahead.
    pub has_lapsed: bool,
    /// When it should be replaced.
    pub due: Timestamp,
    /// How much earlier or later than that is as good.
    pub leeway: SignedDuration,
    /// None unless a valid CA whose key is here has signed it.
    pub renewable: Option<Issued>,
}

impl Installed {
    pub fn find(node: &NodeName) -> Result<Self> {
        let files = Files::default();
        let api_server = control_plane::manifest(&files, Component::ApiServer)?;
        let any_file = api_server.as_ref().and_then(|manifest| manifest.flag("kubelet-client-certificate"));
        let directory = any_file.and_then(|file| Path::new(file).parent()?.to_str()).unwrap_or(paths::PKI_DIR);
        let plan = Plan {
            cluster: ClusterConfiguration { certificates_dir: directory.into(), ..Default::default() },
            name: node.clone(),
            registration: Default::default(),
            endpoint: Default::default(),
            surroundings: Default::default(),
        };
        Ok(Self {
            keys: KeySupply::new(plan.cluster.key_algorithm()),
            is_control_plane: api_server.is_some(),
            has_etcd: files.exists(Component::Etcd.manifest_path()),
            files,
            plan,
        })
    }

    pub fn is_control_plane(&self) -> bool {
        self.is_control_plane
    }

    pub fn pki(&self) -> Pki<'_> {
        Pki { files: &self.files, plan: &self.plan, keys: &self.keys, kubeconfig_dir: Path::new(paths::KUBERNETES_DIR) }
    }

    /// What a node of this kind has.
    pub fn issued(&self) -> Vec<Issued> {
        let mut all = Issued::all(&self.plan.cluster);
        all.retain(|&issued| match issued {
            Issued::Kubeconfig(Identity::Kubelet) => true,
            Issued::Kubeconfig(Identity::SuperAdmin) => self.files.exists(self.pki().path_of(issued)),
            _ => self.is_control_plane && (self.has_etcd || issued.ca() != Ca::Etcd),
        });
        all
    }

    /// Of those that can be read. One that is damaged must not keep the others from being renewed.
    pub fn lives(&self) -> Vec<Expiration> {
        let (pki, issued) = (self.pki(), self.issued());
        let mut lives = Vec::new();
        for ca in Ca::ALL.into_iter().filter(|&ca| issued.iter().any(|issued| issued.ca() == ca)) {
            let signer = pki.signer(ca).ok().flatten();
            lives.extend(signer.as_ref().map(|signer| Expiration::of(ca.name(), signer.certificate(), 0.9, None)));
            let own = signer.filter(|it| it.authority.is_some() && it.certificate().lapse(Timestamp::now()).is_none());
            for &issued in issued.iter().filter(|issued| issued.ca() == ca) {
                let Ok(Some(certificate)) = pki.certificate_of(issued) else { continue };
                let is_ours = own.as_ref().is_some_and(|own| certificate.chains_to(&own.certificates[..1], &[]));
                // The node asks the cluster for its own, by nine tenths of its life.
                let share = if issued == Issued::Kubeconfig(Identity::Kubelet) { 0.95 } else { 2.0 / 3.0 };
                lives.push(Expiration::of(issued.name(), &certificate, share, is_ours.then_some(issued)));
            }
        }
        lives
    }

    /// Renews those that are due, or nearly: issued together, they stay together. Says how each went.
    pub fn renew_due(&self) -> Vec<Result<Issued>> {
        let is_near = |life: &Expiration| life.due.duration_since(Timestamp::now()) <= life.leeway;
        let due = self.lives().into_iter().filter(is_near).filter_map(|life| life.renewable);
        due.map(|issued| self.pki().prolong(issued).map(|()| issued)).collect()
    }
}

impl Expiration {
    fn of(name: String, certificate: &Certificate, share: f64, renewable: Option<Issued>) -> Self {
        let (expires, rest) = (certificate.not_after(), certificate.period().mul_f64(1.0 - share));
        let has_lapsed = certificate.lapse(Timestamp::now()).is_some();
        let due = expires.checked_sub(rest).ok().filter(|_| !has_lapsed).unwrap_or(Timestamp::UNIX_EPOCH);
        Self { name, expires, has_lapsed, due, leeway: rest / 4, renewable }
    }

    /// What the operator must do about one that is past its time.
    pub fn advice(&self) -> String {
        match self.renewable {
            Some(_) => format!("run `nodectl certs renew {}`", self.name),
            None if Ca::ALL.iter().any(|ca| ca.name() == self.name) => "replace this CA on every node".into(),
            None => "its CA is not here: get a new one with `nodectl certs generate-csr` and `certs import`".into(),
        }
    }
}

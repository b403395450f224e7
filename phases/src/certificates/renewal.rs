//! When this node's certificates expire, and renewing them by hand.

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::fault::Faults;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::pki::{Ca, Identity, Issued, Leaf};
use nodectl_cluster::record::NodeAgent;

use super::{Certificates, is_plain_node};
use crate::runner::{Step, faults_of};

/// The node's own.
const OWN: Issued = Issued::Kubeconfig(Identity::Kubelet);

/// How one certificate or CA stands.
pub struct CertificateStatus {
    pub name: String,
    /// None for a CA.
    pub ca: Option<Ca>,
    /// None if it is missing.
    pub expires: Option<Timestamp>,
    pub is_external: bool,
    /// A control plane that joined has no `super-admin.conf`.
    pub is_optional: bool,
}

impl Certificates {
    /// A worker has only its own certificate, which it must ask the cluster for.
    pub fn are_a_workers(&self) -> bool {
        let pki = self.setup.pki();
        let mut others = Issued::all(&self.setup.plan.cluster).into_iter().filter(|&issued| issued != OWN);
        is_plain_node(pki.files) && !others.any(|issued| pki.files.exists(pki.path_of(issued)))
    }

    /// All that can be renewed.
    pub fn renewable(&self) -> Vec<Issued> {
        if self.are_a_workers() { vec![OWN] } else { Issued::all(&self.setup.plan.cluster) }
    }

    /// The certificates, and then the CAs.
    pub fn standings(&self) -> Result<Vec<CertificateStatus>> {
        let pki = self.setup.pki();
        let mut standings = Vec::new();
        for issued in self.renewable() {
            standings.push(CertificateStatus {
                name: issued.name(),
                ca: Some(issued.ca()),
                expires: pki.certificate_of(issued)?.map(|certificate| certificate.not_after()),
                is_external: pki.is_external(issued.ca()) && !self.are_a_workers(),
                is_optional: is_optional(issued),
            });
        }
        for ca in Ca::ALL.into_iter().filter(|&ca| self.renewable().iter().any(|issued| issued.ca() == ca)) {
            let expires = pki.signer(ca)?.map(|signer| signer.certificate().not_after());
            standings.push(CertificateStatus {
                name: ca.name(),
                ca: None,
                expires,
                is_external: pki.is_external(ca),
                is_optional: false,
            });
        }
        Ok(standings)
    }

    /// Renews each that it can, and tells of all that it cannot.
    pub async fn renew(&self, wanted: &[Issued], step: &Step) -> Result<()> {
        self.setup.environment.lock().await?;
        let (pki, mut faults, mut renewed) = (self.setup.pki(), Faults::default(), Vec::new());
        self.setup.keys.prepare(wanted.len());
        for &issued in wanted {
            if wanted.len() > 1 && is_optional(issued) && !pki.files.exists(pki.path_of(issued)) {
                continue;
            }
            // A name that the configuration has gained since.
            let cluster = &self.setup.plan.cluster;
            let endpoint = cluster.control_plane_endpoint.iter().filter(|_| issued == Issued::Leaf(Leaf::ApiServer));
            let listed = if let Issued::Leaf(leaf) = issued { leaf.listed_hosts(cluster) } else { &[] };
            match pki.renew_with(issued, listed.iter().chain(endpoint.map(|it| &it.host)).cloned().collect()).await {
                Ok(certificate) => {
                    renewed.push(issued);
                    step.output(format!("{} is renewed until {}", issued.name(), certificate.not_after()));
                }
                Err(error) => faults.extend(faults_of(&error)),
            }
        }
        self.tell_of_restarts(&renewed, step)?;
        Ok(faults.into_result()?)
    }

    fn tell_of_restarts(&self, renewed: &[Issued], step: &Step) -> Result<()> {
        let record = self.setup.environment.record()?;
        let is_affected =
            |it: &Component| it.kubeconfig().is_some_and(|own| renewed.contains(&Issued::Kubeconfig(own)));
        let affected: Vec<_> = Component::ALL.into_iter().filter(is_affected).map(Component::name).collect();
        match (affected.join(" and "), record.as_ref().is_some_and(|record| !record.renews_by_hand)) {
            (names, _) if names.is_empty() => {}
            (names, true) => step.notice(format!("The agent will restart {names} within a minute.")),
            (names, false) => step.notice(format!("Restart {names} to put them to use.")),
        }
        if renewed.contains(&OWN) && record.is_none_or(|record| record.node_agent == NodeAgent::Kubelet) {
            step.notice("Restart the kubelet to put its certificate to use.");
        }
        Ok(())
    }
}

fn is_optional(issued: Issued) -> bool {
    issued == Issued::Kubeconfig(Identity::SuperAdmin)
}

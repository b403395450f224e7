//! Kubeconfigs for further users.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};
use nodectl_cluster::paths;
use nodectl_cluster::pki::{Ca, Profile, Subject, Validity};

use super::Certificates;

/// How a user proves who they are.
pub enum Proof {
    Token(String),
    /// Valid for this long, or as the configuration says.
    Certificate(Option<Duration>),
}

impl Certificates {
    /// A kubeconfig for one more user: with a token, or else with a new certificate.
    pub async fn user_kubeconfig(&self, subject: Subject, proof: Proof) -> Result<Kubeconfig> {
        let (pki, plan) = (self.setup.pki(), &self.setup.plan);
        let (signer, name) = (pki.require_signer(Ca::Cluster)?, subject.common_name.clone());
        let user = match (proof, &signer.authority) {
            (Proof::Token(token), _) => User { token: Some(token), ..User::default() },
            (Proof::Certificate(period), Some(authority)) => {
                let validity =
                    Validity::starting(Timestamp::now(), period.unwrap_or(plan.cluster.certificate_validity_period));
                let key = self.setup.keys.take().await?;
                User::with_certificate(&authority.issue(&Profile::client(subject), &key, validity)?, &key)
            }
            (Proof::Certificate(_), None) => {
                let fault = Fault::new("the cluster's CA is external, so nothing can be signed here");
                return Err(fault.help("have that CA sign the user's certificate, or pass --token").into());
            }
        };
        let cluster = Cluster::new(self.server()?, signer.certificate().to_pem());
        Ok(Kubeconfig::new(&plan.cluster.cluster_name, cluster, &name, user))
    }

    /// With no word of an address in the configuration, `admin.conf` knows better than the default route.
    fn server(&self) -> Result<String> {
        let plan = &self.setup.plan;
        let is_unsaid = plan.cluster.control_plane_endpoint.is_none() && plan.endpoint == Default::default();
        match self.setup.environment.kubeconfig(Path::new(paths::ADMIN_KUBECONFIG)) {
            Ok(admin) if is_unsaid => Ok(admin.cluster()?.server.clone()),
            _ => Ok(plan.cluster_api()?.url()),
        }
    }
}

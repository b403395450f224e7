//! Looking after a control plane's certificates once it exists, and before it does under an external CA.

mod external_ca;
mod renewal;
mod users;

use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::{Configuration, Kind, UnknownFields};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::{paths, stored};
use nodectl_host::files::Files;

pub use self::renewal::CertificateStatus;
pub use self::users::Proof;
use crate::environment::Environment;
use crate::request::Request;
use crate::runner::{Step, faults_of};
use crate::setup::Setup;
use crate::setup::first_control_plane::settle;

/// Certificates are often looked at because the API server is down.
const API_TIMEOUT: Duration = Duration::seconds(1);

pub struct Certificates {
    setup: Setup,
}

impl Certificates {
    /// As the request's configuration has them.
    pub async fn configured(mut request: Request) -> Result<Self> {
        let environment = Rc::new(Environment::new(&request.options));
        let record = environment.record()?;
        Ok(Self { setup: settle(environment, &mut request.configuration, &request.options, record.as_ref()).await? })
    }

    /// As the cluster's own configuration has them, if the cluster answers. A directory in the request still wins.
    pub async fn of_cluster(mut request: Request, step: &Step) -> Result<Self> {
        let environment = Environment::new(&request.options);
        if request.options.kubeconfig.is_none() && is_plain_node(&environment.files) {
            return Self::configured(request).await;
        }
        let path = request.options.kubeconfig.clone().unwrap_or_else(|| paths::ADMIN_KUBECONFIG.into());
        let fetch = async {
            let api = environment.api_at(&path, API_TIMEOUT).await?;
            let text = api.entry(&Step::new(drop), stored::CLUSTER).await?.unwrap_or_default();
            let stored = Configuration::parse(stored::CLUSTER.config_map, text.as_bytes(), UnknownFields::Warn)?;
            stored.check(&[Kind::Cluster])?;
            anyhow::Ok(stored.cluster)
        };
        match fetch.await {
            Ok(stored) => {
                let given = std::mem::replace(&mut request.configuration.cluster, stored).certificates_dir;
                if given != paths::PKI_DIR {
                    request.configuration.cluster.certificates_dir = given;
                }
            }
            Err(error) => {
                let why = faults_of(&error).into_iter().next().unwrap_or_default().message;
                step.warn(Fault::new(format!(
                    "using the default configuration, as the cluster's cannot be read: {why}"
                )));
            }
        }
        Self::configured(request).await
    }
}

/// A node with no API server, and no right to ask one.
fn is_plain_node(files: &Files) -> bool {
    let of_control_planes = [paths::ADMIN_KUBECONFIG.into(), Component::ApiServer.manifest_path()];
    let is_node = files.exists(paths::KUBELET_KUBECONFIG) || files.exists(paths::KUBELET_CONFIG);
    is_node && !of_control_planes.iter().any(|path| files.exists(path))
}

#[deprecated(note = "renamed to `CertificateStatus`")]
pub type Standing = CertificateStatus;

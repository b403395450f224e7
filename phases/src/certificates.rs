//! Looking after a control plane's certificates once it exists, and before it does under an external CA.

use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::config::{Configuration, Kind, UnknownFields};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::kubeconfig::{Cluster, Kubeconfig, User};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::pki::{Ca, Identity, Issued, Profile, Subject, Validity};
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::{paths, stored};
use nodectl_host::files::Files;

use crate::environment::Environment;
use crate::init::settle;
use crate::request::Request;
use crate::runner::{Step, faults_of};
use crate::setup::Setup;

/// Certificates are often looked at because the API server is down.
const API_PATIENCE: Duration = Duration::seconds(1);

/// The node's own.
const OWN: Issued = Issued::Kubeconfig(Identity::Kubelet);

pub struct Certificates {
    setup: Setup,
}

/// How one certificate or CA stands.
pub struct Standing {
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
            let api = environment.api_at(&path, API_PATIENCE).await?;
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
    pub fn standings(&self) -> Result<Vec<Standing>> {
        let pki = self.setup.pki();
        let mut standings = Vec::new();
        for issued in self.renewable() {
            standings.push(Standing {
                name: issued.name(),
                ca: Some(issued.ca()),
                expires: pki.certificate_of(issued)?.map(|certificate| certificate.not_after()),
                is_external: pki.is_external(issued.ca()) && !self.are_a_workers(),
                is_optional: is_optional(issued),
            });
        }
        for ca in Ca::ALL.into_iter().filter(|&ca| self.renewable().iter().any(|issued| issued.ca() == ca)) {
            let expires = pki.signer(ca)?.map(|signer| signer.certificate().not_after());
            standings.push(Standing {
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
            match pki.renew(issued).await {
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

    /// Writes a request for every certificate of a control plane.
    pub async fn request_all(&self, step: &Step) -> Result<()> {
        let (pki, all) = (self.setup.pki(), Issued::all(&self.setup.plan.cluster));
        self.setup.plan.local_api()?;
        self.setup.keys.prepare(all.iter().filter(|&&issued| !pki.files.exists(pki.path_of(issued))).count());
        for issued in all {
            step.output(format!("{}, for {} to sign", pki.shown(pki.request(issued).await?), issued.ca().name()));
        }
        step.notice("Put the signed certificates, as NAME.crt, and those of the CAs in one directory, for `nodectl certs import`.");
        Ok(())
    }

    pub fn import(&self, directory: &Path, by_configuration: bool, step: &Step) -> Result<()> {
        let pki = self.setup.pki();
        let import = pki.import(&pki.files.resolve_input(directory), by_configuration)?;
        for path in &import.unknown {
            let fault = Fault::new(format!(
                "{} is not imported, as its name is not that of a certificate here",
                path.display()
            ));
            step.warn(fault.help("name each after its request, such as apiserver.crt or admin.conf.crt"));
        }
        anyhow::ensure!(!import.placed.is_empty(), "{} holds nothing to import", directory.display());
        import.placed.iter().for_each(|path| step.output(format!("{} is in place", pki.shown(path))));
        let is_missing = |issued: &Issued| pki.certificate_of(*issued).is_ok_and(|certificate| certificate.is_none());
        let missing: Vec<_> =
            Issued::all(&self.setup.plan.cluster).into_iter().filter(is_missing).map(Issued::name).collect();
        if !missing.is_empty() {
            step.notice(format!("still without a certificate: {}", missing.join(", ")));
        }
        Ok(())
    }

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

/// How a user proves who they are.
pub enum Proof {
    Token(String),
    /// Valid for this long, or as the configuration says.
    Certificate(Option<Duration>),
}

fn is_optional(issued: Issued) -> bool {
    issued == Issued::Kubeconfig(Identity::SuperAdmin)
}

/// A node with no API server, and no right to ask one.
fn is_plain_node(files: &Files) -> bool {
    let of_control_planes = [paths::ADMIN_KUBECONFIG.into(), Component::ApiServer.manifest_path()];
    let is_node = files.exists(paths::KUBELET_KUBECONFIG) || files.exists(paths::KUBELET_CONFIG);
    is_node && !of_control_planes.iter().any(|path| files.exists(path))
}

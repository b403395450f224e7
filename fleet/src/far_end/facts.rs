//! What a host tells of itself. Looking changes nothing.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use nodectl_cluster::record::{NodeAgent, Role};
use nodectl_cluster::settings::{Document, short_hash};
use nodectl_cluster::upgrade::Installed;
use nodectl_cluster::version::KubernetesVersion;
use nodectl_host::lock::Lock;
use nodectl_host::machine::{self, Identity};
use nodectl_host::pki::{read_kubeconfig, trusted_by};
use nodectl_host::{addresses, programs, virtual_address};
use nodectl_phases::environment::Environment;
use nodectl_phases::runner::Step;
use nodectl_phases::waiting::{Poll, until};
use nodectl_phases::{is_in_an_upgrade, local};
use serde_json::json;

use crate::protocol::{ApiServerFacts, Facts, Interrupted, NodeFacts};

/// A command whose connection was lost goes on until it is done, or sshd notices.
const PREDECESSOR_LIMIT: Duration = Duration::minutes(10);

pub async fn gather(environment: &Environment, waits: bool, step: &Step) -> Result<Facts> {
    if waits && Path::new(paths::RUN_DIR).exists() {
        let look = async || match Lock::take() {
            Err(error) if error.is::<Fault>() => {
                step.waiting("waiting for another nodectl to finish");
                Ok(Poll::NotYet(error.to_string()))
            }
            taken => taken.map(|_| Poll::Done(())),
        };
        until(PREDECESSOR_LIMIT, look).await?.map_err(|why| Fault::from_text(&why))?;
    }
    let node = node(environment).await?;
    Ok(Facts {
        hostname: machine::hostname().ok(),
        boot_id: Identity::of_this_machine().boot_id,
        addresses: addresses::global_addresses().await?,
        default_addresses: addresses::default_addresses().await?,
        nodectl_version: version_of("nodectl").await,
        has_leftovers: node.is_none()
            && [paths::RETIRED_ETCD_MANIFEST, paths::POD_NETWORK_LAYOUT]
                .iter()
                .any(|path| environment.files.exists(path)),
        node,
    })
}

async fn node(environment: &Environment) -> Result<Option<NodeFacts>> {
    let (files, record, applied) = (&environment.files, environment.record()?, environment.applied()?);
    let has_kubeconfig = files.exists(paths::KUBELET_KUBECONFIG);
    let name = match &record {
        Some(record) => record.name.clone(),
        None if has_kubeconfig => local::certified_name(environment)?,
        None => return Ok(None),
    };
    let manifest = local::manifest(files, Component::ApiServer)?;
    let api_server = manifest.and_then(|manifest| {
        let (own, version) = (manifest.api_endpoint()?, Installed::of_image(manifest.image()).version().cloned());
        Some(ApiServerFacts { address: own.ip(), port: own.port(), version })
    });
    let kubeconfigs = [paths::KUBELET_KUBECONFIG, paths::BOOTSTRAP_KUBECONFIG, paths::ADMIN_KUBECONFIG];
    let kubeconfig = kubeconfigs.into_iter().find_map(|path| read_kubeconfig(files, path).ok()?);
    let authorities = kubeconfig.and_then(|kubeconfig| trusted_by(kubeconfig.cluster().ok()?).ok()).unwrap_or_default();
    let reached = applied.reached.as_ref().and_then(|it| it.get(Document::Cluster)["kubernetesVersion"].as_str());
    let recorded = record.as_ref().map(|record| record.kubernetes_version.clone());
    let agent = record.as_ref().map_or(NodeAgent::Kubelet, |record| record.node_agent);
    let interrupted = match files.exists(paths::UPGRADE_UNDO) {
        true if is_in_an_upgrade(files)? => Some(Interrupted::Upgrade),
        is_interrupted => is_interrupted.then_some(Interrupted::Change),
    };
    let holds_virtual_address = match virtual_address::candidacy(files)? {
        Some(candidacy) => virtual_address::is_held(candidacy.address).await?,
        None => false,
    };
    let kubelet = if agent == NodeAgent::Kubelet { version_of("kubelet").await } else { None };
    Ok(Some(NodeFacts {
        role: record
            .as_ref()
            .map_or(if api_server.is_some() { Role::ControlPlane } else { Role::Worker }, |it| it.role),
        has_record: record.is_some(),
        authorities: authorities.iter().map(|authority| authority.pin().to_string()).collect(),
        // kubeadm and an earlier nodectl record neither what was given nor what was reached.
        is_finished: has_kubeconfig
            && (record.is_none() || !files.exists(paths::BOOTSTRAP_KUBECONFIG))
            && (applied.given.is_none() || applied.reached.is_some()),
        version: reached.and_then(release).into_iter().chain(recorded).min(),
        installed_kubelet: kubelet.as_deref().and_then(release),
        flags: local::flags(files)?,
        socket: local::socket(environment).unwrap_or_default(),
        file: (!applied.file.0.is_empty()).then(|| short_hash(&json!(applied.file).to_string())),
        name,
        agent,
        api_server,
        interrupted,
        holds_virtual_address,
    }))
}

async fn version_of(program: &str) -> Option<String> {
    programs::output(program, &["--version"], "").await.ok()?.split_whitespace().last().map(String::from)
}

pub fn release(text: &str) -> Option<KubernetesVersion> {
    Installed::reported(text.trim_start_matches("ci/")).version().cloned()
}

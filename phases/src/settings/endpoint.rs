//! Takes the cluster to another endpoint. Its certificates come first, and the word to the nodes only after proof.

use anyhow::Result;
use k8s_openapi::api::core::v1::{ConfigMap, Node, Pod};
use kube::ResourceExt;
use kube::api::ListParams;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::discovery::{self, CLUSTER_INFO, ClusterInfo};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::Cluster;
use nodectl_cluster::manifests::{Component, ENDPOINT_ANNOTATION};
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::pki::Ca;
use nodectl_cluster::settings::{Change, Document, EndpointMove};
use nodectl_host::endpoint::{self, Redirect};
use nodectl_host::health::Prober;
use serde_json::json;

use super::{kube_proxy, store};
use crate::clients::api::Api;
use crate::converge::Work;
use crate::preflight::{Checks, is_ignored};
use crate::runner::Step;
use crate::setup::Setup;

pub const CHECK: &str = "ControlPlaneEndpoint";

/// The server in `cluster-info`.
pub async fn published(api: &Api, step: &Step) -> Result<Option<String>> {
    Ok(cluster_info(api, step).await?.map(|cluster| cluster.server))
}

async fn cluster_info(api: &Api, step: &Step) -> Result<Option<Cluster>> {
    let found = api.get::<ConfigMap>(step, Some(discovery::NAMESPACE), CLUSTER_INFO).await?;
    Ok(found.and_then(|found| ClusterInfo(found.data?).cluster().ok()))
}

/// Finds a mistyped endpoint before anything changes, while no certificate has its name yet.
pub async fn check(checks: &mut Checks<'_>, setup: &Setup, server: &str) -> Result<()> {
    let (authorities, own) = (setup.pki().require_signer(Ca::Cluster)?.certificates, setup.plan.local_api()?);
    let why = match Prober::certificate(server).await {
        Ok(shown) if shown.chains_to(&authorities, &authorities) => return Ok(()),
        Ok(shown) => format!("it shows a certificate of another CA, for {}", shown.subject()),
        Err(error) => error.root_cause().to_string(),
    };
    checks.fail(CHECK, astray(server, &why).help(format!("have it forward TCP to {own} first")));
    Ok(())
}

pub async fn prove(setup: &Setup, server: &str) -> Result<(), Fault> {
    let proof = endpoint::prove(&setup.environment.files, server).await;
    proof.map(drop).map_err(|error| astray(server, &format!("{error:#}")))
}

fn astray(server: &str, why: &str) -> Fault {
    Fault::new(format!("{server} does not lead to this cluster: {why}"))
}

/// Tells the nodes, and those that will join, unless a control plane behind `new` would yet fail them.
pub async fn announce(setup: &Setup, api: &Api, old: &str, new: &str, step: &Step) -> Result<()> {
    let announce = async {
        let is_own = Endpoint::from(setup.plan.local_api()?).url() == new;
        let unready = if is_own { Vec::new() } else { without_its_name(api, new, step).await? };
        if !unready.is_empty() {
            step.notice(format!(
                "the nodes move to {new} once `nodectl config apply` has run on {}",
                unready.join(", ")
            ));
            return Ok(());
        }
        if let Err(fault) = prove(setup, new).await {
            let fault = fault.help("the nodes stay where they are; once it does, run `nodectl config apply`");
            if !is_ignored(&setup.plan.registration.ignore_preflight_errors, CHECK) {
                return Err(fault.into());
            }
            step.warn(fault);
            return Ok(());
        }
        step.note(format!("announcing {new}"));
        retire(api, old, new, step).await?;
        if let Some(cluster) = cluster_info(api, step).await? {
            api.apply(step, &discovery::cluster_info(Cluster { server: new.into(), ..cluster })?).await?;
        }
        step.notice(format!("a copy of admin.conf, such as ~/.kube/config, needs `server: {new}` too"));
        Ok(())
    };
    setup.environment.act(step, &format!("move the cluster to {new}"), announce).await
}

/// Has the nodes that come to `old` go to `new`, each once it has seen for itself that this is the cluster.
pub async fn retire(api: &Api, old: &str, new: &str, step: &Step) -> Result<()> {
    let before = store::own_keys(api, step).await?;
    let (announced, mut after) = (EndpointMove::new(old, new, announced(api, step).await?), before.clone());
    announced.entries().into_iter().for_each(|(key, value)| after[key] = value.into());
    store::change(api, Document::Nodectl, &Change::between(&before, &after), step).await
}

/// Has this node follow the move that is announced, if there is one, and from a control plane kube-proxy too.
pub async fn follow(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let Some(announced) = announced(api, step).await? else { return Ok(()) };
    let kubeconfigs = Redirect::following(&setup.environment.files, &announced)?;
    Work { kubeconfigs, ..Work::default() }.carry_out(setup, api, step).await?;
    note_server(setup, api, step).await?;
    if setup.is_control_plane() { kube_proxy::follow(setup, api, &announced, step).await } else { Ok(()) }
}

pub async fn note_server(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let server = endpoint::in_use(&setup.environment.files)?;
    let note = |_: &Node| json!({"metadata": {"annotations": {EndpointMove::NODE_ANNOTATION: server}}});
    api.update(step, setup.plan.name.as_str(), note).await
}

pub async fn announced(api: &Api, step: &Step) -> Result<Option<EndpointMove>> {
    Ok(EndpointMove::announced_in(&store::own_key_texts(api, step).await?))
}

/// The control planes that `server` may lead to, and whose certificates lack its name. One that is down serves nobody.
async fn without_its_name(api: &Api, server: &str, step: &Step) -> Result<Vec<String>> {
    let wanted: Endpoint = server.trim_start_matches("https://").parse()?;
    let which = ListParams::default().labels(&format!("tier=control-plane,component={}", Component::ApiServer));
    let mut names = Vec::new();
    for pod in api.list::<Pod>(step, Some(SYSTEM_NAMESPACE), &which).await? {
        let Some(own) = pod.annotations().get(ENDPOINT_ANNOTATION).map(|own| format!("https://{own}")) else {
            continue;
        };
        if own == server {
            return Ok(Vec::new());
        }
        if Prober::certificate(&own).await.is_ok_and(|shown| !shown.profile().covers(&wanted.host)) {
            names.extend(pod.spec.and_then(|spec| spec.node_name));
        }
    }
    Ok(names)
}

//! Has a control plane approve the nodes' requests for serving certificates, if the cluster wants that.
//! One that fails a check is left for an administrator, and never denied.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use k8s_openapi::api::certificates::v1::{CertificateSigningRequest, CertificateSigningRequestCondition};
use k8s_openapi::api::core::v1::Node;
use kube::api::{ListParams, Patch, PatchParams};
use kube::runtime::watcher::{Config, Event, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths::ADMIN_KUBECONFIG;
use nodectl_cluster::pki::Certificate;
use nodectl_cluster::pki::approval::{Approver, Claims, KUBELET_SERVING};
use nodectl_cluster::settings::APPROVES_SERVING;
use nodectl_host::files::{self, Files};
use nodectl_host::{api, control_plane};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout_at};
use tracing::{info, warn};

use crate::api::{Events, code, explain};
use crate::backoff::Backoff;
use crate::cluster_settings::Keys;
use crate::waiting::found;

/// Requests that come together share one list of the Nodes, and a node that floods us costs one list in this time.
const GATHER: Duration = Duration::from_secs(1);
/// What was in the way may have gone.
const LOOK_AGAIN: Duration = Duration::from_secs(60);
const NODES_PER_PAGE: u32 = 100;

pub async fn run(events: Events, mut keys: watch::Receiver<Keys>) {
    let is_wanted = |keys: &Keys| keys.as_ref().and_then(|it| it.get(APPROVES_SERVING)).is_some_and(|it| it == "true");
    loop {
        found(&mut keys, |keys| is_wanted(keys).then_some(())).await;
        tokio::select! {
            () = found(&mut keys, |keys| (!is_wanted(keys)).then_some(())) => {}
            () = Box::pin(keep_approving(&events)) => {}
        }
    }
}

async fn keep_approving(events: &Events) {
    let mut backoff = Backoff::new("cannot approve serving certificates");
    loop {
        if !Files::default().exists(Component::ApiServer.manifest_path()) {
            sleep(LOOK_AGAIN).await;
        } else if let Err(error) = follow(events, &mut backoff).await {
            sleep(backoff.failed(&error).max(GATHER)).await;
        }
    }
}

/// After any failure it begins anew, which also picks up a renewed `admin.conf`.
async fn follow(events: &Events, backoff: &mut Backoff) -> Result<()> {
    let client = api::connect(ADMIN_KUBECONFIG).await?;
    let requests = Api::<CertificateSigningRequest>::all(client.clone());
    let mut changes =
        pin!(watcher(requests.clone(), Config::default().fields(&format!("spec.signerName={KUBELET_SERVING}"))));
    // A node waits for one request at a time, so only the newest of each user is kept.
    let (mut pending, mut unseen) = (BTreeMap::<_, CertificateSigningRequest>::new(), BTreeSet::new());
    let (mut next_look, mut due) = (Instant::now() + LOOK_AGAIN, Instant::now() + LOOK_AGAIN);
    loop {
        let Ok(change) = timeout_at(due, changes.try_next()).await else {
            if next_look <= Instant::now() {
                (next_look, unseen) = (Instant::now() + LOOK_AGAIN, pending.keys().cloned().collect());
            }
            let batch: Vec<_> = std::mem::take(&mut unseen).iter().filter_map(|user| pending.get(user)).collect();
            if !batch.is_empty() {
                let approver = approver(&client).await?;
                for request in batch {
                    decide(&approver, request, &requests, events).await;
                }
            }
            backoff.reset();
            due = next_look;
            continue;
        };
        match change?.context("the watch has ended")? {
            Event::Apply(request) | Event::InitApply(request) if is_pending(&request) => {
                let user = request.spec.username.clone();
                if pending.get(&user).is_none_or(|known| known.creation_timestamp() <= request.creation_timestamp()) {
                    pending.insert(user.clone(), request);
                    unseen.insert(user);
                    due = due.min(Instant::now() + GATHER);
                }
            }
            Event::Apply(request) | Event::InitApply(request) | Event::Delete(request) => {
                pending.retain(|_, known| known.metadata.name != request.metadata.name);
            }
            Event::Init => pending.clear(),
            Event::InitDone => {}
        }
    }
}

fn is_pending(request: &CertificateSigningRequest) -> bool {
    request.status.as_ref().and_then(|status| status.conditions.as_ref()).is_none_or(Vec::is_empty)
}

async fn approver(client: &Client) -> Result<Approver> {
    let manifest =
        control_plane::manifest(&Files::default(), Component::ApiServer)?.context("there is no API server")?;
    let file = manifest.flag("tls-cert-file").and_then(|path| manifest.on_host(path.as_ref()));
    let certificate = Certificate::from_pem(files::read(file.context("cannot find the API server's certificate")?)?)?;
    let ranges = manifest.flag("service-cluster-ip-range").context("the API server names no range for Services")?;
    let service_ranges = ranges.split(',').map(str::parse).collect::<Result<_, _>>()?;

    let (mut nodes, mut page) = (Vec::new(), ListParams::default().limit(NODES_PER_PAGE));
    loop {
        let listed = Api::<Node>::all(client.clone()).list(&page).await?;
        nodes.extend(listed.items.iter().map(Claims::of));
        page.continue_token = listed.metadata.continue_.filter(|token| !token.is_empty());
        if page.continue_token.is_none() {
            return Ok(Approver { nodes, api_server: certificate.profile().clone(), service_ranges });
        }
    }
}

async fn decide(
    approver: &Approver,
    request: &CertificateSigningRequest,
    requests: &Api<CertificateSigningRequest>,
    events: &Events,
) {
    if let Err(why) = approver.check(&request.spec) {
        return events.warning(request.object_ref(&()), "NotApproved", format!("nodectl does not approve it: {why}"));
    }
    let approved = CertificateSigningRequestCondition {
        type_: "Approved".into(),
        status: "True".into(),
        reason: Some("NodectlApproved".into()),
        message: Some("Its names and addresses are the Node's own.".into()),
        ..Default::default()
    };
    // The version keeps another request of the same name from being approved in its place.
    let patch =
        json!({"metadata": {"resourceVersion": request.resource_version()}, "status": {"conditions": [approved]}});
    match requests.patch_approval(&request.name_any(), &PatchParams::default(), &Patch::Merge(patch)).await {
        Ok(_) => info!("approved a serving certificate for {}", request.spec.username.as_deref().unwrap_or_default()),
        Err(error) if matches!(code(&error), Some(404 | 409)) => {}
        Err(error) => warn!("cannot approve {}: {}", request.name_any(), explain(error)),
    }
}

//! Brings the manager its news: from the API server, the manifests, the runtime and the workers.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::select;
use futures::{FutureExt, StreamExt, stream};
use k8s_openapi::api::core::v1;
use nodectl_cluster::kubelet::Settings;
use nodectl_host::runtime::Runtime;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::manager::{Manager, Tasks};
use super::worker::{self, WorkerDeps};
use super::{relist, static_pods, status};
use crate::api::{Api, Change, OwnNode, Ownership};
use crate::backoff::Backoff;
use crate::metrics;
use crate::pod::Pod;
use crate::waiting::changed;

/// The safety net under the watches on processes.
const RELIST_INTERVAL: Duration = Duration::from_secs(30);

pub struct SyncLoop {
    pub settings: Arc<Settings>,
    pub api: Api,
    pub node: OwnNode,
    pub runtime: Runtime,
    pub deps: Arc<WorkerDeps>,
}

impl SyncLoop {
    pub async fn run(self, mut manager: Manager) -> Result<()> {
        let Self { settings, api, node, runtime, deps } = self;
        let mut pods = api.follow(kube::Api::<v1::Pod>::all, format!("spec.nodeName={}", node.name));
        let mut directory = static_pods::Directory::watch(&settings, &node.name)?;
        let mut remote = static_pods::Remote::follow(settings.static_pod_url.clone(), &node.name);
        let (mut ownership, mut revisions) = (node.ownership(), manager.revisions());
        let (mut workers, mut mirror_deletions) = (JoinSet::new(), JoinSet::new());

        let mut backoff = Backoff::new("cannot list the runtime's pods");
        let mut last_relist = None;
        let mut list = async |manager: &mut Manager| {
            let began = Instant::now();
            last_relist.replace(began).inspect(|&last| metrics::RELIST_INTERVAL.observe(&[], began - last));
            let listed = relist::runtime_pods(&runtime, &settings.pod_logs_dir).await;
            metrics::RELIST.observe(&[], began.elapsed());
            match listed {
                Ok(runtime_pods) => {
                    backoff.reset();
                    manager.on_relist(&runtime_pods);
                    Instant::now() + RELIST_INTERVAL
                }
                Err(error) => {
                    manager.on_failed_relist();
                    Instant::now() + backoff.failed(&error)
                }
            }
        };
        manager.on_manifests(remote.add_to(directory.scan()));
        let mut next_relist = list(&mut manager).await;
        ownership.mark_changed();

        loop {
            let Tasks { new_workers, stale_mirrors } = manager.take_tasks();
            for orders in new_workers {
                workers.spawn(worker::run(deps.clone(), orders));
            }
            if mirror_deletions.is_empty() {
                stale_mirrors
                    .into_iter()
                    .for_each(|mirror| drop(mirror_deletions.spawn(delete_mirror(api.clone(), mirror))));
            }

            let is_held = *ownership.borrow() == Ownership::Held;
            tokio::select! {
                Some(change) = pods.next(), if is_held => {
                    if matches!(change, Change::Listed(_)) {
                        next_relist = Instant::now();
                    }
                    manager.on_api_change(change);
                }
                () = select(Box::pin(directory.changed()), Box::pin(remote.changed())).map(drop) => {
                    if manager.on_manifests(remote.add_to(directory.scan())) {
                        next_relist = list(&mut manager).await;
                    }
                }
                () = sleep_until(next_relist) => next_relist = list(&mut manager).await,
                Some(ended) = workers.join_next() => manager.on_worker_end(&ended.context("a pod's worker crashed")?),
                () = changed(&mut ownership) => {
                    if matches!(*ownership.borrow(), Ownership::Lost(_)) {
                        (pods, next_relist) = (stream::pending().boxed(), Instant::now());
                        manager.on_api_change(Change::Listed(Vec::new()));
                    }
                }
                () = changed(&mut revisions) => {}
                Some(_) = mirror_deletions.join_next() => {}
            }
        }
    }
}

async fn delete_mirror(api: Api, mirror: Arc<Pod>) {
    Backoff::new("cannot delete a mirror pod").until(|| status::delete(&api, &mirror)).await;
}

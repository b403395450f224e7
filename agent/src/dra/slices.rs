//! Deletes the ResourceSlices of a driver that has left the node, so that the scheduler sends no more pods for it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::resource::v1::ResourceSlice;
use kube::api::{DeleteParams, DynamicObject, ListParams};
use nodectl_cluster::kubelet::Feature;
use tokio::time::{Instant, sleep};
use tracing::info;

use super::Dra;
use super::lookup::in_version;
use crate::api::{code, explain};
use crate::backoff::Backoff;
use crate::waiting::{changed, sleep_or_park};

/// A driver that is only being restarted is back by then.
const DELAY: Duration = Duration::from_secs(30);

pub async fn remove_those_of_departed(dra: &Dra) {
    if !dra.machine.features.has(Feature::DynamicResourceAllocation) {
        return;
    }
    // Any driver may have left while the agent was away.
    sleep(DELAY).await;
    let mut present = Backoff::new("cannot list the node's ResourceSlices").until(|| drivers_with_slices(dra)).await;
    let (mut changes, mut backoff) = (dra.drivers.subscribe(), Backoff::new("cannot delete ResourceSlices"));
    let mut due: BTreeMap<_, _> = std::mem::take(&mut present).into_iter().map(|name| (name, Instant::now())).collect();
    loop {
        let registered: BTreeSet<_> = changes.borrow_and_update().values().map(|driver| driver.name.clone()).collect();
        due.extend(present.difference(&registered).map(|name| (name.clone(), Instant::now() + DELAY)));
        due.retain(|name, _| !registered.contains(name));
        present = registered;
        let next = due.iter().min_by_key(|(_, at)| **at).map(|(name, at)| (name.clone(), *at));
        tokio::select! {
            biased;
            () = changed(&mut changes) => continue,
            () = sleep_or_park(next.as_ref().map(|(_, at)| at.duration_since(Instant::now()))) => {}
        }
        let Some((name, _)) = next else { continue };
        match delete(dra, &name).await {
            Ok(()) => {
                backoff.reset();
                due.remove(&name)
            }
            Err(error) => due.insert(name, Instant::now() + backoff.failed(&error)),
        };
    }
}

async fn drivers_with_slices(dra: &Dra) -> Result<BTreeSet<String>> {
    let own = ListParams::default().fields(&format!("spec.nodeName={}", dra.node.name));
    match dra.api.request(async |client| slices(dra, client).list(&own).await).await {
        Ok(list) => Ok(list.iter().filter_map(|slice| slice.data["spec"]["driver"].as_str()).map(Into::into).collect()),
        // The cluster has the API turned off.
        Err(error) if code(&error) == Some(404) => Ok(BTreeSet::new()),
        Err(error) => Err(explain(error)),
    }
}

async fn delete(dra: &Dra, driver: &str) -> Result<()> {
    // Those of a Node that is another machine's are that machine's business.
    dra.node.held().await;
    // No slice can have another name, and this one goes into a selector.
    if driver.is_empty() || !driver.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c)) {
        return Ok(());
    }
    let own = ListParams::default().fields(&format!("spec.nodeName={},spec.driver={driver}", dra.node.name));
    let delete = async |client| slices(dra, client).delete_collection(&DeleteParams::default(), &own).await;
    dra.api.request(delete).await.map_err(explain)?;
    info!("deleted the ResourceSlices of {driver}, which has left the node");
    Ok(())
}

fn slices(dra: &Dra, client: kube::Client) -> kube::Api<DynamicObject> {
    kube::Api::all_with(client, &in_version::<ResourceSlice>(dra))
}

#[cfg(test)]
mod tests {
    use nodectl_cluster::fault::Fault;

    use super::*;
    use crate::api::{OwnNode, Ownership};
    use crate::testing::{TestNode, a_moment, isolated};

    #[test]
    fn only_the_machine_that_holds_the_node_deletes_its_slices() {
        isolated(async {
            let plumbing = TestNode::new().plumbing();
            for ownership in [Ownership::Unconfirmed, Ownership::Lost(Fault::new("another machine's")), Ownership::Held]
            {
                let node = OwnNode::new(plumbing.node.name.clone(), plumbing.api.clone(), ownership.clone());
                let dra = Dra::new(plumbing.api.clone(), node, plumbing.machine.clone());
                // The test's API server refuses a deletion at once.
                let has_asked = tokio::select! {
                    biased;
                    answer = delete(&dra, "gpu.example") => answer.is_err(),
                    () = a_moment(), if ownership != Ownership::Held => false,
                };
                assert_eq!(has_asked, ownership == Ownership::Held);
            }
        });
    }
}

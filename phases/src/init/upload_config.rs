//! Stores the configuration where joining nodes read it.

use anyhow::Result;
use nodectl_cluster::record::PodNetwork;
use nodectl_cluster::{access, stored};

use super::Init;
use crate::runner::Step;
use crate::setup::node;

pub async fn cluster(init: &Init, step: &Step) -> Result<()> {
    let (setup, api) = (&init.setup, init.api(step).await?);
    let mut objects = stored::cluster(&setup.plan.cluster, setup.release(step).await?)?;
    objects.extend(stored::pod_network_readers());
    // Here, and not with the tokens: a cluster may do without those.
    objects.push(access::kubelet_client());
    // The choice is the cluster's once it is made: only the flag changes it.
    let current = api.entry(step, stored::POD_NETWORK).await?.and_then(|choice| choice.parse().ok());
    let choice = init.options.pod_network.or(current).unwrap_or(setup.choices.pod_network);
    objects.push(stored::pod_network_of(choice, &setup.plan.cluster));
    if choice == PodNetwork::Builtin {
        objects.extend(access::pod_network());
    }
    step.note(format!("storing {} and {}", stored::CLUSTER.config_map, stored::POD_NETWORK.config_map));
    api.apply_all(step, &objects).await
}

pub async fn kubelet(init: &Init, step: &Step) -> Result<()> {
    let api = init.api(step).await?;
    step.note(format!("storing {}", stored::KUBELET.config_map));
    api.apply_all(step, &stored::kubelet(&init.kubelet)?).await?;
    node::annotate_socket(&init.setup, api, step).await
}

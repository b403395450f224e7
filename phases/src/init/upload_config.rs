//! Stores the configuration where joining nodes read it. A rerun makes its changes to it in [`super::rerun`].

use std::collections::BTreeMap;

use anyhow::Result;
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::pod_network::{PATHS_KEY, POLICY_KEY, Tuning};
use nodectl_cluster::record::PodNetwork;
use nodectl_cluster::settings::APPROVES_SERVING;
use nodectl_cluster::settings::SnapshotSchedule;
use nodectl_cluster::virtual_address::VirtualAddress;
use nodectl_cluster::{access, stored};
use serde_json::Value;

use super::Init;
use crate::runner::Step;
use crate::settings::store;
use crate::setup::node;

pub async fn cluster(init: &Init, step: &Step) -> Result<()> {
    let (setup, api) = (&init.setup, init.api(step).await?);
    let mut objects = stored::cluster(&setup.plan.cluster, setup.release(step).await?)?;
    if init.is_rerun && api.entry(step, stored::CLUSTER).await?.is_some() {
        objects.retain(is_a_right);
    } else if init.is_rerun || init.record.is_none() && init.writes_every_file {
        init.given.record(&setup.environment)?;
        init.has_uploaded.set(true);
    }
    objects.extend(stored::pod_network_readers().into_iter().chain(ApiServers::rights()));
    // Here, and not with the tokens: a cluster may do without those.
    objects.push(access::kubelet_client());
    // The choice is the cluster's once it is made: only a flag that is new changes it.
    let keys = store::own_keys(api, step).await?;
    let current = keys[stored::POD_NETWORK.key].as_str().and_then(|choice| choice.parse().ok());
    let flagged = init.options.pod_network.filter(|_| !init.is_rerun || !init.given.repeats(|node| node.pod_network));
    let choice = flagged.or(current).unwrap_or(setup.choices.pod_network);
    let mut own = stored::pod_network_of(choice, &setup.plan.cluster);
    let SnapshotSchedule { interval, kept } = SnapshotSchedule::OF_NEW_CLUSTERS;
    for (key, of_new) in
        [(SnapshotSchedule::INTERVAL, interval.to_string()), (SnapshotSchedule::KEPT, kept.to_string())]
    {
        if let Some(value) = keys.get(key).cloned().or(current.is_none().then(|| of_new.into())) {
            own["data"][key] = value;
        }
    }
    let approves =
        init.options.approves_serving.map(|it| it.to_string().into()).or(keys.get(APPROVES_SERVING).cloned());
    if approves.as_ref().is_none_or(|it| it != "true") && init.kubelet["serverTLSBootstrap"] == true {
        step.notice(
            "with serverTLSBootstrap, `kubectl logs` and `exec` wait until each node's certificate is approved: \
             `nodectl config apply --approve-serving-certificates` sees to that",
        );
    }
    if let Some(approves) = approves {
        own["data"][APPROVES_SERVING] = approves;
    }
    let flagged = init.options.virtual_address.flatten().map(|address| address.to_string().into());
    if let Some(address) = flagged.or(keys.get(VirtualAddress::KEY).cloned()) {
        own["data"][VirtualAddress::KEY] = address;
        objects.extend(VirtualAddress::rights());
    }
    let mut tuning = BTreeMap::from_iter(
        [POLICY_KEY, PATHS_KEY].into_iter().filter_map(|key| Some((key.into(), keys[key].as_str()?.into()))),
    );
    if choice == PodNetwork::Builtin && current.is_none() {
        tuning.insert(POLICY_KEY.into(), true.to_string());
    }
    tuning.extend(init.options.network_tuning(choice)?);
    if choice == PodNetwork::Builtin {
        objects.extend(Tuning::of(&tuning)?.objects());
    }
    tuning.into_iter().for_each(|(key, value)| own["data"][key] = value.into());
    objects.push(own);
    step.note(format!("storing {} and {}", stored::CLUSTER.config_map, stored::POD_NETWORK.config_map));
    api.apply_all(step, &objects).await
}

pub async fn kubelet(init: &Init, step: &Step) -> Result<()> {
    let (api, mut objects) = (init.api(step).await?, stored::kubelet(&init.kubelet)?);
    if init.is_rerun && api.entry(step, stored::KUBELET).await?.is_some() {
        objects.retain(is_a_right);
    }
    step.note(format!("storing {}", stored::KUBELET.config_map));
    api.apply_all(step, &objects).await?;
    node::annotate_socket(&init.setup, api, step).await
}

pub fn is_a_right(object: &Value) -> bool {
    object["apiVersion"] == "rbac.authorization.k8s.io/v1"
}

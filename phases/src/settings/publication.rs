//! The cluster's part of a change: its ConfigMaps, its add-ons and its endpoint.

use std::collections::BTreeMap;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pod_network::{PATHS_KEY, POLICY_KEY, Tuning};
use nodectl_cluster::settings::{Change, Document, EndpointMove, Settings};
use nodectl_cluster::stored;
use serde_json::Value;

use super::addons::Addons;
use super::virtual_address::AddressChange;
use super::{endpoint, kube_proxy, store};
use crate::clients::api::Api;
use crate::converge::swap::after_roll_back;
use crate::runner::Step;
use crate::setup::Setup;

pub struct Publication {
    changes: BTreeMap<Document, Vec<Change>>,
    addons: Addons,
    /// Where the nodes find the cluster, and where they are to.
    endpoint: Option<(String, String)>,
    restarts_proxy: bool,
    /// If it changes.
    pub virtual_address: Option<AddressChange>,
    /// What the built-in network needs in the cluster for its settings, and lacks.
    network_objects: Vec<Value>,
}

impl Publication {
    pub async fn new(
        setup: &Setup,
        baseline: &Setup,
        api: &Api,
        [reached, stored, wanted]: [&Settings; 3],
        step: &Step,
    ) -> Result<Self> {
        let mut changes = stored.changes_to(wanted);
        changes.remove(&Document::Node);
        // What the built-in network is told of the cluster follows from the cluster's configuration.
        if let Some(choice) = stored.own_keys().get(stored::POD_NETWORK.key).and_then(|it| it.trim().parse().ok()) {
            let [old, new] =
                [baseline, setup].map(|it| stored::pod_network_of(choice, &it.plan.cluster)["data"].take());
            let is_due =
                |change: &Change| stored.get(Document::Nodectl).get(change.path.to_string()) == change.old.as_ref();
            changes
                .entry(Document::Nodectl)
                .or_default()
                .extend(Change::between(&old, &new).into_iter().filter(is_due));
            changes.retain(|_, changes| !changes.is_empty());
        }
        let server =
            setup.plan.cluster.control_plane_endpoint.as_ref().map(|_| setup.plan.cluster_api()).transpose()?;
        // A cluster may do without `cluster-info`.
        let announced = EndpointMove::announced_in(&stored.own_keys());
        let earlier =
            Some(baseline.plan.cluster_api()?.url()).filter(|it| !announced.is_some_and(|all| all.leaves(it)));
        let mut former = endpoint::published(api, step).await?.into_iter().chain(earlier);
        let endpoint = server.map(|it| it.url()).and_then(|new| Some((former.find(|old| *old != new)?, new)));
        let is_changed = changes.contains_key(&Document::KubeProxy)
            || reached.changes_to(wanted).contains_key(&Document::KubeProxy)
                && kube_proxy::is_unmarked(api, step).await?;
        Ok(Self {
            virtual_address: AddressChange::between(stored, wanted)?,
            restarts_proxy: is_changed || kube_proxy::is_outdated(api, step).await?,
            network_objects: network_objects(api, wanted, step).await?,
            addons: Addons::new(setup, baseline, api, wanted, step).await?,
            changes,
            endpoint,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
            && self.addons.is_empty()
            && self.endpoint.is_none()
            && !self.restarts_proxy
            && self.network_objects.is_empty()
    }

    pub fn new_endpoint(&self) -> Option<&str> {
        self.endpoint.as_ref().map(|(_, new)| new.as_str())
    }

    pub fn restarts(&self) -> Vec<&'static str> {
        let mut restarts = self.addons.restarts();
        restarts.extend((self.restarts_proxy || self.endpoint.is_some()).then_some("kube-proxy"));
        restarts.dedup();
        restarts
    }

    pub fn conflicts(&self) -> Vec<Fault> {
        self.addons.conflicts()
    }

    pub fn describe(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (holder, changes) in
            self.changes.iter().map(|(it, changes)| (it.holder(), changes)).chain(self.addons.changes())
        {
            lines.push(format!("In {holder}:"));
            lines.extend(changes.iter().filter(|change| change.is_telling()).map(|change| format!("  {change}")));
        }
        lines.extend(
            self.network_objects
                .first()
                .map(|_| "The nodes' rights are brought in line with the pod network's settings.".into()),
        );
        lines.extend(self.addons.installed().map(|name| format!("{name} is installed.")));
        if let Some((old, new)) = &self.endpoint {
            lines.push("In cluster-info, kube-proxy and the nodes' kubeconfigs:".into());
            lines.push(format!("  ~ server: {old} -> {new}"));
        }
        lines
    }

    pub async fn carry_out(&self, setup: &Setup, api: &Api, step: &Step) -> Result<()> {
        api.apply_all(step, &self.network_objects).await?;
        api.apply_all(step, &self.virtual_address.as_ref().map(AddressChange::rights).unwrap_or_default()).await?;
        for (document, changes) in &self.changes {
            store::change(api, *document, changes, step).await?;
        }
        if let Some(change) = &self.virtual_address {
            change.carry_out(setup, api, step).await?;
        }
        self.addons.carry_out(api, step).await?;
        if self.restarts_proxy
            && let Err(cause) = kube_proxy::restart(setup, api, step).await
        {
            let Some(changes) = self.changes.get(&Document::KubeProxy) else { return Err(cause) };
            let take_back = async {
                store::change(
                    api,
                    Document::KubeProxy,
                    &Vec::from_iter(changes.iter().rev().map(Change::reversed)),
                    step,
                )
                .await?;
                kube_proxy::restart(setup, api, step).await
            };
            return Err(
                after_roll_back(&cause, take_back.await, "kube-proxy is back on its earlier configuration").into()
            );
        }
        match &self.endpoint {
            Some((old, new)) => endpoint::announce(setup, api, old, new, step).await,
            None => Ok(()),
        }
    }
}

/// A cluster of an earlier release gets them when it is upgraded, or first given one of these settings.
async fn network_objects(api: &Api, wanted: &Settings, step: &Step) -> Result<Vec<Value>> {
    let keys = wanted.own_keys();
    if ![POLICY_KEY, PATHS_KEY].iter().any(|&key| keys.contains_key(key)) {
        return Ok(Vec::new());
    }
    let tuning = Tuning::of(&keys).map_err(|fault| fault.at(Document::Nodectl.holder()))?;
    let is_builtin = keys.get(stored::POD_NETWORK.key).is_some_and(|choice| choice.trim() == "builtin");
    let objects = if is_builtin { tuning.objects() } else { vec![Tuning::default().policy_role()] };
    let mut due = Vec::new();
    for object in objects {
        // Only rights are compared: the API server adds to the others.
        if api.find(step, &object).await?.map_or(is_builtin, |present| present["rules"] != object["rules"]) {
            due.push(object);
        }
    }
    Ok(due)
}

//! Carries a change of the settings or the patches over to CoreDNS and kube-proxy. Their other fields are the operator's.

use anyhow::Result;
use nodectl_cluster::addons::{coredns, kube_proxy};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::settings::{Change, Document, Last, Merge, Settings};
use serde_json::Value;

use super::store;
use crate::clients::api::Api;
use crate::runner::Step;
use crate::setup::Setup;

#[derive(Default)]
pub struct Addons {
    /// Each workload, with what becomes of it.
    amended: Vec<(&'static str, Value, Merge)>,
    /// Those that were disabled until now.
    installed: Vec<(&'static str, Vec<Value>)>,
}

impl Addons {
    pub async fn new(setup: &Setup, baseline: &Setup, api: &Api, wanted: &Settings, step: &Step) -> Result<Self> {
        let mut addons = Self::default();
        let (before, after) = (objects(baseline, wanted, step).await?, objects(setup, wanted, step).await?);
        for ((name, before), (_, after)) in before.into_iter().zip(after) {
            let workload = |objects: &[Value]| objects.iter().find(|it| it["apiVersion"] == "apps/v1").cloned();
            match (workload(&before), workload(&after)) {
                (Some(old), Some(new)) if old != new => {
                    let Some(found) = api.find(step, &new).await? else { continue };
                    let merge = Merge::of(Last::Known(&old), &new, &found, &Value::Null);
                    addons.amended.extend((!merge.changes.is_empty()).then_some((name, new, merge)));
                }
                (None, Some(new)) if api.find(step, &new).await?.is_none() => addons.installed.push((name, after)),
                (Some(old), None) if api.find(step, &old).await?.is_some() => {
                    let fault =
                        Fault::new(format!("{name} is disabled, which leaves it out of upgrades, but it still runs"));
                    step.warn(fault.help(format!("delete {} once its successor works", holder(&old))));
                }
                _ => {}
            }
        }
        Ok(addons)
    }

    pub fn is_empty(&self) -> bool {
        self.amended.is_empty() && self.installed.is_empty()
    }

    pub fn restarts(&self) -> Vec<&'static str> {
        let restarts = |merge: &Merge| merge.changes.iter().any(|it| it.path.starts_with(&["spec", "template"]));
        self.amended.iter().filter(|(.., merge)| restarts(merge)).map(|(name, ..)| *name).collect()
    }

    pub fn changes(&self) -> impl Iterator<Item = (String, &Vec<Change>)> {
        self.amended.iter().map(|(_, workload, merge)| (holder(workload), &merge.changes))
    }

    pub fn installed(&self) -> impl Iterator<Item = &str> {
        self.installed.iter().map(|(name, _)| *name)
    }

    pub fn conflicts(&self) -> Vec<Fault> {
        self.amended.iter().flat_map(|(_, workload, merge)| merge.faults(&holder(workload))).collect()
    }

    pub async fn carry_out(&self, api: &Api, step: &Step) -> Result<()> {
        for (name, workload, merge) in &self.amended {
            step.note(format!("changing {name}"));
            api.edit(step, workload, |found| store::make(&merge.changes, found)).await?;
        }
        for (name, objects) in &self.installed {
            step.note(format!("installing {name}"));
            api.create_missing(step, objects).await?;
        }
        Ok(())
    }
}

/// None for an add-on that is disabled. The workload comes last, so that a cluster which has it has all.
async fn objects(setup: &Setup, wanted: &Settings, step: &Step) -> Result<[(&'static str, Vec<Value>); 2]> {
    let (plan, release, mut dns, mut proxy) = (&setup.plan, setup.release(step).await?, Vec::new(), Vec::new());
    if !plan.cluster.dns.disabled {
        dns.push(coredns::configuration(plan, release));
        dns.extend(coredns::objects(plan, release, &setup.patches, coredns::DEFAULT_REPLICAS)?);
        dns.sort_by_key(|object| object["apiVersion"] == "apps/v1");
    }
    if !plan.cluster.proxy.disabled {
        let plain = kube_proxy::objects(plan, release, wanted.0.get(&Document::KubeProxy))?;
        proxy = kube_proxy::patched(plain, &setup.patches)?;
    }
    Ok([("CoreDNS", dns), (kube_proxy::NAME, proxy)])
}

fn holder(workload: &Value) -> String {
    let [kind, name] = [&workload["kind"], &workload["metadata"]["name"]].map(|it| it.as_str().unwrap_or_default());
    format!("the {kind} {name}")
}

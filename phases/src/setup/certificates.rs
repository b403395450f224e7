//! The phases that make a control plane's certificates and kubeconfigs.

use anyhow::Result;
use nodectl_cluster::pki::{Ca, Identity, Leaf, SERVICE_ACCOUNT_KEY};
use nodectl_cluster::plan::Plan;
use nodectl_host::pki::{Outcome, Pki};

use super::Setup;
use crate::runner::Step;

/// Starts on the keys of a new control plane, which take longer than all its other files together.
pub fn prepare_keys(setup: &Setup, count: usize) {
    if !setup.environment.files.exists(setup.pki().pair_paths(Leaf::ApiServer.stem()).1) {
        setup.keys.prepare(count);
    }
}

pub async fn authority(setup: &Setup, ca: Ca, step: &Step) -> Result<()> {
    if !is_needed(setup, ca, ca.stem(), step) {
        return Ok(());
    }
    match setup.pki().ensure_authority(ca).await? {
        Outcome::Supplied(_) => step.notice(format!(
            "{0} is an external CA, as {1}.crt is here and {1}.key is not: its certificates are checked, never changed",
            ca.name(),
            ca.stem()
        )),
        outcome => report(step, &format!("{}.crt", ca.stem()), outcome),
    }
    Ok(())
}

pub async fn leaf(setup: &Setup, leaf: Leaf, step: &Step) -> Result<()> {
    if is_needed(setup, leaf.ca(), leaf.stem(), step) {
        // With the version that preflight has looked up, if it has run.
        let cluster = setup.settled_release().map_or(setup.plan.cluster.clone(), |it| setup.plan.cluster.at(it));
        let pki = Pki { plan: &Plan { cluster, ..setup.plan.clone() }, ..setup.pki() };
        report(step, &format!("{}.crt", leaf.stem()), pki.ensure_leaf(leaf).await?);
    }
    Ok(())
}

/// Whoever supplies the PKI supplies this key too, since all control planes must have the same.
pub async fn service_account_key(setup: &Setup, may_create: bool, step: &Step) -> Result<()> {
    let pki = setup.pki();
    let may_create = may_create && (step.is_alone() || !pki.is_external(Ca::Cluster));
    report(step, SERVICE_ACCOUNT_KEY, pki.ensure_service_account_key(may_create).await?);
    Ok(())
}

pub async fn kubeconfig(setup: &Setup, identity: Identity, step: &Step) -> Result<()> {
    report(step, identity.file_name(), setup.pki().ensure_kubeconfig(identity).await?);
    Ok(())
}

fn is_needed(setup: &Setup, ca: Ca, stem: &str, step: &Step) -> bool {
    let is_needed = ca.belongs_to(&setup.plan.cluster);
    if !is_needed {
        step.note(format!("leaving out {stem}.crt, as etcd is external"));
    }
    is_needed
}

fn report(step: &Step, file: &str, outcome: Outcome) {
    match outcome {
        Outcome::Created => step.note(format!("making {file}")),
        Outcome::Kept => step.note(format!("keeping {file}")),
        Outcome::Replaced(reason) => step.notice(format!("replacing {file}, which {reason}")),
        Outcome::Supplied(caveat) => {
            step.note(format!("using the supplied {file}"));
            caveat.into_iter().for_each(|caveat| step.warn(caveat));
        }
    }
}

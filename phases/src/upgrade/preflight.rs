//! Whether the cluster and this node can take the upgrade. It changes nothing but the node's images.

use anyhow::Result;
use nodectl_cluster::config::Kind;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::upgrade::{Consent, EtcdCourse, Installed, Inventory, Obstacle};
use nodectl_cluster::yaml;

use super::{Found, Upgrade, control_plane};
use crate::converge::{Replacement, etcd};
use crate::preflight::{Checks, confirm, kubelet, machine, manifests, runtime};
use crate::runner::{Flag, Step};
use crate::setup::agent::Instructions;

pub async fn run(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let Upgrade { environment, settings, local, .. } = upgrade;
    let found @ Found { setup, target, .. } = upgrade.cluster(step).await?;
    let version = &target.release.version;
    step.note(format!("moving {} to Kubernetes {version}", local.name));
    if settings.prints_configuration {
        step.output(yaml::to_string(&Kind::Cluster.document(&target.cluster))?.trim_end());
    }
    let mut checks = Checks::new(step, &settings.ignored_checks);
    match &found.inventory {
        Some(inventory) => judge_cluster(&mut checks, upgrade, found, inventory),
        None => judge_worker(&mut checks, found).await?,
    }
    let instructions = Instructions::new(setup, &found.stored.kubelet, step).await?;
    kubelet::check_demands(&mut checks, setup, &instructions).await?;
    manifests::check(&mut checks, &environment.files, local.agent())?;
    let replacements = control_plane::replacements(upgrade, step).await?;
    replacements.iter().filter_map(losses).for_each(|fault| checks.warn("ManifestEdits", fault));
    etcd::check(&mut checks, setup, &found.api, &replacements).await?;
    if local.record.is_some() {
        machine::executable(&checks);
    }
    if let Some(bundle) = &setup.bundle {
        bundle.verify(step).await?;
    }
    checks.conclude()?;

    if !settings.consent.force && !upgrade.options.is_confirmed {
        let question = format!("Upgrade the control plane on {} to {version}?", local.name);
        confirm(environment, step, &question, "upgrade", Flag::Yes).await?;
    }
    if let Some(runtime_info) = runtime::check(&mut checks, environment, &local.socket).await? {
        let mut needed: Vec<_> = replacements.iter().flat_map(|it| it.new.images().cloned()).collect();
        // A worker that reaches a registry pulls an add-on's image when it has to run it.
        needed.extend(target.images().addons().filter(|_| local.is_control_plane() || setup.bundle.is_some()));
        setup.provide_images(&mut checks, &runtime_info, &needed).await?;
    }
    Ok(checks.conclude()?)
}

/// What must hold even where preflight is skipped.
pub fn refuse_the_impossible(upgrade: &Upgrade, found: &Found, inventory: &Inventory) -> Result<(), Faults> {
    let obstacles = inventory.obstacles(&found.target, &Consent { force: true, ..Consent::default() });
    let jumps = obstacles.into_iter().filter(|obstacle| obstacle.check.is_none()).map(|obstacle| obstacle.fault);
    Faults(jumps.chain(unfinished_apply(upgrade, inventory)).collect()).into_result()
}

fn judge_cluster(checks: &mut Checks, upgrade: &Upgrade, found: &Found, inventory: &Inventory) {
    for Obstacle { check, fault } in inventory.obstacles(&found.target, &upgrade.settings.consent) {
        match check {
            Some(name) => checks.fail(name, fault),
            None => checks.refuse("VersionSkew", fault),
        }
    }
    unfinished_apply(upgrade, inventory).into_iter().for_each(|fault| checks.refuse("VersionSkew", fault));
    inventory.outdated_etcd().into_iter().for_each(|fault| checks.warn("EtcdVersion", fault));
    let own =
        inventory.control_planes.get(upgrade.local.name.as_str()).and_then(|own| own.components.get(&Component::Etcd));
    if let Some(EtcdCourse::IsHeld(fault)) = own.map(|own| inventory.etcd_course(own, &found.target)) {
        checks.warn("EtcdVersion", fault);
    }
    if let Some(image) = inventory.etcd_stopover(&found.target).and_then(|stopover| stopover.etcd_image()) {
        checks.step().notice(format!("before etcd can leave its minor, every member must run {}", image.reference));
    }
}

/// Until `upgrade apply` has stored its version, following the stored one would undo its work.
fn unfinished_apply(upgrade: &Upgrade, inventory: &Inventory) -> Option<Fault> {
    let unfinished = inventory.unfinished().filter(|_| upgrade.follows_stored_version())?;
    let (version, node) =
        (unfinished.version, unfinished.applies_on.filter(|_| !inventory.configured.is(unfinished.version))?);
    let fault = Fault::new(format!("the upgrade of {node} to {version} has not finished"));
    let stored = &inventory.configured;
    Some(fault.help(format!(
        "run `nodectl upgrade apply {version}` there first; or, to step back, `nodectl upgrade apply {stored}`"
    )))
}

/// A worker sees no more of the control plane than the API server that answers it.
async fn judge_worker(checks: &mut Checks<'_>, found: &Found) -> Result<()> {
    let server = Installed::reported(&found.api.version(checks.step()).await?);
    if server.version().is_some_and(|server| server.minor() < found.target.release.version.minor()) {
        let fault = Fault::new(format!("an API server is still at {server}, and a node must not be ahead of it"));
        checks.fail("VersionSkew", fault.help("upgrade every control plane before the workers"));
    }
    Ok(())
}

fn losses(replacement @ Replacement { component, .. }: &Replacement) -> Option<Fault> {
    let lost = Some(replacement.losses()).filter(|lost| !lost.is_empty())?;
    let help = format!(
        "to keep them, put them under {} in the ConfigMap kube-system/kubeadm-config, or pass --patches",
        component.section()
    );
    Some(Fault::new(format!("{component} will lose its present {}", lost.join(", "))).help(help))
}

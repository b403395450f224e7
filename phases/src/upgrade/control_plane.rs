//! Brings this node's static pods to the target, one at a time.

use anyhow::Result;
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, Manifest, ManifestInputs};
use nodectl_cluster::pki::{Identity, Issued, Leaf};
use nodectl_cluster::plan::Plan;
use nodectl_cluster::upgrade::{EtcdCourse, Installed};

use super::{Found, Upgrade, preflight, survey};
use crate::converge::certificates::Reissue;
use crate::converge::{self, Replacement, Work, etcd, stored_data, swap};
use crate::local;
use crate::preflight::Checks;
use crate::runner::Step;
use crate::waiting::{Poll, until};

/// Settles the component at which an earlier run stopped. The API server may be down until then.
pub async fn resume(Upgrade { environment, local, options, settings, .. }: &Upgrade, step: &Step) -> Result<()> {
    let mut setup = local.setup(environment, ClusterConfiguration::default(), options).await?;
    setup.timeouts = settings.timeouts;
    swap::resume(&setup, step).await
}

pub async fn run(upgrade: &Upgrade, step: &Step) -> Result<()> {
    if step.is_alone() {
        resume(upgrade, step).await?;
    }
    let found @ Found { api, setup, .. } = upgrade.cluster(step).await?;
    let Some(inventory) = &found.inventory else { return Ok(()) };
    preflight::refuse_the_impossible(upgrade, found, inventory)?;
    let mut replacements = replacements(upgrade, step).await?;
    let mut checks = Checks::new(step, &upgrade.settings.ignored_checks);
    etcd::check(&mut checks, setup, api, &replacements).await?;
    checks.conclude()?;
    if let Some(api_server) = replacements.iter().find(|replacement| replacement.component == Component::ApiServer) {
        let (files, ignored) = (&upgrade.environment.files, &upgrade.settings.ignored_checks);
        stored_data::refuse_unreadable(files, &api_server.new, ignored, step).await?;
    }
    let is_replacing_etcd = replacements.iter().any(|replacement| replacement.component == Component::Etcd);
    for replacement in &mut replacements {
        let mut renewals = credentials_of(replacement.component);
        // etcd reads its certificates for each connection, so they can be renewed although it stays.
        if replacement.component == Component::ApiServer && found.target.upgrades_etcd && !is_replacing_etcd {
            renewals.extend(credentials_of(Component::Etcd));
        }
        replacement.renewals = renewable(upgrade, found, renewals, step)?;
    }
    let reached = upgrade.environment.applied()?.reached.map(|reached| reached.cluster()).transpose()?;
    let mut certificates = Reissue::to_plan(setup, reached.as_ref().unwrap_or(&found.stored.cluster))?;
    certificates.retain(|reissue| reissue.obstacle(setup).map(|fault| step.warn(fault)).is_none());
    let work = Work { certificates, replacements, ..Work::default() };
    work.carry_out(setup, api, step).await?;
    if work.replacements.is_empty() {
        step.note("every component is as it should be already");
        converge::wait_until_whole(setup, api, step).await?;
    }
    upgrade.environment.act(step, "wait for the mirror pods", wait_for_mirrors(upgrade, found, step)).await
}

/// In the order in which they are to be made. A worker has none.
pub async fn replacements(upgrade: &Upgrade, step: &Step) -> Result<Vec<Replacement>> {
    let Found { setup, target, inventory: Some(inventory), .. } = upgrade.cluster(step).await? else {
        return Ok(Vec::new());
    };
    let mut replacements = Vec::new();
    for component in setup.components() {
        let mut old = local::manifest(&upgrade.environment.files, component)?;
        let follows =
            |old: &Manifest| inventory.etcd_course(&Installed::of_image(old.image()), target) == EtcdCourse::Follows;
        // A control plane without a member of its own must not found a new etcd cluster.
        if component == Component::Etcd && !old.as_ref().is_some_and(follows) {
            continue;
        }
        let peers = old.as_ref().map(Manifest::etcd_peers).unwrap_or_default();
        let stopover = inventory.etcd_stopover(target).filter(|_| component == Component::Etcd);
        let goes_on = stopover.is_none() || inventory.has_lone_etcd();
        for stop in stopover.iter().chain(goes_on.then_some(target)) {
            let plan = Plan { cluster: stop.cluster.clone(), ..setup.plan.clone() };
            let text =
                ManifestInputs { plan: &plan, ..setup.manifest_inputs(&peers, step).await? }.render(component)?;
            if let Some(replacement) = Replacement::of(component, old.clone(), text)? {
                old = Some(replacement.new.clone());
                replacements.push(replacement);
            }
        }
    }
    // No other component may be newer than the API server, so on a step back that goes last.
    if inventory.span().is_some_and(|(_, newest)| *newest > target.release.version) {
        replacements.sort_by_key(|replacement| replacement.component == Component::ApiServer);
    }
    Ok(replacements)
}

fn credentials_of(component: Component) -> Vec<Issued> {
    let (leaves, identities): (&[Leaf], &[Identity]) = match component {
        Component::Etcd => (&[Leaf::EtcdServer, Leaf::EtcdPeer, Leaf::EtcdHealthcheckClient], &[]),
        Component::ApiServer => (
            &[Leaf::ApiServer, Leaf::ApiServerKubeletClient, Leaf::ApiServerEtcdClient, Leaf::FrontProxyClient],
            &[Identity::Admin, Identity::SuperAdmin],
        ),
        Component::ControllerManager => (&[], &[Identity::ControllerManager]),
        Component::Scheduler => (&[], &[Identity::Scheduler]),
    };
    leaves.iter().copied().map(Issued::Leaf).chain(identities.iter().copied().map(Issued::Kubeconfig)).collect()
}

/// Those of `wanted` that this node has, and whose CA can sign here.
fn renewable(upgrade: &Upgrade, found: &Found, wanted: Vec<Issued>, step: &Step) -> Result<Vec<Issued>> {
    let (pki, mut present) = (found.setup.pki(), Vec::new());
    for issued in wanted.into_iter().filter(|_| upgrade.settings.renews_certificates) {
        if issued.ca().belongs_to(&found.target.cluster) && pki.certificate_of(issued)?.is_some() {
            present.push(issued);
        }
    }
    let (external, own): (Vec<_>, Vec<_>) = present.into_iter().partition(|issued| pki.is_external(issued.ca()));
    if !external.is_empty() {
        let names: Vec<_> = external.into_iter().map(Issued::name).collect();
        step.notice(format!("not renewing {}, which an external CA signs", names.join(", ")));
    }
    Ok(own)
}

/// The next control plane learns from them whether it is the last.
async fn wait_for_mirrors(upgrade: &Upgrade, found: &Found, step: &Step) -> Result<()> {
    let name = upgrade.local.name.as_str();
    let look = async || {
        let mirrors = survey::components(&found.api, step).await?;
        for component in found.setup.components() {
            let Some(written) = local::manifest(&upgrade.environment.files, component)? else { continue };
            if !mirrors.contains(&(name.into(), component, written.image().into())) {
                step.waiting(format!("waiting for the mirror pod {component}-{name}"));
                return Ok(Poll::NotYet(format!("the mirror pod {component}-{name} is not up to date")));
            }
        }
        Ok(Poll::Done(()))
    };
    if let Err(why) = until(found.setup.timeouts.kubernetes_api_call, look).await? {
        step.warn(Fault::new(why).help("the add-ons are upgraded only once it is"));
    }
    Ok(())
}

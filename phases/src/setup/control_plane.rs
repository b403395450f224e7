//! The phases that write a control plane's static pods and wait for them.

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::config::FeatureGate;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::etcd::Peer;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::paths;
use nodectl_cluster::upgrade::Installed;
use nodectl_host::durable::PRIVATE;
use nodectl_host::health::{self, Exit, Prober};
use nodectl_host::runtime::Runtime;
use nodectl_host::services;
use tokio::time::Instant;

use super::Setup;
use crate::runner::Step;
use crate::waiting::{Look, until};

/// Finds, before any is written, the manifests that their patches would break.
pub async fn rehearse_manifests(setup: &Setup, step: &Step) -> Result<()> {
    if setup.patches.is_empty() || setup.plan.local_api().is_err() {
        return Ok(());
    }
    let blueprint = setup.blueprint(&[], step).await?;
    let mut faults = Faults::default();
    faults
        .extend(setup.components().filter_map(|component| blueprint.render(component).err()).flat_map(|found| found.0));
    Ok(faults.into_result()?)
}

/// A rerun of `init` or `join` has no backup and no way back, so it must neither do an upgrade's work nor undo it.
pub async fn refuse_what_is_an_upgrade(setup: &Setup, step: &Step) -> Result<()> {
    let files = &setup.environment.files;
    if files.exists(paths::UPGRADE_UNDO) {
        return Err(Fault::new("an upgrade of this node has not finished").help("run that again first").into());
    }
    for component in
        [Component::Etcd, Component::ApiServer].into_iter().filter(|it| setup.components().any(|own| own == *it))
    {
        let Some(Ok(old)) = files.read(component.manifest_path())?.map(|bytes| Manifest::parse(&bytes)) else {
            continue;
        };
        let new = Manifest::parse(setup.blueprint(&[], step).await?.render(component)?.as_bytes())?;
        let [old, new] = [old, new].map(|manifest| Installed::of_image(manifest.image()));
        let minors = old.numbers().zip(new.numbers()).map(|(old, new)| (old.1, new.1));
        if minors.is_some_and(|(old, new)| old != new) {
            let fault =
                Fault::new(format!("{component} is at {old} on this node, and only an upgrade takes it to {new}"));
            return Err(fault.help("`nodectl upgrade plan` says what to run").into());
        }
    }
    Ok(())
}

pub async fn write_manifest(setup: &Setup, component: Component, etcd_peers: &[Peer], step: &Step) -> Result<()> {
    let files = &setup.environment.files;
    if component == Component::Etcd {
        let Some(etcd) = setup.plan.cluster.etcd.local() else {
            step.note("there is nothing to write, as etcd is external");
            return Ok(());
        };
        files.make_directory(&etcd.data_dir, 0o700)?;
    }
    let manifest = setup.blueprint(etcd_peers, step).await?.render(component)?;
    files.make_directory(paths::MANIFESTS_DIR, 0o700)?;
    let verb = if files.write(component.manifest_path(), manifest, PRIVATE)? { "writing" } else { "keeping" };
    step.note(format!("{verb} {}", component.manifest_path()));
    Ok(())
}

/// Each component is waited for after those that it needs, so that the one at fault is the one named.
pub async fn wait(setup: &Setup, step: &Step) -> Result<()> {
    let for_all = setup.plan.cluster.is_enabled(FeatureGate::WaitForAllControlPlaneComponents);
    let wait = async {
        super::agent::wait_until_healthy(setup, step).await?;
        let deadline = Instant::now() + setup.timeouts.control_plane_component_health_check.0;
        let watch = Watch::new(setup)?;
        for component in setup.components().filter(|&component| for_all || component == Component::ApiServer) {
            watch.until_healthy(component, deadline, step).await?;
        }
        Ok(())
    };
    setup.environment.act(step, "wait for the control plane", wait).await
}

/// Keeps an eye on this node's static pods.
pub struct Watch<'a> {
    setup: &'a Setup,
    prober: Prober,
    runtime: Runtime,
    /// An exit before this may be one that the operator has since mended.
    since: Timestamp,
}

impl<'a> Watch<'a> {
    pub fn new(setup: &'a Setup) -> Result<Self> {
        let runtime = Runtime::connect(&setup.plan.runtime_socket().to_string())?;
        Ok(Self { setup, prober: Prober::new()?, runtime, since: Timestamp::now() })
    }

    /// Fails if the component has exited more than once.
    pub async fn rule_out_crash(&self, component: Component) -> Result<(), Fault> {
        match self.last_exit(component).await {
            Some(exit) if exit.tries > 1 && exit.at > self.since => Err(keeps_exiting(component, exit)),
            _ => Ok(()),
        }
    }

    async fn until_healthy(&self, component: Component, deadline: Instant, step: &Step) -> Result<()> {
        let url = self.setup.health(component, step).await?.url();
        step.waiting(format!("waiting for {component} at {url}"));
        let look = async || {
            let Some(problem) = self.prober.problem(&url).await else { return Ok(Look::Done(())) };
            self.rule_out_crash(component).await?;
            Ok(Look::NotYet(problem))
        };
        let Err(problem) = until(deadline - Instant::now(), look).await? else {
            step.note(format!("{component} is healthy"));
            return Ok(());
        };
        if let Some(exit) = self.last_exit(component).await {
            return Err(keeps_exiting(component, exit).into());
        }
        let limit = self.setup.timeouts.control_plane_component_health_check;
        let help = format!(
            "read its log under {}; on a slow host, raise timeouts.controlPlaneComponentHealthCheck",
            paths::POD_LOGS_DIR
        );
        let fault = Fault::new(format!("{component} is not healthy after {limit}: {url}: {problem}"));
        Err(fault.evidence(services::agent_log_tail(5).await).help(help).into())
    }

    async fn last_exit(&self, component: Component) -> Option<Exit> {
        health::last_exit(&self.runtime, &format!("{component}-{}", self.setup.plan.name), component.name()).await
    }
}

fn keeps_exiting(component: Component, exit: Exit) -> Fault {
    Fault::new(format!("{component} keeps exiting (code {}, {} tries)", exit.code, exit.tries))
        .evidence(exit.last_words)
        .help(format!(
            "correct {} in the configuration, or its patches, and run the same command again",
            component.section()
        ))
}

//! Gets a volume from its driver to one pod, and keeps it there.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::{RwLock, RwLockReadGuard, watch};

use super::attachment::{self, PublishContext};
use super::driver::Connection;
use super::expansion::Expansion;
use super::policy::{self, Policies, Policy};
use super::records::{Condition, Publication};
use super::registry::{self, DriverRegistry};
use super::requests::Requests;
use super::volume::Volume;
use super::volume_use::Reservation;
use super::wire::Ability;
use super::{Csi, teardown};
use crate::fs_group::{fs_group, give_to_group};
use crate::plugins::call;
use crate::pod::Pod;
use crate::tokens::Tokens;
use crate::waiting::changed;

/// Lets a pod's calls finish before their tasks are aborted: a driver may go on with a call that was hung up on.
#[derive(Clone, Default)]
pub struct Gate(Arc<RwLock<()>>);

impl Gate {
    /// Returns once no call is under way. It stays closed, and later ones wait until their tasks are aborted.
    pub async fn close(&self) {
        std::mem::forget(self.0.write().await);
    }

    pub(super) async fn pass(&self) -> RwLockReadGuard<'_, ()> {
        self.0.read().await
    }
}

pub struct Publisher {
    csi: Arc<Csi>,
    gate: Gate,
    registry: watch::Receiver<DriverRegistry>,
    policies: watch::Receiver<Option<Policies>>,
    reservation: Option<Reservation>,
    tokens: Tokens,
    expansion: Expansion,
    has_published: bool,
}

impl Publisher {
    pub fn new(csi: Arc<Csi>, gate: Gate) -> Self {
        Self {
            registry: csi.registry.subscribe(),
            policies: csi.policies.subscribe(),
            csi,
            gate,
            reservation: None,
            tokens: Tokens::default(),
            expansion: Expansion::default(),
            has_published: false,
        }
    }

    /// Makes sure that the pod has the volume. A mount that is there needs neither the driver nor the API server.
    /// Says whether the driver had to be called.
    pub async fn provide(&mut self, pod: &Pod, volume: &Volume) -> Result<bool> {
        self.policies.mark_unchanged();
        self.registry.mark_unchanged();
        if self.is_intact(&volume.publication(pod)).await.with_context(|| failed("SetUp", volume))? {
            return Ok(false);
        }
        self.publish(pod, volume).await.map(|()| true)
    }

    /// Publishes it again, if the driver is there and wants that.
    pub async fn republish(&mut self, pod: &Pod, volume: &Volume) -> Result<()> {
        let (csi, driver) = (&self.csi, &volume.id.driver);
        if registry::find(csi, driver).is_some() && policy::of(csi, driver).await.wants_republishing {
            self.publish(pod, volume).await?;
        }
        Ok(())
    }

    /// Lets it follow its claim's size.
    pub async fn grow(&mut self, pod: &Pod, volume: &Volume) {
        if let Some(driver) = registry::find(&self.csi, &volume.id.driver) {
            self.expansion.follow(&Requests { csi: &self.csi, pod, volume }, &driver, &self.gate).await;
        }
    }

    /// Returns when a driver or a CSIDriver has come, gone or changed.
    pub async fn changed(&mut self) {
        tokio::select! {
            () = changed(&mut self.registry) => {}
            () = changed(&mut self.policies) => {}
        }
    }

    async fn is_intact(&self, publication: &Publication) -> Result<bool> {
        match publication.condition()? {
            // The machine may have been restarted since.
            Condition::Placed => Ok(self.has_published),
            _ => publication.is_working_mount().await,
        }
    }

    async fn publish(&mut self, pod: &Pod, volume: &Volume) -> Result<()> {
        let (csi, gate) = (self.csi.clone(), self.gate.clone());
        let policy = policy::of(&csi, &volume.id.driver).await;
        check_mode(volume, &policy).with_context(|| failed("SetUp", volume))?;
        // It is this task's own, so an unstaging that is ahead in the queue cannot take it away.
        let context = self.attach(volume, &policy).await.with_context(|| failed("WaitForAttach", volume))?;
        let first_step = || failed(if volume.is_inline() { "SetUp" } else { "MountDevice" }, volume);
        registry::expect(&csi, &volume.id.driver).await.with_context(first_step)?;

        let dead = dead_mounts(volume).await.with_context(first_step)?;
        let _turn = csi.volume_use.turn(&volume.id).await;
        let _pass = gate.pass().await;
        let driver = registry::expect(&csi, &volume.id.driver).await.with_context(first_step)?;
        let mut driver = driver.connect().await.with_context(first_step)?;
        let requests = Requests { csi: &csi, pod, volume };
        stage(&requests, &mut driver, context.clone(), &dead).await.with_context(first_step)?;
        self.set_up(&requests, &mut driver, context, &policy).await.with_context(|| failed("SetUp", volume))?;
        self.has_published = true;
        Ok(())
    }

    async fn attach(&mut self, volume: &Volume, policy: &Policy) -> Result<PublishContext> {
        if volume.is_inline() {
            return Ok(PublishContext::new());
        }
        let reservation = self.reservation.get_or_insert_with(|| self.csi.volume_use.reserve(&volume.id));
        match policy.needs_attachment {
            true => attachment::wait(&self.csi, &volume.id, reservation).await,
            false => Ok(PublishContext::new()),
        }
    }

    async fn set_up(
        &mut self,
        requests: &Requests<'_>,
        driver: &mut Connection,
        context: PublishContext,
        policy: &Policy,
    ) -> Result<()> {
        let Requests { csi, pod, volume } = *requests;
        let request = requests.publish(driver, context, policy, &mut self.tokens).await?;
        let (publication, node) = (volume.publication(pod), csi.node.name.as_str());
        let earlier = publication.condition()?;
        // A pod keeps what it has, whatever becomes of publishing it again.
        let is_new = !earlier.is_published();
        if is_new {
            publication.record(node, Condition::Uncertain)?;
        }
        if let Err(failure) = call(request, |request| driver.client.node_publish_volume(request)).await {
            if is_new {
                publication.record(node, earlier.after(&failure))?;
            }
            return Err(failure.into());
        }
        if let Some(group) = fs_group(pod)?
            && !driver.can(Ability::VolumeMountGroup)
            && volume.takes_fs_group(policy)
        {
            give_to_group(pod, &publication.target(), group).await?;
        }
        if is_new { publication.record_published(node) } else { Ok(()) }
    }
}

/// To be asked before the volume's turn: a mount whose server hangs must not keep it from being unpublished.
async fn dead_mounts(volume: &Volume) -> Result<Vec<String>> {
    let mut pod_uids = Vec::new();
    for publication in Publication::all()?.into_iter().filter(|other| other.id == volume.id) {
        if publication.condition()? == Condition::Mounted && !publication.is_working_mount().await? {
            pod_uids.push(publication.pod_uid);
        }
    }
    Ok(pod_uids)
}

/// A volume that some pod has mounted is staged. Any other is staged anew, which a driver must take in its stride.
async fn stage(
    requests: &Requests<'_>,
    driver: &mut Connection,
    context: PublishContext,
    dead: &[String],
) -> Result<()> {
    let Requests { pod, volume, .. } = *requests;
    if volume.is_inline() {
        return Ok(());
    }
    let staging = volume.publication(pod).staging();
    let sharers: Vec<_> = Publication::all()?.into_iter().filter(|other| other.id == volume.id).collect();
    ensure!(
        !volume.allows("ReadWriteOncePod") || sharers.iter().all(|other| other.pod_uid == pod.uid),
        "volume uses the ReadWriteOncePod access mode and is already in use by another pod"
    );
    let label = &volume.se_linux_label;
    if let Some(other) = sharers.iter().find(|other| other.se_linux_label != *label && other.pod_uid != pod.uid) {
        let [theirs, own] = [&other.se_linux_label, label].map(|label| label.as_deref().unwrap_or_default());
        bail!("conflicting SELinux labels of volume {}: {theirs:?} and {own:?}", volume.name);
    }
    if !requests.is_staged_by(driver) {
        return Ok(());
    }
    let earlier = staging.condition()?;
    // The first mount of a file system fixes its label.
    if earlier == Condition::Uncertain && sharers.is_empty() && staging.se_linux_label()? != *label {
        teardown::ask_to_unstage(driver, &staging).await?;
    }
    for other in sharers.iter().filter(|other| other.staging() == staging) {
        if earlier == Condition::Uncertain && other.condition()? == Condition::Mounted && !dead.contains(&other.pod_uid)
        {
            return Ok(());
        }
    }
    let request = requests.stage(driver, context).await?;
    staging.record(Condition::Uncertain, label.clone())?;
    if let Err(failure) = call(request, |request| driver.client.node_stage_volume(request)).await {
        staging.record(earlier.after(&failure), label.clone())?;
        return Err(failure.into());
    }
    Ok(())
}

fn check_mode(volume: &Volume, policy: &Policy) -> Result<()> {
    let (mode, is_served) = match volume.is_inline() {
        true => ("Ephemeral", policy.serves_inline),
        false => ("Persistent", policy.serves_persistent),
    };
    let driver = &volume.id.driver;
    ensure!(
        is_served,
        "volume mode {mode:?} not supported by driver {driver}: see its CSIDriver's volumeLifecycleModes"
    );
    Ok(())
}

/// How the kubelet's events begin.
fn failed(step: &str, volume: &Volume) -> String {
    format!("MountVolume.{step} failed for volume {:?} ", volume.name)
}

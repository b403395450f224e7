//! Hands volumes back to their drivers. The agent never unmounts one itself.

use std::collections::HashSet;

use anyhow::{Context, Result};
use futures::StreamExt;
use futures::future::join_all;
use futures::stream::FuturesUnordered;

use super::driver::Connection;
use super::records::{self, Condition, Publication, Staging};
use super::requests::text;
use super::wire::{self, Ability};
use super::{Csi, registry};
use crate::backoff::Backoff;
use crate::plugins::{RpcError, call, until_done};
use crate::pod::Pod;
use crate::waiting::{changed, sleep_or_park};

/// Goes by the records alone, since the pod may have been deleted while the agent was away.
pub async fn unpublish_all(csi: &Csi, pod: &Pod) -> Result<()> {
    let publications = Publication::of_pod(&pod.uid)?;
    let each = publications.iter().map(|publication| async move {
        let outcome = unpublish(csi, publication).await;
        outcome.with_context(|| format!("UnmountVolume.TearDown failed for volume {:?} ", publication.name))
    });
    join_all(each).await.into_iter().collect::<Result<()>>()?;
    records::check_all_recorded(&pod.uid)?;
    // A mount with no record may have been removed by hand.
    csi.volume_use.note_removal();
    Ok(())
}

async fn unpublish(csi: &Csi, publication: &Publication) -> Result<()> {
    let _turn = csi.volume_use.turn(&publication.id).await;
    let ask = async {
        let mut driver = registry::expect(csi, &publication.id.driver).await?.connect().await?;
        let request = wire::UnpublishRequest {
            volume_id: publication.id.handle.clone(),
            target_path: text(&publication.target()),
        };
        call(request, |request| driver.client.node_unpublish_volume(request)).await?;
        Ok(())
    };
    excuse_if_refused(publication.condition()?, ask.await)?;
    publication.remove()?;
    csi.volume_use.note_removal();
    Ok(())
}

/// Unstages each volume once no pod has it or waits for it. A pod's deletion does not wait for this.
pub async fn unstage_unused(csi: &Csi) {
    let mut changes = csi.volume_use.changes();
    let (mut begun, mut under_way) = (HashSet::new(), FuturesUnordered::new());
    let mut backoff = Backoff::new("cannot look for staged volumes");
    loop {
        let pause = match unused(csi) {
            Ok(unused) => {
                backoff.reset();
                let new = unused.into_iter().filter(|staging| begun.insert(staging.clone()));
                under_way.extend(new.map(|staging| async move {
                    let backoff = Backoff::new(format!("cannot unstage {}", staging.id.unique_name()));
                    until_done(backoff, || unstage(csi, &staging)).await;
                    staging
                }));
                None
            }
            Err(error) => Some(backoff.failed(&error)),
        };
        tokio::select! {
            Some(done) = under_way.next() => drop(begun.remove(&done)),
            () = changed(&mut changes) => {}
            () = sleep_or_park(pause) => {}
        }
    }
}

fn unused(csi: &Csi) -> Result<Vec<Staging>> {
    let mut staged = Staging::all()?;
    if !staged.is_empty() {
        let wanted = csi.volume_use.wanted()?;
        staged.retain(|staging| !wanted.contains(&staging.id));
        for device in records::unrecorded_devices()? {
            staged.retain(|staging| records::device_of(&staging.path) != Some(device));
        }
    }
    Ok(staged)
}

async fn unstage(csi: &Csi, staging: &Staging) -> Result<()> {
    let _turn = csi.volume_use.turn(&staging.id).await;
    if !unused(csi)?.contains(staging) {
        return Ok(());
    }
    let ask = async {
        let mut driver = registry::expect(csi, &staging.id.driver).await?.connect().await?;
        // The kubelet leaves a record also for a driver that does not stage.
        if driver.can(Ability::StageUnstageVolume) { ask_to_unstage(&mut driver, staging).await } else { Ok(()) }
    };
    excuse_if_refused(staging.condition()?, ask.await)?;
    staging.remove()?;
    csi.volume_use.note_removal();
    Ok(())
}

pub async fn ask_to_unstage(driver: &mut Connection, staging: &Staging) -> Result<()> {
    let request =
        wire::UnstageRequest { volume_id: staging.id.handle.clone(), staging_target_path: text(&staging.path) };
    call(request, |request| driver.client.node_unstage_volume(request)).await?;
    Ok(())
}

/// A driver that has refused a volume, perhaps as unknown, gets the chance to clean up. But it may refuse that as
/// well, or have been removed as faulty, and must not hold the pod for ever.
fn excuse_if_refused(condition: Condition, outcome: Result<()>) -> Result<()> {
    let is_uncertain = |error: &anyhow::Error| error.downcast_ref().is_some_and(RpcError::is_uncertain);
    outcome.or_else(|error| if condition == Condition::Refused && !is_uncertain(&error) { Ok(()) } else { Err(error) })
}

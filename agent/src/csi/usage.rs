//! How full a volume is, as its driver tells.

use anyhow::Result;

use super::requests::Requests;
use super::volume::Volume;
use super::wire::{Ability, Unit};
use super::{Csi, registry};
use crate::plugins::call;
use crate::pod::Pod;

#[derive(Default)]
pub struct Usage {
    pub bytes: Amounts,
    pub inodes: Amounts,
}

#[derive(Default)]
pub struct Amounts {
    pub total: u64,
    pub used: u64,
    pub available: u64,
}

/// `None` where the driver is away or does not tell. It changes nothing, so it does not wait for the volume's turn.
pub async fn usage(csi: &Csi, pod: &Pod, volume: &Volume) -> Result<Option<Usage>> {
    let Some(driver) = registry::find(csi, &volume.id.driver) else { return Ok(None) };
    let mut driver = driver.connect().await?;
    if !driver.can(Ability::GetVolumeStats) {
        return Ok(None);
    }
    let request = Requests { csi, pod, volume }.stats(&driver)?;
    let told = call(request, |request| driver.client.node_get_volume_stats(request)).await?.usage;
    let amounts = |unit| {
        let found = told.iter().find(|usage| usage.unit() == unit).copied().unwrap_or_default();
        let [total, used, available] = [found.total, found.used, found.available].map(|it| it.max(0).unsigned_abs());
        Amounts { total, used, available }
    };
    Ok((!told.is_empty()).then(|| Usage { bytes: amounts(Unit::Bytes), inodes: amounts(Unit::Inodes) }))
}

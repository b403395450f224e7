//! Dynamic resource allocation: has drivers prepare the devices that the scheduler gave to a pod's ResourceClaims.
//!
//! A claim is prepared for the first of the node's pods that use it, and unprepared after the last.

mod drivers;
mod health;
mod lookup;
mod records;
mod slices;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use k8s_openapi::api::core::v1::Container;
use tokio::sync::watch;

use self::drivers::Driver;
pub use self::health::Reports;
use self::records::Record;
pub use self::records::{Claim, PreparedDevice};
use crate::api::{Api, OwnNode};
use crate::machine::Machine;
use crate::plugins::Socket;
use crate::pod::{Pod, claims};
use crate::turns::Turns;

mod wire {
    tonic::include_proto!("dra");
}

pub struct Dra {
    api: Api,
    node: OwnNode,
    machine: Arc<Machine>,
    /// The newest last: a driver has two sockets while it is being replaced.
    drivers: watch::Sender<BTreeMap<Socket, Driver>>,
    health: watch::Sender<Reports>,
    /// By the claim's uid.
    turns: Turns<String>,
}

/// A device that a container has through a claim.
pub struct UsedDevice {
    pub driver: String,
    pub device: PreparedDevice,
}

impl Dra {
    pub fn new(api: Api, node: OwnNode, machine: Arc<Machine>) -> Self {
        let (drivers, health, turns) = Default::default();
        Self { api, node, machine, drivers, health, turns }
    }

    pub async fn run(&self) {
        slices::remove_those_of_departed(self).await;
    }

    /// What has been prepared since the machine started needs neither its driver nor the API server.
    pub async fn prepare(&self, pod: &Pod) -> Result<()> {
        let boot_id = &self.machine.identity.boot_id;
        let mut record = Record::read(&pod.uid)?;
        for wanted in claims::of_pod(pod)? {
            if record.claims.get(wanted.name).is_some_and(|claim| claim.is_prepared(boot_id)) {
                continue;
            }
            let asked = lookup::allocated(self, pod, &wanted).await?;
            let _turn = self.turns.take(asked.uid.clone()).await;
            let shared = records::of_others(&pod.uid, &asked.uid)?.into_iter().find(|it| it.is_prepared(boot_id));
            let claim = match shared {
                Some(prepared) => prepared,
                None => {
                    let drivers = asked.devices.keys().map(|name| self.driver(name)).collect::<Result<Vec<_>>>()?;
                    // First, so that a call is undone whatever becomes of it.
                    record.put(&pod.uid, wanted.name, Some(asked.clone()))?;
                    let mut prepared = Claim { prepared_in_boot: Some(boot_id.clone()), ..asked };
                    for driver in drivers {
                        let devices = driver.prepare(prepared.to_wire(wanted.name)).await?;
                        prepared.devices.insert(driver.name, devices);
                    }
                    prepared
                }
            };
            record.put(&pod.uid, wanted.name, Some(claim))?;
        }
        Ok(())
    }

    /// Goes by the record alone, since the pod may have been deleted while the agent was away.
    pub async fn unprepare(&self, pod_uid: &str) -> Result<()> {
        let mut record = Record::read(pod_uid)?;
        for (name, claim) in record.claims.clone() {
            let _turn = self.turns.take(claim.uid.clone()).await;
            if records::of_others(pod_uid, &claim.uid)?.is_empty() {
                // From here on, another pod must not take it for prepared.
                record.put(pod_uid, &name, Some(Claim { prepared_in_boot: None, ..claim.clone() }))?;
                for driver in claim.devices.keys() {
                    self.driver(driver)?.unprepare(claim.to_wire(&name)).await?;
                }
            }
            record.put(pod_uid, &name, None)?;
        }
        Ok(())
    }

    pub fn health(&self) -> watch::Receiver<Reports> {
        self.health.subscribe()
    }
}

/// Each use that the container makes of a claim, with its devices.
pub fn devices_of<'a>(pod: &'a Pod, container: &'a Container) -> Result<Vec<(claims::Use<'a>, Vec<UsedDevice>)>> {
    let uses: Vec<_> = claims::of_container(pod, container).collect();
    let record = if uses.is_empty() { Record::default() } else { Record::read(&pod.uid)? };
    let with_devices = |used: claims::Use<'a>| {
        let by_driver = record.claims.get(used.claim).into_iter().flat_map(|claim| &claim.devices);
        let all = by_driver.flat_map(|(driver, devices)| devices.iter().map(move |device| (driver, device)));
        let own = all.filter(|(_, device)| used.request.is_none_or(|request| device.serves(request)));
        let own = own.map(|(driver, device)| UsedDevice { driver: driver.clone(), device: device.clone() }).collect();
        (used, own)
    };
    Ok(uses.into_iter().map(with_devices).collect())
}

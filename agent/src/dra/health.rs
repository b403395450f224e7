//! What drivers say of the health of their devices. A report counts for a while, and only while its driver is there.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::core::v1::ResourceHealth;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tracing::debug;

use super::drivers::Driver;
use super::{UsedDevice, wire};
use crate::waiting::sleep_or_park;

const DEFAULT_VALIDITY: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_secs(5);
/// The most that a pod's status takes.
const MESSAGE_BYTES: usize = 1024;
const MOST_DEVICES: usize = 16_384;

/// By driver.
#[derive(Default)]
pub struct Reports(BTreeMap<String, ByDevice>);

/// The health and the message of each, by pool and name.
type ByDevice = BTreeMap<(String, String), (wire::Health, String)>;

impl Reports {
    pub fn of(&self, UsedDevice { driver, device }: &UsedDevice) -> ResourceHealth {
        let report = self.0.get(driver).and_then(|all| all.get(&(device.pool.clone(), device.name.clone())));
        let (health, message) = report.cloned().unwrap_or_default();
        ResourceHealth {
            resource_id: device
                .cdi_ids
                .first()
                .cloned()
                .unwrap_or_else(|| format!("{driver}/{}/{}", device.pool, device.name)),
            health: Some(format!("{health:?}")),
            message: Some(message).filter(|message| !message.is_empty()),
        }
    }
}

/// Withdraws what it has published when it is dropped.
struct Publisher<'a>(&'a watch::Sender<Reports>, &'a str);

impl Publisher<'_> {
    fn publish(&self, devices: ByDevice) {
        self.0.send_if_modified(|Reports(all)| all.insert(self.1.into(), devices.clone()) != Some(devices));
    }
}

impl Drop for Publisher<'_> {
    fn drop(&mut self) {
        self.publish(ByDevice::new());
    }
}

pub async fn follow(reports: &watch::Sender<Reports>, driver: Driver, service: &str) -> Infallible {
    loop {
        if let Err(error) = Box::pin(listen(&Publisher(reports, &driver.name), &driver, service)).await {
            debug!("the DRA driver {} does not tell the health of its devices: {error:#}", driver.name);
        }
        sleep(PAUSE).await;
    }
}

async fn listen(publisher: &Publisher<'_>, driver: &Driver, service: &str) -> Result<()> {
    let mut stream = driver.watch_health(service).await?;
    // Each with when it came, and for how long it counts.
    let mut known = BTreeMap::<_, (_, Instant, Duration)>::new();
    loop {
        let next_lapse = known.values().map(|(_, since, validity)| validity.saturating_sub(since.elapsed())).min();
        tokio::select! {
            () = sleep_or_park(next_lapse) => known.retain(|_, (_, since, validity)| since.elapsed() < *validity),
            report = stream.message() => {
                let Some(wire::HealthReport { devices }) = report? else { return Ok(()) };
                known.extend(devices.into_iter().filter_map(entry));
                while known.len() > MOST_DEVICES {
                    known.pop_last();
                }
            }
        }
        publisher.publish(known.iter().map(|(device, (report, ..))| (device.clone(), Clone::clone(report))).collect());
    }
}

type Entry = ((String, String), ((wire::Health, String), Instant, Duration));

fn entry(report: wire::DeviceHealth) -> Option<Entry> {
    let (health, wire::DeviceHealth { device, timeout_seconds, mut message, .. }) = (report.health(), report);
    let wire::DeviceIdentifier { pool_name, device_name } = device?;
    message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
    let validity = u32::try_from(timeout_seconds).ok().filter(|&it| it > 0).map(|it| Duration::from_secs(it.into()));
    Some(((pool_name, device_name), ((health, message), Instant::now(), validity.unwrap_or(DEFAULT_VALIDITY))))
}

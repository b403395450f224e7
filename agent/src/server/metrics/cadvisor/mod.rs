//! `/metrics/cadvisor`: every cgroup of the pods', the node's own, and the machine. All is read when it is asked for.

mod machine;
mod series;

use std::io;
use std::sync::Arc;

use axum::extract::State;
use http::StatusCode;
use jiff::Timestamp;
use nodectl_host::cgroups::DeviceIo;
use tokio::task::spawn_blocking;
use tracing::warn;

use self::series::{DISK_IO, FIGURES, NETWORK};
use super::page::{Page, written};
use crate::server::{Refusal, Server};
use crate::stats::Stats;
use crate::stats::inventory::{Devices, Entity};

pub async fn of_containers(
    State((server, stats)): State<(Arc<Server>, Arc<Stats>)>,
    mut page: Page,
) -> Result<Page, Refusal> {
    // With the runtime down, the node's and the pods' figures are of all the more interest.
    let listed = stats.listing().await.inspect_err(|error| warn!("some metrics are missing: {error:#}"));
    page.add("container_scrape_error", "Whether the containers could not be listed", &[], listed.is_err().into());
    let describe = move || {
        let devices = Devices::read();
        let entities = stats.entities(&listed.unwrap_or_default(), &devices);
        describe(&mut page, &entities, &devices)?;
        machine::describe(&mut page, &server.machine, &devices);
        Ok(page)
    };
    let described = spawn_blocking(describe).await.map_err(io::Error::from).flatten();
    described.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}

fn describe(page: &mut Page, entities: &[Entity], devices: &Devices) -> io::Result<()> {
    let labelled: Vec<_> = entities.iter().map(|entity| (entity, labels(entity))).collect();
    let mut add = |name: &str, help, samples: &dyn Fn(&Entity) -> Vec<(String, f64)>| {
        for (entity, labels) in &labelled {
            let mut samples = samples(entity).into_iter().peekable();
            if samples.peek().is_some() {
                let mut family = page.family(name, help);
                samples.for_each(|(more, value)| family.add(&[labels, &more], value, None));
            }
        }
        page.close_families()
    };
    for (name, help, value) in FIGURES {
        let more = if name == "container_cpu_usage_seconds_total" { r#"cpu="total""# } else { "" };
        add(name, help, &|entity| Vec::from_iter(value(&entity.figures).map(|value| (more.into(), value))))?;
    }
    add("container_memory_failures_total", "Page faults", &|Entity { figures, .. }| {
        let kinds = [("pgfault", figures.page_faults), ("pgmajfault", figures.major_page_faults)];
        let sample = |(kind, count): (&str, Option<u64>)| {
            Some((format!(r#"failure_type="{kind}",scope="hierarchy""#), count? as f64))
        };
        kinds.into_iter().filter_map(sample).collect()
    })?;
    for (name, help, value) in DISK_IO {
        let sample = |io: &DeviceIo| (written(&[("device", devices.name_of(io))]), value(io) as f64);
        add(name, help, &|entity| entity.figures.io.iter().map(sample).collect())?;
    }
    add("container_blkio_device_usage_total", "Bytes read and written", &|entity| {
        let ways =
            entity.figures.io.iter().flat_map(|io| [(io, "Read", io.bytes_read), (io, "Write", io.bytes_written)]);
        let sample = |(io, way, bytes): (&DeviceIo, _, u64)| {
            let (major, minor) = io.device.split_once(':').unwrap_or_default();
            (
                written(&[("device", devices.name_of(io)), ("major", major), ("minor", minor), ("operation", way)]),
                bytes as f64,
            )
        };
        ways.map(sample).collect()
    })?;
    for (name, help, value) in NETWORK {
        add(name, help, &|entity| {
            entity.interfaces.iter().map(|it| (written(&[("interface", &it.name)]), value(it) as f64)).collect()
        })?;
    }
    let (now, seconds) = (Timestamp::now(), |time: Timestamp| (String::new(), time.as_second() as f64));
    add("container_last_seen", "When it was last seen, in Unix time", &|_| vec![seconds(now)])?;
    add("container_start_time_seconds", "When it started, in Unix time", &|it| Vec::from_iter(it.started.map(seconds)))
}

fn labels(Entity { cgroup, id, name, image, namespace, pod, .. }: &Entity) -> String {
    let cgroup = &cgroup.to_string_lossy();
    written(&[
        ("container", name),
        ("id", cgroup),
        ("image", image),
        ("name", id),
        ("namespace", namespace),
        ("pod", pod),
    ])
}

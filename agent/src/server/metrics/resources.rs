//! `/metrics/resource`, which metrics-server reads.

use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use tracing::warn;

use super::page::{Labels, Page};
use crate::stats::Stats;
use crate::stats::summary::{Summary, Swap, Usage};

pub async fn of_resources(State(stats): State<Arc<Stats>>, mut page: Page) -> impl IntoResponse {
    let summary = stats.counters().await.inspect_err(|error| warn!("cannot measure the node: {error:#}"));
    summary.iter().for_each(|summary| describe(&mut page, summary));
    let help = "1 if there was an error while getting container metrics, 0 otherwise";
    page.add("resource_scrape_error", help, &[], summary.is_err().into());
    page
}

fn describe(page: &mut Page, summary: &Summary) {
    add_usage(page, "node", &[], &summary.node.usage);
    for pod in &summary.pods {
        let (namespace, name) = (("namespace", &*pod.pod_ref.namespace), ("pod", &*pod.pod_ref.name));
        add_usage(page, "pod", &[namespace, name], &pod.usage);
        for container in &pod.containers {
            let labels = [("container", &*container.name), namespace, name];
            add_usage(page, "container", &labels, &container.usage);
            let started = container.start_time.0.as_duration().as_secs_f64();
            page.add("container_start_time_seconds", "When the container started, in Unix time", &labels, started);
            if let Some(Swap { time, swap_available_bytes: Some(left), swap_usage_bytes }) = &container.usage.swap {
                let limit = left.saturating_add(*swap_usage_bytes) as f64;
                page.add_at(
                    "container_swap_limit_bytes",
                    "The container's limit on swap",
                    &labels,
                    limit,
                    Some(time.0),
                );
            }
        }
    }
}

fn add_usage(page: &mut Page, owner: &str, labels: Labels, Usage { cpu, memory, swap, .. }: &Usage) {
    let cpu = cpu.as_ref().map(|cpu| (cpu.usage_core_nano_seconds as f64 / 1e9, cpu.time.0));
    let memory = memory.as_ref().map(|memory| (memory.working_set_bytes as f64, memory.time.0));
    let swap = swap.as_ref().map(|swap| (swap.swap_usage_bytes as f64, swap.time.0));
    for (name, what, sample) in [
        ("cpu_usage_seconds_total", "Processor time used", cpu),
        ("memory_working_set_bytes", "Memory in active use", memory),
        ("swap_usage_bytes", "Swap in use", swap),
    ] {
        if let Some((value, taken)) = sample {
            page.add_at(&format!("{owner}_{name}"), &format!("{what} by the {owner}"), labels, value, Some(taken));
        }
    }
}

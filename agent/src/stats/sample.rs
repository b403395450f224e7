//! One reading of processor time and memory: containers' from the runtime, pods' and the node's from their cgroups.

use std::collections::HashMap;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::ContainerStatus;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use nodectl_host::machine;
use nodectl_host::runtime::cri;
use procfs::{Current, Meminfo};

use super::cgroups::Cgroups;
use super::own_process;
use super::summary::{Container, Cpu, Memory, Node, Pod, PodReference, Summary, Swap, Usage, now, runtime_time};
use crate::{Agent, statuses};

pub fn take(agent: &Agent, containers: Vec<cri::ContainerStats>) -> Result<Summary> {
    let cgroups = Cgroups {
        mount: "/sys/fs/cgroup".into(),
        is_v2: agent.machine.has_cgroup_v2,
        driver: agent.settings.cgroup_driver,
    };
    let by_id = containers.into_iter().filter_map(|stats| Some((stats.attributes.clone()?.id, stats))).collect();
    let mut pods = Vec::new();
    for view in agent.pods.all() {
        let containers: Vec<_> = statuses::of_containers(&view.status).filter_map(|it| container(it, &by_id)).collect();
        let crate::pods::Pod { name, namespace, uid, .. } = &*view.pod;
        // A pod that is being replaced shares its name with its successor, and two samples may not have one name.
        let is_replaced = agent.pods.find(namespace, name).is_some_and(|newest| newest.pod.uid != *uid);
        if is_replaced || containers.is_empty() && view.status.phase.as_deref() != Some("Running") {
            continue;
        }
        pods.push(Pod {
            pod_ref: PodReference { name: name.clone(), namespace: namespace.clone(), uid: uid.clone() },
            start_time: view.status.start_time.clone(),
            usage: cgroups.of_pod(uid).unwrap_or_else(|| sum(&containers)),
            containers,
            ..Default::default()
        });
    }
    Ok(Summary { node: node(agent, &cgroups)?, pods })
}

fn node(agent: &Agent, cgroups: &Cgroups) -> Result<Node> {
    let (mut usage, mut of_pods) = (cgroups.of_node(), cgroups.of_all_pods());
    usage.memory.as_ref().context("cannot read the node's memory from /sys/fs/cgroup")?;
    for memory in [&mut usage.memory, &mut of_pods.memory].into_iter().flatten() {
        memory.available_bytes.get_or_insert(machine::memory_bytes().saturating_sub(memory.working_set_bytes));
    }
    let Meminfo { swap_total, swap_free, .. } = Meminfo::current()?;
    let swap_usage_bytes = swap_total.saturating_sub(swap_free);
    usage.swap = Some(Swap { time: now(), swap_available_bytes: Some(swap_free), swap_usage_bytes });
    let boot = Time(own_process::boot()?);
    Ok(Node {
        node_name: agent.name.to_string(),
        system_containers: vec![own_process::as_system_container()?, Container::new("pods", boot.clone(), of_pods)],
        start_time: Some(boot),
        usage,
        ..Default::default()
    })
}

/// `None` unless it runs.
fn container(status: &ContainerStatus, by_id: &HashMap<String, cri::ContainerStats>) -> Option<Container> {
    let started = status.state.as_ref()?.running.as_ref()?.started_at.clone()?;
    let stats = by_id.get(statuses::runtime_id(status.container_id.as_ref()?))?;
    let number = |given: Option<cri::UInt64Value>| given.unwrap_or_default().value;
    let cpu = stats.cpu.map(|cpu| Cpu::new(runtime_time(cpu.timestamp), number(cpu.usage_core_nano_seconds)));
    let memory = stats.memory.map(|memory| Memory {
        time: runtime_time(memory.timestamp),
        available_bytes: Some(number(memory.available_bytes)).filter(|&bytes| bytes > 0),
        usage_bytes: number(memory.usage_bytes),
        working_set_bytes: number(memory.working_set_bytes),
        rss_bytes: number(memory.rss_bytes),
        page_faults: number(memory.page_faults),
        major_page_faults: number(memory.major_page_faults),
    });
    let swap = stats.swap.map(|swap| Swap {
        time: runtime_time(swap.timestamp),
        swap_available_bytes: None,
        swap_usage_bytes: number(swap.swap_usage_bytes),
    });
    let container = Container::new(&status.name, started, Usage { cpu: Some(cpu?), memory, swap });
    Some(Container { writable_layer: stats.writable_layer.clone(), ..container })
}

fn sum(containers: &[Container]) -> Usage {
    let usages = || containers.iter().map(|container| container.usage.clone());
    let cpu = usages()
        .filter_map(|usage| usage.cpu)
        .reduce(|sum, cpu| Cpu::new(sum.time, sum.usage_core_nano_seconds.saturating_add(cpu.usage_core_nano_seconds)));
    let memory = usages().filter_map(|usage| usage.memory).reduce(|sum, memory| Memory {
        time: sum.time,
        available_bytes: None,
        usage_bytes: sum.usage_bytes.saturating_add(memory.usage_bytes),
        working_set_bytes: sum.working_set_bytes.saturating_add(memory.working_set_bytes),
        rss_bytes: sum.rss_bytes.saturating_add(memory.rss_bytes),
        page_faults: sum.page_faults.saturating_add(memory.page_faults),
        major_page_faults: sum.major_page_faults.saturating_add(memory.major_page_faults),
    });
    let swap = usages().filter_map(|usage| usage.swap).reduce(|sum, swap| Swap {
        swap_usage_bytes: sum.swap_usage_bytes.saturating_add(swap.swap_usage_bytes),
        ..sum
    });
    Usage { cpu, memory, swap }
}

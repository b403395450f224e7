//! One reading of processor time and memory: containers' from the runtime, pods' and the node's from their cgroups.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{ContainerStatus, PodStatus};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use nodectl_cluster::kubelet::Feature;
use nodectl_host::cgroups::{Hierarchy, NamedCgroup, Pressure};
use nodectl_host::machine;
use nodectl_host::runtime::cri;
use procfs::{Current, Meminfo};

use super::summary::{
    Container, Cpu, Memory, Node, Pod, PodReference, ProcessCount, Summary, Swap, Usage, now, runtime_time,
};
use super::{Sources, own_process};
use crate::cgroups::PodCgroups;
use crate::pod::{self, statuses};

type ById = HashMap<String, cri::ContainerStats>;

pub fn take(sources: &Sources, containers: Vec<cri::ContainerStats>) -> Result<Summary> {
    let cgroups = Hierarchy::of_this_machine();
    let by_id = containers.into_iter().filter_map(|stats| Some((stats.attributes.clone()?.id, stats))).collect();
    // A pod that is being replaced shares its name with its successor, and two samples may not have one name.
    let has_its_name =
        |pod: &pod::Pod| sources.pods.find(&pod.namespace, &pod.name).is_some_and(|it| it.pod.uid == pod.uid);
    let views = sources.pods.all().into_iter().filter(|view| has_its_name(&view.pod));
    let pods = views.filter_map(|view| pod(sources, &view.pod, &view.status, &cgroups, &by_id)).collect();
    Ok(Summary { node: node(sources, &cgroups)?, pods })
}

/// `None` before it has started and after it has ended.
fn pod(sources: &Sources, pod: &pod::Pod, status: &PodStatus, cgroups: &Hierarchy, by_id: &ById) -> Option<Pod> {
    let cgroup = PathBuf::from(PodCgroups::new(&sources.settings).parent_for(pod).path());
    let (mut containers, mut processes) = (Vec::new(), Vec::new());
    for (id, mut container) in statuses::of_containers(status).filter_map(|status| container(status, by_id)) {
        if let Some(own) = cgroups.of_container(&cgroup, id) {
            // containerd tells of swap from version 2.
            container.usage.swap = container.usage.swap.or_else(|| measure(cgroups, &own).swap);
            if let Some((swap, limit)) = container.usage.swap.as_mut().zip(cgroups.swap_limit(&own)) {
                swap.swap_available_bytes = Some(limit.saturating_sub(swap.swap_usage_bytes));
            }
            container.usage = container.usage.with_pressure(pressure(sources, cgroups, &own));
            processes.extend(cgroups.processes(&own));
        }
        containers.push(container);
    }
    if containers.is_empty() && status.phase.as_deref() != Some("Running") {
        return None;
    }
    Some(Pod {
        pod_ref: PodReference { name: pod.name.clone(), namespace: pod.namespace.clone(), uid: pod.uid.clone() },
        start_time: status.start_time.clone(),
        // A pod that an older agent started has no cgroup of its own, or an empty one.
        usage: match processes.is_empty() || !sources.settings.cgroups.are_per_pod {
            true => sum(&containers),
            false => measure(cgroups, &cgroup).with_pressure(pressure(sources, cgroups, &cgroup)),
        },
        process_stats: (!processes.is_empty()).then(|| ProcessCount { process_count: processes.iter().sum() }),
        containers,
        ..Default::default()
    })
}

pub fn memory_of_node() -> Option<Memory> {
    with_room(measure(&Hierarchy::of_this_machine(), Path::new("/")).memory)
}

pub fn memory_of_pods(cgroups: &PodCgroups) -> Option<Memory> {
    with_room(measure(&Hierarchy::of_this_machine(), Path::new(&cgroups.root().path())).memory)
}

fn measure(cgroups: &Hierarchy, cgroup: &Path) -> Usage {
    let found = cgroups.usage(cgroup);
    let memory = found.memory.map(|memory| Memory {
        time: now(),
        available_bytes: memory.available,
        usage_bytes: memory.used,
        working_set_bytes: memory.working_set,
        rss_bytes: memory.resident,
        page_faults: memory.page_faults,
        major_page_faults: memory.major_page_faults,
        psi: None,
    });
    let swap =
        found.swap_bytes.map(|swap_usage_bytes| Swap { time: now(), swap_available_bytes: None, swap_usage_bytes });
    Usage { cpu: found.cpu_nanoseconds.map(|nanoseconds| Cpu::new(now(), nanoseconds)), memory, swap, io: None }
}

fn pressure(sources: &Sources, cgroups: &Hierarchy, cgroup: &Path) -> [Option<Pressure>; 3] {
    if sources.features.has(Feature::KubeletPSI) { cgroups.pressure(cgroup) } else { [None; 3] }
}

/// A cgroup with no limit of its own has the machine's.
fn with_room(memory: Option<Memory>) -> Option<Memory> {
    let mut memory = memory?;
    memory.available_bytes.get_or_insert(machine::memory_bytes().saturating_sub(memory.working_set_bytes));
    Some(memory)
}

fn node(sources: &Sources, cgroups: &Hierarchy) -> Result<Node> {
    let all_pods = PodCgroups::new(&sources.settings).root().path();
    let with_pressure = |cgroup: &Path| measure(cgroups, cgroup).with_pressure(pressure(sources, cgroups, cgroup));
    let usages = ["/", &all_pods].map(|cgroup| with_pressure(Path::new(cgroup)));
    let [mut usage, of_pods] = usages.map(|usage| Usage { memory: with_room(usage.memory), ..usage });
    usage.memory.as_ref().context("cannot read the node's memory from /sys/fs/cgroup")?;
    let Meminfo { swap_total, swap_free, .. } = Meminfo::current()?;
    let swap_usage_bytes = swap_total.saturating_sub(swap_free);
    usage.swap = Some(Swap { time: now(), swap_available_bytes: Some(swap_free), swap_usage_bytes });
    let boot = Time(own_process::boot()?);
    let mut system_containers =
        vec![own_process::as_system_container()?, Container::new("pods", boot.clone(), of_pods)];
    for (name, cgroup) in [("runtime", &sources.settings.runtime_cgroup), ("misc", &sources.settings.cgroups.of_system)]
    {
        let usage = cgroup.as_ref().map(|it| with_pressure(&NamedCgroup::new(sources.settings.cgroup_driver, it).path));
        system_containers
            .extend(usage.filter(|it| it.memory.is_some()).map(|it| Container::new(name, boot.clone(), it)));
    }
    Ok(Node {
        node_name: sources.node.to_string(),
        system_containers,
        start_time: Some(boot),
        usage,
        ..Default::default()
    })
}

/// With its id, if it runs.
fn container<'a>(status: &'a ContainerStatus, by_id: &ById) -> Option<(&'a str, Container)> {
    let started = status.state.as_ref()?.running.as_ref()?.started_at.clone()?;
    let id = statuses::runtime_id(status.container_id.as_ref()?);
    let stats = by_id.get(id)?;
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
        psi: None,
    });
    let swap = stats.swap.map(|swap| Swap {
        time: runtime_time(swap.timestamp),
        swap_available_bytes: None,
        swap_usage_bytes: number(swap.swap_usage_bytes),
    });
    let container = Container::new(&status.name, started, Usage { cpu: Some(cpu?), memory, swap, io: None });
    Some((id, Container { writable_layer: stats.writable_layer.clone(), ..container }))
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
        psi: None,
    });
    let swap = usages().filter_map(|usage| usage.swap).reduce(|sum, swap| Swap {
        swap_usage_bytes: sum.swap_usage_bytes.saturating_add(swap.swap_usage_bytes),
        ..sum
    });
    Usage { cpu, memory, swap, io: None }
}

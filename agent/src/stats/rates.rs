//! Turns two readings of processor time into cores in use.

use std::collections::HashMap;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::summary::{Container, Cpu, Summary};

/// A pod's uid, a container's name, and when the count began.
type Counter<'a> = (&'a str, &'a str, Option<Timestamp>);

/// What has started since `earlier` gets its average since the start.
pub fn fill_in(summary: &mut Summary, earlier: &mut Summary) {
    let earlier: HashMap<_, _> = counters(earlier).collect();
    for (counter @ (_, _, start), cpu) in counters(summary) {
        let before = earlier.get(&counter).map(|cpu| (cpu.time.0, cpu.usage_core_nano_seconds));
        cpu.usage_nano_cores = before.or(start.zip(Some(0))).and_then(|(then, used)| nanocores(cpu, then, used));
    }
}

fn nanocores(cpu: &Cpu, then: Timestamp, used_then: u64) -> Option<u64> {
    let elapsed = u128::try_from(cpu.time.0.duration_since(then).as_nanos()).ok()?;
    let used = u128::from(cpu.usage_core_nano_seconds.checked_sub(used_then)?);
    (used * 1_000_000_000).checked_div(elapsed)?.try_into().ok()
}

fn counters(Summary { node, pods }: &mut Summary) -> impl Iterator<Item = (Counter<'_>, &mut Cpu)> {
    fn group<'a>(
        uid: &'a str,
        start: &Option<Time>,
        whole: &'a mut Option<Cpu>,
        containers: &'a mut [Container],
    ) -> impl Iterator<Item = (Counter<'a>, &'a mut Cpu)> + use<'a> {
        let parts = containers.iter_mut().filter_map(move |Container { name, start_time, usage, .. }| {
            Some(((uid, name.as_str(), Some(start_time.0)), usage.cpu.as_mut()?))
        });
        parts.chain(whole.as_mut().map(|cpu| ((uid, "", start.as_ref().map(|time| time.0)), cpu)))
    }
    let of_pods = pods
        .iter_mut()
        .flat_map(|pod| group(&pod.pod_ref.uid, &pod.start_time, &mut pod.usage.cpu, &mut pod.containers));
    group("", &node.start_time, &mut node.usage.cpu, &mut node.system_containers).chain(of_pods)
}

#[cfg(test)]
mod tests {
    use super::super::summary::{Node, Usage};
    use super::*;

    /// A container that began at second `start`, and by second `time` had used `seconds`.
    fn reading(start: i64, time: i64, seconds: u64) -> Summary {
        let at = |second| Time(Timestamp::from_second(second).unwrap());
        let usage = Usage { cpu: Some(Cpu::new(at(time), seconds * 1_000_000_000)), ..Default::default() };
        let node = Node { system_containers: vec![Container::new("c", at(start), usage)], ..Default::default() };
        Summary { node, pods: Vec::new() }
    }

    #[test]
    fn a_rate_never_spans_a_restart_or_a_clock_set_back() {
        for (mut later, expected) in [
            (reading(0, 110, 55), Some(500_000_000)),
            (reading(106, 110, 8), Some(2_000_000_000)),
            (reading(0, 100, 55), None),
            (reading(0, 90, 55), None),
            (reading(0, 110, 49), None),
        ] {
            fill_in(&mut later, &mut reading(0, 100, 50));
            assert_eq!(later.node.system_containers[0].usage.cpu.as_ref().unwrap().usage_nano_cores, expected);
        }
    }
}

//! On a machine with two NUMA nodes, each of two cores with two threads. Node 0 has the threads 0-1 and 4-5, and
//! thread N shares its core with N+4. Each node has 4 GiB, and the devices named after it.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Node;
use nodectl_cluster::kubelet::{Features, Settings};
use serde_json::{Value, json};

use super::*;
use crate::allocation::{Allocator, Circumstances, Slot, Verdict};
use crate::devices::Device;
use crate::machine::{Cpu, NumaNode};
use crate::testing::capacity;

const GPU: &str = "example.test/gpu";

fn node(mut configuration: Value) -> Allocator {
    let defaults = [("cpuManagerPolicy", "static"), ("reservedSystemCPUs", "0")];
    defaults
        .into_iter()
        .for_each(|(field, value)| _ = configuration.as_object_mut().unwrap().entry(field).or_insert(value.into()));
    let cpu = |id: u16| Cpu { id, core: id % 4, uncore_cache: id % 4, socket: id % 4 / 2 * 2, numa_node: id % 4 / 2 };
    let memory = NumaNode { bytes: [("memory".into(), 4 << 30)].into(), ..NumaNode::default() };
    let topology = Topology { cpus: (0..8).map(cpu).collect(), numa_nodes: [(0, memory.clone()), (1, memory)].into() };
    let settings = Settings::parse(&configuration).unwrap();
    let allocator = Allocator::new(&settings, Features::new(34, &[].into()), topology, Ok(65_536..196_608));
    let mut capacity = capacity(8, 110);
    capacity.allocatable.insert("memory".into(), Quantity::from_units(8 << 30));
    allocator.set_machine_capacity(&capacity);
    let device =
        |(id, node): (&str, u16)| (id.into(), Device { is_healthy: true, numa_nodes: [node].into_iter().collect() });
    allocator
        .set_extended_resources([].into(), [(GPU.into(), [("0a", 0), ("1a", 1), ("1b", 1)].map(device).into())].into());
    allocator
}

/// Guaranteed, with 1 GiB unless it says otherwise.
fn container(name: &str, mut amounts: Value) -> Value {
    amounts.as_object_mut().unwrap().entry("memory").or_insert("1Gi".into());
    json!({"name": name, "resources": {"requests": amounts, "limits": amounts}})
}

fn one(amounts: Value) -> Value {
    json!({"containers": [container("c", amounts)]})
}

/// What each container has, or why the pod was rejected.
fn admit(allocator: &Allocator, uid: &str, spec: Value) -> String {
    let (grant, admission) =
        allocator.admit(Pod { uid: uid.into(), ..Pod::example(spec) }.into(), &Circumstances::default());
    match admission.verdict_on(&Node::default()) {
        Verdict::Rejected(why) => why.reason,
        _ => in_words(&grant.assignment),
    }
}

fn in_words(assignment: &Assignment) -> String {
    let share = |Share { cpus, memory, devices, .. }: &Share| {
        let memory = memory.iter().map(|memory| format!("@{}", memory.numa_nodes));
        let words = [cpus.to_string()].into_iter().chain(memory).chain(devices.values().flat_map(|it| it.ids.clone()));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    let users = assignment.user_ids.iter().map(|ids| ids.first.to_string());
    users.chain(assignment.containers.values().map(share)).collect::<Vec<_>>().join("; ")
}

#[test]
fn processors_are_taken_as_whole_nodes_then_whole_cores_then_from_what_is_broken_already() {
    let options = |name: &str| json!({"cpuManagerPolicyOptions": {name: "true"}});
    for (configuration, cpu, expected) in [
        (json!({}), "500m", ""),
        (json!({}), "1", "4"),
        (json!({}), "2", "1,5"),
        (json!({}), "3", "1,4-5"),
        (json!({}), "5", "2-4,6-7"),
        (json!({}), "8", "UnexpectedAdmissionError"),
        (json!({"reservedSystemCPUs": "", "kubeReserved": {"cpu": "1500m"}}), "1", "1"),
        (options("full-pcpus-only"), "3", "SMTAlignmentError"),
        (options("full-pcpus-only"), "6", "1-3,5-7"),
        (options("distribute-cpus-across-numa"), "6", "1-6"),
        (options("prefer-align-cpus-by-uncorecache"), "2", "1,5"),
    ] {
        assert_eq!(
            admit(&node(configuration.clone()), "p", one(json!({"cpu": cpu}))),
            expected,
            "{cpu} with {configuration}"
        );
    }
}

#[test]
fn the_others_share_what_is_left_and_hear_when_that_changes() {
    for (strict, before, during) in [("false", "0-7", "0,2-4,6-7"), ("true", "1-7", "2-4,6-7")] {
        let allocator = node(json!({"cpuManagerPolicyOptions": {"strict-cpu-reservation": strict}}));
        let pool = || {
            allocator
                .take_revised()
                .iter()
                .find(|it| it.pod.uid == "other")
                .map(|it| it.cpus_of("c").unwrap().to_string())
        };
        admit(&allocator, "other", json!({"containers": [{"name": "c"}]}));
        admit(&allocator, "pinned", one(json!({"cpu": "2"})));
        assert_eq!([pool().as_deref(), pool().as_deref()], [Some(during), None]);
        allocator.release("pinned");
        assert_eq!(pool().as_deref(), Some(before));
    }
}

#[test]
fn a_later_container_has_again_what_an_init_container_had_but_not_what_a_sidecar_has() {
    let amounts = json!({"cpu": "4", GPU: "2"});
    let mut first = container("a", amounts.clone());
    let spec = |first: &Value| json!({"initContainers": [first], "containers": [container("b", amounts.clone())]});
    assert_eq!(admit(&node(json!({})), "p", spec(&first)), "2-3,6-7 0a 1a; 2-3,6-7 0a 1a");
    first["restartPolicy"] = "Always".into();
    assert_eq!(admit(&node(json!({})), "p", spec(&first)), "UnexpectedAdmissionError");
}

#[test]
fn each_policy_aligns_as_far_as_it_says() {
    let two = json!({"containers": [container("a", json!({"cpu": "3"})), container("b", json!({"cpu": "3"}))]});
    for (policy, scope, spec, expected) in [
        ("none", "container", one(json!({"cpu": "2", GPU: "2"})), "1,5 0a 1a"),
        ("best-effort", "container", one(json!({"cpu": "2", GPU: "2"})), "2,6 1a 1b"),
        ("best-effort", "container", one(json!({"cpu": "2", GPU: "3"})), "1,5 0a 1a 1b"),
        ("restricted", "container", one(json!({"cpu": "2", GPU: "3"})), "TopologyAffinityError"),
        ("restricted", "container", one(json!({"cpu": "5", GPU: "3"})), "2-4,6-7 0a 1a 1b"),
        ("single-numa-node", "container", one(json!({"cpu": "5", GPU: "3"})), "TopologyAffinityError"),
        ("single-numa-node", "container", two.clone(), "1,4-5; 2-3,6"),
        ("single-numa-node", "pod", two, "TopologyAffinityError"),
    ] {
        let allocator = node(json!({"topologyManagerPolicy": policy, "topologyManagerScope": scope}));
        assert_eq!(admit(&allocator, "p", spec.clone()), expected, "{policy} by {scope}: {spec}");
    }
}

#[test]
fn memory_comes_from_one_node_or_from_a_group_that_is_then_no_single_nodes() {
    let reserved = json!([{"numaNode": 0, "limits": {"memory": "1Gi"}}]);
    let configuration =
        json!({"cpuManagerPolicy": "none", "memoryManagerPolicy": "Static", "reservedMemory": reserved});
    for steps in [
        [("2Gi", "@0"), ("2Gi", "@1"), ("3Gi", "UnexpectedAdmissionError")],
        [("5Gi", "@0-1"), ("1Gi", "@0-1"), ("2Gi", "UnexpectedAdmissionError")],
    ] {
        let allocator = node(configuration.clone());
        for (uid, (memory, expected)) in ["a", "b", "c"].into_iter().zip(steps) {
            assert_eq!(admit(&allocator, uid, one(json!({"cpu": "1", "memory": memory}))), expected, "{steps:?}");
        }
    }
}

#[test]
fn a_plugin_may_prefer_what_another_pod_has_until_that_is_allocated() {
    let allocator = node(json!({}));
    let slot = |uid| Slot { uid, container: "c", resource: GPU };
    let prefer =
        |uid, id: &str| Vec::from_iter(allocator.prefer_devices(slot(uid), &BTreeSet::from([id.into()])).unwrap());
    let asking = || one(json!({"cpu": "1m", GPU: "1"}));
    assert_eq!([admit(&allocator, "p", asking()), admit(&allocator, "q", asking())], ["0a", "1a"]);
    assert_eq!([prefer("p", "unheard-of"), prefer("p", "1a")], [["0a"], ["1a"]]);
    assert_eq!(in_words(&allocator.assignments()["q"]), "0a");
    allocator.settle_devices(slot("p"), Default::default());
    assert_eq!([prefer("q", "1a"), prefer("q", "1b")], [["0a"], ["1b"]]);
}

#[test]
fn what_an_earlier_run_gave_out_is_kept_until_its_pod_is_back_or_known_to_be_gone() {
    let spec = json!({"hostUsers": false, "containers": [container("c", json!({"cpu": "2", GPU: "1"}))]});
    let earlier = node(json!({}));
    assert_eq!(admit(&earlier, "old", spec.clone()), "65536; 1,5 0a");

    let allocator = node(json!({}));
    allocator.recall(earlier.assignments());
    assert_eq!(admit(&allocator, "new", spec.clone()), "131072; 2,6 1a");
    assert_eq!(admit(&allocator, "old", spec.clone()), "65536; 1,5 0a");
    allocator.release("old");
    assert_eq!(admit(&allocator, "early", spec.clone()), "UnexpectedAdmissionError", "its processes may still run");
    allocator.forget(|uid| uid == "old");
    assert_eq!(admit(&allocator, "late", spec), "65536; 3,7 0a");

    let without_policy = node(json!({"cpuManagerPolicy": "none"}));
    without_policy.recall(earlier.assignments());
    assert_eq!(in_words(&without_policy.assignments()["old"]), "65536; 0a");
}

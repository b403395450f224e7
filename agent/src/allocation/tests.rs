use k8s_openapi::api::core::v1::Node;

use serde_json::{Value, json};

use super::*;
use crate::pod::PodSource;
use crate::testing::{allocator as allocator_for, capacity};

const CRITICAL: i32 = 2_000_000_000;

fn pod(uid: &str, cpu: &str) -> Pod {
    let container = json!({"name": "c", "resources": {"requests": {"cpu": cpu}}});
    Pod { uid: uid.into(), ..Pod::example(json!({"containers": [container]})) }
}

fn with_port(mut pod: Pod, port: Value) -> Pod {
    pod.spec.containers[0].ports = serde_json::from_value(json!([port])).unwrap();
    pod
}

fn with_priority(mut pod: Pod, priority: i32) -> Pod {
    pod.spec.priority = Some(priority);
    pod
}

/// As an earlier run of the agent reported it.
fn running_with(mut pod: Pod, cpu: &str) -> Pod {
    let container = json!({"name": "c", "resources": {"requests": {"cpu": cpu}}});
    let status = json!({"startTime": "2026-01-01T00:00:00Z", "containerStatuses": [container]});
    pod.api_status = serde_json::from_value(status).unwrap();
    pod
}

fn in_words(verdict: Verdict) -> String {
    match verdict {
        Verdict::Admitted { preempts } => ["admitted".into()].into_iter().chain(preempts).collect::<Vec<_>>().join(" "),
        Verdict::Rejected(why) => why.reason,
        Verdict::Unsupported(why) => format!("refused: {}", why.reason),
        Verdict::Over => "over".into(),
    }
}

fn admit_in(allocator: &Allocator, pod: Pod, circumstances: &Circumstances) -> String {
    in_words(allocator.admit(pod.into(), circumstances).1.verdict_on(&Node::default()))
}

fn admit(allocator: &Allocator, pod: Pod) -> String {
    admit_in(allocator, pod, &Circumstances::default())
}

/// The processors in the grant, those in its pod's spec, and why it is not as asked.
fn summary(grant: &Grant) -> (i64, i64, Option<&str>) {
    let in_spec = crate::pod::resources::peak_request(&grant.pod, "cpu");
    (grant.amount("cpu").units(), in_spec.units(), grant.pending_resize.as_ref().map(|why| why.reason.as_str()))
}

#[test]
fn a_pod_needs_room_and_free_ports() {
    let cases = [
        ("500m", json!({"hostPort": 80, "protocol": "UDP"}), 2, "admitted"),
        ("0", json!({"hostPort": 80, "hostIP": "10.0.0.2"}), 2, "admitted"),
        ("501m", json!({}), 2, "OutOfcpu"),
        ("0", json!({}), 1, "OutOfpods"),
        ("0", json!({"hostPort": 80}), 2, "NodePorts"),
    ];
    for (cpu, port, most_pods, expected) in cases {
        let allocator = allocator_for(2, most_pods);
        admit(&allocator, with_port(pod("old", "1500m"), json!({"hostPort": 80, "hostIP": "10.0.0.1"})));
        assert_eq!(admit(&allocator, with_port(pod("new", cpu), port)), expected);
    }
}

#[test]
fn a_rejected_or_released_pod_holds_nothing_whatever_it_asks_for_later() {
    let allocator = allocator_for(2, 9);
    assert_eq!(admit(&allocator, pod("large", "3")), "OutOfcpu");
    assert_eq!(admit(&allocator, pod("first", "2")), "admitted");
    allocator.release("first");
    allocator.update(pod("large", "1").into());
    allocator.update(pod("first", "2").into());
    assert_eq!(admit(&allocator, pod("second", "2")), "admitted");
}

#[test]
fn pods_that_run_already_and_static_ones_are_not_turned_away() {
    let allocator = allocator_for(2, 9);
    let short = Circumstances { pressures: [Pressure::Disk].into(), ..Circumstances::default() };
    assert_eq!(admit_in(&allocator, pod("new", "1"), &short), "Evicted");
    assert_eq!(admit_in(&allocator, running_with(pod("adopted", "3"), "3"), &short), "admitted");
    assert_eq!(admit_in(&allocator, Pod { source: PodSource::File, ..pod("static", "9") }, &short), "admitted");
    assert_eq!(allocator.grants().iter().map(|grant| grant.amount("cpu").units()).sum::<i64>(), 12);
}

#[test]
fn the_node_has_the_last_word_on_a_newcomer_only() {
    let mut choosy = pod("choosy", "1");
    choosy.spec.node_selector = Some([("disk".into(), "ssd".into())].into());
    let labelled: Node = serde_json::from_value(json!({"metadata": {"labels": {"disk": "ssd"}}})).unwrap();

    let (_, admission) = allocator_for(2, 9).admit(choosy.clone().into(), &Circumstances::default());
    assert_eq!(admission.verdict(), None);
    assert_eq!(
        [Node::default(), labelled].map(|node| in_words(admission.verdict_on(&node))),
        ["NodeAffinity", "admitted"]
    );

    let (_, admission) = allocator_for(2, 9).admit(running_with(choosy, "1").into(), &Circumstances::default());
    assert_eq!(admission.verdict().map(in_words).as_deref(), Some("admitted"));
}

#[test]
fn the_fewest_and_least_pods_make_room() {
    let others = [
        ("idle", "BestEffort", "0", 0),
        ("small", "Burstable", "1", 0),
        ("large", "Burstable", "3", 0),
        ("sure", "Guaranteed", "4", 0),
        ("vital", "Burstable", "2", CRITICAL),
    ];
    let cases = [
        ("0", 9, CRITICAL, "", "admitted"),
        ("0", 5, CRITICAL, "", "admitted idle"),
        ("1", 5, CRITICAL, "", "admitted small"),
        ("2", 9, CRITICAL, "", "admitted large"),
        ("4", 9, CRITICAL, "", "admitted large small"),
        ("5", 9, CRITICAL, "", "admitted sure small"),
        ("4", 9, CRITICAL, "sure", "admitted sure"),
        ("9", 9, CRITICAL + 1000, "", "OutOfcpu"),
        ("1", 9, CRITICAL - 1, "", "OutOfcpu"),
    ];
    for (cpu, most_pods, priority, leaving, expected) in cases {
        let allocator = allocator_for(10, most_pods);
        for (uid, class, cpu, priority) in others {
            let mut other = with_priority(pod(uid, cpu), priority);
            other.api_status.qos_class = Some(class.into());
            admit(&allocator, other);
        }
        let circumstances = Circumstances { leaving: [leaving.into()].into(), ..Circumstances::default() };
        let verdict = admit_in(&allocator, with_priority(pod("new", cpu), priority), &circumstances);
        assert_eq!(verdict, expected, "{cpu} processors, {most_pods} pods");
    }
}

#[test]
fn nobody_is_preempted_for_a_pod_whose_port_is_taken() {
    let allocator = allocator_for(2, 9);
    admit(&allocator, with_port(pod("old", "2"), json!({"hostPort": 80})));
    let critical = with_priority(pod("new", "1"), CRITICAL);
    assert_eq!(admit(&allocator, with_port(critical, json!({"hostPort": 80}))), "OutOfcpu");
}

#[test]
fn a_resize_is_granted_deferred_or_infeasible() {
    for (cpu, expected) in [("2", (2, 2, None)), ("3", (1, 1, Some("Deferred"))), ("5", (1, 1, Some("Infeasible")))] {
        let allocator = allocator_for(4, 9);
        admit(&allocator, pod("other", "2"));
        admit(&allocator, pod("growing", "1"));
        assert!(allocator.update(pod("growing", cpu).into()).is_none());
        assert_eq!(summary(&allocator.take_revised()[0]), expected);
    }
}

#[test]
fn a_waiting_resize_gets_the_room_that_a_pod_leaves_or_the_node_gains() {
    let allocator = allocator_for(4, 9);
    admit(&allocator, pod("other", "2"));
    admit(&allocator, pod("growing", "1"));
    allocator.update(pod("growing", "3").into());
    assert_eq!(summary(&allocator.take_revised()[0]), (1, 1, Some("Deferred")));
    allocator.release("other");
    assert_eq!(summary(&allocator.take_revised()[0]), (3, 3, None));
    assert!(allocator.take_revised().is_empty());

    allocator.update(pod("growing", "6").into());
    assert_eq!(summary(&allocator.take_revised()[0]), (3, 3, Some("Infeasible")));
    let reported = allocator.capacity();
    allocator.set_machine_capacity(&capacity(8, 9));
    assert!(reported.has_changed().unwrap() && *reported.borrow() == capacity(8, 9));
    assert_eq!(summary(&allocator.take_revised()[0]), (6, 6, None));
}

#[test]
fn a_node_that_shrinks_takes_nothing_back_and_admits_no_more() {
    let allocator = allocator_for(4, 9);
    admit(&allocator, pod("old", "3"));
    allocator.set_machine_capacity(&capacity(2, 9));
    assert_eq!(summary(&allocator.update(pod("old", "3").into()).unwrap()), (3, 3, None));
    assert_eq!(admit(&allocator, pod("new", "1")), "OutOfcpu");
}

#[test]
fn after_a_restart_a_pod_has_what_its_status_shows_and_its_resize_still_waits() {
    let allocator = allocator_for(4, 9);
    admit(&allocator, running_with(pod("growing", "3"), "1"));
    admit(&allocator, running_with(pod("other", "2"), "2"));
    assert_eq!(summary(&allocator.take_revised()[0]), (1, 1, Some("Deferred")));
}

#[test]
fn a_pods_own_resources_are_resized_from_1_36_and_read_back_from_its_status() {
    let sized =
        |cpu: &str| Pod::example(json!({"resources": {"requests": {"cpu": cpu}}, "containers": [{"name": "c"}]}));
    for (minor, expected) in [(35, (1, 1, Some("Infeasible"))), (36, (2, 2, None))] {
        let policy = Policy { features: Features::new(minor, &[].into()), ..Policy::default() };
        let allocator = Allocator { policy, ..allocator_for(4, 9) };
        let mut grown = sized("2");
        grown.api_status.resources = sized("1").spec.resources;
        assert_eq!(summary(&allocator.admit(grown.into(), &Circumstances::default()).0), (1, 1, None));
        assert_eq!(summary(&allocator.take_revised()[0]), expected);
    }
}

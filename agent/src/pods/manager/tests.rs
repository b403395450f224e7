use futures::FutureExt;
use k8s_openapi::api::core::v1::{Node, PodStatus};
use serde_json::json;

use super::*;
use crate::allocation::Verdict;
use crate::devices::Device;
use crate::testing::{allocator, api_pod};

/// Of a node with two processors.
fn manager() -> Manager {
    let node = NodeState {
        pressures: watch::channel(None).1,
        runtime: watch::channel(Abilities::default()).1,
        is_shutting_down: watch::channel(false).1,
    };
    Manager::new(Arc::new(allocator(2, 110)), node, PodHandles::default(), PodCache::default())
}

fn pod(uid: &str, cpu: u32) -> v1::Pod {
    api_pod(uid, json!({"containers": [{"name": "c", "resources": {"requests": {"cpu": cpu.to_string()}}}]}))
}

fn with_status(pod: v1::Pod, status: serde_json::Value) -> v1::Pod {
    v1::Pod { status: Some(serde_json::from_value::<PodStatus>(status).unwrap()), ..pod }
}

/// Each has the name `space/web`.
fn manifests(uids: &[&str], complete: bool) -> Manifests {
    let pod = |uid: &&str| Arc::new(Pod { name: "web".into(), ..Pod::new(pod(uid, 0), PodSource::File) });
    Manifests { pods: uids.iter().map(pod).map(|pod| (pod.full_name(), pod)).collect(), complete }
}

fn mirror() -> v1::Pod {
    let mut mirror = pod("web", 0);
    mirror.metadata.annotations = Some([(MIRROR.into(), "old".into())].into());
    mirror
}

fn runtime_pods(uid: &str, source: PodSource, fingerprint: u64) -> HashMap<String, RuntimePod> {
    let runtime_pod =
        RuntimePod { namespace: "space".into(), name: "web".into(), from_file: source == PodSource::File, fingerprint };
    [(uid.into(), runtime_pod)].into()
}

fn in_words(orders: &Orders) -> String {
    let desired = orders.desired.borrow();
    let verdict = match orders.admission.verdict_on(&Node::default()) {
        _ if desired.is_removed => "gone".into(),
        Verdict::Rejected(why) | Verdict::Unsupported(why) => why.reason,
        Verdict::Admitted { .. } | Verdict::Over => "runs".into(),
    };
    format!("{} {verdict}", desired.grant.pod.uid)
}

impl Manager {
    fn started(&mut self) -> Vec<String> {
        self.take_tasks().new_workers.iter().map(in_words).collect()
    }

    fn start(&mut self, pod: v1::Pod) -> Orders {
        self.on_api_change(Change::Applied(pod));
        self.take_tasks().new_workers.pop().unwrap()
    }
}

#[test]
fn after_a_restart_the_pods_that_run_are_admitted_before_any_newcomer() {
    let mut manager = manager();
    let adopted = with_status(pod("adopted", 2), json!({"startTime": "2026-01-01T00:00:00Z"}));
    manager.on_api_change(Change::Listed(vec![pod("new", 1), adopted]));
    assert_eq!(manager.started(), ["adopted runs", "new OutOfcpu"]);
}

#[test]
fn a_pod_frees_its_room_once_it_has_ended_was_deleted_or_is_missing_from_a_list() {
    let ended = with_status(pod("old", 2), json!({"phase": "Failed"}));
    for change in [Change::Applied(ended), Change::Deleted(pod("old", 2)), Change::Listed(Vec::new())] {
        let mut manager = manager();
        manager.start(pod("old", 2));
        assert_eq!(in_words(&manager.start(pod("early", 1))), "early OutOfcpu");
        manager.on_api_change(change);
        assert_eq!(in_words(&manager.start(pod("late", 2))), "late runs");
    }
}

#[test]
fn a_deletion_that_the_watch_missed_reaches_the_worker_with_the_next_list() {
    let mut manager = manager();
    let orders = manager.start(pod("old", 1));
    manager.on_api_change(Change::Listed(vec![pod("old", 1)]));
    assert_eq!((in_words(&orders).as_str(), manager.started().len()), ("old runs", 0));
    manager.on_api_change(Change::Listed(Vec::new()));
    assert_eq!(in_words(&orders), "old gone");
}

#[test]
fn a_worker_hears_of_each_version_of_its_pod_and_of_a_resize_that_gets_room() {
    let mut manager = manager();
    manager.start(pod("other", 1));
    let mut desired = manager.start(pod("growing", 1)).desired;
    let mut news_after = |change| {
        manager.on_api_change(change);
        manager.take_tasks();
        let desired = desired.borrow_and_update();
        let pending = desired.grant.pending_resize.as_ref().map(|why| why.reason.clone());
        desired.has_changed().then(|| (desired.grant.amount("cpu").units(), pending))
    };
    assert_eq!(
        news_after(Change::Applied(with_status(pod("growing", 1), json!({"phase": "Running"})))),
        Some((1, None))
    );
    assert_eq!(news_after(Change::Applied(pod("growing", 2))), Some((1, Some("Deferred".into()))));
    assert_eq!(news_after(Change::Applied(pod("other", 1))), None);
    assert_eq!(news_after(Change::Deleted(pod("other", 1))), Some((2, None)));
}

#[test]
fn what_runs_is_an_orphan_only_once_its_source_has_been_read() {
    let mut manager = manager();
    manager.on_relist(&runtime_pods("left", PodSource::Api, 1));
    assert_eq!(manager.started(), [""; 0]);
    manager.on_api_change(Change::Listed(Vec::new()));
    manager.on_relist(&runtime_pods("left", PodSource::Api, 1));
    assert_eq!(manager.started(), ["left gone"]);
}

#[test]
fn a_manifest_that_cannot_be_read_spares_a_static_pod_and_its_mirror() {
    let mut manager = manager();
    manager.on_api_change(Change::Listed(vec![mirror()]));
    manager.on_relist(&runtime_pods("old", PodSource::File, 1));
    let Tasks { new_workers, stale_mirrors } = manager.take_tasks();
    assert_eq!((new_workers.len(), stale_mirrors.len()), (0, 0));

    manager.on_manifests(manifests(&[], true));
    manager.on_relist(&runtime_pods("old", PodSource::File, 1));
    assert_eq!(manager.started(), ["old gone"]);
    manager.on_worker_end("old");
    assert_eq!(manager.take_tasks().stale_mirrors.len(), 1);
}

#[test]
fn an_edited_static_pod_waits_for_its_forerunner_also_if_that_is_from_before_a_restart() {
    let mut manager = manager();
    manager.on_manifests(manifests(&["second"], true));
    manager.on_relist(&runtime_pods("first", PodSource::File, 1));
    assert_eq!(manager.started(), ["first gone"]);
    manager.on_worker_end("first");
    let second = manager.take_tasks().new_workers.pop().unwrap();
    assert_eq!(in_words(&second), "second runs");

    manager.on_manifests(manifests(&["third"], true));
    manager.on_relist(&HashMap::new());
    assert_eq!((in_words(&second).as_str(), manager.started().len()), ("second gone", 0));
    manager.on_worker_end("second");
    assert_eq!(manager.started(), ["third runs"]);
}

#[test]
fn no_static_pod_starts_while_the_runtime_cannot_be_listed() {
    let mut manager = manager();
    manager.start(pod("other", 0));
    manager.on_manifests(manifests(&["new"], true));
    manager.on_failed_relist();
    manager.on_worker_end("other");
    assert_eq!(manager.started(), [""; 0]);
    manager.on_relist(&HashMap::new());
    assert_eq!(manager.started(), ["new runs"]);
}

#[test]
fn a_relist_wakes_a_worker_only_if_its_containers_have_changed() {
    let mut manager = manager();
    let wake = manager.start(pod("web", 1)).wake;
    let woken = [1, 1, 2].map(|fingerprint| {
        manager.on_relist(&runtime_pods("web", PodSource::Api, fingerprint));
        wake.notified().now_or_never().is_some()
    });
    assert_eq!(woken, [true, false, true]);
}

#[test]
fn a_resize_does_not_take_the_room_of_a_pod_that_comes_in_the_same_list() {
    let started = |cpu| with_status(pod("growing", cpu), json!({"startTime": "2026-01-01T00:00:00Z"}));
    let mut manager = manager();
    let growing = manager.start(started(1));
    manager.on_api_change(Change::Listed(vec![started(2), pod("new", 1)]));
    assert_eq!(manager.started(), ["new runs"]);
    assert!(growing.desired.borrow().grant.pending_resize.is_some());
}

#[test]
fn the_device_of_a_pod_that_was_deleted_while_the_agent_was_away_goes_to_its_replacement() {
    let asking =
        |uid| api_pod(uid, json!({"containers": [{"name": "c", "resources": {"limits": {"a.test/gpu": "1"}}}]}));
    let with_device = || {
        let (mut manager, device) = (manager(), Device { is_healthy: true, ..Device::default() });
        manager
            .allocator
            .set_extended_resources([].into(), [("a.test/gpu".into(), [("0".into(), device)].into())].into());
        manager.on_manifests(manifests(&[], true));
        manager
    };
    let (mut earlier, mut later) = (with_device(), with_device());
    earlier.on_api_change(Change::Listed(vec![asking("old")]));
    later.allocator.recall(earlier.allocator.assignments());
    later.on_api_change(Change::Listed(vec![asking("new")]));
    assert_eq!(Vec::from_iter(later.allocator.assignments().into_keys()), ["new"]);
}

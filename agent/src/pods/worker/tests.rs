use std::time::Duration;

use k8s_openapi::api::core::v1::{self, PodStatus};
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;
use tonic::Code;

use super::*;
use crate::allocation::Circumstances;
use crate::containers;
use crate::pod::{EVICTED, PodSource};
use crate::pod_cache::PodCache;
use crate::pods::PodHandle;
use crate::testing::{TestNode, a_moment, api_pod, isolated, until};

const STARTS: [&str; 3] = ["RunPodSandbox", "CreateContainer", "StartContainer"];

/// A worker, with the manager's end of its orders. To drop it is to stop the agent.
struct Running {
    desired: watch::Sender<Desired>,
    handle: PodHandle,
    cache: PodCache,
    task: AbortOnDropHandle<String>,
}

fn pod(policy: &str, mut container: Value) -> v1::Pod {
    (container["name"], container["image"]) = ("c".into(), "i".into());
    api_pod("web", json!({"restartPolicy": policy, "containers": [container]}))
}

impl Running {
    fn start(node: &TestNode, pod: v1::Pod) -> Self {
        let services = watch::channel(containers::only_api_service()).1;
        let workers = node.plumbing().worker_deps(Default::default(), services).unwrap();
        let (allocator, cache) = (&workers.executor.allocator, workers.status.cache.clone());
        let (grant, admission) = allocator.admit(Arc::new(Pod::new(pod, PodSource::Api)), &Circumstances::default());
        let (desired, progress) = (watch::Sender::new(Desired::present(grant)), watch::Sender::new(Progress::Running));
        let handle = PodHandle::new(desired.clone(), progress.subscribe());
        let api_pod = watch::channel(ApiPod::Unknown).1;
        let orders = Orders {
            desired: desired.subscribe(),
            api_pod,
            wake: Arc::default(),
            last_seen: LastSeen::default(),
            admission,
            progress,
        };
        Self { desired, handle, cache, task: AbortOnDropHandle::new(tokio::spawn(run(workers, orders))) }
    }

    fn status(&self) -> Value {
        json!(self.cache.get("web").map(|view| PodStatus::clone(&view.status)))
    }

    fn container(&self) -> Value {
        self.status()["containerStatuses"][0].clone()
    }

    async fn until_ready(&self) {
        until(|| self.container()["ready"] == true).await;
    }

    /// Stops the agent, and gives the pod with the status that the API server then has.
    fn stop(self, pod: &v1::Pod) -> v1::Pod {
        v1::Pod { status: serde_json::from_value(self.status()).unwrap(), ..pod.clone() }
    }

    fn delete(&self) {
        self.desired.send_modify(|desired| desired.is_removed = true);
    }

    async fn assert_leaves_nothing(self, node: &TestNode) {
        self.task.await.unwrap();
        let contents = node.runtime.contents();
        assert_eq!((contents.sandboxes.len(), contents.containers.len()), (0, 0));
        assert!(!self.handle.pod().directory().exists());
    }
}

#[test]
fn a_deletion_cuts_a_pull_short() {
    isolated(async {
        let node = TestNode::new();
        node.runtime.calls.hold("PullImage");
        let worker = Running::start(&node, pod("Always", json!({"imagePullPolicy": "Always"})));
        node.runtime.calls.until("PullImage", 1).await;
        worker.delete();
        worker.assert_leaves_nothing(&node).await;
        assert_eq!(node.runtime.calls.count("CreateContainer"), 0);
    });
}

#[test]
fn a_deletion_waits_for_a_start_that_is_under_way_and_then_undoes_it() {
    isolated(async {
        let node = TestNode::new();
        for method in ["RunPodSandbox", "StartContainer"] {
            node.runtime.calls.hold(method);
            let worker = Running::start(&node, pod("Always", json!({})));
            node.runtime.calls.until(method, 1).await;
            worker.delete();
            a_moment().await;
            assert_eq!(worker.handle.progress(), Progress::Running, "{method}");
            node.runtime.calls.release(method);
            worker.assert_leaves_nothing(&node).await;
        }
        assert_eq!(node.runtime.contents().stop_timeouts.len(), 1);
    });
}

#[test]
fn each_step_of_a_start_is_tried_again_until_the_container_runs_once() {
    isolated(async {
        let node = TestNode::new();
        for method in ["ListContainers", "RunPodSandbox", "ImageStatus", "CreateContainer"] {
            node.runtime.calls.fail(method, &[Code::Unavailable, Code::Internal]);
        }
        let worker = Running::start(&node, pod("Never", json!({})));
        until(|| worker.container()["state"]["waiting"]["reason"] == "CreateContainerError").await;
        worker.until_ready().await;
        assert_eq!(STARTS.map(|method| node.runtime.calls.count(method)), [3, 3, 1]);
        assert_eq!(worker.container()["restartCount"], 0);
    });
}

#[test]
fn each_step_of_a_removal_is_tried_again() {
    isolated(async {
        let node = TestNode::new();
        let worker = Running::start(&node, pod("Always", json!({})));
        worker.until_ready().await;
        for method in ["StopContainer", "StopPodSandbox", "RemoveContainer", "RemovePodSandbox"] {
            node.runtime.calls.fail(method, &[Code::Internal]);
        }
        worker.delete();
        worker.assert_leaves_nothing(&node).await;
    });
}

#[test]
fn an_eviction_shortens_a_stop_and_does_not_run_its_hook_again() {
    isolated(async {
        let (node, hook) = (TestNode::new(), json!({"preStop": {"exec": {"command": ["true"]}}}));
        let worker = Running::start(&node, pod("Always", json!({"lifecycle": hook})));
        worker.until_ready().await;
        node.runtime.calls.hold("StopContainer");
        let eviction = Eviction::for_room(Failure::new(EVICTED, ""));
        worker.handle.evict(eviction.clone());
        node.runtime.calls.until("StopContainer", 1).await;
        worker.handle.evict(Eviction { grace_override: Some(Duration::from_secs(1)), ..eviction });
        node.runtime.calls.until("StopContainer", 2).await;
        node.runtime.calls.release("StopContainer");

        worker.handle.reach(Progress::Removed).await;
        assert!(node.runtime.contents().stop_timeouts.contains(&2));
        assert_eq!(node.runtime.calls.count("ExecSync"), 1);
        assert_eq!([&worker.status()["phase"], &worker.status()["reason"]], ["Failed", EVICTED]);
    });
}

#[test]
fn a_container_whose_post_start_hook_fails_is_stopped_and_never_shown_as_running() {
    isolated(async {
        let (node, hook) = (TestNode::new(), json!({"postStart": {"exec": {"command": ["false"]}}}));
        node.runtime.calls.hold("StopContainer");
        let worker = Running::start(&node, pod("Never", json!({"lifecycle": hook})));
        node.runtime.calls.until("StopContainer", 1).await;
        assert_eq!(worker.container()["state"]["waiting"]["reason"], "PostStartHookError");
        node.runtime.calls.release("StopContainer");
        worker.handle.reach(Progress::Terminated).await;
        assert_eq!(worker.status()["phase"], "Failed");
    });
}

#[test]
fn after_a_restart_what_runs_is_adopted_with_the_same_status() {
    isolated(async {
        let (node, pod) = (TestNode::new(), pod("Always", json!({})));
        let worker = Running::start(&node, pod.clone());
        worker.until_ready().await;
        let mut reported = worker.stop(&pod);
        reported.status.as_mut().unwrap().start_time = serde_json::from_value("2020-01-01T00:00:00Z".into()).unwrap();
        let before = json!(reported.status);

        let worker = Running::start(&node, reported);
        worker.until_ready().await;
        a_moment().await;
        assert_eq!(worker.status(), before);
        assert_eq!(node.runtime.calls.of(&STARTS), STARTS);
    });
}

#[test]
fn a_container_that_ended_or_vanished_while_the_agent_was_away_does_not_run_twice() {
    isolated(async {
        let (node, pod) = (TestNode::new(), pod("Never", json!({})));
        for (has_vanished, phase, code) in [(false, "Succeeded", 0), (true, "Failed", 137)] {
            let worker = Running::start(&node, pod.clone());
            worker.until_ready().await;
            let (reported, starts) = (worker.stop(&pod), node.runtime.calls.of(&STARTS));
            let id = node.runtime.contents().containers[0].0.id.clone();
            node.runtime.contents().exit(&id, 0);
            node.runtime.contents().containers.retain(|_| !has_vanished);

            let worker = Running::start(&node, reported);
            worker.handle.reach(Progress::Terminated).await;
            assert_eq!(worker.status()["phase"], phase);
            assert_eq!(worker.container()["state"]["terminated"]["exitCode"], code);
            assert_eq!(node.runtime.calls.of(&STARTS), starts);
            worker.delete();
            worker.assert_leaves_nothing(&node).await;
        }
    });
}

#[test]
fn a_label_that_the_watch_has_yet_to_show_does_not_get_a_pod_rejected() {
    isolated(async {
        let (node, mut pod) = (TestNode::new(), pod("Always", json!({})));
        pod.spec.as_mut().unwrap().node_selector = Some([("disk".into(), "ssd".into())].into());
        node.api_server.put("nodes/n", json!({}));
        let worker = Running::start(&node, pod.clone());
        node.api_server.until_event("NodeAffinity: Pod was rejected").await;
        assert_eq!(worker.status()["phase"], "Failed");

        node.api_server.put("nodes/n", json!({"metadata": {"labels": {"disk": "ssd"}}}));
        Running::start(&node, pod).until_ready().await;
    });
}

//! Changes to a running pod: the sizes of several containers at once, and its deadline.

use serde_json::{Value, json};

use super::{await_phase, container, pod_of, status_of, text};
use crate::harness::{KUBECTL, Namespace, eventually, shared};
use crate::pressure::condition;
use crate::resources::{Limits, limits};

const NAMES: [&str; 3] = ["a", "b", "c"];

fn guaranteed((cpu, mebibytes): (u64, u64)) -> Value {
    let amounts = json!({ "cpu": format!("{cpu}m"), "memory": format!("{mebibytes}Mi") });
    json!({ "requests": amounts, "limits": amounts })
}

fn containers(sizes: &[Value; 3]) -> Vec<Value> {
    NAMES.iter().zip(sizes).map(|(name, size)| container(name, "sleep 600", json!({ "resources": size }))).collect()
}

fn patch(namespace: &Namespace, pod: &str, sizes: &[Value; 3]) {
    let each: Value = NAMES.iter().zip(sizes).map(|(name, size)| json!({ "name": name, "resources": size })).collect();
    let patch = json!({ "spec": { "containers": each } });
    namespace.kubectl(&format!("patch pod {pod} --subresource resize -p '{patch}'"));
}

fn is_observed(pod: &Value) -> bool {
    pod["status"]["observedGeneration"] == pod["metadata"]["generation"]
}

/// Waits until the status has these sizes and the cgroups these limits, and asserts that nothing was restarted.
#[track_caller]
fn await_sizes(namespace: &Namespace, name: &str, sizes: &[Value; 3], wanted: &[Limits; 3]) -> Value {
    let pod = namespace.wait(&format!("pod/{name}"), |pod| {
        let is_settled = ["PodResizePending", "PodResizeInProgress"].iter().all(|kind| condition(pod, kind).is_null());
        let has_sizes = NAMES.iter().zip(sizes).all(|(name, size)| status_of(pod, name)["resources"] == *size);
        is_settled && has_sizes && is_observed(pod)
    });
    let statuses = NAMES.map(|name| status_of(&pod, name));
    assert!(statuses.iter().all(|status| status["restartCount"] == 0), "{pod}");
    let ids = statuses.map(|status| text(&status["containerID"]).trim_start_matches("containerd://"));
    let found = || ids.map(|id| limits(&shared().near, &pod, id));
    eventually("the containers have their limits", found, |found| found == wanted);
    pod
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn containers_are_resized_together_and_each_generation_is_observed() {
    let (shared, namespace) = (shared(), shared().namespace("generations"));
    let always = json!({ "restartPolicy": "Always" });
    let small = |request: &str, limit: &str| json!({ "requests": { "cpu": request }, "limits": { "cpu": limit } });
    let at_first = [json!({}), json!({ "requests": { "cpu": "20m" } }), small("2m", "100m")];
    namespace.start(&pod_of("uneven", &containers(&at_first)).spec(always.clone()));
    namespace.running(&pod_of("even", &containers(&[(80, 32); 3].map(guaranteed))).spec(always));

    // The pod as a whole grows, then shrinks, and then changes in both directions. The last change is a replacement.
    let rounds = [
        [(100, 40), (100, 40), (70, 28)],
        [(110, 44), (60, 28), (50, 24)],
        [(120, 44), (50, 36), (60, 32)],
        [(60, 32), (60, 32), (60, 32)],
    ];
    for (index, round) in rounds.into_iter().enumerate() {
        let sizes = round.map(guaranteed);
        if index + 1 < rounds.len() {
            patch(&namespace, "even", &sizes);
        } else {
            let mut whole = namespace.get("pod/even");
            whole["metadata"]["resourceVersion"] = Value::Null;
            for (position, size) in sizes.iter().enumerate() {
                whole["spec"]["containers"][position]["resources"] = size.clone();
            }
            let replace = format!("{KUBECTL} replace --raw /api/v1/namespaces/generations/pods/even/resize -f -");
            shared.cluster.control.feed(&replace, &whole.to_string()).success();
        }
        let wanted = round.map(|(cpu, mebibytes)| Limits { cpu: Some(cpu), memory: Some(mebibytes << 20) });
        let pod = await_sizes(&namespace, "even", &sizes, &wanted);
        assert_eq!(pod["metadata"]["generation"], index + 2);
        let (cpu, mebibytes) = round.iter().fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
        let sum = Limits { cpu: Some(cpu), memory: Some(mebibytes << 20) };
        eventually("the pod has the sum", || limits(&shared.near, &pod, ""), |found| *found == sum);
    }

    // Requests and limits are added. The kernel cannot tell the last container's two sizes apart.
    await_phase(&namespace, "uneven", "Running");
    for last in [small("2m", "10m"), small("1m", "5m")] {
        let requests = json!({ "cpu": "20m", "memory": "16Mi" });
        let limited = json!({ "requests": requests, "limits": { "cpu": "100m", "memory": "32Mi" } });
        let sizes = [json!({ "requests": requests }), limited, last];
        patch(&namespace, "uneven", &sizes);
        let wanted = [(None, None), (Some(100), Some(32 << 20)), (Some(10), None)];
        await_sizes(&namespace, "uneven", &sizes, &wanted.map(|(cpu, memory)| Limits { cpu, memory }));
    }

    let shorten = |seconds: u32| {
        let patch = json!({ "spec": { "activeDeadlineSeconds": seconds } });
        namespace.kubectl(&format!("patch pod even -p '{patch}'"));
    };
    (5000..5010).rev().for_each(shorten);
    assert_eq!(namespace.wait("pod/even", is_observed)["metadata"]["generation"], 15);
    shorten(1);
    assert_eq!(await_phase(&namespace, "even", "Failed")["status"]["reason"], "DeadlineExceeded");
}

//! Requests and limits: the cgroups that they become, admission, and resizing in place.

use serde_json::{Value, json};

use crate::harness::{Host, Namespace, Pod, eventually, is_ready, shared};
use crate::pods::{container_id, main_container};
use crate::pressure::condition;

/// What a cgroup of either version says. `None` is no limit.
#[derive(Debug, PartialEq)]
pub struct Limits {
    /// In thousandths of a processor.
    pub cpu: Option<u64>,
    pub memory: Option<u64>,
}

/// A script that goes to the cgroup of a pod for one controller, under either version and driver.
fn enter(pod: &Value, controller: &str) -> String {
    let uid = pod["metadata"]["uid"].as_str().expect("a uid").replace('-', "?");
    format!(
        "cd /sys/fs/cgroup; [[ -e cgroup.controllers ]] || cd {controller}; found=$(find . -name '*pod{uid}*' -prune)"
    )
}

/// Those of a pod's cgroup, or of the container in it whose id begins with `container`.
#[track_caller]
pub fn limits(host: &Host, pod: &Value, container: &str) -> Limits {
    let below = if container.is_empty() { String::new() } else { format!("/*{container}*") };
    let read = |controller, files: &str| {
        let text =
            host.sh(&format!("{}; cd ${{found:?}}{below}; cat {files} 2>/dev/null || true", enter(pod, controller)));
        text.split_whitespace().next().expect("a limit").parse::<u64>().ok().filter(|&number| number < 1 << 60)
    };
    Limits {
        cpu: read("cpu", "cpu.max cpu.cfs_quota_us").map(|quota| quota / 100),
        memory: read("memory", "memory.max memory.limit_in_bytes"),
    }
}

fn sized(cpu: u64, mebibytes: u64) -> Value {
    let amounts = json!({"cpu": format!("{cpu}m"), "memory": format!("{mebibytes}Mi")});
    json!({"requests": amounts, "limits": amounts})
}

fn resize(namespace: &Namespace, pod: &str, resources: &Value) {
    let patch = json!({"spec": {"containers": [{"name": "main", "resources": resources}]}});
    namespace.kubectl(&format!("patch pod {pod} --subresource resize -p '{patch}'"));
}

/// Runs a pod of each class on `host`, resizes one, and sees their cgroups go with them.
pub fn exercise_cgroups(namespace: &Namespace, host: &Host) {
    let classes = [
        ("Guaranteed", sized(100, 32), "kubepods/pod"),
        ("Burstable", json!({"requests": {"cpu": "100m"}}), "kubepods/burstable/pod"),
        ("BestEffort", json!({}), "kubepods/besteffort/pod"),
    ];
    let mut pods = Vec::new();
    for (class, resources, place) in classes {
        let name = class.to_lowercase();
        let pod = Pod::new(&name, "sleep 3600").on(&host.name).spec(json!({"restartPolicy": "Always"}));
        assert_eq!(namespace.running(&pod.container(json!({"resources": resources})))["qosClass"], class);
        let pod = namespace.get(&format!("pod/{name}"));
        let found = host.sh(&format!("{}; echo $found | sed 's/.slice//g; s|/[a-z-]*-|/|g'", enter(&pod, "memory")));
        assert!(found.starts_with(&format!("./{place}")), "{found}");
        pods.push(pod);
    }
    assert_eq!(limits(host, &pods[1], ""), Limits { cpu: None, memory: None });

    let id = container_id(&pods[0]);
    for (cpu, mebibytes) in [(100, 32), (300, 64), (50, 24)] {
        resize(namespace, "guaranteed", &sized(cpu, mebibytes));
        let is_done = |pod: &Value| {
            main_container(pod)["resources"] == sized(cpu, mebibytes) && condition(pod, "PodResizeInProgress").is_null()
        };
        let pod = namespace.wait("pod/guaranteed", is_done);
        assert_eq!(main_container(&pod)["restartCount"], 0);
        let wanted = Limits { cpu: Some(cpu), memory: Some(mebibytes << 20) };
        eventually(
            "both have their limits",
            || ["", id].map(|part| limits(host, &pod, part)),
            |both| both.iter().all(|it| *it == wanted),
        );
    }
    if host.has("/run/systemd/system") {
        host.sh("systemctl daemon-reload");
        assert_eq!(limits(host, &pods[0], ""), Limits { cpu: Some(50), memory: Some(24 << 20) });
    }

    let greedy = Pod::new("greedy", "x=$(yes | head -c 100000000)")
        .on(&host.name)
        .container(json!({"resources": sized(500, 24)}));
    assert_eq!(namespace.ended(&greedy)["containerStatuses"][0]["state"]["terminated"]["exitCode"], 137);
    namespace.kubectl("delete pods guaranteed burstable besteffort");
    for pod in &pods {
        let uid = pod["metadata"]["uid"].as_str().expect("a uid").replace('-', "?");
        host.until(&format!("[[ -z $(find /sys/fs/cgroup /run/systemd -name '*pod{uid}*' 2>/dev/null) ]]"));
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn each_pod_has_a_cgroup_that_follows_its_size() {
    let shared = shared();
    let namespace = shared.namespace("cgroups");
    exercise_cgroups(&namespace, &shared.near);

    let whole = Pod::new("whole", "sleep 600").on("w1").spec(json!({"resources": sized(200, 48)}));
    assert_eq!(namespace.running(&whole)["qosClass"], "Guaranteed");
    assert_eq!(
        limits(&shared.near, &namespace.get("pod/whole"), ""),
        Limits { cpu: Some(200), memory: Some(48 << 20) }
    );
    assert_eq!(namespace.output(&Pod::new("score", "cat /proc/self/oom_score_adj").on("w1")), "1000");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_resize_waits_for_room_and_restarts_only_if_asked_to() {
    let shared = shared();
    let namespace = shared.namespace("resizing");
    let allocatable =
        shared.cluster.get("node/w1")["status"]["allocatable"]["memory"].as_str().map(String::from).expect("memory");
    let bytes = allocatable
        .strip_suffix("Ki")
        .map_or(allocatable.parse(), |kibibytes| kibibytes.parse::<u64>().map(|it| it << 10));
    let share =
        |percent: u64| json!({"requests": {"memory": (bytes.clone().expect("a number") / 100 * percent).to_string()}});
    let lasting = |name, script, resources| {
        Pod::new(name, script)
            .on("w1")
            .spec(json!({"restartPolicy": "Always"}))
            .container(json!({"resources": resources}))
    };
    let is_pending = |reason: &'static str| move |pod: &Value| condition(pod, "PodResizePending")["reason"] == reason;

    let small =
        namespace.running(&lasting("small", "sleep 600", share(1)))["containerStatuses"][0]["allocatedResources"]
            .take();
    namespace.running(&lasting("large", "sleep 600", share(60)));
    let rejected = namespace.ended(&Pod::new("rejected", "true").on("w1").container(json!({"resources": share(60)})));
    assert_eq!(rejected["reason"], "OutOfmemory");
    resize(&namespace, "small", &share(200));
    namespace.wait("pod/small", is_pending("Infeasible"));
    resize(&namespace, "small", &share(60));
    assert_eq!(main_container(&namespace.wait("pod/small", is_pending("Deferred")))["allocatedResources"], small);
    namespace.kubectl("delete pod/large");
    namespace.wait("pod/small", |pod| {
        condition(pod, "PodResizePending").is_null() && main_container(pod)["allocatedResources"] != small
    });
    namespace.events("small", &["ResizeCompleted: Pod resize completed"]);

    let policy = json!({"resizePolicy": [{"resourceName": "memory", "restartPolicy": "RestartContainer"}]});
    namespace.running(&lasting("restarted", "sleep 600", sized(50, 32)).container(policy));
    resize(&namespace, "restarted", &sized(50, 48));
    namespace.wait("pod/restarted", |pod| {
        is_ready(pod) && main_container(pod)["restartCount"] == 1 && main_container(pod)["resources"] == sized(50, 48)
    });

    let filled = json!({"readinessProbe": {"exec": {"command": ["test", "-e", "/tmp/full"]}, "periodSeconds": 1, "timeoutSeconds": 30}});
    namespace.running(
        &lasting("full", "head -c 40000000 /dev/zero > /dev/shm/a; touch /tmp/full; sleep 600", sized(500, 96))
            .container(filled),
    );
    resize(&namespace, "full", &sized(500, 24));
    let stuck = namespace.wait("pod/full", |pod| condition(pod, "PodResizeInProgress")["reason"] == "Error");
    assert_eq!(
        (&main_container(&stuck)["restartCount"], &main_container(&stuck)["resources"]["limits"]["memory"]),
        (&json!(0), &json!("96Mi"))
    );
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_pod_that_writes_past_its_storage_limit_is_evicted() {
    let namespace = shared().namespace("storage-limit");
    let limited = json!({"resources": {"limits": {"ephemeral-storage": "4Mi"}}});
    let writing = |name, bytes: u32| Pod::new(name, &format!("head -c {bytes} /dev/zero > /tmp/a; sleep 600")).on("w1");
    namespace.running(&writing("modest", 1_000_000).container(limited.clone()));
    let status = namespace.ended(&writing("greedy", 9_000_000).container(limited));
    assert!(
        status["reason"] == "Evicted" && status["message"].to_string().contains("limit of containers 4Mi"),
        "{status}"
    );
    assert!(is_ready(&namespace.get("pod/modest")));
}

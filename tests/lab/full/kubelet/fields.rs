//! The fields of a pod that need a feature gate or a recent runtime, and the order of a pod's start and status.

use serde_json::{Value, json};

use super::{IMAGE, init, modern};
use crate::full::worker::Worker;
use crate::harness::Trait;
use crate::pressure::condition;
use crate::volumes::{await_event, mounts};

fn strict_groups() -> Value {
    json!({"securityContext": {"runAsUser": 7, "runAsGroup": 8, "supplementalGroups": [9], "supplementalGroupsPolicy": "Strict"}})
}

/// It has /srv/outer at /v, read-only, and says whether it can write to the mount inside that.
fn reader(worker: &Worker, name: &str, recursion: &str) -> crate::harness::Pod {
    worker.host.sh("mkdir -p /srv/outer/inner; mountpoint -q /srv/outer/inner || mount -t tmpfs none /srv/outer/inner");
    let pod = worker.pod(name, "touch /v/inner/file 2>/dev/null && echo writable || echo read-only");
    let mount = json!({"name": "v", "mountPath": "/v", "readOnly": true, "recursiveReadOnly": recursion});
    pod.volume("v", json!({"hostPath": {"path": "/srv/outer"}})).container(mounts(json!([mount])))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_the_runtime_can_do_is_on_the_node_and_is_used() {
    let worker = modern("able");
    let status = worker.status(|status| status["runtimeHandlers"].is_array());
    assert_eq!(status["features"], json!({"supplementalGroupsPolicy": true}));
    assert_eq!(status["runtimeHandlers"][0]["features"]["recursiveReadOnlyMounts"], true);
    let strict = worker.namespace.running(&worker.pod("strict", "sleep 600").spec(strict_groups()));
    assert_eq!(
        strict["containerStatuses"][0]["user"],
        json!({"linux": {"uid": 7, "gid": 8, "supplementalGroups": [8, 9]}})
    );
    for (name, recursion, seen, shown) in [
        ("sure", "Enabled", "read-only", "Enabled"),
        ("maybe", "IfPossible", "read-only", "Enabled"),
        ("no", "Disabled", "writable", "Disabled"),
    ] {
        let status = worker.namespace.ended(&reader(&worker, name, recursion));
        assert_eq!(status["containerStatuses"][0]["volumeMounts"][0]["recursiveReadOnly"], shown);
        assert_eq!(worker.namespace.kubectl(&format!("logs {name}")), seen);
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_the_runtime_cannot_do_is_not_done_without() {
    let worker = Worker::join(Worker::boot("unable", &[Trait::Containerd1]), "");
    let strict = worker.pod("strict", "true").spec(strict_groups());
    worker.assert_rejects(&strict, "SupplementalGroupsPolicyNotSupported", "Strict is not supported in this node");
    worker.assert_waits(
        "sure",
        &reader(&worker, "sure", "Enabled"),
        "CreateContainerConfigError",
        "not supported by the runtime",
    );
    assert_eq!(worker.namespace.output(&reader(&worker, "maybe", "IfPossible")), "writable");
    worker.namespace.start(&worker.pod("mapped", "true").spec(json!({"hostUsers": false})));
    await_event(&worker.namespace, "mapped", "FailedCreatePodSandBox", "does not support user namespaces");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_container_restarts_by_its_own_policy_and_rules_and_takes_variables_from_a_file() {
    let worker = modern("rules");
    let (namespace, scratch) = (&worker.namespace, json!({"emptyDir": {}}));
    let rules = |operator, code| {
        let rule = json!({"action": "Restart", "exitCodes": {"operator": operator, "values": [code]}});
        json!({"restartPolicy": "Never", "restartPolicyRules": [rule], "volumeMounts": [{"name": "v", "mountPath": "/v"}]})
    };
    let twice = |first, second| format!("f=/v/$0-{first}; [ -e $f ] && exit {second}; touch $f; exit {first}");
    let first = json!({"initContainers": [init("first", &twice(5, 0), rules("NotIn", 1))]});
    let status = namespace
        .ended(&worker.pod("ruled", &twice(42, 3)).volume("v", scratch.clone()).container(rules("In", 42)).spec(first));
    let (first, main) = (&status["initContainerStatuses"][0], &status["containerStatuses"][0]);
    let seen =
        json!([status["phase"], first["restartCount"], main["restartCount"], main["state"]["terminated"]["exitCode"]]);
    assert_eq!(seen, json!(["Failed", 1, 1, 3]));
    let once = worker
        .pod("once", "true")
        .container(json!({"restartPolicy": "Never"}))
        .spec(json!({"restartPolicy": "Always"}));
    assert_eq!(namespace.ended(&once)["phase"], "Succeeded");
    namespace.start(&worker.pod("again", "true").container(json!({"restartPolicy": "Always"})));
    namespace.wait("pod/again", |pod| pod["status"]["containerStatuses"][0]["restartCount"].as_u64() > Some(0));
    let doomed = json!({"restartPolicy": "Always", "initContainers": [init("first", "false", json!({"restartPolicy": "Never"}))]});
    assert_eq!(namespace.ended(&worker.pod("doomed", "true").spec(doomed))["phase"], "Failed");

    let from_file = |name, script, key, optional| {
        let source = json!({"fileKeyRef": {"volumeName": "v", "path": "d/env", "key": key, "optional": optional}});
        let writer = init("writer", script, mounts(json!([{"name": "v", "mountPath": "/v"}])));
        let pod = worker.pod(name, "echo ${X-unset}").container(json!({"env": [{"name": "X", "valueFrom": source}]}));
        pod.spec(json!({"initContainers": [writer], "volumes": [{"name": "v", "emptyDir": {}}]}))
    };
    let write = r"mkdir /v/d; printf '# note\r\nA=one two\r\n' >/v/d/env";
    assert_eq!(namespace.output(&from_file("found", write, "A", false)), "one two");
    assert_eq!(namespace.output(&from_file("optional", write, "B", true)), "unset");
    worker.assert_waits(
        "missing",
        &from_file("missing", write, "B", false),
        "CreateContainerConfigError",
        "\"B\" not found",
    );
    worker.assert_waits(
        "no-file",
        &from_file("no-file", "true", "A", false),
        "CreateContainerConfigError",
        "couldn't parse env file",
    );
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_sandbox_waits_for_its_volumes_and_the_node_tells_what_happens_to_it() {
    let worker = Worker::new("order");
    let annotations =
        json!({"downwardAPI": {"items": [{"path": "all", "fieldRef": {"fieldPath": "metadata.annotations"}}]}});
    let limit = json!([{"name": "LIMIT", "valueFrom": {"resourceFieldRef": {"resource": "limits.memory"}}}]);
    let script = "echo $LIMIT $(cut -d= -f1 /own/all) $(grep source /own/all | cut -d= -f2); sleep 600";
    let at = json!([{"name": "late", "mountPath": "/late"}, {"name": "own", "mountPath": "/own"}]);
    let main =
        json!({"name": "main", "image": IMAGE, "command": ["sh", "-c", script], "env": limit, "volumeMounts": at});
    let pod = worker.pod("p", "").volume("late", json!({"configMap": {"name": "late"}})).volume("own", annotations);
    let containers = [main, init("another", "sleep 600", json!({}))];
    worker.namespace.start(&pod.spec(json!({"containers": containers, "resources": {"limits": {"memory": "64Mi"}}})));
    await_event(&worker.namespace, "p", "FailedMount", "not found");
    let pod = worker.namespace.wait("pod/p", |pod| pod["status"]["containerStatuses"].is_array());
    assert_eq!(
        json!([pod["status"]["podIP"], condition(&pod, "PodReadyToStartContainers")["status"]]),
        json!([null, "False"])
    );
    assert_eq!(pod["status"]["containerStatuses"][0]["name"], "another");
    worker.namespace.kubectl("create configmap late");
    crate::volumes::await_log(
        &worker.namespace,
        "p",
        "67108864 kubernetes.io/config.seen kubernetes.io/config.source \"api\"",
    );

    let await_reasons = |wanted: &[&str]| {
        let told =
            || worker.cluster.kubectl("get events --field-selector involvedObject.name=order -o jsonpath={..reason}");
        crate::harness::eventually("the node has its events", told, |told| wanted.iter().all(|it| told.contains(it)));
    };
    worker.cluster.kubectl("cordon order");
    await_reasons(&["Starting", "NodeAllocatableEnforced", "NodeNotSchedulable"]);
    worker.reboot();
    await_reasons(&["Rebooted"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_host_name_can_be_overridden_and_hooks_and_probes_put_up_with_an_odd_server() {
    let worker = modern("odd");
    for (name, mut spec) in
        [("alone", json!({})), ("named", json!({"hostname": "h"})), ("below", json!({"subdomain": "s"}))]
    {
        spec["hostnameOverride"] = "over.example.test".into();
        assert_eq!(worker.namespace.output(&worker.pod(name, "hostname").spec(spec)), "over.example.test");
    }

    // It answers the first bytes, as most servers do, and sends its callers elsewhere.
    let answer = r"printf 'HTTP/1.0 302 Found\r\nLocation: http://elsewhere.invalid/\r\nContent-Length: 0\r\n\r\n'";
    let serve = format!(
        "cat >/tmp/answer <<'END'\ndd bs=9999 count=1 &>/dev/null; {answer}; timeout 1 cat >/dev/null\nEND\nexec nc -ll -p 80 -e sh /tmp/answer"
    );
    let probe = json!({"httpGet": {"port": 80}, "periodSeconds": 1, "timeoutSeconds": 10, "failureThreshold": 60});
    let server = init("server", &serve, json!({"restartPolicy": "Always", "startupProbe": probe}));
    let hook = json!({"lifecycle": {"postStart": {"httpGet": {"port": 80, "scheme": "HTTPS"}}}});
    worker
        .namespace
        .running(&worker.pod("hooked", "sleep 600").container(hook).spec(json!({"initContainers": [server]})));
    await_event(&worker.namespace, "hooked", "ProbeWarning", "Probe terminated redirects");
}

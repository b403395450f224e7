//! What the agent does with ordinary pods.

use serde_json::{Value, json};

use crate::harness::{Pod, is_ready, shared};

pub fn main_container(pod: &Value) -> &Value {
    &pod["status"]["containerStatuses"][0]
}

pub fn container_id(pod: &Value) -> &str {
    main_container(pod)["containerID"].as_str().expect("the container has an id").trim_start_matches("containerd://")
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_exit_code_decides_the_phase() {
    let namespace = shared().namespace("exit-code");
    for (code, phase, reason) in [(0, "Succeeded", "Completed"), (3, "Failed", "Error")] {
        let status = namespace.ended(&Pod::new(&format!("exit-{code}"), &format!("exit {code}")));
        let end = &status["containerStatuses"][0]["state"]["terminated"];
        assert_eq!(json!([status["phase"], end["exitCode"], end["reason"]]), json!([phase, code, reason]));
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_crashing_container_is_restarted_and_then_backs_off() {
    let namespace = shared().namespace("back-off");
    namespace.start(&Pod::new("p", "echo crashed; exit 1").spec(json!({ "restartPolicy": "Always" })));
    let pod = namespace.wait("pod/p", |pod| {
        let container = main_container(pod);
        container["state"]["waiting"]["reason"] == "CrashLoopBackOff" && container["restartCount"].as_u64() > Some(0)
    });
    assert_eq!(main_container(&pod)["lastState"]["terminated"]["exitCode"], 1);
    assert_eq!(namespace.kubectl("logs p"), "crashed");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn probes_decide_readiness_and_restarts() {
    let shared = shared();
    let namespace = shared.namespace("probes");
    let probe = |file| json!({ "exec": { "command": ["test", "-e", file] }, "periodSeconds": 1, "timeoutSeconds": 30 });
    let pod = Pod::new("p", "touch /switches/alive; sleep 600")
        .on("w1")
        .spec(json!({ "restartPolicy": "Always" }))
        .volume("switches", json!({ "hostPath": { "path": "/tmp/switches", "type": "Directory" } }))
        .container(json!({ "readinessProbe": probe("/switches/ready"), "livenessProbe": probe("/switches/alive") }));
    shared.near.sh("mkdir /tmp/switches");
    namespace.start(&pod);
    assert!(!is_ready(&namespace.wait("pod/p", |pod| pod["status"]["phase"] == "Running")));

    shared.near.sh("touch /tmp/switches/ready");
    namespace.wait("pod/p", is_ready);
    shared.near.sh("rm /tmp/switches/ready");
    assert_eq!(main_container(&namespace.wait("pod/p", |pod| !is_ready(pod)))["restartCount"], 0);
    shared.near.sh("rm /tmp/switches/alive");
    namespace.wait("pod/p", |pod| main_container(pod)["restartCount"] == 1);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_environment_comes_from_the_pod_its_objects_and_services() {
    let namespace = shared().namespace("environment");
    namespace.kubectl("create configmap settings --from-literal=MODE=fast");
    namespace.kubectl("create secret generic login --from-literal=password=sesame");
    let env = json!([
        { "name": "NODE", "valueFrom": { "fieldRef": { "fieldPath": "spec.nodeName" } } },
        { "name": "PASSWORD", "valueFrom": { "secretKeyRef": { "name": "login", "key": "password" } } },
        { "name": "EXPANDED", "value": "$(NODE)/$$(NODE)" },
    ]);
    let pod = Pod::new("p", "echo $NODE $PASSWORD $EXPANDED $MODE $KUBERNETES_SERVICE_HOST $HOSTNAME")
        .on("w1")
        .container(json!({ "env": env, "envFrom": [{ "configMapRef": { "name": "settings" } }] }));
    assert_eq!(namespace.output(&pod), "w1 sesame w1/$(NODE) fast 10.96.0.1 p");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn volumes_hold_what_they_should() {
    let shared = shared();
    let namespace = shared.namespace("volumes");
    namespace.kubectl("create configmap settings --from-literal=mode=fast");
    namespace.kubectl("create secret generic login --from-literal=password=sesame");
    let script = "echo $(cat /settings/mode) $(cat /login/password) $(stat -fc %T /login)
                  touch /login/new 2>/dev/null || echo read-only
                  touch /scratch/new && echo writable
                  cd /var/run/secrets/kubernetes.io/serviceaccount; cat namespace; cp token /host/";
    let pod = Pod::new("p", script)
        .on("w1")
        .volume("settings", json!({ "configMap": { "name": "settings" } }))
        .volume("login", json!({ "secret": { "secretName": "login" } }))
        .volume("scratch", json!({ "emptyDir": {} }))
        .volume("host", json!({ "hostPath": { "path": "/tmp/volumes", "type": "DirectoryOrCreate" } }));
    assert_eq!(namespace.output(&pod), "fast sesame tmpfs\nread-only\nwritable\nvolumes");

    let server = "--server https://172.30.0.1:6443 --certificate-authority /etc/kubernetes/pki/ca.crt";
    let whoami = format!("kubectl {server} --token $(cat /tmp/volumes/token) auth whoami");
    assert!(shared.near.sh(&whoami).contains("system:serviceaccount:volumes:default"));

    let directory = format!("/var/lib/kubelet/pods/{}", namespace.kubectl("get pod/p -o jsonpath={.metadata.uid}"));
    assert!(shared.near.has(&directory));
    namespace.kubectl("delete pod/p");
    shared.near.until(&format!("test ! -e {directory}"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_security_context_is_applied() {
    let namespace = shared().namespace("security");
    let script = "id -u; id -g; touch /tmp/new 2>/dev/null || echo read-only
                  awk '/^(CapBnd|NoNewPrivs|Seccomp):/ { print $2 }' /proc/self/status";
    let of_pod = json!({ "runAsUser": 1234, "runAsGroup": 5678, "seccompProfile": { "type": "RuntimeDefault" } });
    let of_container = json!({ "readOnlyRootFilesystem": true, "allowPrivilegeEscalation": false, "capabilities": { "drop": ["ALL"] } });
    let pod = Pod::new("p", script).spec(json!({ "securityContext": of_pod }));
    let output = namespace.output(&pod.container(json!({ "securityContext": of_container })));
    assert_eq!(output, "1234\n5678\nread-only\n0000000000000000\n1\n2");

    namespace.start(&Pod::new("root", "true").container(json!({ "securityContext": { "runAsNonRoot": true } })));
    namespace.wait("pod/root", |pod| main_container(pod)["state"]["waiting"]["reason"] == "CreateContainerConfigError");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn deletion_waits_for_a_container_that_stops_and_kills_one_that_does_not() {
    let shared = shared();
    let namespace = shared.namespace("deletion");
    let script = "trap 'sleep 2; echo finished > /host/end; exit' TERM; touch /host/start; sleep 600 & wait";
    let polite = Pod::new("polite", script)
        .on("w1")
        .spec(json!({ "terminationGracePeriodSeconds": 3600 }))
        .volume("host", json!({ "hostPath": { "path": "/tmp/deletion", "type": "DirectoryOrCreate" } }));
    namespace.running(&polite);
    shared.near.until("test -e /tmp/deletion/start");
    namespace.kubectl("delete pod/polite");
    assert_eq!(shared.near.sh("cat /tmp/deletion/end"), "finished");

    let status = namespace.running(&Pod::new("deaf", "trap '' TERM; sleep 600").on("w1"));
    let id = status["containerStatuses"][0]["containerID"].as_str().unwrap().trim_start_matches("containerd://");
    assert!(shared.near.containers().contains(id));
    namespace.kubectl("delete pod/deaf");
    assert!(!shared.near.containers().contains(id));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn what_the_agent_cannot_do_is_refused_by_name() {
    let namespace = shared().namespace("refusal");
    let source = json!({ "iscsi": { "targetPortal": "127.0.0.1", "iqn": "iqn.2001-04.test.example:disk", "lun": 0 } });
    namespace.start(&Pod::new("p", "true").volume("disk", source));
    let names_it =
        |object: &Value| ["iscsi", "--node-agent=kubelet"].iter().all(|word| object.to_string().contains(word));
    namespace.wait("pod/p", |pod| names_it(&pod["status"]));
    namespace.wait("events", names_it);
    assert!(main_container(&namespace.get("pod/p"))["containerID"].is_null());
}

//! Each kind of hook, and what probes do while a pod is being stopped.

use serde_json::{Value, json};

use super::{POLITE, container, exec, is_in, mounting, pod_of, sidecar, status_of};
use crate::harness::{Host, Namespace, Pod, eventually, is_ready, shared};
use crate::volumes::await_log;

const DIRECTORY: &str = "/var/lib/hooks";
/// `/cgi-bin/note?WORD` adds that word to the notes.
const LISTEN: &str = r#"mkdir -p /tmp/cgi-bin; cd /tmp
cat > cgi-bin/note <<'END'
#!/bin/sh
echo "$QUERY_STRING" >> /host/notes; echo
END
chmod +x cgi-bin/note; httpd; trap 'exit 0' TERM; sleep 600 & wait"#;

/// It has the node's [`DIRECTORY`] as the volume `host`, and a grace period that no test would outwait.
fn lasting(name: &str, sidecars: Vec<Value>, containers: &[Value]) -> Pod {
    pod_of(name, containers).spec(json!({
        "initContainers": sidecars.into_iter().map(sidecar).collect::<Value>(),
        "volumes": [{ "name": "host", "hostPath": { "path": DIRECTORY } }],
        "terminationGracePeriodSeconds": 600,
    }))
}

fn hook(kind: &str, word: &str) -> Value {
    match kind {
        "exec" => exec(&format!("echo {word} >> /host/notes")),
        "http" => json!({ "httpGet": { "port": 80, "path": format!("/cgi-bin/note?{word}") } }),
        _ => json!({ "httpGet": { "scheme": "HTTPS", "host": "127.0.0.1", "port": 8444, "path": format!("/{word}") } }),
    }
}

/// A container for each kind of hook.
fn hooked(role: &str) -> [Value; 3] {
    ["exec", "http", "https"].map(|kind| {
        let (name, mut fields) = (format!("{role}-{kind}"), mounting(&["host"]));
        let [start, stop] = ["start", "stop"].map(|moment| hook(kind, &format!("{moment}-{name}")));
        fields["lifecycle"] = json!({ "postStart": start, "preStop": stop });
        container(&name, POLITE, fields)
    })
}

#[track_caller]
fn delete(namespace: &Namespace, pod: &str, flags: &str) {
    namespace.kubectl(&format!("delete pod/{pod} --wait=false {flags}"));
    namespace.wait(&format!("pod/{pod}"), Value::is_null);
}

fn assert_hooks_are_delivered(namespace: &Namespace, node: &Host) {
    // The image has no TLS server, so one runs on the node. It notes each file that it serves.
    node.sh(&format!(
        "cd {DIRECTORY}; touch ready {{start,stop}}-{{main,sidecar}}-https
         openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout key -out crt -subj /CN=hooks
         setsid timeout 600 openssl s_server -WWW -accept 127.0.0.1:8444 -cert crt -key key >>notes 2>&1 </dev/null &"
    ));
    node.until("curl -ksfm 5 https://127.0.0.1:8444/ready");
    let mut listening = mounting(&["host"]);
    listening["startupProbe"] = json!({ "tcpSocket": { "port": 80 }, "periodSeconds": 1, "failureThreshold": 120 });
    let mut sidecars = vec![container("listener", LISTEN, listening)];
    sidecars.extend(hooked("sidecar"));
    let noted = |moment: &str| node.sh(&format!("grep -o '{moment}-.*' {DIRECTORY}/notes | sort -u | xargs"));
    let await_all = |moment: &str| {
        let all =
            ["main", "sidecar"].map(|role| ["exec", "http", "https"].map(|kind| format!("{moment}-{role}-{kind}")));
        eventually("every hook has run", || noted(moment), |noted| *noted == all.concat().join(" "));
    };
    namespace.running(&lasting("hooked", sidecars, &hooked("main")));
    await_all("start");
    assert_eq!(noted("stop"), "");
    delete(namespace, "hooked", "");
    await_all("stop");
}

fn assert_sleeps_hold_up_nothing_needlessly(namespace: &Namespace) {
    let sleeping = |name: &str, script: &str, seconds: u32| {
        container(name, script, json!({ "lifecycle": { "preStop": { "sleep": { "seconds": seconds } } } }))
    };
    namespace.start(&lasting("brief", Vec::new(), &[sleeping("zero", POLITE, 0), sleeping("ended", "true", 600)]));
    namespace.running(&lasting("hurried", Vec::new(), &[sleeping("main", POLITE, 600)]));
    delete(namespace, "hurried", "--grace-period=2");
    namespace.wait("pod/brief", |pod| is_in("terminated", pod, "ended"));
    await_log(namespace, "brief -c zero", "waiting");
    delete(namespace, "brief", "");
}

fn assert_only_readiness_is_probed_during_a_stop(namespace: &Namespace, node: &Host) {
    let [main, beside] = ["main", "beside"].map(|name| {
        let (mut fields, mut probe) = (mounting(&["host"]), exec("test ! -e /host/sick"));
        (probe["periodSeconds"], probe["timeoutSeconds"]) = (1.into(), 30.into());
        fields["readinessProbe"] = probe.clone();
        (probe["failureThreshold"], probe["terminationGracePeriodSeconds"]) = (1.into(), 1.into());
        fields["livenessProbe"] = probe;
        container(name, "trap 'echo asked' TERM; echo waiting; until [ -e /host/go ]; do sleep 0.3; done", fields)
    });
    namespace.running(&lasting("leaving", vec![beside], &[main]));
    await_log(namespace, "leaving -c main", "waiting");
    namespace.kubectl("delete pod/leaving --wait=false");
    await_log(namespace, "leaving -c main", "asked");
    node.sh(&format!("touch {DIRECTORY}/sick"));
    namespace.wait("pod/leaving", |pod| {
        !is_ready(pod) && ["main", "beside"].iter().all(|name| status_of(pod, name)["ready"] == false)
    });
    for name in ["main", "beside"] {
        assert_eq!(namespace.kubectl(&format!("exec leaving -c {name} -- echo alive")), "alive");
    }
    node.sh(&format!("touch {DIRECTORY}/go"));
    namespace.wait("pod/leaving", Value::is_null);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn hooks_of_every_kind_run_and_a_stopping_pod_is_probed_only_for_readiness() {
    let (namespace, node) = (shared().namespace("hook-kinds"), &shared().near);
    node.sh(&format!("mkdir {DIRECTORY}"));
    assert_hooks_are_delivered(&namespace, node);
    assert_sleeps_hold_up_nothing_needlessly(&namespace);
    assert_only_readiness_is_probed_during_a_stop(&namespace, node);
}

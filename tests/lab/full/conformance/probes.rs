//! What each verdict of each probe does to a container, and to a sidecar.

use std::cell::Cell;

use serde_json::{Value, json};

use super::{container, exec, is_in, pod, pod_of, sidecar, status_of};
use crate::harness::{Namespace, is_ready, shared};

/// `/cgi-bin/go?PLACE` redirects to that place.
const SERVE: &str = r#"mkdir -p /tmp/cgi-bin; cd /tmp; echo well > index.html
cat > cgi-bin/go <<'END'
#!/bin/sh
printf 'HTTP/1.0 302 Found\r\nLocation: %s\r\n\r\n' "$QUERY_STRING"
END
chmod +x cgi-bin/go; exec httpd -f"#;
const WELL: [&str; 4] = ["http", "tcp", "exec", "sent-away"];
const SICK: [&str; 5] = ["bad-http", "bad-exec", "bad-grpc", "sent-astray", "slow"];

fn probe(mut action: Value, timeout: u32) -> Value {
    (action["periodSeconds"], action["timeoutSeconds"]) = (2.into(), timeout.into());
    action
}

/// A probe with a grace period of its own. No container here heeds SIGTERM, and no test would outwait the pod's.
fn fatal(action: Value, timeout: u32) -> Value {
    let mut probe = probe(action, timeout);
    probe["terminationGracePeriodSeconds"] = 1.into();
    probe
}

fn get(path: &str) -> Value {
    json!({ "httpGet": { "port": 80, "path": path } })
}

fn probed(name: &str, liveness: Value, readiness: Value) -> Value {
    let script = if name == "http" { SERVE } else { "sleep 600" };
    container(name, script, json!({ "livenessProbe": liveness, "readinessProbe": readiness }))
}

fn judged() -> Vec<Value> {
    let delayed = |seconds: u32| {
        let mut probe = probe(get("/"), 30);
        probe["initialDelaySeconds"] = seconds.into();
        probe
    };
    let mut after_start = probed("bad-exec", fatal(exec("exit 1"), 30), Value::Null);
    after_start["startupProbe"] = probe(exec("true"), 30);
    vec![
        probed("http", fatal(get("/"), 30), delayed(3)),
        probed("tcp", fatal(json!({ "tcpSocket": { "port": 80 } }), 30), delayed(3600)),
        probed("exec", fatal(exec("true"), 30), probe(get("/absent"), 30)),
        probed("sent-away", fatal(get("/cgi-bin/go?http://localhost:1/"), 30), probe(exec("sleep 5"), 1)),
        after_start,
        probed("bad-http", fatal(get("/absent"), 30), Value::Null),
        probed("bad-grpc", fatal(json!({ "grpc": { "port": 81 } }), 1), Value::Null),
        probed("sent-astray", fatal(get("/cgi-bin/go?/absent"), 30), Value::Null),
        probed("slow", fatal(exec("sleep 5"), 1), Value::Null),
    ]
}

fn start(namespace: &Namespace, role: &str, name: &str, containers: Vec<Value>) {
    let name = format!("{role}-{name}");
    let built = if role == "sidecar" {
        pod(&name, "sleep 600")
            .spec(json!({ "initContainers": containers.into_iter().map(sidecar).collect::<Value>() }))
    } else {
        pod_of(&name, &containers)
    };
    namespace.start(&built.spec(json!({ "restartPolicy": "Always", "terminationGracePeriodSeconds": 600 })));
}

fn restarts(pod: &Value, name: &str) -> u64 {
    status_of(pod, name)["restartCount"].as_u64().unwrap_or_default()
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn only_a_failing_liveness_or_startup_probe_restarts_a_container_or_a_sidecar() {
    let namespace = shared().namespace("verdicts");
    let mut patient = probe(json!({ "tcpSocket": { "port": 80 } }), 30);
    patient["failureThreshold"] = 1000.into();
    let held = json!({ "startupProbe": patient, "livenessProbe": fatal(exec("exit 1"), 30) });
    let unstarted = json!({ "startupProbe": fatal(get("/"), 30) });
    for role in ["main", "sidecar"] {
        start(&namespace, role, "held", vec![container("held", "sleep 600", held.clone())]);
        start(&namespace, role, "unstarted", vec![container("unstarted", "sleep 600", unstarted.clone())]);
        start(&namespace, role, "judged", judged());
    }

    for role in ["main", "sidecar"] {
        // All have one period and threshold, so whatever was to be restarted has been by the second restart of these.
        let highest = Cell::new(0);
        let judged = namespace.wait(&format!("pod/{role}-judged"), |pod| {
            let count = restarts(pod, "bad-http");
            assert!(highest.replace(count) <= count, "a restart count fell: {pod}");
            count >= 2 && SICK.iter().all(|name| restarts(pod, name) >= 1) && status_of(pod, "http")["ready"] == true
        });
        assert_eq!(WELL.map(|name| restarts(&judged, name)), [0; 4], "{judged}");
        assert_eq!(WELL.map(|name| status_of(&judged, name)["ready"] == true), [true, false, false, false], "{judged}");
        assert!(!is_ready(&judged), "{judged}");
        namespace.wait(&format!("pod/{role}-unstarted"), |pod| restarts(pod, "unstarted") >= 1);

        let held = namespace.wait(&format!("pod/{role}-held"), |pod| is_in("running", pod, "held"));
        assert_eq!(json!([restarts(&held, "held"), status_of(&held, "held")["started"]]), json!([0, false]));
        namespace.kubectl(&format!("exec {role}-held -c held -- sh -c 'httpd </dev/null >/dev/null 2>&1'"));
    }
    for role in ["main", "sidecar"] {
        namespace.wait(&format!("pod/{role}-held"), |pod| restarts(pod, "held") >= 1);
    }
    namespace.kubectl("delete pods --all --grace-period=1 --wait=false");
}

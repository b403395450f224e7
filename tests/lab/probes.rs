//! Each kind of probe, against a real server.

use serde_json::{Value, json};

use crate::harness::{Pod, is_ready, shared};

fn often(mut probe: Value) -> Value {
    (probe["periodSeconds"], probe["timeoutSeconds"]) = (1.into(), 30.into());
    probe
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn probes_speak_tcp_https_and_grpc() {
    let namespace = shared().namespace("protocols");
    let urls = "http://0.0.0.0:2379,https://0.0.0.0:2443";
    let etcd = |name, probes: Value| {
        let command = [
            "etcd",
            "--data-dir=/tmp/data",
            "--auto-tls",
            "--listen-client-urls",
            urls,
            "--advertise-client-urls",
            urls,
        ];
        let fields = json!({"image": "registry.k8s.io/etcd:3.5.16-0", "command": command, "ports": [{"name": "tls", "containerPort": 2443}]});
        Pod::new(name, "").on("w1").container(fields).container(probes)
    };
    let unknown =
        etcd("unknown", json!({"readinessProbe": often(json!({"grpc": {"port": 2379, "service": "absent"}}))}));
    namespace.start(&unknown);
    namespace.running(&etcd(
        "well",
        json!({
            "startupProbe": often(json!({"httpGet": {"port": "tls", "scheme": "HTTPS", "path": "/health"}, "failureThreshold": 120})),
            "livenessProbe": often(json!({"tcpSocket": {"port": 2379}})),
            "readinessProbe": often(json!({"grpc": {"port": 2379}})),
        }),
    ));
    namespace.wait("events", |events| events.to_string().contains("unknown service"));
    assert!(!is_ready(&namespace.get("pod/unknown")));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_start_that_never_succeeds_is_ended_and_output_is_capped() {
    let namespace = shared().namespace("wordy-probes");
    let printing =
        |bytes: u32, code| json!({"exec": {"command": ["sh", "-c", format!("yes | head -c {bytes}; exit {code}")]}});
    let mut failing = often(printing(1_000_000, 1));
    failing["failureThreshold"] = 2.into();
    let status = namespace.ended(&Pod::new("slow", "sleep 600").on("w1").container(json!({"startupProbe": failing})));
    assert_eq!(status["phase"], "Failed");
    namespace.events("slow", &["Unhealthy: Startup probe failed: y", "Killing: Stopping container main"]);
    let events = namespace.get("events");
    let longest = events["items"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|event| event["message"].as_str())
        .map(str::len)
        .max();
    assert!(longest.is_some_and(|length| length < 10_300), "{longest:?}");

    // More than the runtime can pass on. That says nothing of the container's health.
    let mut flood = often(printing(20_000_000, 0));
    flood["failureThreshold"] = 1.into();
    namespace.running(&Pod::new("flood", "sleep 600").on("w1").container(json!({"livenessProbe": flood})));
    namespace.events("flood", &["Unhealthy: Liveness probe errored"]);
    let absent = often(json!({"exec": {"command": ["/absent"]}, "failureThreshold": 1}));
    namespace.running(&Pod::new("absent", "sleep 600").on("w1").container(json!({"livenessProbe": absent})));
    namespace.events("absent", &["Unhealthy: Liveness probe errored"]);
    assert_eq!(namespace.kubectl("get pods flood absent -o jsonpath={..phase}"), "Running Running");
}

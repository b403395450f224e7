//! A gRPC liveness probe that passes. etcd is the server.

use serde_json::json;

use super::{container, pod_of, sidecar, status_of};
use crate::harness::{eventually, shared};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_container_and_a_sidecar_that_answer_their_liveness_probes_are_not_restarted() {
    let namespace = shared().namespace("grpc-liveness");
    let etcd = |name, port: u16| {
        let (clients, peers) = (format!("http://0.0.0.0:{port}"), format!("http://localhost:{}", port + 1));
        let flags =
            [("listen-client-urls", &clients), ("advertise-client-urls", &clients), ("listen-peer-urls", &peers)];
        let flags = flags.map(|(flag, url)| format!("--{flag}={url}"));
        let probe = |failures| json!({"grpc": {"port": port}, "periodSeconds": 1, "timeoutSeconds": 30, "failureThreshold": failures});
        let fields = json!({
            "image": "registry.k8s.io/etcd:3.5.16-0", "command": ["etcd", "--data-dir=/tmp/data"], "args": flags,
            "startupProbe": probe(120), "livenessProbe": probe(1),
        });
        container(name, "", fields)
    };
    let pod = pod_of("p", &[etcd("main", 2379), container("watcher", "sleep 600", json!({}))]);
    namespace.running(&pod.spec(json!({"initContainers": [sidecar(etcd("beside", 2479))], "restartPolicy": "Always"})));
    for port in [2379, 2479] {
        let checks =
            format!(r#"wget -qO- 127.0.0.1:{port}/metrics | awk "/^grpc_server_started.*\"Check/ {{ print \$2 }}""#);
        let count = || namespace.kubectl(&format!("exec p -c watcher -- sh -c '{checks}'")).parse::<u32>().ok();
        eventually("it has been probed a few times", count, |count| *count > Some(5));
    }
    let pod = namespace.get("pod/p");
    assert_eq!(["main", "beside"].map(|name| &status_of(&pod, name)["restartCount"]), [0, 0]);
}

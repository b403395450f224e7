//! A real Prometheus scrapes an agent and a kubelet that have the same pods, and is asked what dashboards ask.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{grant, install};
use crate::full::worker::Worker;
use crate::harness::{Host, eventually};

const PATHS: [&str; 5] = ["/metrics", "/metrics/cadvisor", "/metrics/probes", "/metrics/resource", "/metrics/slis"];
const LOAD: &str =
    "httpd; head -c 20000000 /dev/zero >/memory/held; head -c 3000000 /dev/zero >/disk/written; sync /disk/written
                    while :; do :; done";
/// Of the pod `load`, with the share by which the two nodes may differ.
const AGREEING: [(&str, f64); 14] = [
    ("rate(container_cpu_usage_seconds_total{MAIN}[1m])", 0.3),
    (r#"rate(container_cpu_usage_seconds_total{pod="load",container="",image=""}[1m])"#, 0.3),
    (
        "rate(container_cpu_cfs_throttled_periods_total{MAIN}[1m]) / rate(container_cpu_cfs_periods_total{MAIN}[1m])",
        0.3,
    ),
    ("container_memory_working_set_bytes{MAIN}", 0.15),
    ("container_memory_usage_bytes{MAIN}", 0.15),
    ("container_memory_cache{MAIN}", 0.15),
    ("container_spec_memory_limit_bytes{MAIN} + container_spec_cpu_quota{MAIN} + container_spec_cpu_shares{MAIN}", 0.0),
    ("container_processes{MAIN} >= bool 1", 0.0),
    (r#"container_network_receive_bytes_total{pod="load",interface="eth0"} > bool 0"#, 0.0),
    (r#"count by (node) (container_last_seen{pod="load"})"#, 0.0),
    (r#"rate(prober_probe_total{pod="load",probe_type="Readiness",result="successful"}[1m])"#, 0.3),
    ("machine_cpu_cores + machine_memory_bytes", 0.0),
    (r#"kubelet_running_pods + on (node) kubelet_running_containers{container_state="running"}"#, 0.0),
    (r#"volume_manager_total_volumes{plugin_name="kubernetes.io/empty-dir"}"#, 0.0),
];
/// Each must have data for both nodes.
const PRESENT: [&str; 22] = [
    "container_memory_rss{MAIN}",
    "container_memory_swap{MAIN}",
    "container_oom_events_total{MAIN}",
    r#"container_fs_usage_bytes{id="/",device=~"/dev/.+"}"#,
    r#"container_network_transmit_packets_dropped_total{pod="load"}"#,
    r#"container_memory_working_set_bytes{id="/kubepods"}"#,
    r#"kubelet_runtime_operations_total{operation_type="run_podsandbox"}"#,
    r#"kubelet_runtime_operations_duration_seconds_bucket{operation_type="start_container",le="0.0125"}"#,
    "kubelet_pod_start_duration_seconds_count > 0",
    r#"kubelet_pod_worker_duration_seconds_count{operation_type="create"}"#,
    "kubelet_pleg_relist_duration_seconds_bucket",
    "kubelet_pleg_relist_interval_seconds_bucket",
    r#"kubelet_cgroup_manager_duration_seconds_count{operation_type="create"}"#,
    r#"storage_operation_duration_seconds_count{operation_name="volume_mount",volume_plugin="kubernetes.io/projected"}"#,
    r#"rest_client_requests_total{code="200",method="GET",host="172.30.0.1:6443"}"#,
    r#"rest_client_request_duration_seconds_bucket{verb="PATCH"}"#,
    "kubelet_certificate_manager_client_ttl_seconds > 300 * 86400",
    "kubelet_certificate_manager_client_expiration_renew_errors == 0",
    r#"prober_probe_duration_seconds_count{pod="load"}"#,
    r#"kubernetes_healthcheck{name="ping"} == 1"#,
    "process_cpu_seconds_total",
    "count by (node) (up == 1) == 5",
];

fn start_prometheus(host: &Host, token: &str, nodes: &[Worker; 2]) {
    let target = |node: &Worker| json!({"targets": [format!("{}:10250", node.host.address)], "labels": {"node": node.host.name}});
    let job = |path| {
        json!({
            "job_name": path, "metrics_path": path, "scheme": "https", "tls_config": {"insecure_skip_verify": true},
            "authorization": {"credentials": token}, "static_configs": nodes.each_ref().map(target),
        })
    };
    host.write(
        "/root/prometheus.yml",
        &json!({"global": {"scrape_interval": "5s"}, "scrape_configs": PATHS.map(job)}).to_string(),
    );
    install(host, "prometheus");
    host.sh("systemd-run --quiet /var/lib/bin/prometheus --config.file /root/prometheus.yml --storage.tsdb.path /var/lib/tsdb");
}

/// The sum of its results, by node.
fn ask(host: &Host, query: &str) -> BTreeMap<String, f64> {
    let query = query.replace(
        "MAIN",
        r#"pod="load",container="main",image="docker.io/library/busybox:lab",job="/metrics/cadvisor""#,
    );
    let answer = host.feed(
        "curl -fsS --retry 60 --retry-all-errors --retry-delay 1 localhost:9090/api/v1/query --data-urlencode query@-",
        &format!("sum by (node) ({query})"),
    );
    let answer: Value = serde_json::from_str(&answer.success()).expect("JSON");
    let sample = |it: &Value| Some((it["metric"]["node"].as_str()?.into(), it["value"][1].as_str()?.parse().ok()?));
    answer["data"]["result"].as_array().into_iter().flatten().filter_map(sample).collect()
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_dashboards_ask_has_the_same_answer_for_an_agent_and_a_kubelet() {
    let nodes =
        ["embedded", "kubelet"].map(|agent| Worker::join(Worker::boot(agent, &[]), &format!("--node-agent={agent}")));
    for node in &nodes {
        let load = node.pod("load", LOAD).container(json!({
            "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}},
            "readinessProbe": {"tcpSocket": {"port": 80}, "periodSeconds": 2, "timeoutSeconds": 10},
        }));
        node.namespace.running(
            &load.volume("memory", json!({"emptyDir": {"medium": "Memory"}})).volume("disk", json!({"emptyDir": {}})),
        );
    }
    let Worker { host, namespace, .. } = &nodes[0];
    grant(namespace, "scraper", "get", "nodes/metrics");
    start_prometheus(host, &namespace.kubectl("create token default"), &nodes);

    let both = |answer: &BTreeMap<String, f64>| answer.get("embedded").copied().zip(answer.get("kubelet").copied());
    let unmet = || {
        let answers = AGREEING.into_iter().chain(PRESENT.map(|query| (query, f64::INFINITY)));
        let answers = answers.map(|(query, share)| (query, share, ask(host, query)));
        let agrees = |share: f64, (ours, theirs): (f64, f64)| {
            share.is_infinite() || theirs > 0.0 && (ours - theirs).abs() <= share * theirs
        };
        answers.filter(|(_, share, answer)| !both(answer).is_some_and(|pair| agrees(*share, pair))).collect::<Vec<_>>()
    };
    eventually("every query has its answer", unmet, Vec::is_empty);

    namespace.kubectl("delete pod load");
    // Prometheus keeps a sample that has its own time for five minutes.
    let left = || ask(host, r#"{pod="load",node="embedded",job!="/metrics/resource"}"#);
    eventually("a pod's series end with it", left, BTreeMap::is_empty);
}

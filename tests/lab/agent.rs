//! The agent as a node: what it tells the cluster, its static pods, and who may read from it.

use serde_json::{Value, json};

use crate::harness::{KUBECTL, Pod, is_ready, shared};

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_node_reports_itself_and_renews_its_lease() {
    let shared = shared();
    let status = shared.cluster.get("node/w1")["status"].take();
    assert_eq!(status["nodeInfo"]["kubeletVersion"], "v1.34.3+nodectl");
    assert_eq!(status["addresses"][0], json!({ "type": "InternalIP", "address": shared.near.address }));
    assert_eq!(status["capacity"]["pods"], "110");

    let lease = "-n kube-node-lease lease/w1";
    let first = shared.cluster.wait(lease, |lease| lease["spec"]["holderIdentity"] == "w1");
    shared.cluster.wait(lease, |lease| lease["spec"]["renewTime"].as_str() > first["spec"]["renewTime"].as_str());
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_control_plane_has_mirror_pods() {
    for component in ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"] {
        let mirror = shared().cluster.wait(&format!("-n kube-system pod/{component}-cp1"), is_ready);
        assert!(mirror["metadata"]["annotations"]["kubernetes.io/config.mirror"].is_string(), "{mirror}");
        assert_eq!(mirror["metadata"]["ownerReferences"][0]["name"], "cp1");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_static_pod_follows_its_manifest_and_outlives_its_mirror() {
    let shared = shared();
    let (path, mirror) = ("/etc/kubernetes/manifests/static.json", "pod/static-w1");
    let container = |pod: &Value| pod["status"]["containerStatuses"][0]["containerID"].clone();
    shared.near.write(path, &Pod::server("static").manifest());
    let first = shared.cluster.wait(mirror, is_ready);

    shared.cluster.kubectl(&format!("delete {mirror} --wait=false"));
    let second = shared.cluster.wait(mirror, |pod| is_ready(pod) && pod["metadata"]["uid"] != first["metadata"]["uid"]);
    assert_eq!(container(&second), container(&first));

    shared.near.write(path, &Pod::server("static").container(json!({ "workingDir": "/tmp" })).manifest());
    shared.cluster.wait(mirror, |pod| is_ready(pod) && container(pod) != container(&first));
    shared.near.sh(&format!("rm {path}"));
    shared.cluster.wait(mirror, Value::is_null);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn logs_are_served_only_to_those_with_the_right() {
    let shared = shared();
    let namespace = shared.namespace("logs");
    assert_eq!(namespace.output(&Pod::new("p", "echo one; echo two").on("w1")), "one\ntwo");
    assert_eq!(namespace.kubectl("logs p --tail=1"), "two");

    namespace.kubectl("create serviceaccount reader");
    namespace.kubectl(
        "create clusterrolebinding logs-reader --clusterrole=system:kubelet-api-admin --serviceaccount=logs:reader",
    );
    let bearer = |account| format!("-H \"Authorization: Bearer $({KUBECTL} -n logs create token {account})\"");
    let curl = format!("curl -ks -w %{{http_code}} https://{}:10250/containerLogs/logs/p/main", shared.near.address);
    for (credentials, code) in [
        (String::new(), "401"),
        ("-H 'Authorization: Bearer made-up'".into(), "401"),
        (bearer("default"), "403"),
        (bearer("reader"), "200"),
    ] {
        let answer = shared.cluster.control.sh(&format!("{curl} {credentials}"));
        assert!(answer.ends_with(code), "{credentials}: {answer}");
        assert_eq!(answer.contains("one\ntwo"), code == "200", "{credentials}: {answer}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn more_watches_than_one_connection_may_carry_all_deliver() {
    let (namespace, names) = (shared().namespace("many-watches"), (0..120).map(|number| format!("c{number}")));
    let map = |name: String| json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": name }, "data": { name: "old" } });
    namespace.apply(&json!({ "apiVersion": "v1", "kind": "List", "items": names.clone().map(map).collect::<Value>() }));
    let sources: Value = names.map(|name| json!({ "configMap": { "name": name } })).collect();
    let reader = Pod::new("reader", "until grep new /all/c119; do sleep 0.2; done; ls /all | wc -l");
    namespace.running(&reader.on("w1").volume("all", json!({ "projected": { "sources": sources } })));

    namespace.kubectl(r#"patch configmap/c119 -p '{"data": {"c119": "new"}}'"#);
    namespace.wait("pod/reader", |pod| pod["status"]["phase"] == "Succeeded");
    assert_eq!(namespace.kubectl("logs reader"), "new\n120");
}

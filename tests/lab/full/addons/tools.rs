//! crictl, node-exporter and the local-path provisioner.

use serde_json::{Value, json};

use super::{grant, import, install, own_names, pod_of};
use crate::full::worker::Worker;
use crate::harness::Pod;
use crate::volumes::{await_log, claimed};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn crictl_finds_a_pod_with_its_log_and_its_figures() {
    let worker = Worker::new("crictl");
    install(&worker.host, "crictl");
    worker.namespace.running(&worker.pod("p", "echo hello; sleep 600"));
    await_log(&worker.namespace, "p", "hello");
    let crictl = |arguments: &str| {
        worker.host.sh(&format!("/var/lib/bin/crictl -r unix:///run/containerd/containerd.sock {arguments}"))
    };
    let sandbox = crictl("pods --namespace crictl --name p --label app=p --state ready --quiet");
    let id = crictl(&format!("ps --pod {sandbox} --name main --quiet"));
    assert_eq!(id, crate::pods::container_id(&worker.namespace.get("pod/p")));
    assert_eq!([crictl(&format!("logs {id}")), crictl(&format!("exec {id} hostname"))], ["hello", "p"]);
    assert!(crictl(&format!("statsp --id {sandbox} -o json")).contains("workingSetBytes"));
    crictl(&format!("stop --timeout 0 {id}"));
    worker.namespace.wait("pod/p", |pod| pod["status"]["phase"] == "Failed");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn node_exporter_sees_the_host_through_a_propagated_mount() {
    let worker = Worker::new("exporter");
    import(&worker.host, "prometheus-node-exporter");
    let exporter =
        pod_of("prometheus-node-exporter", "exporter", &["--path.rootfs=/host"]).on("exporter").spec(json!({
            "hostNetwork": true, "hostPID": true, "securityContext": {"runAsUser": 65534},
            "volumes": [{"name": "root", "hostPath": {"path": "/"}}],
        }));
    let root = json!({"name": "root", "mountPath": "/host", "readOnly": true, "mountPropagation": "HostToContainer"});
    worker.namespace.running(&exporter.mount(root));
    worker.host.sh("mkdir /late; mount -t tmpfs -o size=1m late /late");
    worker.host.until(r#"curl -fs localhost:9100/metrics | grep '^node_filesystem_size_bytes.*"/late"} 1.048576e+06'"#);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_local_path_provisioner_makes_and_removes_a_claims_directory() {
    let worker = Worker::new("local-path");
    let namespace = &worker.namespace;
    import(&worker.host, "local-path-provisioner");
    grant(
        namespace,
        "local-path",
        "'*'",
        "nodes,pods,pods/log,configmaps,events,persistentvolumes,persistentvolumeclaims,storageclasses",
    );
    let paths = json!({"nodePathMap": [{"node": "DEFAULT_PATH_FOR_NON_LISTED_NODES", "paths": ["/var/lib/claims"]}]});
    let helper = Pod::new("helper", "").manifest();
    let data = json!({"config.json": paths.to_string(), "helperPod.yaml": helper, "setup": "mkdir -m 777 $VOL_DIR", "teardown": "rm -r $VOL_DIR"});
    namespace.apply(
        &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "local-path-config"}, "data": data}),
    );
    let arguments = ["start", "--service-account-name=default", "--config=/settings/config.json"];
    let provisioner =
        pod_of("local-path-provisioner", "provisioner", &arguments).container(own_names()).on("local-path");
    namespace.running(&provisioner.volume("settings", json!({"configMap": {"name": "local-path-config"}})));
    namespace.apply(&json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "local-path"},
        "provisioner": "rancher.io/local-path", "volumeBindingMode": "WaitForFirstConsumer",
    }));
    let spec = json!({"storageClassName": "local-path", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}});
    namespace.apply(
        &json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec}),
    );

    let placed = json!({"nodeSelector": {"kubernetes.io/hostname": "local-path"}});
    namespace.ended(&Pod::new("writer", "echo kept >/v/file").volume("v", claimed("data")).spec(placed));
    assert_eq!(worker.host.sh("cat /var/lib/claims/*/file"), "kept");
    namespace.kubectl("delete pod/writer pvc/data");
    namespace.wait("pvc/data", Value::is_null);
    worker.host.until("[[ -z $(ls /var/lib/claims) ]]");
}

//! metrics-server, which checks each node's serving certificate against the cluster's CA.

use serde_json::{Value, json};

use super::{grant, import, pod_of};
use crate::harness::{Cluster, INIT, KUBECTL, Lab, Pod};

const STOCK_ARGUMENTS: [&str; 5] = [
    "--cert-dir=/tmp",
    "--secure-port=10250",
    "--kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname",
    "--kubelet-use-node-status-port",
    "--metric-resolution=15s",
];

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn kubectl_top_works_with_its_stock_arguments_and_an_autoscaler_scales() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[]));
    control.configure("cgroupDriver:", "serverTLSBootstrap: true\ncgroupDriver:");
    control.sh(&format!("{INIT} --approve-serving-certificates"));
    let cluster = Cluster::on(&control);
    cluster.join(&worker);
    import(&worker, "metrics-server");

    let namespace = cluster.namespace("metrics");
    grant(&namespace, "metrics", "get,list,watch", "nodes,nodes/metrics,pods,configmaps");
    grant(&namespace, "reviews", "create", "tokenreviews,subjectaccessreviews");
    let confined = json!({
        "securityContext": {"runAsUser": 1000, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}},
        "readinessProbe": {"httpGet": {"path": "/readyz", "port": 10250, "scheme": "HTTPS"}, "periodSeconds": 2},
    });
    let server = pod_of("metrics-server", "server", &STOCK_ARGUMENTS).container(confined);
    namespace.running(&server.volume("tmp", json!({"emptyDir": {}})).on("w1"));
    namespace.kubectl("expose pod server --port 443 --target-port 10250");
    namespace.apply(&json!({
        "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1beta1.metrics.k8s.io"},
        "spec": {
            "service": {"namespace": "metrics", "name": "server"}, "group": "metrics.k8s.io", "version": "v1beta1",
            "insecureSkipTLSVerify": true, "groupPriorityMinimum": 100, "versionPriority": 100,
        },
    }));

    let amounts = json!({"resources": {"requests": {"cpu": "10m"}, "limits": {"cpu": "30m"}}});
    let busy = Pod::new("busy", "while :; do :; done").container(amounts).spec(json!({"restartPolicy": "Always"}));
    let template: Value = serde_json::from_str(&busy.manifest()).unwrap();
    namespace.apply(&json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "busy"},
        "spec": {"selector": {"matchLabels": {"app": "busy"}}, "template": {"metadata": {"labels": {"app": "busy"}}, "spec": template["spec"]}},
    }));
    namespace.kubectl("autoscale deployment busy --max 3 --cpu 50%");
    control.until(&format!("[[ $({KUBECTL} top nodes --no-headers | grep -c ' [0-9]*m ') == 2 ]]"));
    control.until(&format!("{KUBECTL} -n metrics top pods | grep -E '^busy\\S+ +(2|3)[0-9]m '"));
    namespace.wait("deployment/busy", |deployment| deployment["status"]["readyReplicas"] == 3);
}

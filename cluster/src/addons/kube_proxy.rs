//! kube-proxy, which makes the addresses of Services work on every node.

use std::net::IpAddr;

use k8s_openapi::api::apps::v1::DaemonSet;
use serde_json::{Value, json};

use crate::access::{SYSTEM_NAMESPACE, grant, group, rule, service_account};
use crate::config::{ClusterConfiguration, Kind, read_value};
use crate::fault::{Fault, Faults};
use crate::node_setup::overlay;
use crate::patches::{Patches, Target};
use crate::plan::Plan;
use crate::releases::Release;
use crate::stored::config_map;
use crate::token::JOINERS;
use crate::yaml;

pub const NAME: &str = "kube-proxy";
const SERVICE_ACCOUNT_DIR: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// The top level of `KubeProxyConfiguration`.
pub(crate) const FIELDS: &[&str] = &[
    "apiVersion",
    "bindAddress",
    "bindAddressHardFail",
    "clientConnection",
    "clusterCIDR",
    "configSyncPeriod",
    "conntrack",
    "detectLocal",
    "detectLocalMode",
    "enableProfiling",
    "featureGates",
    "healthzBindAddress",
    "hostnameOverride",
    "iptables",
    "ipvs",
    "kind",
    "logging",
    "metricsBindAddress",
    "mode",
    "nftables",
    "nodePortAddresses",
    "oomScoreAdj",
    "portRange",
    "showHiddenMetricsForVersion",
    "windowsRunAsService",
    "winkernel",
];

/// The operator's document over the defaults.
pub fn configuration(cluster: &ClusterConfiguration, api_server: IpAddr, given: Option<&Value>) -> Value {
    let mut configuration = Kind::KubeProxy.document(&json!({
        "bindAddress": if api_server.is_ipv4() { "0.0.0.0" } else { "::" },
        "clientConnection": {"kubeconfig": "/var/lib/kube-proxy/kubeconfig.conf"},
        "clusterCIDR": cluster.networking.pod_subnet.map(|pods| pods.to_string()).unwrap_or_default(),
        // Defaults, spelt out because the instructions of common add-ons edit these lines with sed.
        "ipvs": {"strictARP": false},
        "metricsBindAddress": "",
        "mode": "",
    }));
    given.into_iter().for_each(|given| overlay(&mut configuration, given));
    configuration
}

pub fn objects(plan: &Plan, release: &Release, given: Option<&Value>) -> Result<Vec<Value>, Fault> {
    // kube-proxy cannot go through the Service of the API, which it has yet to set up.
    let cluster =
        json!({"server": plan.cluster_api()?.url(), "certificate-authority": format!("{SERVICE_ACCOUNT_DIR}/ca.crt")});
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "default", "cluster": cluster}],
        "users": [{"name": "default", "user": {"tokenFile": format!("{SERVICE_ACCOUNT_DIR}/token")}}],
        "contexts": [{"name": "default", "context": {"cluster": "default", "namespace": "default", "user": "default"}}],
        "current-context": "default",
    });
    let data = json!({
        "config.conf": yaml::to_string(&configuration(&plan.cluster, plan.local_api()?.ip(), given))?,
        "kubeconfig.conf": yaml::to_string(&kubeconfig)?,
    });
    let mut files = config_map(NAME, data);
    files["metadata"]["labels"] = json!({"app": NAME});
    Ok([vec![files], workload(plan, release)].concat())
}

/// All but its configuration.
pub fn workload(plan: &Plan, release: &Release) -> Vec<Value> {
    let mut objects = Vec::from(service_account(NAME, "kubeadm:node-proxier", "system:node-proxier"));
    objects.extend(grant(SYSTEM_NAMESPACE, NAME, rule("configmaps", Some(NAME), &["get"]), &[group(JOINERS)]));
    objects.push(daemon_set(plan, release));
    objects
}

/// These objects, with the operator's patches to the DaemonSet among them.
pub fn patched(mut objects: Vec<Value>, patches: &Patches) -> Result<Vec<Value>, Faults> {
    for object in objects.iter_mut().filter(|object| object["kind"] == "DaemonSet") {
        *object = patches.apply(Target::KubeProxy, object.take())?;
        read_value::<DaemonSet>("DaemonSet", object.clone())
            .map_err(|faults| patches.blame(Target::KubeProxy, faults))?;
    }
    Ok(objects)
}

fn daemon_set(plan: &Plan, release: &Release) -> Value {
    let labels = json!({"k8s-app": NAME});
    let node_name = json!({"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}});
    let proxies = plan.surroundings.proxy_environment.iter().map(|variable| json!(variable));
    let environment: Value = [node_name].into_iter().chain(proxies).collect();
    let container = json!({
        "name": NAME,
        "image": plan.images(release).kubernetes(NAME),
        "imagePullPolicy": "IfNotPresent",
        "command": ["/usr/local/bin/kube-proxy", "--config=/var/lib/kube-proxy/config.conf", "--hostname-override=$(NODE_NAME)"],
        "env": environment,
        "securityContext": {"privileged": true},
        "volumeMounts": [
            {"name": NAME, "mountPath": "/var/lib/kube-proxy"},
            {"name": "xtables-lock", "mountPath": "/run/xtables.lock"},
            {"name": "lib-modules", "mountPath": "/lib/modules", "readOnly": true},
        ],
    });
    let pod = json!({
        "priorityClassName": "system-node-critical",
        "containers": [container],
        "hostNetwork": true,
        "serviceAccountName": NAME,
        "volumes": [
            {"name": NAME, "configMap": {"name": NAME}},
            {"name": "xtables-lock", "hostPath": {"path": "/run/xtables.lock", "type": "FileOrCreate"}},
            {"name": "lib-modules", "hostPath": {"path": "/lib/modules"}},
        ],
        "tolerations": [{"operator": "Exists"}],
        "nodeSelector": {"kubernetes.io/os": "linux"},
    });
    json!({
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": NAME, "namespace": SYSTEM_NAMESPACE, "labels": labels},
        "spec": {
            "selector": {"matchLabels": labels},
            "updateStrategy": {"type": "RollingUpdate"},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    })
}

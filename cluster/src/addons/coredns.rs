//! CoreDNS, which answers for the names of Services.

use k8s_openapi::api::apps::v1::Deployment;
use serde_json::{Value, json};

use crate::access::{SYSTEM_NAMESPACE, cluster_role, service_account};
use crate::config::read_value;
use crate::fault::Faults;
use crate::node_setup::CONTROL_PLANE_ROLE;
use crate::patches::{Patches, Target};
use crate::plan::Plan;
use crate::releases::Release;
use crate::stored::config_map;

pub const NAME: &str = "coredns";
pub const DEFAULT_REPLICAS: i32 = 2;

/// The Corefile, which is the operator's to edit from then on.
pub fn configuration(plan: &Plan, release: &Release) -> Value {
    let corefile = corefile(&plan.cluster.networking.dns_domain, plan.images(release).coredns().version);
    config_map(NAME, json!({"Corefile": corefile}))
}

fn corefile(domain: &str, version: (u64, u64, u64)) -> String {
    // The kubernetes plugin answers from memory, so caching it only delays changes. Older CoreDNS cannot be told so.
    let uncached = format!(" {{\n       disable success {domain}\n       disable denial {domain}\n    }}");
    let cache = if version >= (1, 10, 0) { uncached.as_str() } else { "" };
    format!(
        "\
.:53 {{
    errors
    health {{
       lameduck 5s
    }}
    ready
    kubernetes {domain} in-addr.arpa ip6.arpa {{
       pods insecure
       fallthrough in-addr.arpa ip6.arpa
       ttl 30
    }}
    prometheus :9153
    forward . /etc/resolv.conf {{
       max_concurrent 1000
    }}
    cache 30{cache}
    loop
    reload
    loadbalance
}}
"
    )
}

/// All but the Corefile.
pub fn objects(plan: &Plan, release: &Release, patches: &Patches, replicas: i32) -> Result<Vec<Value>, Faults> {
    let watches = |group: &str, resources: &[&str]| json!({"apiGroups": [group], "resources": resources, "verbs": ["list", "watch"]});
    let rules = json!([
        watches("", &["endpoints", "services", "pods", "namespaces"]),
        watches("discovery.k8s.io", &["endpointslices"]),
    ]);
    let patched = patches.apply(Target::CoreDns, deployment(&plan.images(release).coredns().reference, replicas))?;
    let deployment: Deployment =
        read_value("Deployment", patched).map_err(|faults| patches.blame(Target::CoreDns, faults))?;
    let mut objects = vec![cluster_role("system:coredns", rules)];
    objects.extend(service_account(NAME, "system:coredns", "system:coredns"));
    objects.extend([json!(deployment), service(plan)]);
    Ok(objects)
}

const PORTS: [(&str, u16, &str); 3] = [("dns", 53, "UDP"), ("dns-tcp", 53, "TCP"), ("metrics", 9153, "TCP")];

fn deployment(image: &str, replicas: i32) -> Value {
    let labels = json!({"k8s-app": "kube-dns"});
    let ports = PORTS.into_iter().chain([("liveness-probe", 8080, "TCP"), ("readiness-probe", 8181, "TCP")]);
    let ports = ports.map(|(name, port, protocol)| json!({"name": name, "containerPort": port, "protocol": protocol}));
    let container = json!({
        "name": NAME,
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "args": ["-conf", "/etc/coredns/Corefile"],
        "resources": {"limits": {"memory": "170Mi"}, "requests": {"cpu": "100m", "memory": "70Mi"}},
        "volumeMounts": [{"name": "config-volume", "mountPath": "/etc/coredns", "readOnly": true}],
        "ports": ports.collect::<Value>(),
        "livenessProbe": {
            "httpGet": {"path": "/health", "port": "liveness-probe", "scheme": "HTTP"},
            "initialDelaySeconds": 60,
            "timeoutSeconds": 5,
            "successThreshold": 1,
            "failureThreshold": 5,
        },
        "readinessProbe": {"httpGet": {"path": "/ready", "port": "readiness-probe", "scheme": "HTTP"}, "periodSeconds": 2},
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "capabilities": {"add": ["NET_BIND_SERVICE"], "drop": ["ALL"]},
            "readOnlyRootFilesystem": true,
        },
    });
    let apart = json!({
        "weight": 100,
        "podAffinityTerm": {
            "labelSelector": {"matchExpressions": [{"key": "k8s-app", "operator": "In", "values": ["kube-dns"]}]},
            "topologyKey": "kubernetes.io/hostname",
        },
    });
    let pod = json!({
        "priorityClassName": "system-cluster-critical",
        "serviceAccountName": NAME,
        "affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [apart]}},
        "tolerations": [{"key": "CriticalAddonsOnly", "operator": "Exists"}, {"key": CONTROL_PLANE_ROLE, "effect": "NoSchedule"}],
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "containers": [container],
        "dnsPolicy": "Default",
        "volumes": [{"name": "config-volume", "configMap": {"name": NAME, "items": [{"key": "Corefile", "path": "Corefile"}]}}],
    });
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": NAME, "namespace": SYSTEM_NAMESPACE, "labels": labels},
        "spec": {
            "replicas": replicas,
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": 1}},
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    })
}

fn service(plan: &Plan) -> Value {
    let port = |(name, port, protocol)| json!({"name": name, "port": port, "targetPort": port, "protocol": protocol});
    json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {
            "name": "kube-dns",
            "namespace": SYSTEM_NAMESPACE,
            "labels": {"k8s-app": "kube-dns", "kubernetes.io/cluster-service": "true", "kubernetes.io/name": "CoreDNS"},
            "annotations": {"prometheus.io/port": "9153", "prometheus.io/scrape": "true"},
        },
        "spec": {
            "clusterIP": plan.cluster.networking.service_subnet.address(10),
            "ports": PORTS.map(port),
            "selector": {"k8s-app": "kube-dns"},
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_corefile_suits_the_version() {
        assert!(corefile("a.test", (1, 9, 4)).contains("    cache 30\n    loop"));
        assert!(corefile("a.test", (1, 10, 0)).contains("    cache 30 {\n       disable success a.test\n"));
    }
}

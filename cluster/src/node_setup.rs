//! What a node's agent is told: the cluster's `KubeletConfiguration`, and this node's own settings and flags.

use k8s_openapi::api::core::v1::Taint;
use serde_json::{Value, json};

use crate::config::{Arguments, ClusterConfiguration, FeatureGate, Kind};
use crate::fault::Faults;
use crate::patches::{Patches, Target};
use crate::paths;
use crate::plan::Plan;
use crate::record::{NodeAgent, Role};
use crate::releases::Release;

pub const CONTROL_PLANE_ROLE: &str = "node-role.kubernetes.io/control-plane";
pub const NOT_BEHIND_LOAD_BALANCERS: &str = "node.kubernetes.io/exclude-from-external-load-balancers";
pub const SOCKET_ANNOTATION: &str = "kubeadm.alpha.kubernetes.io/cri-socket";
pub(crate) const TAINT_EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// The configuration of all nodes: the operator's document over kubeadm's defaults.
pub fn shared_configuration(cluster: &ClusterConfiguration, given: Option<&Value>) -> Value {
    let mut configuration = Kind::Kubelet.document(&json!({
        "authentication": {
            "anonymous": {"enabled": false},
            "webhook": {"enabled": true},
            "x509": {"clientCAFile": cluster.pki_file("ca.crt")},
        },
        "authorization": {"mode": "Webhook"},
        "cgroupDriver": "systemd",
        "clusterDNS": [cluster.networking.service_subnet.address(10)],
        "clusterDomain": cluster.networking.dns_domain,
        "healthzBindAddress": "127.0.0.1",
        "healthzPort": 10248,
        "rotateCertificates": true,
        "staticPodPath": paths::MANIFESTS_DIR,
    }));
    given.into_iter().for_each(|given| overlay(&mut configuration, given));
    configuration
}

/// Lays `given` over `defaults`. As in Go, null and empty text leave a default in force.
pub(crate) fn overlay(defaults: &mut Value, given: &Value) {
    match (defaults, given) {
        (Value::Object(defaults), Value::Object(given)) => {
            for (key, value) in given.iter().filter(|(_, value)| !value.is_null()) {
                overlay(defaults.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::String(_), Value::String(text)) if text.is_empty() => {}
        (default, given) => *default = given.clone(),
    }
}

/// This node's `instance-config.yaml`, which survives the upgrades that rewrite its `config.yaml`.
pub fn instance_configuration(plan: &Plan) -> Value {
    json!({"containerRuntimeEndpoint": plan.runtime_socket()})
}

/// This node's `config.yaml`.
pub fn node_configuration(plan: &Plan, shared: &Value, patches: &Patches) -> Result<Value, Faults> {
    let mut configuration = shared.clone();
    if plan.surroundings.uses_resolved && configuration.get("resolvConf").is_none() {
        overlay(&mut configuration, &json!({"resolvConf": "/run/systemd/resolve/resolv.conf"}));
    }
    let mut configuration = patches.apply(Target::KubeletConfiguration, configuration)?;
    overlay(&mut configuration, &instance_configuration(plan));
    Ok(configuration)
}

/// The flags in `kubeadm-flags.env`.
pub fn flags(plan: &Plan, release: &Release, role: Role, agent: NodeAgent) -> Arguments {
    let mut flags = Arguments::default();
    if plan.surroundings.hostname.as_ref() != Some(&plan.name) {
        flags.push("hostname-override", &plan.name);
    }
    // A control plane's taints are set through the API, along with the labels that a node may not give itself.
    let taints: Vec<_> = plan.registration.taints.iter().flatten().map(taint_text).collect();
    if role == Role::Worker && !taints.is_empty() {
        flags.push("register-with-taints", taints.join(","));
    }
    // Where kubeadm knows no instance configuration, its upgrade would otherwise lose the socket.
    if annotates_socket(plan, release) {
        flags.push("container-runtime-endpoint", plan.runtime_socket());
    }
    if agent == NodeAgent::Kubelet && release.minor.kubelet_takes_sandbox_image {
        flags.push("pod-infra-container-image", plan.images(release).pause());
    }
    flags.with(&plan.registration.kubelet_extra_args)
}

/// Whether kubeadm will look for the runtime's socket in [`SOCKET_ANNOTATION`].
pub fn annotates_socket(plan: &Plan, release: &Release) -> bool {
    let gate = plan.cluster.feature_gates.get(&FeatureGate::NodeLocalCRISocket);
    !gate.copied().unwrap_or(release.minor.keeps_socket_on_node)
}

pub fn control_plane_taints(plan: &Plan) -> Vec<Taint> {
    let usual = || vec![Taint { key: CONTROL_PLANE_ROLE.into(), effect: "NoSchedule".into(), ..Taint::default() }];
    plan.registration.taints.clone().unwrap_or_else(usual)
}

/// A taint as `kubectl taint` writes it.
pub fn taint_text(taint: &Taint) -> String {
    let value = taint.value.as_ref().map(|value| format!("={value}")).unwrap_or_default();
    format!("{}{value}:{}", taint.key, taint.effect)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_operator_overrides_defaults_field_by_field() {
        let (plan, _) = Plan::example("networking: {serviceSubnet: 10.1.0.0/16}");
        let given = json!({"authentication": {"webhook": {"cacheTTL": "1m"}}, "cgroupDriver": "", "resolvConf": ""});
        let shared = shared_configuration(&plan.cluster, Some(&given));
        assert_eq!(shared["authentication"]["webhook"], json!({"enabled": true, "cacheTTL": "1m"}));
        assert_eq!((&shared["clusterDNS"], &shared["cgroupDriver"]), (&json!(["10.1.0.10"]), &json!("systemd")));
        assert_eq!(shared["resolvConf"], "");
    }

    #[test]
    fn only_a_worker_registers_its_own_taints() {
        let (mut plan, release) = Plan::example("{}");
        plan.registration.taints = crate::yaml::from_str("[{key: a, value: b, effect: NoSchedule}]").unwrap();
        let of = |role| flags(&plan, &release, role, NodeAgent::Embedded).command("kubelet").join(" ");
        assert_eq!(of(Role::Worker), "kubelet --hostname-override=cp1 --register-with-taints=a=b:NoSchedule");
        assert_eq!(of(Role::ControlPlane), "kubelet --hostname-override=cp1");
    }
}

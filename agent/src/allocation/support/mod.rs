//! Goes through every field of a pod, and names those that ask for something that the agent does not do.
//!
//! No pattern here has a `..`: a field that a newer API adds breaks the build until somebody has decided on it.
//! A field bound to `_` is either carried out elsewhere or is the business of the scheduler or the API server.

mod container;
mod volume;

use k8s_openapi::api::core::v1::{Container, PodSecurityContext, PodSpec};
use nodectl_cluster::kubelet::{Feature, Features};

use crate::pod::{Failure, Pod, PodSource};

pub fn check_support(pod: &Pod, features: &Features) -> Result<(), Failure> {
    let mut review =
        Review { is_static: pod.source == PodSource::File, features: features.clone(), ..Review::default() };
    review.spec(&pod.spec);
    review.gated(
        "status",
        "extendedResourceClaimStatus",
        pod.api_status.extended_resource_claim_status.is_some(),
        Feature::DRAExtendedResource,
    );
    // A gate that is turned off later must not cost a running pod its tokens and its restarts.
    if pod.reported_containers().any(|container| container.container_id.is_some()) {
        review.lacking_gates.clear();
    }
    review.verdict()
}

/// The fields for which the agent would refuse a pod of the API's, whatever its feature gates, if it has any.
pub fn unsupported_fields(pod: &k8s_openapi::api::core::v1::Pod) -> Option<String> {
    let mut review = Review::default();
    review.spec(pod.spec.as_ref()?);
    (!review.refused.is_empty()).then(|| review.refused.join(", "))
}

/// These arrive while the pod runs, so each is refused in its own status.
pub fn check_ephemeral(container: &Container, features: &Features) -> Result<(), Failure> {
    let mut review = Review { features: features.clone(), ..Review::default() };
    review.container(&format!("spec.ephemeralContainers[{}]", container.name), container, false);
    review.verdict()
}

pub fn unsupported(fields: &str) -> Failure {
    let message =
        format!("nodectl's agent does not support {fields}; run this pod on a node set up with --node-agent=kubelet");
    Failure::new("Unsupported", message)
}

#[derive(Default)]
struct Review {
    is_static: bool,
    features: Features,
    refused: Vec<String>,
    /// A sentence for each field whose feature gate is off.
    lacking_gates: Vec<String>,
    api_references: Vec<String>,
}

impl Review {
    fn verdict(self) -> Result<(), Failure> {
        if !self.refused.is_empty() {
            Err(unsupported(&self.refused.join(", ")))
        } else if !self.lacking_gates.is_empty() {
            Err(Failure::new("Unsupported", self.lacking_gates.join("; ")))
        } else if !self.api_references.is_empty() {
            let message = format!("a static pod cannot refer to API objects: {}", self.api_references.join(", "));
            Err(Failure::new("InvalidStaticPod", message))
        } else {
            Ok(())
        }
    }

    /// A kubelet would run the pod as if it had not asked.
    fn gated(&mut self, path: &str, field: &str, is_asked: bool, feature: Feature) {
        if is_asked && !self.features.has(feature) {
            self.lacking_gates
                .push(format!("{path}.{field} needs the feature gate {feature}, which is off on this node"));
        }
    }

    /// Refuses each field of the object at `path` that is paired with `true`.
    fn refuse<const N: usize>(&mut self, path: &str, fields: [(&str, bool); N]) {
        self.refused.extend(fields.iter().filter(|(_, asked)| *asked).map(|(field, _)| format!("{path}.{field}")));
    }

    /// The same for fields that need the API server, without which a static pod must be able to run.
    fn needs_api<const N: usize>(&mut self, path: &str, fields: [(&str, bool); N]) {
        let named = fields.iter().filter(|(_, asked)| *asked && self.is_static);
        self.api_references.extend(named.map(|(field, _)| format!("{path}.{field}")));
    }

    fn spec(&mut self, spec: &PodSpec) {
        let PodSpec {
            active_deadline_seconds: _,
            affinity: _,
            automount_service_account_token: _,
            containers,
            dns_config: _,
            dns_policy: _,
            enable_service_links: _,
            ephemeral_containers: _,
            eviction_responders: _,
            host_aliases: _,
            host_ipc: _,
            host_network,
            host_pid: _,
            host_users,
            hostname: _,
            hostname_override: _,
            image_pull_secrets,
            init_containers,
            node_name: _,
            node_selector: _,
            os: _,
            overhead: _,
            preemption_policy: _,
            priority: _,
            priority_class_name: _,
            readiness_gates: _,
            resource_claims,
            resources,
            restart_policy: _,
            runtime_class_name: _,
            scheduler_name: _,
            scheduling_gates: _,
            scheduling_group: _,
            security_context,
            service_account: _,
            service_account_name: _,
            set_hostname_as_fqdn: _,
            share_process_namespace: _,
            subdomain: _,
            termination_grace_period_seconds: _,
            tolerations: _,
            topology_spread_constraints: _,
            volumes,
        } = spec;
        let has_own_users = *host_users == Some(false);
        self.refuse("spec", [("hostUsers: false with hostNetwork", has_own_users && *host_network == Some(true))]);
        self.gated("spec", "hostUsers", has_own_users, Feature::UserNamespacesSupport);
        self.gated("spec", "resourceClaims", is_set(resource_claims), Feature::DynamicResourceAllocation);
        self.needs_api(
            "spec",
            [("imagePullSecrets", is_set(image_pull_secrets)), ("resourceClaims", is_set(resource_claims))],
        );
        resources.iter().for_each(|resources| self.resources("spec.resources", resources));
        security_context.iter().for_each(|context| self.security(context));
        for container in init_containers.iter().flatten() {
            self.container(&format!("spec.initContainers[{}]", container.name), container, true);
        }
        for container in containers {
            self.container(&format!("spec.containers[{}]", container.name), container, false);
        }
        volumes.iter().flatten().for_each(|volume| self.volume(volume));
    }

    fn security(&mut self, context: &PodSecurityContext) {
        let PodSecurityContext {
            app_armor_profile: _,
            fs_group: _,
            fs_group_change_policy: _,

            se_linux_change_policy: _,
            run_as_group: _,
            run_as_non_root: _,
            run_as_user: _,
            se_linux_options: _,
            seccomp_profile: _,
            supplemental_groups: _,
            supplemental_groups_policy,
            sysctls: _,
            // The API defines it as having no effect on Linux.
            windows_options: _,
        } = context;
        let is_strict = is_other_than(supplemental_groups_policy, "Merge");
        self.gated("spec.securityContext", "supplementalGroupsPolicy", is_strict, Feature::SupplementalGroupsPolicy);
    }
}

/// An empty list, map or string asks for nothing.
fn is_set<T: Default + PartialEq>(field: &Option<T>) -> bool {
    field.as_ref().is_some_and(|value| *value != T::default())
}

fn is_other_than(field: &Option<String>, default: &str) -> bool {
    is_set(field) && field.as_deref() != Some(default)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn verdict(spec: Value, source: PodSource) -> Result<(), Failure> {
        check_support(&Pod { source, ..Pod::example(spec) }, &Features::new(34, &[].into()))
    }

    fn with_container(mut fields: Value) -> Value {
        fields["name"] = "c".into();
        json!({"containers": [fields]})
    }

    #[test]
    fn each_refusal_names_its_field() {
        let cases = [
            (json!({"hostUsers": false, "hostNetwork": true}), "spec.hostUsers: false with hostNetwork"),
            (json!({"volumes": [{"name": "v", "rbd": {}}]}), "spec.volumes[v].rbd"),
            (json!({"volumes": [{"name": "v"}]}), "spec.volumes[v].(a source unknown to this version)"),
            (json!({"volumes": [{"name": "v", "emptyDir": {"medium": "Tape"}}]}), "spec.volumes[v].emptyDir.medium"),
            (with_container(json!({"resources": {"limits": {"gpu": "1"}}})), "[c].resources.limits.gpu"),
            (with_container(json!({"lifecycle": {"stopSignal": "SIGINT"}})), "[c].lifecycle.stopSignal"),
        ];
        for (spec, field) in cases {
            let message = verdict(spec, PodSource::Api).unwrap_err().message;
            assert!(message.contains(field) && message.contains("--node-agent=kubelet"), "{message}");
        }
    }

    #[test]
    fn a_pod_that_has_run_outlasts_its_gate() {
        let mut pod = Pod::example(with_container(json!({"restartPolicy": "Never"})));
        let status = json!({"containerStatuses": [{"name": "c", "containerID": "containerd://1"}]});
        assert!(check_support(&pod, &Features::new(34, &[].into())).is_err());
        pod.api_status = serde_json::from_value(status).unwrap();
        assert_eq!(check_support(&pod, &Features::new(34, &[].into())), Ok(()));
    }

    #[test]
    fn a_field_is_taken_from_the_minor_that_has_its_gate_on_and_names_the_gate_before() {
        let projected = |source| json!({"volumes": [{"name": "v", "projected": {"sources": [source]}}]});
        let restart_all = json!({"restartPolicy": "Never", "restartPolicyRules": [{"action": "RestartAllContainers"}]});
        for (spec, gate, first_minor) in [
            (json!({"resourceClaims": [{"name": "c"}]}), "DynamicResourceAllocation", 34),
            (with_container(json!({"restartPolicy": "Never"})), "ContainerRestartRules", 35),
            (with_container(json!({"env": [{"name": "A", "valueFrom": {"fileKeyRef": {}}}]})), "EnvFiles", 35),
            (json!({"volumes": [{"name": "v", "image": {}}]}), "ImageVolume", 35),
            (with_container(restart_all), "RestartAllContainersOnContainerExits", 36),
            (projected(json!({"clusterTrustBundle": {}})), "ClusterTrustBundleProjection", 37),
            (projected(json!({"podCertificate": {}})), "PodCertificateRequest", 37),
        ] {
            let on = |minor| check_support(&Pod::example(spec.clone()), &Features::new(minor, &[].into()));
            assert_eq!(on(first_minor), Ok(()));
            assert!(on(first_minor - 1).unwrap_err().message.contains(&format!("feature gate {gate},")), "{gate}");
        }
    }

    #[test]
    fn only_a_static_pod_may_not_use_a_secret() {
        let spec = json!({"resources": {}, "volumes": [{"name": "v", "secret": {"secretName": "s"}}]});
        assert_eq!(verdict(spec.clone(), PodSource::Api), Ok(()));
        assert!(verdict(spec, PodSource::File).unwrap_err().message.contains("spec.volumes[v].secret"));
    }
}

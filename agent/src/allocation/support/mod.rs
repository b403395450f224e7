//! Goes through every field of a pod, and names those that ask for something that the agent does not do.
//!
//! No pattern here has a `..`: a field that a newer API adds breaks the build until somebody has decided on it.
//! A field bound to `_` is either carried out elsewhere or is the business of the scheduler or the API server.

mod container;
mod volume;

use k8s_openapi::api::core::v1::{Container, PodSecurityContext, PodSpec};

use crate::pod::{Failure, Pod, PodSource};

pub fn check_support(pod: &Pod) -> Result<(), Failure> {
    let mut review =
        Review { is_static: pod.source == PodSource::File, refused: Vec::new(), api_references: Vec::new() };
    review.spec(&pod.spec);
    if !review.refused.is_empty() {
        return Err(unsupported(&review.refused.join(", ")));
    }
    if !review.api_references.is_empty() {
        let message = format!("a static pod cannot refer to API objects: {}", review.api_references.join(", "));
        return Err(Failure::new("InvalidStaticPod", message));
    }
    Ok(())
}

/// The fields for which the agent would refuse a pod of the API's, if it has any.
pub fn unsupported_fields(pod: &k8s_openapi::api::core::v1::Pod) -> Option<String> {
    let mut review = Review { is_static: false, refused: Vec::new(), api_references: Vec::new() };
    review.spec(pod.spec.as_ref()?);
    (!review.refused.is_empty()).then(|| review.refused.join(", "))
}

/// These arrive while the pod runs, so each is refused in its own status.
pub fn check_ephemeral(container: &Container) -> Result<(), Failure> {
    let mut review = Review { is_static: false, refused: Vec::new(), api_references: Vec::new() };
    review.container(&format!("spec.ephemeralContainers[{}]", container.name), container, false);
    if review.refused.is_empty() { Ok(()) } else { Err(unsupported(&review.refused.join(", "))) }
}

pub fn unsupported(fields: &str) -> Failure {
    let message =
        format!("nodectl's agent does not support {fields}; run this pod on a node set up with --node-agent=kubelet");
    Failure::new("Unsupported", message)
}

struct Review {
    is_static: bool,
    refused: Vec<String>,
    api_references: Vec<String>,
}

impl Review {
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
            host_network: _,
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
        self.refuse("spec", [("hostUsers", *host_users == Some(false)), ("resourceClaims", is_set(resource_claims))]);
        self.needs_api("spec", [("imagePullSecrets", is_set(image_pull_secrets))]);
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
            // Under either policy, the runtime relabels every volume that the agent provides.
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
        self.refuse(
            "spec.securityContext",
            [("supplementalGroupsPolicy", is_other_than(supplemental_groups_policy, "Merge"))],
        );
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
        check_support(&Pod { source, ..Pod::example(spec) })
    }

    #[test]
    fn each_refusal_names_its_field() {
        let container = |fields: Value| {
            let mut container = fields;
            container["name"] = "c".into();
            json!({"containers": [container]})
        };
        let cases = [
            (json!({"hostUsers": false}), "spec.hostUsers"),
            (json!({"volumes": [{"name": "v", "nfs": {}}]}), "spec.volumes[v].nfs"),
            (json!({"volumes": [{"name": "v"}]}), "spec.volumes[v].(a source unknown to this version)"),
            (
                json!({"volumes": [{"name": "v", "emptyDir": {"medium": "HugePages"}}]}),
                "spec.volumes[v].emptyDir.medium",
            ),
            (
                container(json!({"resources": {"limits": {"example.test/gpu": "1"}}})),
                "[c].resources.limits.example.test/gpu",
            ),
            (container(json!({"restartPolicy": "Never"})), "spec.containers[c].restartPolicy"),
            (
                container(json!({"volumeMounts": [{"name": "v", "recursiveReadOnly": "Enabled"}]})),
                "[v].recursiveReadOnly",
            ),
        ];
        for (spec, field) in cases {
            let message = verdict(spec, PodSource::Api).unwrap_err().message;
            assert!(message.contains(field) && message.contains("--node-agent=kubelet"), "{message}");
        }
    }

    #[test]
    fn only_a_static_pod_may_not_use_a_secret() {
        let spec = json!({"resources": {}, "volumes": [{"name": "v", "secret": {"secretName": "s"}}]});
        assert_eq!(verdict(spec.clone(), PodSource::Api), Ok(()));
        assert!(verdict(spec, PodSource::File).unwrap_err().message.contains("spec.volumes[v].secret"));
    }
}

//! The fields of a container.

use k8s_openapi::api::core::v1::{
    Container, ContainerRestartRule, ContainerRestartRuleOnExitCodes, EnvFromSource, EnvVarSource, GRPCAction,
    HTTPGetAction, Lifecycle, LifecycleHandler, Probe, ResourceRequirements, SecurityContext,
};
use nodectl_cluster::kubelet::Feature;
use nodectl_cluster::quantity::Quantity;

use super::{Review, is_other_than, is_set};
use crate::pod::resources::huge_page_size;

const RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

impl Review {
    pub(super) fn container(&mut self, path: &str, container: &Container, is_init: bool) {
        let Container {
            args: _,
            command: _,
            env,
            env_from,
            image: _,
            image_pull_policy: _,
            lifecycle,
            liveness_probe,
            name: _,
            ports: _,
            readiness_probe,
            resize_policy: _,
            resources,
            restart_policy,
            restart_policy_rules,
            security_context,
            startup_probe,
            stdin: _,
            stdin_once: _,
            termination_message_path: _,
            termination_message_policy: _,
            tty: _,
            volume_devices: _,
            volume_mounts,
            working_dir: _,
        } = container;
        let has_own_policy = if is_init { is_other_than(restart_policy, "Always") } else { is_set(restart_policy) };
        self.gated(path, "restartPolicy", has_own_policy, Feature::ContainerRestartRules);
        restart_policy_rules.iter().flatten().for_each(|rule| self.restart_rule(path, rule));
        for (name, source) in
            env.iter().flatten().filter_map(|variable| Some((&variable.name, variable.value_from.as_ref()?)))
        {
            let EnvVarSource { config_map_key_ref, field_ref: _, file_key_ref, resource_field_ref: _, secret_key_ref } =
                source;
            let path = format!("{path}.env[{name}].valueFrom");
            self.gated(&path, "fileKeyRef", file_key_ref.is_some(), Feature::EnvFiles);
            self.needs_api(
                &path,
                [("configMapKeyRef", config_map_key_ref.is_some()), ("secretKeyRef", secret_key_ref.is_some())],
            );
        }
        for EnvFromSource { config_map_ref, prefix: _, secret_ref } in env_from.iter().flatten() {
            self.needs_api(path, [("envFrom", config_map_ref.is_some() || secret_ref.is_some())]);
        }
        for (field, probe) in [("startup", startup_probe), ("liveness", liveness_probe), ("readiness", readiness_probe)]
        {
            probe.iter().for_each(|probe| self.probe(&format!("{path}.{field}Probe"), probe));
        }
        lifecycle.iter().for_each(|lifecycle| self.lifecycle(&format!("{path}.lifecycle"), lifecycle));
        resources.iter().for_each(|resources| self.resources(&format!("{path}.resources"), resources));
        volume_mounts
            .iter()
            .flatten()
            .for_each(|mount| self.mount(&format!("{path}.volumeMounts[{}]", mount.name), mount));
        if let Some(SecurityContext {
            allow_privilege_escalation: _,
            app_armor_profile: _,
            capabilities: _,
            privileged: _,
            proc_mount,
            read_only_root_filesystem: _,
            run_as_group: _,
            run_as_non_root: _,
            run_as_user: _,
            se_linux_options: _,
            seccomp_profile: _,
            windows_options: _,
        }) = security_context
        {
            self.gated(path, "securityContext.procMount", is_other_than(proc_mount, "Default"), Feature::ProcMountType);
        }
    }

    pub(super) fn resources(
        &mut self,
        path: &str,
        ResourceRequirements { claims: _, limits, requests }: &ResourceRequirements,
    ) {
        // A name with a domain is an extended resource's, or a DeviceClass's.
        let is_known = |name: &str| RESOURCES.contains(&name) || huge_page_size(name).is_some() || name.contains('/');
        for (field, amounts) in [("requests", requests), ("limits", limits)] {
            for (resource, amount) in amounts.iter().flatten() {
                let met = Quantity::try_from(amount).is_ok_and(|amount| amount == Quantity::ZERO || is_known(resource));
                self.refuse(path, [(&format!("{field}.{resource}"), !met)]);
            }
        }
    }

    fn restart_rule(&mut self, path: &str, ContainerRestartRule { action, exit_codes }: &ContainerRestartRule) {
        let (None | Some(ContainerRestartRuleOnExitCodes { operator: _, values: _ })) = exit_codes;
        let field = "restartPolicyRules";
        match action.as_str() {
            "Restart" => self.gated(path, field, true, Feature::ContainerRestartRules),
            "RestartAllContainers" => self.gated(path, field, true, Feature::RestartAllContainersOnContainerExits),
            _ => self.refuse(path, [("restartPolicyRules.action", true)]),
        }
    }

    fn probe(&mut self, path: &str, probe: &Probe) {
        let Probe {
            exec: _,
            failure_threshold: _,
            grpc,
            http_get,
            initial_delay_seconds: _,
            period_seconds: _,
            success_threshold: _,
            tcp_socket: _,
            termination_grace_period_seconds: _,
            timeout_seconds: _,
        } = probe;
        if let Some(GRPCAction { mode, port: _, service: _ }) = grpc {
            self.refuse(path, [("grpc.mode", is_other_than(mode, "Plaintext"))]);
        }
        self.http_get(path, http_get);
    }

    fn lifecycle(&mut self, path: &str, Lifecycle { post_start, pre_stop, stop_signal }: &Lifecycle) {
        self.refuse(path, [("stopSignal", is_set(stop_signal))]);
        for (field, handler) in [("postStart", post_start), ("preStop", pre_stop)] {
            // A `tcpSocket` hook fails when it is run, as the API says it will.
            if let Some(LifecycleHandler { exec: _, http_get, sleep: _, tcp_socket: _ }) = handler {
                self.http_get(&format!("{path}.{field}"), http_get);
            }
        }
    }

    fn http_get(&mut self, path: &str, action: &Option<HTTPGetAction>) {
        if let Some(HTTPGetAction { host: _, http_headers: _, path: _, port: _, protocol, scheme: _ }) = action {
            self.refuse(path, [("httpGet.protocol", is_other_than(protocol, "HTTP1"))]);
        }
    }
}

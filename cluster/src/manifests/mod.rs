//! The static pods of a control plane.

pub mod anonymous;
mod api_server;
mod backups;
mod controllers;
pub mod etcd;
mod pod;
mod written;

use std::fmt;

use k8s_openapi::api::core::v1::Pod;
use serde::{Deserialize, Serialize};

pub use self::api_server::ENDPOINT_ANNOTATION;
pub use self::backups::is_backup;
pub use self::pod::{Health, TRUST_DIRECTORIES};
pub use self::written::Manifest;
use crate::config::{Timeouts, read_value};
use crate::fault::{Fault, Faults};
use crate::patches::{Patches, Target};
use crate::pki::Identity;
use crate::plan::Plan;
use crate::releases::Release;
use crate::{paths, yaml};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Component {
    Etcd,
    ApiServer,
    ControllerManager,
    Scheduler,
}

impl Component {
    /// Each needs those before it.
    pub const ALL: [Self; 4] = [Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Scheduler];

    /// That of its program, image, pod and container.
    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
        }
    }

    /// The part of `ClusterConfiguration` that is about it.
    pub fn section(self) -> &'static str {
        match self {
            Self::Etcd => "etcd.local",
            Self::ApiServer => "apiServer",
            Self::ControllerManager => "controllerManager",
            Self::Scheduler => "scheduler",
        }
    }

    /// The kubeconfig that it reads only when it starts. Certificates in files of their own are read anew by all.
    pub fn kubeconfig(self) -> Option<Identity> {
        match self {
            Self::Etcd | Self::ApiServer => None,
            Self::ControllerManager => Some(Identity::ControllerManager),
            Self::Scheduler => Some(Identity::Scheduler),
        }
    }

    pub fn manifest_path(self) -> String {
        format!("{}/{self}.yaml", paths::MANIFESTS_DIR)
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// All that decides what a node's manifests say.
pub struct ManifestInputs<'a> {
    pub plan: &'a Plan,
    pub release: &'a Release,
    pub timeouts: &'a Timeouts,
    pub patches: &'a Patches,
    /// Under an external CA, the controller-manager signs nothing.
    pub signs_certificates: bool,
    /// The members of the etcd cluster that this node's joins, itself included; none for a new cluster.
    pub etcd_peers: &'a [etcd::Peer],
}

impl ManifestInputs<'_> {
    /// The text of a component's manifest, patches applied.
    pub fn render(&self, component: Component) -> Result<String, Faults> {
        let pod = self.describe(component)?.manifest(self.timeouts.control_plane_component_health_check);
        let patched = self.patches.apply(Target::Component(component), pod)?;
        let mut pod: Pod =
            read_value("Pod", patched).map_err(|faults| self.patches.blame(Target::Component(component), faults))?;
        if component == Component::ApiServer {
            anonymous::fit_probes(&mut pod, self.plan.surroundings.bars_anonymous_probes);
        }
        Ok(yaml::to_string(&pod)?)
    }

    /// Where a component says whether it has started.
    pub fn health(&self, component: Component) -> Result<Health, Fault> {
        Ok(self.describe(component)?.health)
    }

    fn describe(&self, component: Component) -> Result<pod::StaticPod, Fault> {
        match component {
            Component::Etcd => etcd::pod(self),
            Component::ApiServer => api_server::pod(self),
            Component::ControllerManager => Ok(controllers::controller_manager(self)),
            Component::Scheduler => Ok(controllers::scheduler(self)),
        }
    }
}

/// The value of a flag in the text of a manifest.
pub fn flag(manifest: &[u8], name: &str) -> Option<String> {
    Manifest::parse(manifest).ok()?.flag(name).map(String::from)
}

#[deprecated(note = "renamed to `ManifestInputs`")]
pub type Blueprint<'a> = ManifestInputs<'a>;

#[cfg(test)]
mod tests {
    use super::*;

    fn render(fields: &str, component: Component) -> String {
        let (plan, release) = Plan::example(fields);
        let (timeouts, patches) = (Timeouts::default(), Patches::default());
        let manifest_inputs = ManifestInputs {
            plan: &plan,
            release: &release,
            timeouts: &timeouts,
            patches: &patches,
            signs_certificates: true,
            etcd_peers: &[],
        };
        manifest_inputs.render(component).unwrap()
    }

    #[test]
    fn etcd_gets_the_flags_and_probes_of_its_own_version() {
        let at = |tag: &str| render(&format!("etcd: {{local: {{imageTag: {tag}}}}}"), Component::Etcd);
        assert!(
            at("3.5.16-0").contains("--experimental-initial-corrupt-check=true") && at("3.5.16-0").contains("/livez")
        );
        assert!(at("3.6.5-0").contains("InitialCorruptCheck=true") && !at("3.6.5-0").contains("--experimental"));
        assert!(!at("3.5.10-0").contains("/livez"));
    }

    #[test]
    fn an_authorization_file_takes_the_place_of_the_modes() {
        let text = render("apiServer: {extraArgs: [{name: authorization-config, value: /a}]}", Component::ApiServer);
        assert_eq!(flag(text.as_bytes(), "authorization-mode"), None);
        assert_eq!(flag(text.as_bytes(), "authorization-config").as_deref(), Some("/a"));
    }

    #[test]
    fn an_api_server_that_admits_nobody_anonymous_is_probed_by_its_port() {
        let with = |value: &str| {
            render(
                &format!("apiServer: {{extraArgs: [{{name: anonymous-auth, value: '{value}'}}]}}"),
                Component::ApiServer,
            )
        };
        assert_eq!(["false", "0", "true"].map(|value| with(value).matches("tcpSocket").count()), [3, 3, 0]);
        let written = Manifest::parse(with("false").as_bytes()).unwrap();
        assert_eq!(written.health_url().unwrap(), "https://192.0.2.1:6443/readyz");
    }

    #[test]
    fn hostile_text_stays_one_argument() {
        let text =
            render(r#"scheduler: {extraArgs: [{name: a, value: "x\n- --b=1 # ' \": {"}]}"#, Component::Scheduler);
        assert_eq!(flag(text.as_bytes(), "a").as_deref(), Some("x\n- --b=1 # ' \": {"));
        assert_eq!(flag(text.as_bytes(), "b"), None);
    }
}

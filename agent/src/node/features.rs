//! What the Node's status says that this node can do.

use k8s_openapi::api::core::v1::{NodeFeatures, NodeRuntimeHandler, NodeRuntimeHandlerFeatures, NodeStatus};
use nodectl_cluster::kubelet::{Feature, Features, Managers};
use nodectl_host::runtime::{Abilities, cri};

/// A status with nothing else.
pub fn describe(features: &Features, managers: &Managers, runtime: &Abilities) -> NodeStatus {
    let handler = |(name, can): (&String, &cri::RuntimeHandlerFeatures)| NodeRuntimeHandler {
        name: Some(name.clone()),
        features: Some(NodeRuntimeHandlerFeatures {
            recursive_read_only_mounts: Some(can.recursive_read_only_mounts),
            user_namespaces: Some(can.user_namespaces),
        }),
    };
    let of_runtime = runtime.features.filter(|_| features.has(Feature::SupplementalGroupsPolicy));
    NodeStatus {
        runtime_handlers: Some(runtime.handlers.iter().map(handler).collect()),
        features: of_runtime
            .map(|can| NodeFeatures { supplemental_groups_policy: Some(can.supplemental_groups_policy) }),
        declared_features: features.has(Feature::NodeDeclaredFeatures).then(|| declared(features, managers)),
        ..Default::default()
    }
}

/// The scheduler and the API server keep from a node what it has not declared. The API wants them sorted.
fn declared(features: &Features, managers: &Managers) -> Vec<String> {
    let all = [
        ("GuaranteedQoSPodCPUResize", features.minor == 35 && !managers.has_static_cpus),
        ("InPlacePodLevelResourcesVerticalScaling", features.has(Feature::InPlacePodLevelResourcesVerticalScaling)),
        ("InPlacePodVerticalScalingInitContainers", features.minor >= 36),
        ("RestartAllContainersOnContainerExits", features.has(Feature::RestartAllContainersOnContainerExits)),
    ];
    all.into_iter().filter(|(_, has_it)| *has_it).map(|(name, _)| name.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_are_declared_from_1_36_unless_their_gates_are_off() {
        let declared = |minor, off: &str| {
            let features = Features::new(minor, &[(off.into(), false)].into());
            describe(&features, &Managers::default(), &Abilities::default()).declared_features
        };
        assert_eq!((declared(35, ""), declared(36, "NodeDeclaredFeatures")), (None, None));
        let expected = ["InPlacePodVerticalScalingInitContainers", "RestartAllContainersOnContainerExits"];
        assert_eq!(declared(37, "InPlacePodLevelResourcesVerticalScaling").unwrap(), expected);
    }
}

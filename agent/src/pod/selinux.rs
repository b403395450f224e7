//! The SELinux label with which a pod's volume can be mounted, which saves the runtime from relabelling each file.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::{Container, SELinuxOptions};

use super::Pod;

/// `None` where the pod wants its files relabelled, or leaves its level to the runtime.
pub fn mount_label(pod: &Pod, volume: &str) -> Result<Option<String>> {
    let shared = pod.spec.security_context.as_ref();
    if shared.and_then(|context| context.se_linux_change_policy.as_deref()) == Some("Recursive") {
        return Ok(None);
    }
    let mounts_it = |container: &&Container| container.volume_mounts.iter().flatten().any(|it| it.name == volume);
    let label_of = |container: &Container| {
        let own = container.security_context.as_ref().and_then(|context| context.se_linux_options.as_ref());
        file_label(own.or(shared?.se_linux_options.as_ref())?)
    };
    let mut labels: BTreeSet<_> = pod.members().map(|(_, it)| it).filter(mounts_it).map(label_of).collect();
    let listed = || labels.iter().map(|label| label.as_deref().unwrap_or_default()).collect::<Vec<_>>().join(",");
    ensure!(labels.len() < 2, "multiple SELinux labels found: {}", listed());
    let label = labels.pop_first().flatten();
    // It goes into a list of mount options, between quotes.
    let is_plain = |label: &String| label.chars().all(|c| c.is_ascii_alphanumeric() || "_-.,:".contains(c));
    ensure!(label.iter().all(is_plain), "{:?} is not an SELinux label", label.unwrap_or_default());
    Ok(label)
}

/// The role and the type are those of the process, and not of its files.
fn file_label(SELinuxOptions { level, user, .. }: &SELinuxOptions) -> Option<String> {
    let [level, user] = [level, user].map(|part| part.as_deref().filter(|part| !part.is_empty()));
    Some(format!("{}:object_r:container_file_t:{}", user.unwrap_or("system_u"), level?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_containers_that_mount_a_volume_must_agree_on_a_plain_label() {
        let level = |level: &str| json!({"seLinuxOptions": {"level": level, "type": "spc_t"}});
        for (shared, own, expected) in [
            (json!({}), json!({}), Ok(None)),
            (level("s0:c1,c2"), json!({}), Ok(Some("system_u:object_r:container_file_t:s0:c1,c2"))),
            (json!({"seLinuxChangePolicy": "Recursive"}), level("s0"), Ok(None)),
            (level("s0:c1"), level("s0:c2"), Err(())),
            (level("s0\",dev"), json!({}), Err(())),
        ] {
            let mounting = |context| json!({"name": "c", "volumeMounts": [{"name": "v"}], "securityContext": context});
            let other = json!({"name": "other", "securityContext": level("s0:c9")});
            let containers = [mounting(json!({})), mounting(own), other];
            let pod = Pod::example(json!({"securityContext": shared, "containers": containers}));
            assert_eq!(mount_label(&pod, "v").map_err(drop), expected.map(|it| it.map(String::from)), "{shared}");
        }
    }
}

//! An API server that admits nobody anonymous answers its probes with 401, so they can only ask whether it listens.

use std::path::{Path, PathBuf};

use k8s_openapi::api::core::v1::{Pod, TCPSocketAction};
use serde_json::Value;

use crate::config::ClusterConfiguration;

/// How Go's flags say no.
const FALSE: [&str; 6] = ["0", "f", "F", "false", "False", "FALSE"];

/// Where the API server's `AuthenticationConfiguration` is on the host, if it has one.
pub fn authentication_file(cluster: &ClusterConfiguration) -> Option<PathBuf> {
    let inside = Path::new(cluster.api_server.extra_args.get("authentication-config")?);
    let mounts = cluster.api_server.extra_volumes.iter().filter(|mount| inside.starts_with(&mount.mount_path));
    let Some(mount) = mounts.max_by_key(|mount| mount.mount_path.len()) else { return Some(inside.into()) };
    Some(
        Path::new(&mount.host_path)
            .components()
            .chain(inside.strip_prefix(&mount.mount_path).ok()?.components())
            .collect(),
    )
}

/// Whether that file keeps anonymous users from an endpoint that a probe asks.
pub fn bars_probes(authentication: &Value) -> bool {
    let anonymous = &authentication["anonymous"];
    let paths = anonymous["conditions"].as_array().filter(|conditions| !conditions.is_empty());
    let admits = |path: &&str| paths.is_none_or(|conditions| conditions.iter().any(|it| it["path"] == *path));
    anonymous.is_object() && !(anonymous["enabled"] == true && ["/livez", "/readyz"].iter().all(admits))
}

/// This follows the patches, which may be what sets the flag. A probe that they gave headers may log in, and stays.
pub(super) fn fit_probes(api_server: &mut Pod, is_barred_by_file: bool) {
    let Some(main) = api_server.spec.as_mut().and_then(|spec| spec.containers.first_mut()) else { return };
    let words = main.command.iter().chain(&main.args).flatten();
    let flag = words.filter_map(|word| word.strip_prefix("--anonymous-auth=")).next_back();
    if !is_barred_by_file && !flag.is_some_and(|value| FALSE.contains(&value)) {
        return;
    }
    for probe in [&mut main.startup_probe, &mut main.readiness_probe, &mut main.liveness_probe].into_iter().flatten() {
        if let Some(request) = probe.http_get.take_if(|request| request.http_headers.is_none()) {
            probe.tcp_socket = Some(TCPSocketAction { host: request.host, port: request.port });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml;

    #[test]
    fn a_file_bars_probes_unless_it_admits_both_their_paths() {
        for (text, expected) in [
            ("jwt: []", false),
            ("anonymous: {enabled: true}", false),
            ("anonymous: {enabled: true, conditions: [{path: /readyz}, {path: /livez}]}", false),
            ("anonymous: {enabled: true, conditions: [{path: /livez}]}", true),
            ("anonymous: {enabled: false}", true),
        ] {
            assert_eq!(bars_probes(&yaml::from_str(text).unwrap()), expected, "{text}");
        }
    }
}

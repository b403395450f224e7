//! Whether a pod may set the sysctls that it names.

use crate::pod::sysctls::dotted;
use crate::pod::{Failure, Pod};

/// The sysctls that cannot affect other pods or the node.
const SAFE_SYSCTLS: [&str; 14] = [
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_notsent_lowat",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_slow_start_after_idle",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
];

pub fn check_sysctls(pod: &Pod, also_allowed: &[String]) -> Result<(), Failure> {
    let sysctls = pod.spec.security_context.iter().flat_map(|context| context.sysctls.iter().flatten());
    for name in sysctls.map(|sysctl| dotted(&sysctl.name)) {
        let covers =
            |pattern: &str| pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix));
        let (shared, namespace) = match name.starts_with("net.") {
            true => (pod.on_host_network(), "net"),
            false => (pod.spec.host_ipc == Some(true), "ipc"),
        };
        if !SAFE_SYSCTLS.into_iter().chain(also_allowed.iter().map(String::as_str)).any(covers) {
            return Err(Failure::new("SysctlForbidden", format!("forbidden sysctl: {name:?} not allowlisted")));
        } else if shared {
            let message = format!("forbidden sysctl: {name:?} not allowed with host {namespace} enabled");
            return Err(Failure::new("SysctlForbidden", message));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_sysctl_must_be_allowed_and_the_pods_own() {
        let cases = [
            ("net/ipv4/tcp_syncookies", false, true),
            ("net.core.somaxconn", false, true),
            ("net.ipv4.tcp_syncookies", true, false),
            ("kernel.msgmax", false, false),
        ];
        for (name, on_host, allowed) in cases {
            let spec = json!({"hostNetwork": on_host, "securityContext": {"sysctls": [{"name": name, "value": "1"}]}});
            assert_eq!(check_sysctls(&Pod::example(spec), &["net.core.*".into()]).is_ok(), allowed, "{name}");
        }
    }
}

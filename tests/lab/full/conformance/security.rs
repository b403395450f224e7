//! Who a container is, and what it may do.

use serde_json::json;

use super::{await_phase, container, pod_of, status_of};
use crate::harness::shared;

/// Prints its process id, its user and group, whether it is barred from gaining privileges, and what it can change.
const REPORT: &str = "echo $$$$ $(id -u):$(id -g) $(awk '/^NoNewPrivs/ { print $2 }' /proc/self/status) \\
  $(touch /tmp/new 2>/dev/null && echo files) $(ip address add 192.0.2.1/32 dev lo 2>/dev/null && echo network)";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn each_container_has_its_own_identity_and_privileges() {
    let namespace = shared().namespace("identities");
    let cases = [
        ("inherited", json!({}), "1 1001:2002 0 files"),
        ("own", json!({ "runAsUser": 65534, "runAsGroup": 3003, "runAsNonRoot": true }), "1 65534:3003 0 files"),
        ("may-gain", json!({ "allowPrivilegeEscalation": true }), "1 1001:2002 0 files"),
        ("may-not-gain", json!({ "allowPrivilegeEscalation": false }), "1 1001:2002 1 files"),
        ("root", json!({ "runAsUser": 0, "privileged": false, "readOnlyRootFilesystem": false }), "1 0:2002 0 files"),
        ("read-only", json!({ "runAsUser": 0, "readOnlyRootFilesystem": true }), "1 0:2002 0"),
        ("privileged", json!({ "runAsUser": 0, "privileged": true }), "1 0:2002 0 files network"),
    ];
    let containers =
        cases.each_ref().map(|(name, context, _)| container(name, REPORT, json!({ "securityContext": context })));
    let context = json!({ "runAsUser": 1001, "runAsGroup": 2002 });
    namespace.start(&pod_of("apart", &containers).spec(json!({ "securityContext": context })));

    let sysctl = "net/ipv4/ip_unprivileged_port_start";
    let watch = format!("until pidof httpd >/dev/null; do sleep 0.2; done; cat /proc/sys/{sysctl}; killall httpd");
    let pair = [container("seen", "httpd -f; true", json!({})), container("seeing", &watch, json!({}))];
    let context = json!({ "sysctls": [{ "name": sysctl, "value": "77" }] });
    namespace
        .start(&pod_of("together", &pair).spec(json!({ "shareProcessNamespace": true, "securityContext": context })));

    let roots = [
        container("by-image", "true", json!({})),
        container("by-number", "true", json!({ "securityContext": { "runAsUser": 0 } })),
    ];
    namespace.start(&pod_of("refused", &roots).spec(json!({ "securityContext": { "runAsNonRoot": true } })));

    await_phase(&namespace, "apart", "Succeeded");
    for (name, _, expected) in cases {
        assert_eq!(namespace.kubectl(&format!("logs apart -c {name}")), expected, "{name}");
    }
    await_phase(&namespace, "together", "Succeeded");
    assert_eq!(namespace.kubectl("logs together -c seeing"), "77");
    namespace.wait("pod/refused", |pod| {
        let reasons = ["by-image", "by-number"].map(|name| status_of(pod, name)["state"]["waiting"]["reason"].as_str());
        reasons == [Some("CreateContainerConfigError"); 2]
    });
}

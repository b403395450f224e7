//! What a container finds around it: names, resolver, namespaces, ports and the kernel's files.

use serde_json::json;

use crate::harness::{KUBECTL, Pod, shared};

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_pod_has_the_names_and_the_resolver_that_it_asks_for() {
    let namespace = shared().namespace("resolver");
    let names = json!({
        "hostname": "db",
        "subdomain": "set",
        "setHostnameAsFQDN": true,
        "hostAliases": [{"ip": "192.0.2.9", "hostnames": ["a.test", "b.test"]}],
    });
    let named = Pod::new("named", "hostname; grep -e db -e a.test /etc/hosts | cut -f2-").on("w1").spec(names);
    let full = "db.set.resolver.svc.cluster.local";
    assert_eq!(namespace.output(&named), format!("{full}\n{full}\tdb\na.test\tb.test"));

    let cluster =
        "nameserver 10.96.0.10 options ndots:5 search resolver.svc.cluster.local svc.cluster.local cluster.local";
    let own =
        json!({"nameservers": ["192.0.2.1"], "searches": ["own.test"], "options": [{"name": "ndots", "value": "2"}]});
    let cases = [
        ("first", json!({}), cluster),
        ("default", json!({"dnsPolicy": "Default"}), "nameserver 172.30.0.254"),
        ("on-host", json!({"hostNetwork": true}), "nameserver 172.30.0.254"),
        ("first-on-host", json!({"hostNetwork": true, "dnsPolicy": "ClusterFirstWithHostNet"}), cluster),
        (
            "none",
            json!({"dnsPolicy": "None", "dnsConfig": own}),
            "nameserver 192.0.2.1 options ndots:2 search own.test",
        ),
    ];
    for (name, spec, expected) in cases {
        assert_eq!(
            namespace.output(&Pod::new(name, "sort /etc/resolv.conf | xargs").on("w1").spec(spec)),
            expected,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_pod_shares_only_the_namespaces_and_ports_that_it_names() {
    let shared = shared();
    let namespace = shared.namespace("sharing");
    let script = "for kind in ipc net pid; do readlink /proc/self/ns/$kind; done; [ $$ = 1 ] || echo not first";
    let of_host = shared.near.sh("readlink /proc/1/ns/{ipc,net,pid}");
    let sharing = |name, spec| {
        let output = namespace.output(&Pod::new(name, &script.replace("$$", "$$$$")).on("w1").spec(spec));
        let common = output.lines().filter(|line| of_host.contains(line) || *line == "not first");
        common.map(|line| line[..3].to_owned()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(sharing("alone", json!({})), "");
    assert_eq!(sharing("together", json!({"shareProcessNamespace": true})), "not");
    assert_eq!(sharing("on-host", json!({"hostIPC": true, "hostNetwork": true, "hostPID": true})), "ipc net pid not");

    let port = json!({"ports": [{"containerPort": 80, "hostPort": 8123}]});
    namespace.running(&Pod::server("web").on("w1").container(port.clone()));
    assert_eq!(shared.cluster.control.until("curl -fsm 5 http://172.30.0.2:8123/"), "hello");
    assert_eq!(namespace.ended(&Pod::new("rival", "true").on("w1").container(port))["reason"], "NodePorts");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_kernel_is_shielded_but_for_the_allowed_sysctls() {
    let namespace = shared().namespace("shielded");
    let script = "cat /proc/sys/net/ipv4/ip_unprivileged_port_start; wc -c < /proc/keys; id -G
                  awk '$2 == \"/proc/sys\" { print substr($4, 1, 2) }' /proc/mounts; awk '/^CapEff/ { print $2 }' /proc/self/status";
    let with_sysctl = |name: &str| json!({"securityContext": {"sysctls": [{"name": name, "value": "77"}], "supplementalGroups": [5]}});
    let capable = json!({"securityContext": {"capabilities": {"drop": ["ALL"], "add": ["NET_ADMIN"]}}});
    let pod =
        Pod::new("p", script).on("w1").spec(with_sysctl("net.ipv4.ip_unprivileged_port_start")).container(capable);
    assert_eq!(namespace.output(&pod), "77\n0\n0 5\nro\n0000000000001000");

    namespace.start(&Pod::new("unsafe", "true").on("w1").spec(with_sysctl("kernel.msgmax")));
    namespace
        .wait("pod/unsafe", |pod| pod["status"]["reason"] == "SysctlForbidden" && pod["status"]["phase"] == "Failed");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_runtime_class_names_the_runtimes_handler() {
    let shared = shared();
    let namespace = shared.namespace("classes");
    for handler in ["runc", "absent"] {
        let class = json!({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": handler}, "handler": handler,
            "overhead": {"podFixed": {"memory": "32Mi"}}});
        shared.cluster.control.feed(&format!("{KUBECTL} create -f -"), &class.to_string()).success();
    }
    let pod = |class| {
        let limited = Pod::new(class, "sleep 600").container(json!({"resources": {"limits": {"memory": "32Mi"}}}));
        limited.on("w1").spec(json!({"runtimeClassName": class}))
    };
    namespace.start(&pod("absent"));
    namespace.running(&pod("runc"));
    assert_eq!(crate::resources::limits(&shared.near, &namespace.get("pod/runc"), "").memory, Some(64 << 20));
    namespace.wait("events", |events| events.to_string().contains(r#"no runtime for \"absent\" is configured"#));
}

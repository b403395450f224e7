//! The plugin, called as the specification says, by others, and killed.

use serde_json::{Value, json};

use crate::harness::{Cluster, Host, Lab, Outcome, Pod, Trait, is_ready};

const LIST: &str = "/etc/cni/net.d/zz-nodectl.conflist";
/// Of the containers `test-*`, which the agent leaves alone.
const HELD: &str = "grep -l ^test- /var/lib/cni/networks/nodectl/[0-9f]* | wc -l";

fn call(host: &Host, command: &str, name: &str, mut configuration: Value) -> Outcome {
    configuration["type"] = "nodectl-cni".into();
    configuration["cniVersion"] = configuration.get("cniVersion").cloned().unwrap_or("1.1.0".into());
    let environment =
        format!("CNI_COMMAND={command} CNI_CONTAINERID=test-{name} CNI_NETNS=/run/netns/{name} CNI_IFNAME=eth0");
    host.feed(&format!("{environment} /opt/cni/bin/nodectl-cni"), &configuration.to_string())
}

fn answer(outcome: Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_plugin_keeps_the_specification_and_works_with_others() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd, Trait::DualStack]);
    host.configure("10.244.0.0/16", "10.244.0.0/16,fd44::/56\n  serviceSubnet: 10.96.0.0/12,fd96::/112");
    let cluster = Cluster::init(&host);
    cluster.kubectl("-n kube-system rollout status deployment/coredns");
    every_command(&host);
    kills(&host);
    ports_and_bandwidth(&cluster, &host);
    chained_and_wrapped(&cluster, &host);
}

fn every_command(host: &Host) {
    host.sh("ip netns add a; ip netns add b");
    let plain = || json!({});
    assert_eq!(answer(call(host, "VERSION", "a", plain()))["supportedVersions"][4], "1.1.0");
    call(host, "STATUS", "a", plain()).success();
    let added = answer(call(host, "ADD", "a", plain()));
    assert_eq!(
        (&added["ips"][0]["gateway"], &added["ips"][1]["gateway"]),
        (&json!("10.244.0.1"), &json!("fd44::1")),
        "{added}"
    );
    assert_eq!(added["interfaces"][1]["mac"], host.sh("ip -n a -json link show eth0 | jq -r '.[0].address'"));
    assert_eq!(answer(call(host, "ADD", "b", json!({"cniVersion": "0.3.1"})))["ips"][1]["version"], "6");
    assert_eq!(host.sh(HELD), "4");

    // Of two packets for the tunnel's port, only the one with another VXLAN id gets past the guard.
    host.sh(r"iptables -I INPUT -p udp --dport 4789
              for id in '\x6e\x63' '\x6e\x64'; do ip netns exec a bash -c 'printf $0 >/dev/udp/10.244.0.1/4789' '\x08\0\0\0\0'$id'\0'; done");
    host.until("[[ $(iptables -vxnL INPUT | awk '/dpt:4789/ { print $1 }') == 1 ]]");

    assert!(!call(host, "ADD", "a", plain()).succeeded());
    call(host, "CHECK", "a", plain()).success();
    host.sh("ip -n a -4 address flush eth0");
    assert!(call(host, "CHECK", "a", plain()).stdout.contains("has lost 10.244.0."));
    for (command, name, configuration, code) in [
        ("ADD", "c", json!({"cniVersion": "0.2.0"}), 1),
        ("ADD", "../c", plain(), 4),
        ("RENEW", "c", plain(), 4),
        ("ADD", "c", json!({"runtimeConfig": 1}), 6),
        (
            "ADD",
            "c",
            json!({"runtimeConfig": {"portMappings": [{"hostPort": 1, "containerPort": 1, "hostIP": "x"}]}}),
            7,
        ),
    ] {
        assert_eq!(answer(call(host, command, name, configuration))["code"], code);
    }

    call(host, "GC", "a", plain()).success();
    assert_eq!(host.sh(HELD), "4");
    let valid = host.sh(r#"jq -s 'map(.id | select(.containerID != "test-a"))' /run/nodectl/pod-network/*.json"#);
    call(
        host,
        "GC",
        "a",
        json!({"cni.dev/valid-attachments": serde_json::from_str::<Value>(&valid).expect("it parses")}),
    )
    .success();
    assert_eq!((host.sh(HELD), host.run("ip -n a link show eth0").succeeded()), ("2".into(), false));
    host.sh("ip netns delete b");
    [(); 2].iter().for_each(|()| drop(call(host, "DEL", "b", plain()).success()));
    assert_eq!(host.sh(HELD), "0");

    // The first host port finds no table and writes it whole. The second is added to it.
    host.sh("systemctl stop nodectl-agent; nft delete table inet nodectl; ip netns add b");
    for (name, port) in [("a", 7), ("b", 9)] {
        let ports = json!({"portMappings": [{"hostPort": port, "containerPort": port}]});
        call(host, "ADD", name, json!({"runtimeConfig": ports})).success();
    }
    for (name, rules) in [("a", 4), ("b", 2)] {
        call(host, "CHECK", name, plain()).success();
        assert_eq!(host.sh("nft list chain inet nodectl host-ports").matches("dnat ip").count(), rules);
        call(host, "DEL", name, plain()).success();
    }

    host.sh("mv /var/lib/nodectl/pod-network.json /root");
    assert_eq!(answer(call(host, "STATUS", "a", plain()))["code"], 50);
    host.sh("systemctl start nodectl-agent");
    host.until("test -e /var/lib/nodectl/pod-network.json");
}

/// ADD is killed at each of its system calls that changes something, and DEL must then leave nothing.
fn kills(host: &Host) {
    let killed = host.sh(&format!(
        r#"state() {{ ip -br link | cut -d' ' -f1; ls /run/nodectl/pod-network; nft list table inet nodectl; {HELD}; }}
        plugin() {{ "$@" /opt/cni/bin/nodectl-cni >/dev/null 2>&1 <<<'{{"cniVersion": "1.1.0",
          "runtimeConfig": {{"portMappings": [{{"hostPort": 9, "containerPort": 9}}]}}}}'; }}
        export CNI_CONTAINERID=test-k CNI_NETNS=/run/netns/a CNI_IFNAME=eth0
        before=$(state) kills=0
        for call in write sendto rename; do
          for ((count = 1; ; count++)); do
            CNI_COMMAND=ADD plugin strace -o /dev/null -e "inject=/^$call:signal=KILL:when=$count" && done=true || done=false
            CNI_COMMAND=DEL plugin
            # A record with no holder is the agent's to clear away.
            find /var/lib/cni/networks/nodectl -name '[0-9f]*' -empty -delete
            diff <(state) <(echo "$before") >&2
            if $done; then break; fi
            kills=$((kills + 1))
          done
        done 2> >(grep -v Killed >&2)
        echo $kills"#
    ));
    assert!(killed.parse::<u32>().expect("it parses") > 20, "only {killed} kills");
}

fn ports_and_bandwidth(cluster: &Cluster, host: &Host) {
    let namespace = cluster.namespace("shaped");
    let ports = json!([
        {"containerPort": 80, "hostPort": 8080},
        {"containerPort": 80, "hostPort": 8081, "hostIP": "172.30.0.1"},
        {"containerPort": 53, "hostPort": 5353, "protocol": "UDP"},
    ]);
    host.sh("echo >/dev/udp/172.30.0.1/5353; conntrack -L -p udp --dport 5353 | grep 5353");
    let mut pod: Value =
        serde_json::from_str(&Pod::server("web").on("cp1").container(json!({"ports": ports})).manifest())
            .expect("it parses");
    pod["metadata"]["annotations"] =
        json!({"kubernetes.io/ingress-bandwidth": "8M", "kubernetes.io/egress-bandwidth": "16M"});
    namespace.apply(&pod);
    namespace.wait("pod/web", is_ready);
    assert_eq!(host.sh("conntrack -L -p udp --dport 5353"), "");
    for address in ["172.30.0.1:8080", "127.0.0.1:8080", "[fd30::1]:8080", "172.30.0.1:8081"] {
        assert_eq!(host.sh(&format!("curl -fsS -m 60 'http://{address}/large' | wc -c")), "1000000");
    }
    assert!(!host.run("curl -fsS -m 60 http://127.0.0.1:8081/").succeeded());
    assert_eq!(namespace.kubectl("exec web -- timeout 60 wget -qO- http://172.30.0.1:8080/"), "hello");
    let queues = host.sh("tc -s qdisc | grep -A2 tbf; nsenter -n -t $(pgrep -o httpd) tc -s qdisc | grep -A2 tbf");
    let (ingress, egress) = queues.split_once("rate 16Mbit").unwrap_or_else(|| panic!("{queues}"));
    assert!(ingress.contains("rate 8Mbit") && !egress.contains("overlimits 0 "), "{queues}");
    namespace.kubectl("delete pod web");
    assert!(!host.sh("nft list table inet nodectl").contains("dnat ip"));
}

/// The standard plugin `tuning` is appended as Istio's is, and then the whole list is wrapped as by Multus.
fn chained_and_wrapped(cluster: &Cluster, host: &Host) {
    let namespace = cluster.namespace("chained");
    let backlog = |name| namespace.output(&Pod::new(name, "cat /proc/sys/net/core/somaxconn").on("cp1"));
    let tuning = json!({"type": "tuning", "sysctl": {"net.core.somaxconn": "123"}});
    host.sh(&format!(
        "jq '.plugins += [{tuning}]' {LIST} >/root/list; cp /root/list {LIST}; rm /var/lib/nodectl/pod-network.json"
    ));
    host.sh("systemctl restart nodectl-agent");
    host.until("test -e /var/lib/nodectl/pod-network.json");
    assert_eq!(backlog("appended"), "123");

    let dns = || cluster.kubectl("-n kube-system get pods -l k8s-app=kube-dns -o jsonpath='{..containerID}'");
    let running = dns();
    host.sh(&format!("sed 's/123/124/; s/\"nodectl\"/\"wrapper\"/' {LIST} >/etc/cni/net.d/00-wrapper.conflist"));
    assert_eq!(backlog("wrapped"), "124");
    host.until("nodectl doctor --network");
    assert_eq!(dns(), running);
}

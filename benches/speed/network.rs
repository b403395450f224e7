//! The built-in network: a pod's start, a change among many policies, and the reports of many Nodes.

use std::net::SocketAddr;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::api::Api;
use crate::harness::{Cluster, Host, Inside, Lab, Pod, Trait};
use crate::table::{heading, median, number, row};
use crate::tool::await_dns;
use crate::usage::Usage;

const STARTS: usize = 40;
const NAMESPACES: usize = 10;
const POLICIES: usize = 1000;
const PODS: usize = 5000;
const LOCAL_PODS: usize = 20;
const CHANGES: usize = 10;
const NODES: usize = 5000;
const REPORTS: usize = 500;
const SETTLING: Duration = Duration::from_secs(15);

/// The controller-manager and the scheduler stop, as they would clear away what no real node runs.
fn with_cluster(pod_subnet: &str, measure: impl FnOnce(&Cluster, &Api, &Host)) {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, &[Trait::Systemd]));
    control.configure("10.244.0.0/16", pod_subnet);
    let (api, cluster) = (Api::of(&control), Cluster::init(&control));
    control.sh(Api::START);
    await_dns(&api);
    cluster.join(&worker);
    cluster.wait("node/w1", |node| node["metadata"]["labels"]["nodectl/pod-network"] == "published");
    measure(&cluster, &api, &worker);
}

fn stop_controllers(control: &Host) {
    control.sh("cd /etc/kubernetes/manifests; rm kube-controller-manager.yaml kube-scheduler.yaml");
    control.until("! pgrep -f '^kube-(controller|scheduler)'");
}

/// Each plugin is run as containerd runs it: `loopback` beside the list.
pub fn plugin() {
    with_cluster("10.244.0.0/16", |_, _, worker| {
        let ipam = json!({"type": "host-local", "subnet": "10.9.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]});
        let bridge = json!({"bridge": "old0", "mtu": 1450, "isGateway": true, "hairpinMode": true, "ipam": ipam});
        heading(&["the standard plugins", "nodectl", "ratio", "two programs that do nothing"]);
        for (name, ports) in [
            ("a pod's network, ms", json!([])),
            ("with a host port, ms", json!([{"hostPort": 9, "containerPort": 9, "protocol": "tcp"}])),
        ] {
            let chain = [
                ("/opt/lab/cni/loopback", json!({})),
                ("/opt/lab/cni/bridge", bridge.clone()),
                ("/opt/lab/cni/portmap", json!({})),
            ];
            let own =
                [("/opt/cni/bin/nodectl-cni", json!({"type": "loopback"})), ("/opt/cni/bin/nodectl-cni", json!({}))];
            let idle = [("/bin/true", json!({})), ("/bin/true", json!({}))];
            let [theirs, ours, floor] =
                [&chain[..], &own, &idle].map(|chain| milliseconds_to_start(worker, chain, &ports));
            row(name, [theirs, ours, ours / theirs, floor].map(number));
        }
    });
}

fn milliseconds_to_start(host: &Host, chain: &[(&str, Value)], ports: &Value) -> f64 {
    let call = |(place, (program, configuration)): (usize, &(&str, Value))| {
        let mut whole = configuration.clone();
        (whole["cniVersion"], whole["name"], whole["runtimeConfig"]) =
            (json!("1.0.0"), json!("old"), json!({"portMappings": ports}));
        // Only portmap reads the result before it. The shell starts no process but the plugins.
        let whole = whole.to_string();
        let previous = if program.ends_with("portmap") {
            r#"read -rd '' last </run/result || :; last=",\"prevResult\":$last""#
        } else {
            "last="
        };
        let (result, end) = if place == 0 { ("/dev/null", "&") } else { ("/run/result", "\n") };
        format!("{previous}; {program} >{result} <<<'{}'\"$last}}\" {end}", &whole[..whole.len() - 1])
    };
    let calls: String = chain.iter().enumerate().map(call).collect();
    let times = host.sh(&format!(
        r#"export CNI_PATH=/opt/lab/cni CNI_IFNAME=eth0 CNI_COMMAND=ADD
        for n in $(seq {STARTS}); do
          export CNI_CONTAINERID=bench-$$-$n CNI_NETNS=/run/netns/bench-$$-$n
          ip netns add bench-$$-$n; sleep 0.2
          began=${{EPOCHREALTIME/./}}
          {calls}
          wait $!
          echo $((${{EPOCHREALTIME/./}} - began))
        done"#
    ));
    median(times.lines().map(|microseconds| microseconds.parse::<f64>().expect("a time") / 1000.0).collect())
}

/// Every policy selects some of the worker's pods. Each admits one app of its own namespace, and one of a team's.
pub fn policies() {
    with_cluster("10.128.0.0/9", |cluster, api, worker| {
        let namespaces: Vec<_> = (0..NAMESPACES).map(|n| cluster.namespace(&format!("n{n}"))).collect();
        (0..NAMESPACES).for_each(|n| drop(cluster.kubectl(&format!("label namespace n{n} team=t{}", n % 3))));
        for n in 0..LOCAL_PODS {
            namespaces[n % NAMESPACES].running(&Pod::new(&format!("local-{n}"), "sleep 100000").on("w1"));
        }
        let outside = cluster.namespace("outside");
        outside.running(&Pod::new("client", "sleep 100000").on("cp1"));
        let (client, server) =
            (Inside::of(&outside, "client"), namespaces[0].get("pod/local-0")["status"]["podIP"].take());
        let target = [("TCP", SocketAddr::new(server.as_str().and_then(|it| it.parse().ok()).expect("an address"), 7))];
        stop_controllers(&cluster.control);
        in_parallel(PODS, |n| {
            let mut pod: Value =
                serde_json::from_str(&Pod::new(&format!("p{n}"), "").on("elsewhere").manifest()).expect("a pod");
            pod["metadata"]["labels"] = json!({"app": format!("app-{}", n / NAMESPACES % 100), "tier": "web", "pod-template-hash": "7c5ddbdf54"});
            let path = format!("/api/v1/namespaces/n{}/pods", n % NAMESPACES);
            api.change("POST", &path, &pod);
            let address = format!("10.200.{}.{}", n / 250, n % 250);
            api.change(
                "PATCH",
                &format!("{path}/p{n}/status"),
                &json!({"status": {"podIP": address, "podIPs": [{"ip": address}]}}),
            );
        });
        sleep(SETTLING);
        let before = Usage::on(worker).mebibytes;
        let path = |n: usize| format!("/apis/networking.k8s.io/v1/namespaces/n{}/networkpolicies", n % NAMESPACES);
        in_parallel(POLICIES, |n| {
            let app = json!({"matchLabels": {"app": format!("app-{}", n / NAMESPACES)}});
            let team = json!({"matchLabels": {"team": format!("t{}", n % 3)}});
            let rule = json!({"from": [{"podSelector": app}, {"podSelector": app, "namespaceSelector": team}], "ports": [{"port": 1000 + n}]});
            api.change(
                "POST",
                &path(n),
                &json!({"metadata": {"name": format!("p{n}")}, "spec": {"podSelector": {}, "ingress": [rule]}}),
            );
        });
        sleep(SETTLING);

        let door =
            json!({"metadata": {"name": "door"}, "spec": {"podSelector": {}, "ingress": [{"ports": [{"port": 7}]}]}});
        let mut seconds = Vec::new();
        for is_opened in (0..CHANGES).map(|n| n % 2 == 0) {
            assert_eq!(client.reaches(&target, Duration::from_secs(1)), [!is_opened]);
            let began = Instant::now();
            if is_opened {
                api.change("POST", &path(0), &door)
            } else {
                api.change("DELETE", &format!("{}/door", path(0)), &json!({}))
            }
            while client.reaches(&target, Duration::from_millis(30)) != [is_opened] {}
            seconds.push(began.elapsed().as_secs_f64());
            sleep(Duration::from_secs(1));
        }
        heading(&[""]);
        row("from a change until packets obey it, median, s", [number(median(seconds.clone()))]);
        row("the slowest, s", [number(seconds.into_iter().fold(0.0, f64::max))]);
        row("the agent's growth, MiB", [number(Usage::on(worker).mebibytes - before)]);
    });
}

/// The simulated Nodes publish as an agent does.
pub fn nodes() {
    with_cluster("10.0.0.0/10\n  serviceSubnet: 10.96.0.0/12", |cluster, api, worker| {
        stop_controllers(&cluster.control);
        // kube-proxy's watches are not the network's.
        let received = || -> f64 {
            let sum = r#"ss -Htinp 'dport = :6443' | grep -A1 '"kubelet"' | grep -o 'bytes_received:[0-9]*' | awk -F: '{ n += $2 } END { print n }'"#;
            worker.sh(sum).parse().expect("a number")
        };
        let kilobytes_for_reports = |round: usize| {
            let (before, began) = (received(), Instant::now());
            in_parallel(REPORTS, |n| {
                let status = json!({"status": {"nodeInfo": {"bootID": round.to_string()}}});
                api.change("PATCH", &format!("/api/v1/nodes/n{n}/status"), &status);
            });
            sleep(Duration::from_secs(20).saturating_sub(began.elapsed()));
            number((received() - before) / 1000.0)
        };
        let before = Usage::on(worker).mebibytes;
        in_parallel(NODES, |n| {
            let (address, cidr) =
                (format!("172.20.{}.{}", n / 250, n % 250 + 1), format!("10.{}.{}.0/24", 1 + n / 256, n % 256));
            let labels = if n < REPORTS { json!({}) } else { json!({"nodectl/pod-network": "published"}) };
            let status = json!({"addresses": [{"type": "InternalIP", "address": address}]});
            let node = json!({"metadata": {"name": format!("n{n}"), "labels": labels}, "spec": {"podCIDR": cidr}, "status": status});
            api.change("POST", "/api/v1/nodes", &node);
            let publication =
                json!({"metadata": {"name": format!("n{n}")}, "data": {"addresses": address, "podCIDRs": cidr}});
            api.change("POST", "/api/v1/namespaces/nodectl-network/configmaps", &publication);
        });
        let has_routes = format!("[[ $(ip route show proto 110 | wc -l) == {} ]]", NODES + 1);
        worker.until(&has_routes);
        heading(&[""]);
        row(
            &format!("sent to one agent in 20 s with {REPORTS} reports of Nodes that have not published, KB"),
            [kilobytes_for_reports(1)],
        );
        let label = json!({"metadata": {"labels": {"nodectl/pod-network": "published"}}});
        in_parallel(REPORTS, |n| api.change("PATCH", &format!("/api/v1/nodes/n{n}"), &label));
        sleep(SETTLING);
        row("the same once they have, KB", [kilobytes_for_reports(2)]);
        let idle = received();
        sleep(Duration::from_secs(20));
        row("the same with no reports, KB", [number((received() - idle) / 1000.0)]);
        worker.sh(&has_routes);
        row("the agent's growth, MiB", [number(Usage::on(worker).mebibytes - before)]);
    });
}

fn in_parallel(count: usize, work: impl Fn(usize) + Sync) {
    const THREADS: usize = 8;
    thread::scope(|scope| {
        for first in 0..THREADS {
            let work = &work;
            scope.spawn(move || (first..count).step_by(THREADS).for_each(work));
        }
    });
}

//! Policies that `LAB_SEED` picks, on real pods, against the model.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use serde_json::{Value, json};

use super::model::{Generator, Member, Packet};
use crate::harness::{Cluster, Inside, KUBECTL, Lab, Pod, Trait, eventually, is_ready};

const PORTS: [(&str, u16); 7] =
    [("TCP", 80), ("TCP", 81), ("TCP", 90), ("TCP", 91), ("UDP", 80), ("UDP", 81), ("SCTP", 80)];
const ROUNDS: usize = 8;
const SILENCE: Duration = Duration::from_millis(400);

struct Subject {
    inside: Inside,
    service: Vec<IpAddr>,
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn pods_reach_what_the_model_says_in_both_families_and_under_both_proxy_modes() {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[Trait::DualStack]);
    control.configure("10.244.0.0/16", "10.244.0.0/16,fd44::/56\n  serviceSubnet: 10.96.0.0/12,fd96::/112");
    let cluster = Cluster::init(&control);
    cluster.join(&lab.host("w1", 2, &[Trait::DualStack]));
    cluster.join(&lab.host("w2", 3, &[Trait::DualStack, Trait::Routed]));
    let (mut members, subjects) = populate(&cluster);
    let mut generator = Generator(std::env::var("LAB_SEED").map_or(1, |seed| seed.parse().expect("a number")));
    let mut verdicts = [0, 0];

    for mode in ["iptables", "nftables"] {
        control.configure("kind: KubeProxyConfiguration", &format!("kind: KubeProxyConfiguration\nmode: {mode}"));
        control.sh("nodectl config apply --config /root/cluster.yaml --yes; sed -i '/^mode:/d' /root/cluster.yaml");
        control.until(if mode == "nftables" {
            "nft list table ip kube-proxy"
        } else {
            "iptables -t nat -S KUBE-SERVICES"
        });
        let mut policies = Vec::new();
        for round in 0..ROUNDS {
            eventually(
                &format!("pods obey {}", json!(policies)),
                || differences(&members, &subjects, &policies, &mut verdicts),
                Vec::is_empty,
            );
            // Most rounds change what is there, and a label too.
            policies.drain(..if round % 3 == 2 { policies.len() } else { policies.len() / 3 });
            policies.extend((0..3).map(|index| generator.policy(&format!("{mode}-{round}-{index}"), &members)));
            let list = json!({"apiVersion": "v1", "kind": "List", "items": policies}).to_string();
            control.feed(&format!("{KUBECTL} apply -f -"), &list).success();
            let kept: Vec<_> = policies
                .iter()
                .map(|it| format!("metadata.name!={}", it["metadata"]["name"].as_str().unwrap()))
                .collect();
            cluster.kubectl(&format!("delete networkpolicies -A --field-selector {}", kept.join(",")));
            let (index, role) = (generator.below(members.len()), *generator.pick(&["a", "b"]));
            let Member { namespace, name, labels, .. } = &mut members[index];
            labels["role"] = role.into();
            cluster.kubectl(&format!("-n {namespace} label --overwrite pod/{name} role={role}"));
        }
        eventually(
            "pods obey the last policies",
            || differences(&members, &subjects, &policies, &mut verdicts),
            Vec::is_empty,
        );
        cluster.kubectl("delete networkpolicies -A --all");
    }
    let [dropped, passed] = verdicts;
    println!("{passed} packets passed and {dropped} were dropped");
    assert!(dropped * 10 > passed && passed * 10 > dropped, "the policies were too alike: {verdicts:?}");
}

/// Three pods in each of three namespaces, spread so that every pair of nodes and of roles occurs.
fn populate(cluster: &Cluster) -> (Vec<Member>, Vec<Subject>) {
    let (mut members, mut subjects) = (Vec::new(), Vec::new());
    let addresses = |list: &Value| {
        let text = |it: &Value| it.as_str().or(it["ip"].as_str()).expect("an address").parse().expect("an address");
        list.as_array().expect("a list").iter().map(text).collect()
    };
    for (row, (name, team)) in [("one", Some("x")), ("two", Some("y")), ("three", None)].into_iter().enumerate() {
        let namespace = cluster.namespace(name);
        team.map(|team| cluster.kubectl(&format!("label namespace {name} team={team}")));
        for (column, role) in [Some("a"), Some("b"), None].into_iter().enumerate() {
            let pod = format!("p{column}");
            let (protocol, number) = [("TCP", 80), ("TCP", 81), ("UDP", 81), ("SCTP", 80)][(row + 2 * column) % 4];
            let ports = json!([{"name": "web", "protocol": protocol, "containerPort": number}]);
            let node = ["cp1", "w1", "w2"][(row + column / 2) % 3];
            namespace.start(&Pod::new(&pod, "sleep 100000").on(node).container(json!({"ports": ports})));
            role.map(|role| namespace.kubectl(&format!("label pod/{pod} role={role}")));
            let of_service = PORTS.map(|(protocol, port)| {
                json!({"name": format!("{protocol}-{port}").to_lowercase(), "protocol": protocol, "port": port + 1000, "targetPort": port})
            });
            let spec = json!({"selector": {"app": pod}, "ports": of_service, "ipFamilyPolicy": "RequireDualStack"});
            namespace.apply(&json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": pod}, "spec": spec}));
            let status = namespace.wait(&format!("pod/{pod}"), is_ready)["status"].take();
            let service = addresses(&namespace.get(&format!("service/{pod}"))["spec"]["clusterIPs"]);
            subjects.push(Subject { inside: Inside::of(&namespace, &pod), service });
            let (namespace_labels, labels) = (json!({"team": team}), json!({"role": role}));
            members.push(Member {
                namespace: name,
                namespace_labels,
                name: pod,
                labels,
                addresses: addresses(&status["podIPs"]),
                ports,
            });
        }
    }
    (members, subjects)
}

/// From every pod to every pod and Service, at every port. If all agree, it counts those dropped and passed.
fn differences(members: &[Member], subjects: &[Subject], policies: &[Value], verdicts: &mut [usize; 2]) -> Vec<String> {
    let (mut differences, mut counted) = (Vec::new(), *verdicts);
    for (from, Subject { inside, .. }) in members.iter().zip(subjects) {
        let (mut targets, mut expected) = (Vec::new(), Vec::new());
        for (to, Subject { service, .. }) in members.iter().zip(subjects) {
            for (family, (protocol, port)) in [0, 1].into_iter().flat_map(|family| PORTS.map(|port| (family, port))) {
                for address in [(to.addresses[family], port), (service[family], port + 1000)] {
                    targets.push((protocol, SocketAddr::from(address)));
                    expected.push(Packet { from, to, family, protocol, port }.passes(policies));
                }
            }
        }
        for ((target, expected), seen) in targets.iter().zip(expected).zip(inside.reaches(&targets, SILENCE)) {
            counted[usize::from(seen)] += 1;
            differences.extend(
                (seen != expected).then(|| format!("{}/{} to {target:?} passes: {seen}", from.namespace, from.name)),
            );
        }
    }
    if differences.is_empty() {
        *verdicts = counted;
    }
    differences.truncate(20);
    differences
}

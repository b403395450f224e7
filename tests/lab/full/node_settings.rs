//! What a node offers, by the flags and reservations that installers pass and by the size of its machine.

use serde_json::json;

use crate::harness::{Cluster, Host, KUBECTL, Lab, Pod, Trait, eventually};
use crate::resources::exercise_cgroups;

const FLAGS: [(&str, &str); 7] = [
    ("node-ip", "172.30.0.77"),
    ("node-labels", "tier=gold,topology.kubernetes.io/zone=a"),
    ("register-with-taints", "own=yes:PreferNoSchedule"),
    ("provider-id", "cloud://machine-1"),
    ("cloud-provider", "external"),
    ("max-pods", "9"),
    ("resolv-conf", "/root/resolv.conf"),
];

fn with_systemd_driver(lab: &Lab) -> Host {
    let worker = lab.host("w1", 2, &[Trait::Systemd, Trait::ContainerdStopped]);
    let runc = r#"[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]"#;
    let by_systemd = format!("{runc}\nruntime_type = \"io.containerd.runc.v2\"\noptions = {{SystemdCgroup = true}}\n");
    worker.feed("cat >> /etc/containerd/config.toml", &by_systemd).success();
    worker
}

/// On cgroup v1 with the systemd driver, and no system bus.
#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_node_is_as_its_flags_and_reservations_say() {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[]);
    let worker = with_systemd_driver(&lab);
    worker.sh("ip address add 172.30.0.77/24 dev eth0; echo nameserver 192.0.2.53 > /root/resolv.conf");
    let settings = "{kubeReserved: {cpu: 500m, memory: 1Gi}, systemReserved: {memory: 1Gi}, podPidsLimit: 321}";
    worker.write("/root/patches/kubeletconfiguration.yaml", settings);
    let flags = FLAGS.map(|(name, value)| json!({"name": name, "value": value}));
    let join = json!({"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "JoinConfiguration", "nodeRegistration": {"kubeletExtraArgs": flags}});
    worker.write("/root/join.yaml", &join.to_string());
    let cluster = Cluster::init(&control);
    worker.sh(&format!("{} --config /root/join.yaml --patches /root/patches", cluster.join_command()));

    let node = cluster.get("node/w1");
    let (labels, spec, status) = (&node["metadata"]["labels"], &node["spec"], &node["status"]);
    assert_eq!(
        json!([labels["tier"], spec["providerID"], status["capacity"]["pods"]]),
        json!(["gold", "cloud://machine-1", "9"])
    );
    assert_eq!(node["metadata"]["annotations"]["alpha.kubernetes.io/provided-node-ip"], "172.30.0.77");
    assert_eq!(status["addresses"][0]["address"], "172.30.0.77");
    let taints = || cluster.kubectl("get node w1 -o jsonpath={.spec.taints[*].key}");
    eventually("it has only its own taints", taints, |all| all == "own node.cloudprovider.kubernetes.io/uninitialized");

    // What a cloud's controller would do. The agent must not take it back, even when it starts anew.
    let addresses =
        json!([{"type": "InternalIP", "address": "172.30.0.77"}, {"type": "ExternalIP", "address": "192.0.2.1"}]);
    cluster.kubectl(&format!(
        "patch node w1 --subresource status --type merge -p '{}'",
        json!({"status": {"addresses": addresses}})
    ));
    worker.sh("sed -i s/max-pods=9/max-pods=8/ /var/lib/kubelet/kubeadm-flags.env; systemctl restart nodectl-agent");
    assert_eq!(
        cluster.wait("node/w1", |node| node["status"]["capacity"]["pods"] == "8")["status"]["addresses"],
        addresses
    );

    let namespace = cluster.namespace("settings");
    exercise_cgroups(&namespace, &worker);
    let total = "$(( $(awk '/MemTotal/ { print $2 }' /proc/meminfo) * 1024 - 2 * 1024 ** 3 ))";
    worker.sh(&format!(
        "[[ $(systemctl show -P MemoryLimit kubepods.slice; systemctl show -P MemoryMax kubepods.slice) == *{total}* ]]"
    ));
    namespace.running(&Pod::new("p", "cat /etc/resolv.conf; sleep 600").on("w1").spec(json!({"dnsPolicy": "Default"})));
    control.until(&format!("{KUBECTL} -n settings logs p | grep 192.0.2.53"));
    let uid = namespace.kubectl("get pod/p -o jsonpath={.metadata.uid}").replace('-', "_");
    assert_eq!(worker.sh(&format!("systemctl show -P TasksMax kubepods-besteffort-pod{uid}.slice")), "321");

    let elsewhere = Pod::new("elsewhere", "true").on("w1").spec(json!({"nodeSelector": {"tier": "lead"}}));
    assert_eq!(namespace.ended(&elsewhere)["reason"], "NodeAffinity");
    for number in 0..8 {
        namespace.start(&Pod::new(&format!("many-{number}"), "sleep 600").on("w1"));
    }
    namespace.wait("pod/many-7", |pod| pod["status"]["reason"] == "OutOfpods");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_nodes_capacity_follows_its_processors_while_the_agent_runs() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    let (cluster, agent, all) = (Cluster::init(&host), host.agents(), host.sh("getconf _NPROCESSORS_ONLN"));

    let namespace = cluster.namespace("capacity");
    let asking = |cpu: &str| json!({"resources": {"requests": {"cpu": cpu}}});
    namespace.running(&Pod::new("p", "sleep 600").on("cp1").container(asking("10m")));

    // The processors are the machine's, so this host only sees another list of them.
    host.sh("echo 0 >/root/online; mount --bind /root/online /sys/devices/system/cpu/online");
    cluster.wait("node/cp1", |node| node["status"]["allocatable"]["cpu"] == "1");
    let resize = json!({"spec": {"containers": [{"name": "main", "resources": asking("900m")["resources"]}]}});
    namespace.kubectl(&format!("patch pod/p --subresource resize -p '{resize}'"));
    namespace.wait("pod/p", |pod| pod["status"]["conditions"].to_string().contains("Deferred"));

    host.sh("umount /sys/devices/system/cpu/online");
    cluster.wait("node/cp1", |node| node["status"]["allocatable"]["cpu"] == *all);
    namespace.wait("pod/p", |pod| pod["status"]["containerStatuses"][0]["resources"]["requests"]["cpu"] == "900m");
    assert_eq!(host.agents(), agent);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn with_a_system_bus_slices_need_no_systemctl_even_after_systemd_is_upgraded() {
    let lab = Lab::new();
    let (cluster, worker) = (Cluster::init(&lab.host("cp1", 1, &[])), with_systemd_driver(&lab));
    worker.sh("mv /usr/bin/systemctl /root/");
    worker.write("/usr/bin/systemctl", "#!/bin/sh\necho \"$@\" >>/root/systemctl.log\nexec /root/systemctl \"$@\"\n");
    worker.sh("chmod +x /usr/bin/systemctl; systemctl start dbus");
    worker.until("busctl status org.freedesktop.systemd1");
    worker.sh(&cluster.join_command());
    worker.sh("systemctl daemon-reexec");

    exercise_cgroups(&cluster.namespace("bus"), &worker);
    let calls = worker.sh("cat /root/systemctl.log");
    assert!(calls.contains("nodectl-agent") && !calls.contains(".slice"), "{calls}");
}

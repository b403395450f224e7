//! One control plane at a time holds the address, whatever happens to it.

use super::control_planes;
use crate::fleet::{VIRTUAL_ADDRESS, holders};
use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Trait, eventually};

/// Each line of `/root/acknowledged` is a write that the cluster has confirmed.
const WRITE: &str = r#"for ((number = 0; ; number++)); do
      kubectl --kubeconfig /root/admin.conf --request-timeout 2s create configmap "w$number" && echo "configmap/w$number" >> /root/acknowledged
    done >/dev/null 2>&1 </dev/null &"#;

/// Waits until exactly one of `hosts` has the address, and `client` is answered there.
#[track_caller]
fn holder<'a>(hosts: &[&'a Host], address: &str, client: &Host) -> &'a Host {
    let names = || Vec::from_iter(holders(hosts, address).into_iter().map(|host| host.name.clone()));
    let name = eventually("one control plane holds the address", names, |names| names.len() == 1).remove(0);
    client.until("kubectl --kubeconfig /root/admin.conf --request-timeout 2s get --raw /readyz");
    hosts.iter().find(|host| host.name == name).expect("one of them")
}

fn without<'a>(hosts: &[&'a Host], one: &Host) -> Vec<&'a Host> {
    hosts.iter().copied().filter(|host| host.name != one.name).collect()
}

fn wait_until_all_serve(hosts: &[&Host]) {
    hosts.iter().for_each(|host| drop(host.until("curl -sfk https://localhost:6443/readyz")));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_address_outlasts_its_holder_while_a_client_writes() {
    let lab = Lab::new();
    let [cp1, cp2, cp3] = [1, 2, 3].map(|number| lab.host(&format!("cp{number}"), number, &[Trait::Systemd]));
    let (all, client) = ([&cp1, &cp2, &cp3], lab.host("client", 9, &[Trait::ContainerdStopped]));
    let init = |address: &str| format!("{INIT} --virtual-address {address}");
    client.sh("iptables -A INPUT -p tcp --syn -j DROP");
    cp1.run(&init("172.30.0.9")).refusal(&["another machine answers at the virtual address 172.30.0.9"]);
    cp1.run(&init("172.30.0.1")).refusal(&["one of this host's own"]);
    cp1.run(&init("172.30.1.100")).refusal(&["no link of this host is on the subnet"]);

    // It is there before any API server.
    let files_only = "etcd,control-plane,wait-control-plane,upload-config,upload-certs,mark-control-plane,\
                      bootstrap-token,kubelet-finalize,addon,show-join-command";
    cp1.sh(&format!("{} --skip-phases {files_only}", init(VIRTUAL_ADDRESS)));
    eventually("the founder has the address", || holders(&all, VIRTUAL_ADDRESS).len(), |count| *count == 1);
    control_planes(all, &init(VIRTUAL_ADDRESS));
    cp1.run(&init("172.30.0.101")).refusal(&["nodectl config apply --virtual-address 172.30.0.101"]);
    cp1.run("nodectl config apply --virtual-address none --yes").refusal(&["cannot be given up"]);
    cp1.copy("/etc/kubernetes", "admin.conf", &client, "/root");
    client.sh(&format!("touch /root/acknowledged; {WRITE}"));
    let writes_go_on = || {
        client.until(&format!("(($(wc -l < /root/acknowledged) > {} + 3))", client.sh("wc -l < /root/acknowledged")))
    };
    writes_go_on();

    let first = holder(&all, VIRTUAL_ADDRESS, &client);
    lab.while_cut_off(first, || {
        let successor = || holders(&without(&all, first), VIRTUAL_ADDRESS).len();
        eventually("another takes the address", successor, |count| *count == 1);
        assert!(holders(&[first], VIRTUAL_ADDRESS).is_empty(), "two hold the address");
        writes_go_on();
    });
    wait_until_all_serve(&all);

    let second = holder(&all, VIRTUAL_ADDRESS, &client);
    assert_ne!(second.name, first.name, "it went back for no reason");
    lab.while_off(second, || drop((holder(&without(&all, second), VIRTUAL_ADDRESS, &client), writes_go_on())));
    wait_until_all_serve(&all);

    // An agent that hangs cannot take the address off, so the kernel has to.
    let third = holder(&all, VIRTUAL_ADDRESS, &client);
    third.sh(&format!("kill -STOP {}", third.agents()));
    holder(&without(&all, third), VIRTUAL_ADDRESS, &client);
    assert!(holders(&[third], VIRTUAL_ADDRESS).is_empty(), "two hold the address");
    third.sh(&format!("kill -CONT {}", third.agents()));

    for (stop, why) in [
        ("kill $(pidof kube-apiserver)", "its API server has stopped"),
        ("systemctl restart nodectl-agent", "no longer"),
    ] {
        let stopped = holder(&all, VIRTUAL_ADDRESS, &client);
        stopped.sh(stop);
        stopped.until(&format!("journalctl -u nodectl-agent | grep 'gave up the virtual address.*{why}'"));
        writes_go_on();
        wait_until_all_serve(&all);
    }

    lab.while_off(&cp1, || lab.while_off(&cp2, || lab.reboot(&cp3)));
    let last = holder(&all, VIRTUAL_ADDRESS, &client);
    writes_go_on();
    let acknowledged = client.sh("cat /root/acknowledged");
    let stored = last.until(&format!("{KUBECTL} get configmaps -o name"));
    assert_eq!(acknowledged.lines().find(|name| !stored.lines().any(|it| it == *name)), None, "a write was lost");
    let addresses = last.sh(&format!("{KUBECTL} get nodes -o jsonpath='{{..addresses}}'"));
    assert!(!addresses.contains(VIRTUAL_ADDRESS), "{addresses}");

    wait_until_all_serve(&all);
    let leaving = holder(&all, VIRTUAL_ADDRESS, &client);
    assert!(
        leaving
            .sh("nodectl reset --force; ip -br address; ls /var/lib/nodectl")
            .lines()
            .all(|line| !line.contains(VIRTUAL_ADDRESS) && !line.contains(".json"))
    );
    holder(&without(&all, leaving), VIRTUAL_ADDRESS, &client);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_running_ipv6_cluster_gains_an_address_which_ndp_moves() {
    let (lab, address) = (Lab::new(), "fd30::100");
    let [cp1, cp2, cp3] = [1, 2, 3].map(|number| lab.host(&format!("cp{number}"), number, &[Trait::Ipv6Only]));
    let (all, client) = ([&cp1, &cp2, &cp3], lab.host("client", 9, &[Trait::Ipv6Only, Trait::ContainerdStopped]));
    cp1.configure("172.30.0.1:6443", "'[fd30::1]:6443'");
    cp1.configure("podSubnet: 10.244.0.0/16", "podSubnet: fd44::/56\n  serviceSubnet: fd96::/112");
    control_planes(all, INIT);

    assert!(
        cp1.sh(&format!("nodectl config apply --virtual-address {address} --yes")).contains("--control-plane-endpoint")
    );
    cp1.sh(&format!("nodectl config apply --control-plane-endpoint {address} --yes"));
    [&cp2, &cp3].iter().for_each(|host| drop(host.sh("nodectl config apply --yes")));
    cp1.until(&format!("grep -F '[{address}]:6443' /etc/kubernetes/admin.conf"));
    cp1.copy("/etc/kubernetes", "admin.conf", &client, "/root");

    // With a neighbour that never goes stale, only an announcement can tell the client.
    client.sh(
        "sysctl net.ipv6.neigh.eth0.base_reachable_time_ms=3600000 net.ipv6.neigh.eth0.delay_first_probe_time=3600",
    );
    let first = holder(&all, address, &client);
    lab.power_off(first);
    let second = holder(&without(&all, first), address, &client);
    let addresses = Cluster::on(second).kubectl("get nodes -o jsonpath='{..addresses}'");
    assert!(!addresses.contains(address), "{addresses}");
}

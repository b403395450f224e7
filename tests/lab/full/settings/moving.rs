//! `nodectl move`, and a restore at another address.

use super::{add_address, assert_it_works, drop_address};
use crate::harness::{Cluster, FOR_KUBEADM, Host, INIT, KUBECTL, Lab, Trait, eventually};

/// In the node's files and certificates, in etcd's members, and in the cluster's objects.
#[track_caller]
pub fn assert_no_trace(cluster: &Cluster, host: &Host, old: &str) {
    let on_host =
        "find /etc/kubernetes/{*.conf,manifests} /var/lib/kubelet/{config.yaml,kubeadm-flags.env} -type f | xargs cat
                   find /etc/kubernetes/pki -name '*.crt' | xargs -n1 openssl x509 -noout -text -in";
    let in_cluster = format!(
        "{KUBECTL} get nodes,endpointslices -A -o yaml | grep -v Endpoints; nodectl etcd members
         {KUBECTL} -n kube-system get cm/kubeadm-config cm/kube-proxy -o yaml; {KUBECTL} -n kube-public get cm -o yaml
         {KUBECTL} -n kube-system get pods -o wide"
    );
    let traces = |host: &Host, script: &str| host.sh(&format!("{{ {script}\n}} | grep -wF {old} || true"));
    eventually("no trace is left", || traces(host, on_host) + &traces(&cluster.control, &in_cluster), String::is_empty);
    assert!(!host.has("/var/lib/nodectl/move.json"));
    host.until("nodectl doctor");
}

/// The command that `doctor` names first.
#[track_caller]
fn doctors_advice(host: &Host) -> String {
    let said = host.run("nodectl doctor").stdout;
    assert!(said.starts_with("fault    address") && said.contains("no longer has that address"), "{said}");
    format!("{} --yes", said.split('`').nth(1).expect("a command"))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_lone_control_plane_and_its_workers_move_before_and_after_the_old_address_is_lost() {
    let lab = Lab::new();
    let (control, own, stock) =
        (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, &[]), lab.host("w2", 3, FOR_KUBEADM));
    control.configure("nodeRegistration:", "localAPIEndpoint: {advertiseAddress: 172.30.0.1}\nnodeRegistration:");
    let cluster = Cluster::init(&control);
    cluster.join(&own);
    stock.sh(&format!("{} --node-agent=kubelet", cluster.join_command()));
    cluster.kubectl("create configmap precious");

    let before = own.fingerprint();
    for (address, words) in [("172.30.0.99", "this host has: 172.30.0.2"), ("127.0.0.1", "not an address at which")] {
        own.run(&format!("nodectl move --address {address} --yes")).refusal(&[words]);
    }
    assert_eq!(own.sh("nodectl move --address 172.30.0.2"), "w1 is at 172.30.0.2 already.");
    assert_eq!(own.fingerprint(), before);
    for (worker, number) in [(&own, 12), (&stock, 13)] {
        worker.sh(&format!("nodectl move --address {} --yes", add_address(worker, number)));
        drop_address(worker, worker.address);
        assert_no_trace(&cluster, worker, &worker.address.to_string());
    }
    add_address(&own, 22);
    drop_address(&own, "172.30.0.12");
    own.sh(&doctors_advice(&own));
    assert_no_trace(&cluster, &own, "172.30.0.12");

    let told = control.sh(&format!("nodectl move --address {} --yes", add_address(&control, 11)));
    assert!(told.ends_with("cp1 is at 172.30.0.11."), "{told}");
    drop_address(&control, "172.30.0.1");
    for host in [&control, &own, &stock] {
        assert_no_trace(&cluster, host, "172.30.0.1");
    }
    assert_it_works(&cluster, "before", &["w1", "w2", "cp1"]);

    add_address(&control, 21);
    drop_address(&control, "172.30.0.11");
    control.run(INIT).refusal(&["nodectl move --address 172.30.0.21"]);
    let told = control.sh(&doctors_advice(&control));
    for worker in [&own, &stock] {
        worker.sh(told.rsplit('`').nth(1).unwrap());
    }
    // The file still has the first address, and has not changed.
    control.sh(INIT);
    for host in [&control, &own, &stock] {
        assert_no_trace(&cluster, host, "172.30.0.11");
    }
    assert_it_works(&cluster, "after", &["w1", "w2", "cp1"]);
    assert!(cluster.get("configmap/precious").is_object());
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn each_of_three_control_planes_moves() {
    let lab = Lab::new();
    let [cp1, cp2, cp3] = [1, 2, 3].map(|number| lab.host(&format!("cp{number}"), number, &[]));
    let cluster = Cluster::init(&cp1);
    let join = cluster.control_plane_join_command();
    cp2.sh(&join);
    cp3.sh(&join);

    let command = format!("nodectl move --address {} --yes", add_address(&cp2, 12));
    lab.while_cut_off(&cp3, || drop(cp2.run(&command).refusal(&["the etcd member cp3 does not answer"])));
    cp1.until("nodectl etcd members");
    // The member may also go down while the operator thinks.
    cp2.sh(&format!(
        "mkfifo /root/answer; {{ {} || echo refused; }} <>/root/answer &>/root/asked &",
        command.replace(" --yes", "")
    ));
    cp2.until("grep -F '[y/N]' /root/asked");
    lab.while_cut_off(&cp3, || drop(cp2.until("echo y 1<>/root/answer; grep -x refused /root/asked")));
    cp2.sh("grep 'the etcd member cp3 does not answer' /root/asked");
    cp1.until("nodectl etcd members");
    let told = cp2.sh(&command);
    assert!(told.contains("A certificate keeps the old address"), "{told}");
    drop_address(&cp2, "172.30.0.2");
    cp2.sh(&command);
    assert_no_trace(&cluster, &cp2, "172.30.0.2");

    // Its address is the cluster's endpoint too.
    add_address(&cp1, 11);
    drop_address(&cp1, "172.30.0.1");
    let told = cp1.sh(&doctors_advice(&cp1));
    assert!(told.contains("on each in turn: cp2, cp3") && !told.contains("have not followed"), "{told}");
    for control in [&cp2, &cp3] {
        control.sh("nodectl config apply --yes");
    }
    assert_no_trace(&cluster, &cp1, "172.30.0.1");
    cp2.sh(&join);
    assert_it_works(&cluster, "moved", &["cp1", "cp2", "cp3"]);
    // The two that have moved are a quorum.
    lab.power_off(&cp3);
    cp2.until(&format!("{KUBECTL} create configmap still-writable"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_snapshot_is_restored_on_a_machine_with_another_address() {
    let lab = Lab::new();
    let (lost, worker, spare) =
        (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[]), lab.host("spare", 3, &[Trait::Systemd]));
    let cluster = Cluster::init(&lost);
    cluster.join(&worker);
    cluster.kubectl("create configmap precious");
    lost.sh("nodectl etcd snapshot /var/lib/cluster.tar");
    std::fs::hard_link(lost.disk().join("cluster.tar"), spare.disk().join("cluster.tar")).unwrap();

    let restore = "nodectl etcd restore /var/lib/cluster.tar";
    spare.run(restore).refusal(&["pass --address 172.30.0.3"]);
    spare.run(&format!("{restore} --address 172.30.0.99")).refusal(&["this host has: 172.30.0.3"]);
    spare.run(&format!("{restore} --address 172.30.0.3")).refusal(&["the etcd member cp1 still runs"]);
    lab.power_off(&lost);
    let told = spare.sh(&format!("{restore} --address 172.30.0.3"));
    worker.sh(told.rsplit('`').nth(1).unwrap());
    let cluster = Cluster::on(&spare);
    assert_no_trace(&cluster, &spare, "172.30.0.1");
    assert!(cluster.get("configmap/precious").is_object());
    assert_it_works(&cluster, "restored", &["w1", "cp1"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_move_reaches_patches_and_a_worker_that_went_around_the_endpoint() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[]));
    control.configure("172.30.0.1", &add_address(&control, 100));
    control.write("/root/patches/kube-scheduler.yaml", "metadata: {annotations: {metrics: '172.30.0.1:10259'}}");
    control.sh(&format!("{INIT} --patches /root/patches"));
    let cluster = Cluster::on(&control);
    worker.sh(&cluster.join_command().replace("172.30.0.100", "172.30.0.1"));

    control.sh(&format!("nodectl move --address {} --yes", add_address(&control, 11)));
    drop_address(&control, "172.30.0.1");
    assert_eq!(control.sh("nodectl config diff"), "There is nothing to change on cp1.");
    for host in [&control, &worker] {
        assert_no_trace(&cluster, host, "172.30.0.1");
    }

    worker.sh("nodectl move --control-plane-endpoint 172.30.0.11 --yes");
    control.configure("172.30.0.100", &add_address(&control, 101));
    let told = control.sh("nodectl config apply --yes --config /root/cluster.yaml");
    assert!(told.contains("keep another address") && told.ends_with("w1 (https://172.30.0.11:6443)"), "{told}");
}

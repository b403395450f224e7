//! The commands of `docs/guides`, as they are printed there. Each test sets up only what its guide says it starts with.

mod reader;
mod transcript;

use std::fs;

use self::reader::Reader;
use super::kubelet::peer::Peer;
use crate::harness::{Cluster, Host, LENIENT, Trait, with_other_network};

const KUBECONFIG: &str = "install -D -m 600 /etc/kubernetes/admin.conf ~/.kube/config";

fn nothing(_: &mut Reader) {
    panic!("the test knows of no event in this guide");
}

/// The cluster of the first guide, at this version.
fn with_cluster(version: &str) -> Reader {
    let mut reader = Reader::new();
    let (control, worker) = (reader.boot("cp1", 1, &[]), reader.boot("w1", 2, &[]));
    control.sh(&format!("nodectl init --kubernetes-version {version}; {KUBECONFIG}"));
    reader.fit_kube_proxy();
    Cluster::on(&control).join(&worker);
    reader
}

#[test]
fn each_guide_has_a_test() {
    let guides = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/guides")).expect("the guides");
    for name in guides.map(|guide| guide.expect("a guide").file_name()) {
        assert!(include_str!("mod.rs").contains(&format!("follow({name:?}")), "no test follows {name:?}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_first_cluster() {
    let mut reader = Reader::new();
    reader.boot("cp1", 1, &[Trait::NoImages]);
    reader.boot("w1", 2, &[Trait::NoImages]);
    reader.follow("first-cluster.md", nothing);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_highly_available_cluster() {
    let mut reader = Reader::new();
    for (name, number) in [("cp1", 1), ("cp2", 2), ("cp3", 3), ("cp4", 4), ("w1", 11), ("w2", 12)] {
        reader.boot(name, number, &[]).sh("rm /usr/local/bin/nodectl");
    }
    reader.follow("highly-available-cluster.md", |reader| reader.lab.power_off(reader.host("cp1")));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_air_gap() {
    let mut reader = Reader::new();
    reader.boot_offline("cp1", 1, &[Trait::NoImages]);
    reader.boot_offline("w1", 2, &[Trait::NoImages]);
    reader.follow("air-gap.md", nothing);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn upgrading() {
    with_cluster("v1.33.4").follow("upgrading.md", nothing);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn backup_and_recovery() {
    with_cluster("v1.34.3").follow("backup-and-recovery.md", |reader| {
        reader.lab.power_off(reader.host("cp1"));
        reader.boot("cp1", 1, &[Trait::NoImages]);
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn changing_settings_and_addresses() {
    with_cluster("v1.34.3").follow("changing-settings.md", nothing);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn coming_from_kubeadm() {
    let mut reader = Reader::new();
    let [control, worker, _]: [Host; 3] = [("cp1", 1), ("w1", 2), ("w2", 3)].map(|(name, number)| {
        let traits: &[Trait] = if name == "w2" { &[] } else { &[Trait::Kubelet] };
        with_other_network(reader.boot(name, number, traits), number)
    });
    control.sh(&format!("kubeadm init --config /tmp/lab.yaml {LENIENT}; {KUBECONFIG}"));
    worker.sh(&format!("{} {LENIENT}", control.sh("kubeadm token create --print-join-command")));
    reader.follow("coming-from-kubeadm.md", nothing);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn monitoring() {
    with_cluster("v1.34.3").follow("monitoring.md", nothing);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn gpus_and_other_devices() {
    with_cluster("v1.34.3").follow("devices.md", |reader| {
        let plugin = Peer::install(reader.host("w1"), "device-plugin", "gpu", "-resource example.com/gpu");
        plugin.write("devices", "0 Healthy\n1 Healthy\n");
        plugin.start();
    });
}

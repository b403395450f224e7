//! Certificates that run out while the test watches.

use jiff::Timestamp;

use super::credentials::{CLIENT, CURRENT, give_token, requesters, requests};
use crate::harness::{Cluster, Host, Lab, Pod, Trait, eventually, is_ready};

/// When the certificate that the command `pem` prints begins and ends.
pub fn validity(host: &Host, pem: &str) -> [Timestamp; 2] {
    ["startdate", "enddate"].map(|date| {
        let seconds = host.sh(&format!("date +%s -d \"$({pem} | openssl x509 -noout -{date} | cut -d= -f2)\""));
        Timestamp::from_second(seconds.parse().expect("a number")).expect("a time")
    })
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_node_outlives_its_certificates_unless_it_is_told_not_to_rotate() {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[]);
    let short = "controllerManager: {extraArgs: [{name: cluster-signing-duration, value: 2m}]}";
    control.configure("networking:", &format!("{short}\nnetworking:"));
    let cluster = Cluster::init(&control);
    let [rotating, once, asleep] =
        [("w1", 2), ("w2", 3), ("w3", 4)].map(|(name, number)| lab.host(name, number, &[Trait::Systemd]));

    cluster.join(&asleep);
    asleep.sh("systemctl stop nodectl-agent");
    once.write("/root/patches/kubeletconfiguration.yaml", "rotateCertificates: false");
    once.sh(&format!("{} --patches /root/patches", cluster.join_command()));
    cluster.join(&rotating);
    let ([start, end], first_file) =
        (validity(&rotating, &format!("cat {CURRENT}")), rotating.sh(&format!("realpath {CURRENT}")));
    for host in [&rotating, &once, &asleep] {
        give_token(&cluster, host);
    }

    eventually("the first certificates have expired", Timestamp::now, |now| *now > end);
    let asked = requests(&cluster, CLIENT, "w1");
    assert_eq!([&asked[0].requester, &asked[1].requester], ["system:bootstrap", "system:node:w1"]);
    let share = asked[1].made.duration_since(start).div_duration_f64(end.duration_since(start));
    assert!((0.7..0.94).contains(&share), "{share}");
    assert_eq!(cluster.namespace("late").output(&Pod::new("p", "echo hello").on("w1")), "hello");
    rotating.until(&format!("! test -e {first_file}"));
    assert!(requesters(&cluster, "w1")[1..].iter().all(|requester| requester == "system:node:w1"));

    asleep.sh("systemctl start nodectl-agent");
    asleep.until(&format!("openssl x509 -in {CURRENT} -noout -checkend 0"));
    assert_eq!(requesters(&cluster, "w3"), ["system:bootstrap"; 2]);

    once.until("journalctl -u nodectl-agent | grep 'its certificate expired'");
    assert_eq!(requesters(&cluster, "w2"), ["system:bootstrap"]);
    // With no token at hand, joining again is the way back.
    once.sh("rm /etc/kubernetes/bootstrap-kubelet.conf");
    cluster.wait("node/w2", |node| !is_ready(node));
    cluster.join(&once);
    once.sh(&format!("openssl x509 -in {CURRENT} -noout -checkend 0"));
}

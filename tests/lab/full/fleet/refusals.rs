//! All hosts are checked before any is changed, and each fault names its host.

use super::listing;
use crate::harness::{Desk, Lab, Trait};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn one_unfit_host_leaves_all_as_they_were() {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let [control, worker] = [("cp1", 1), ("w1", 2)].map(|(name, number)| desk.machine(&lab, name, number, &[]));
    let bare = desk.machine(&lab, "w2", 3, &[Trait::NoRuntime]);
    let state =
        || [&control, &worker].map(|host| host.fingerprint() + &host.sh("ls /var/lib /usr/local/bin | grep -v sudo"));
    let before = state();
    let refuses = |host: &str, words: &[&str]| {
        desk.describe(&format!("{}- {{role: worker, {host}}}\n", listing(&[&control])));
        desk.cluster("apply --yes").refusal(words);
    };

    refuses("ssh: root@172.30.0.77", &["root@172.30.0.77: it is unreachable over ssh"]);
    refuses("ssh: stranger@172.30.0.2", &["stranger@172.30.0.2: ssh is not let in"]);
    refuses("ssh: guest@172.30.0.2", &["guest@172.30.0.2: cannot become root", "sudo"]);
    refuses("ssh: root@172.30.0.3", &["root@172.30.0.3: CRI: there is no container runtime", "--with-runtime"]);
    refuses("ssh: root@172.30.0.2, name: cp1", &["root@172.30.0.2: a duplicate: its name cp1"]);
    refuses("ssh: root@172.30.0.2, address: 172.30.0.8", &["root@172.30.0.2: it does not have the address"]);
    desk.run("printf 'Host again\\n HostName 172.30.0.1\\n User root\\n' > .ssh/config").success();
    refuses("ssh: again", &["again: a duplicate: it is the same machine as root@172.30.0.1"]);
    bare.sh(r#"printf '#!/bin/sh\necho Linux aarch64\n' > /usr/local/bin/uname; chmod +x /usr/local/bin/uname"#);
    refuses("ssh: root@172.30.0.3", &["root@172.30.0.3: its architecture is aarch64", "--nodectl FILE"]);

    desk.run("ssh-keygen -R 172.30.0.2").success();
    refuses("ssh: root@172.30.0.2", &["root@172.30.0.2: its host key is not known", "`ssh root@172.30.0.2`"]);
    desk.run("sed -n 's/^172.30.0.3 /172.30.0.2 /p' .ssh/known_hosts > wrong; cat wrong >> .ssh/known_hosts").success();
    refuses("ssh: root@172.30.0.2", &["root@172.30.0.2: its host key has changed"]);

    // The user's own configuration decides, here with a jump host. A shell that chatters is no trouble.
    desk.run("ssh-keygen -R 172.30.0.2
              printf 'Host far\\n HostName 172.30.0.2\\n User root\\n ProxyJump root@172.30.0.1\\n StrictHostKeyChecking accept-new\\n' > .ssh/config")
        .success();
    worker.sh("echo 'printf welcome' > /root/.bashrc");
    desk.describe(&format!("{}- {{role: worker, ssh: far}}\n", listing(&[&control])));
    assert_eq!(desk.steps("plan"), ["install-nodectl cp1", "init cp1", "install-nodectl w1", "join w1"]);
    desk.run("echo n | nodectl cluster apply --config cluster.yaml").refusal(&["not confirmed", "--yes"]);
    desk.cluster("status").refusal(&["far: it is not a node of the cluster"]);
    desk.cluster("kubeconfig").refusal(&["root@172.30.0.1: it has no /etc/kubernetes/admin.conf"]);
    assert_eq!(state(), before);
}

//! The operator's own machine, from which a user with no privileges runs `nodectl cluster`.

use serde_json::Value;

use super::{Host, Lab, Outcome, Trait};

const FILE: &str = "/home/guest/cluster.yaml";

pub struct Desk {
    pub host: Host,
}

impl Desk {
    pub fn new(lab: &Lab) -> Self {
        let desk = Self { host: lab.host("desk", 200, &[Trait::Sshd, Trait::ContainerdStopped]) };
        desk.run("mkdir .ssh; ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519").success();
        desk
    }

    /// Lets the user in on a host that has sshd, and makes its key known.
    pub fn introduce(&self, host: &Host) {
        host.write("/etc/ssh/authorized_keys", &self.host.sh("cat /home/guest/.ssh/id_ed25519.pub"));
        let key = host.sh("cat /etc/ssh/ssh_host_ed25519_key.pub");
        self.run(&format!("ssh-keygen -R {0} || true; echo '{0} {key}' >> .ssh/known_hosts", host.address)).success();
    }

    /// Boots a host that the user can reach, and that has no nodectl.
    pub fn machine(&self, lab: &Lab, name: &str, number: u8, traits: &[Trait]) -> Host {
        let host = lab.host(name, number, &[traits, &[Trait::Sshd]].concat());
        host.sh("rm /usr/local/bin/nodectl /root/cluster.yaml");
        self.introduce(&host);
        host
    }

    /// Writes the user's file: the lab's documents with no endpoint, and an Inventory with these further lines.
    pub fn describe(&self, inventory: &str) {
        let documents = include_str!("../cluster.yaml").replace("controlPlaneEndpoint: 172.30.0.1:6443\n", "");
        self.host.write(FILE, &format!("{documents}---\napiVersion: nodectl/v1alpha1\nkind: Inventory\n{inventory}"));
    }

    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) {
        let file = self.host.sh(&format!("cat {FILE}")) + "\n";
        assert!(file.contains(old), "cluster.yaml has no {old:?}");
        self.host.write(FILE, &file.replace(old, new));
    }

    /// Runs a script as the user, at home.
    pub fn run(&self, script: &str) -> Outcome {
        self.host.feed("su guest -s /bin/bash -c \"set -e; cd; $(cat)\" </dev/null", script)
    }

    /// Runs `nodectl cluster` with these arguments, on the user's file.
    pub fn cluster(&self, arguments: &str) -> Outcome {
        self.run(&format!("nodectl cluster {arguments} --config cluster.yaml"))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.cluster(&format!("{arguments} -o json")).success()).expect("a result in JSON")
    }

    /// What a `plan` or an `apply` lists, each as `action node`.
    #[track_caller]
    pub fn steps(&self, arguments: &str) -> Vec<String> {
        let step = |step: &Value| [&step["action"], &step["node"]].map(|it| it.as_str().unwrap_or_default()).join(" ");
        self.json(arguments)["steps"].as_array().into_iter().flatten().map(step).collect()
    }
}

//! The programs of `tests/peers/kubelet`, on a worker.

use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::harness::{Host, Outcome, script};

static PROGRAMS: LazyLock<String> = LazyLock::new(|| Outcome::of(&mut Command::new(script("peers")), "").success());

/// A plugin, which files in its directory control.
pub struct Peer {
    host: Host,
    name: String,
    command: String,
}

impl Peer {
    pub fn install(host: &Host, program: &str, name: &str, flags: &str) -> Self {
        install(host, program);
        host.sh(&format!("mkdir -p /root/{name}/faults; touch /root/{name}/journal"));
        Self { host: host.clone(), name: name.into(), command: format!("{program} -dir /root/{name} {flags}") }
    }

    pub fn start(&self) {
        self.host.sh(&format!("systemd-run --quiet --collect --unit {} {}", self.name, self.command));
    }

    /// It removes its sockets.
    pub fn stop(&self) {
        self.host.sh(&format!("systemctl stop {}", self.name));
    }

    pub fn kill(&self) {
        self.host.sh(&format!("systemctl kill --signal KILL {}", self.name));
        self.await_end();
    }

    pub fn await_end(&self) {
        self.host.until(&format!("[[ $(systemctl show -P LoadState {}) == not-found ]]", self.name));
    }

    pub fn write(&self, file: &str, content: &str) {
        self.host.write("/root/draft", content);
        self.host.sh(&format!("mv /root/draft /root/{}/{file}", self.name));
    }

    /// `fail`, `hang`, `crash` or `nonsense`.
    pub fn have(&self, method: &str, fault: &str) {
        self.write(&format!("faults/{method}"), fault);
    }

    pub fn recover(&self) {
        self.host.sh(&format!("rm -f /root/{}/faults/*", self.name));
    }

    /// The request of each.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        let journal = self.host.sh(&format!("cat /root/{}/journal", self.name));
        let calls = journal.lines().map(|line| serde_json::from_str::<Value>(line).expect("JSON"));
        calls.filter(|call| call["method"] == method).map(|mut call| call["request"].take()).collect()
    }
}

/// Asks the pod resources API. Its numbers come as text, and what is zero is left out.
pub fn pod_resources(host: &Host, question: &str) -> Value {
    if !host.has("/usr/local/bin/pod-resources") {
        install(host, "pod-resources");
    }
    serde_json::from_str(&host.until(&format!("pod-resources {question}"))).expect("JSON")
}

fn install(host: &Host, program: &str) {
    host.install(&format!("{}/{program}", *PROGRAMS), &format!("/usr/local/bin/{program}"));
}

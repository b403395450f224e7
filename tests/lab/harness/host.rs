//! One host, and the commands that run on it.

use std::fmt;
use std::io::Write;
use std::net::IpAddr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::{PATIENCE, eventually, lab};

pub const INIT: &str = "nodectl init --config /root/cluster.yaml";
pub const KUBECTL: &str = "kubectl --kubeconfig /etc/kubernetes/admin.conf";

#[derive(Clone)]
pub struct Host {
    pub name: String,
    pub address: IpAddr,
    /// The script that reaches it.
    pub(super) driver: &'static str,
    lab: String,
}

impl Host {
    pub(super) fn new(driver: &'static str, lab: &str, name: &str, address: IpAddr) -> Self {
        Self { name: name.into(), address, driver, lab: lab.into() }
    }

    pub(super) fn provisioned(self) -> Self {
        self.install(env!("CARGO_BIN_EXE_nodectl"), "/usr/local/bin/nodectl");
        self.write("/root/cluster.yaml", include_str!("../cluster.yaml"));
        self
    }

    /// Gives the host one of this machine's programs.
    pub fn install(&self, program: &str, path: &str) {
        Outcome::of(lab::command(self.driver, &self.lab).args(["copy", &self.name, program, path]), "").success();
    }

    /// Runs a shell script, which stops at its first failing command.
    pub fn run(&self, script: &str) -> Outcome {
        self.feed(script, "")
    }

    pub fn feed(&self, script: &str, input: &str) -> Outcome {
        let limit = (2 * PATIENCE.get()).as_secs().to_string();
        let mut command = lab::command(self.driver, &self.lab);
        command.args(["run", &self.name, "timeout", "--kill-after=5", &limit, "bash", "-ec", script]);
        Outcome { command: format!("{}# {script}", self.name), ..Outcome::of(&mut command, input) }
    }

    /// What a script that must succeed prints.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.run(script).success()
    }

    /// Runs a script until it succeeds, and returns what it then prints.
    #[track_caller]
    pub fn until(&self, script: &str) -> String {
        eventually("a command succeeds", || self.run(script), Outcome::succeeded).success()
    }

    #[track_caller]
    pub fn write(&self, path: &str, content: &str) {
        self.feed(&format!("install -D -m 644 /dev/stdin '{path}'"), content).success();
    }

    /// Changes the host's `/root/cluster.yaml`.
    #[track_caller]
    pub fn configure(&self, old: &str, new: &str) {
        let configuration = self.sh("cat /root/cluster.yaml");
        assert!(configuration.contains(old), "cluster.yaml has no {old:?}");
        self.write("/root/cluster.yaml", &configuration.replace(old, new));
    }

    /// Where this machine sees the host's `/var/lib`.
    pub fn disk(&self) -> PathBuf {
        Outcome::of(lab::command(self.driver, &self.lab).args(["disk", &self.name]), "").success().into()
    }

    pub fn has(&self, path: &str) -> bool {
        self.sh(&format!("if [[ -e '{path}' || -L '{path}' ]]; then echo yes; fi")) == "yes"
    }

    /// Copies files to another host, as an operator would with scp.
    #[track_caller]
    pub fn copy(&self, directory: &str, names: &str, to: &Self, destination: &str) {
        let packed = self.sh(&format!("set -o pipefail; cd {directory}; tar -c {names} | base64"));
        let unpack = format!("set -o pipefail; mkdir -p {destination}; base64 -d | tar -C {destination} -x");
        to.feed(&unpack, &packed).success();
    }

    /// The names of etcd's members as this control plane knows them, a learner's with a question mark.
    #[track_caller]
    pub fn etcd_members(&self) -> Vec<String> {
        let listed = self.until(
            "cd /etc/kubernetes/pki/etcd
             etcdctl --cacert ca.crt --cert healthcheck-client.crt --key healthcheck-client.key member list",
        );
        let name = |row: &str| {
            format!("{}{}", row.split(", ").nth(2).unwrap_or(row), if row.ends_with("true") { "?" } else { "" })
        };
        let mut names: Vec<_> = listed.lines().map(name).collect();
        names.sort();
        names
    }

    /// The process ids of the host's agents, one a line.
    pub fn agents(&self) -> String {
        self.sh("pgrep -f '^(kubelet .* -- .*|[^ ]*)nodectl agent' || true")
    }

    /// The ids of the containers and sandboxes that run, in order.
    pub fn containers(&self) -> String {
        self.sh("set -o pipefail; ctr -n k8s.io tasks ls | awk '$3 == \"RUNNING\" { print $1 }' | sort")
    }

    /// Changes whenever anything that `init` or `join` might touch does. kube-proxy's rules for Services change by themselves.
    pub fn fingerprint(&self) -> String {
        self.sh("find /etc/{kubernetes,cni,systemd/system} /var/lib/{kubelet,etcd,nodectl} -printf '%p %i %T@\\n' 2>&1 | sort
                 ip route; ip -br link; { iptables -S; iptables -t nat -S; } | grep -vE 'KUBE-(SEP|SVC|SERVICES)'
                 pgrep -x nodectl || true; pgrep -f '^kubelet .*nodectl agent' || true")
    }
}

/// How a command ended.
pub struct Outcome {
    command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().expect("the lab's script starts");
        if let Some(mut stdin) = child.stdin.take() {
            // A command that stops reading says why in its exit code.
            stdin.write_all(input.as_bytes()).ok();
        }
        let output = child.wait_with_output().expect("the lab's script ends");
        let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Self { command: format!("{command:?}"), code: output.status.code(), stdout, stderr }
    }

    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    #[track_caller]
    pub fn success(self) -> String {
        assert!(self.succeeded(), "{self:?}");
        self.stdout
    }

    /// Asserts exit code 1, and that standard error has all these words.
    #[track_caller]
    pub fn refusal(self, words: &[&str]) -> String {
        assert_eq!(self.code, Some(1), "{self:?}");
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in {self:?}");
        }
        self.stderr
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { command, code, stdout, stderr } = self;
        write!(formatter, "{command}\nexit code {code:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

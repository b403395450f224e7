//! A network of hosts that does not outlive its test.

use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use super::host::Outcome;
use super::{Host, PATIENCE, PATIENCE_WITH_EMULATION};

const CURRENT: &str = "1.34.3";
const PREVIOUS: &str = "1.33.4";

/// How a host differs from a plain one, which has no systemd, a running containerd and an IPv4 address.
#[derive(Clone, Copy, PartialEq)]
pub enum Trait {
    Systemd,
    /// An enabled kubelet.service that waits for its configuration.
    Kubelet,
    /// In place of 1.7. `LAB_CONTAINERD=2` gives it to every host.
    Containerd2,
    /// Even under `LAB_CONTAINERD=2`.
    Containerd1,
    ContainerdStopped,
    /// containerd has no image, and `/opt/lab` has `bundle.tar` and `busybox.tar`.
    NoImages,
    /// No containerd, runc, kubectl or iptables, and so no images.
    NoRuntime,
    /// With the users `ops`, who may sudo, and `guest`, who may not.
    Sshd,
    /// On a second link, behind a router.
    Routed,
    DualStack,
    Ipv6Only,
}

impl Trait {
    fn flag(self) -> &'static str {
        match self {
            Self::Systemd => "--systemd",
            Self::Kubelet => "--kubelet",
            Self::Containerd1 => "--containerd-1",
            Self::Containerd2 => "--containerd-2",
            Self::ContainerdStopped => "--containerd-stopped",
            Self::NoImages => "--no-images",
            Self::NoRuntime => "--no-runtime",
            Self::Sshd => "--sshd",
            Self::Routed => "--routed",
            Self::DualStack => "--dual-stack",
            Self::Ipv6Only => "--ipv6-only",
        }
    }
}

pub struct Lab {
    name: String,
    /// Takes the hosts down when its input closes, which it does however this process ends.
    guard: Child,
}

impl Lab {
    pub fn new() -> Self {
        static PREPARED: Once = Once::new();
        static COUNT: AtomicU32 = AtomicU32::new(0);
        PREPARED.call_once(|| drop(Outcome::of(&mut command("prepare", "prepare"), "").success()));
        let name = format!("test{}-{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let guard = command("lab", &name).arg("guard").stdin(Stdio::piped()).spawn().expect("the lab's guard starts");
        Self { name, guard }
    }

    /// Boots a host whose address ends in `number`, with the nodectl under test and `/root/cluster.yaml`.
    pub fn host(&self, name: &str, number: u8, traits: &[Trait]) -> Host {
        self.boot(command("lab", &self.name), name, number, traits)
    }

    /// Boots a host of the [`PREVIOUS`] release, with the current one's programs and bundle in `/var/lib/1.34.3`.
    pub fn host_to_upgrade(&self, name: &str, number: u8, traits: &[Trait]) -> Host {
        static PREPARED: Once = Once::new();
        let of_previous = |script| {
            let mut command = command(script, &self.name);
            command.env("LAB_KUBERNETES", PREVIOUS);
            command
        };
        PREPARED.call_once(|| drop(Outcome::of(&mut of_previous("prepare"), "").success()));
        let host = self.boot(of_previous("lab"), name, number, traits);
        self.run("lab", &["offer", name, CURRENT]);
        host.configure(CURRENT, PREVIOUS);
        host
    }

    fn boot(&self, mut boot: Command, name: &str, number: u8, traits: &[Trait]) -> Host {
        boot.args(["host", name, &number.to_string()]).args(traits.iter().map(|it| it.flag()));
        Outcome::of(&mut boot, "").success();
        let link = u8::from(traits.contains(&Trait::Routed));
        let address = if traits.contains(&Trait::Ipv6Only) {
            format!("fd30:{link}::{number}")
        } else {
            format!("172.30.{link}.{number}")
        };
        Host::new("lab", &self.name, name, address.parse().expect("an address")).provisioned()
    }

    /// Boots an emulated machine, on cgroup v2 with the systemd driver. It is slow, and cannot be the first host.
    pub fn virtual_machine(&self, name: &str, number: u8) -> Host {
        self.emulate("prepared", name, number).provisioned()
    }

    /// The same on Debian forky, with containerd 2, an NFS server, and two NUMA nodes of one core with two threads.
    pub fn numa_machine(&self, name: &str, number: u8) -> Host {
        self.emulate("numa", name, number).provisioned()
    }

    /// Boots an emulated machine as Debian's packages leave it, with no nodectl. It needs [`Self::upstream`].
    pub fn stock_machine(&self, name: &str, number: u8) -> Host {
        self.emulate("stock", name, number)
    }

    fn emulate(&self, kind: &str, name: &str, number: u8) -> Host {
        PATIENCE.set(PATIENCE_WITH_EMULATION);
        self.run("vm-disk", &[kind]);
        self.run("vm", &["host", name, &number.to_string(), kind]);
        Host::new("vm", &self.name, name, [172, 30, 0, number].into())
    }

    /// Boots the host that stands in for the registries and the release bucket, and has `clients` find it there.
    pub fn upstream(&self, clients: &[&Host]) -> Host {
        self.run("upstream", &["prepare"]);
        self.run("upstream", &["host"]);
        clients.iter().for_each(|client| self.introduce_to_upstream(client));
        Host::new("lab", &self.name, "upstream", [172, 30, 0, 250].into())
    }

    pub fn introduce_to_upstream(&self, client: &Host) {
        self.run("upstream", &["introduce", &client.name]);
    }

    /// Pulls the plug of a host, for good.
    pub fn power_off(&self, host: &Host) {
        self.order("down", host);
    }

    /// Cuts a host's power and boots it again. Only its disk is kept. An emulated machine shuts down in order.
    pub fn reboot(&self, host: &Host) {
        self.order("reboot", host);
    }

    /// The same, but the host stays off for as long as `meanwhile` takes.
    pub fn while_off(&self, host: &Host, meanwhile: impl FnOnce()) {
        self.order("halt", host);
        meanwhile();
        self.order("start", host);
    }

    /// Loses every packet to and from a host for as long as `meanwhile` takes. Commands still run on it.
    pub fn while_cut_off(&self, host: &Host, meanwhile: impl FnOnce()) {
        self.order("disconnect", host);
        meanwhile();
        self.order("connect", host);
    }

    fn order(&self, action: &str, host: &Host) {
        self.run(host.driver, &[action, &host.name]);
    }

    fn run(&self, script: &str, arguments: &[&str]) {
        Outcome::of(command(script, &self.name).args(arguments), "").success();
    }

    /// Prints the agents' logs, if the calling test is failing.
    pub(super) fn explain_failure(&self) {
        if thread::panicking()
            && let Ok(logs) = command("lab", &self.name).arg("logs").output()
        {
            eprintln!("{}", String::from_utf8_lossy(&logs.stdout));
        }
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.explain_failure();
        // Waiting closes the guard's input first.
        let taken_down = self.guard.wait().is_ok_and(|status| status.success());
        assert!(taken_down || thread::panicking(), "the lab {} is still up", self.name);
    }
}

pub fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lab/bin").join(name)
}

pub(super) fn command(script_name: &str, lab: &str) -> Command {
    let mut command = Command::new(script(script_name));
    command.env("LAB_NET", lab).env("LAB_NODECTL", env!("CARGO_BIN_EXE_nodectl"));
    command
}

//! The runtimes on which the race is run.

use std::process::Command;

use crate::harness::{Host, Lab, Outcome, Trait, script};
use crate::tool::Tool;

#[derive(Clone, Copy)]
pub enum Variant {
    /// containerd 1.7, runc and the cgroupfs driver.
    Usual,
    Containerd2,
    /// With a system bus, as on a server.
    SystemdDriver,
    Crun,
}

impl Variant {
    pub fn host(self, tool: Tool, lab: &Lab, name: &str, number: u8) -> Host {
        let options = match self {
            Self::Usual => return tool.host(lab, name, number),
            Self::Containerd2 => return tool.host_with(lab, name, number, &[Trait::Containerd2]),
            Self::SystemdDriver => "SystemdCgroup = true",
            Self::Crun => &format!("BinaryName = {:?}", Outcome::of(&mut Command::new(script("crun")), "").success()),
        };
        let host = tool.host(lab, name, number);
        let runtime = r#"[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]"#;
        let settings = format!("{runtime}\nruntime_type = \"io.containerd.runc.v2\"\noptions = {{{options}}}\n");
        host.feed("cat >> /etc/containerd/config.toml; systemctl restart containerd", &settings).success();
        host.until("ctr version");
        if matches!(self, Self::SystemdDriver) {
            host.configure("cgroupDriver: cgroupfs", "cgroupDriver: systemd");
            host.sh("systemctl start dbus");
        }
        host
    }
}

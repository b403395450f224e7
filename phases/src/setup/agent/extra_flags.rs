//! The flags that the operator has put in `/etc/default/kubelet`, which win over all that nodectl writes.

use anyhow::Result;
use nodectl_cluster::config::{Argument, Arguments, RuntimeSocket};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::kubelet::{Flags, Severity, flags_file};
use nodectl_cluster::names::NodeName;
use nodectl_cluster::{paths, yaml};
use nodectl_host::files::Files;

#[derive(Default)]
pub struct ExtraFlags {
    pub flags: Arguments,
    /// The file that they are in.
    pub path: &'static str,
}

impl ExtraFlags {
    pub fn read(files: &Files) -> Result<Self> {
        for path in paths::KUBELET_EXTRA_FLAGS.into_iter().rev() {
            let bytes = files.read(path)?.unwrap_or_default();
            let pairs = yaml::decode(&bytes).and_then(|text| flags_file::parse_extra(&text));
            let flags =
                pairs.map_err(|fault| fault.at(path))?.into_iter().map(|(name, value)| Argument { name, value });
            let flags = Arguments(flags.collect());
            if !flags.0.is_empty() {
                return Ok(Self { flags, path });
            }
        }
        Ok(Self::default())
    }

    pub fn node_name(&self) -> Result<Option<NodeName>, Fault> {
        let given = self.flags.get("hostname-override").filter(|name| !name.is_empty());
        given.map(str::parse).transpose().map_err(|fault: Fault| fault.at(self.path))
    }

    pub fn runtime_socket(&self) -> Option<RuntimeSocket> {
        self.flags.get("container-runtime-endpoint")?.parse().ok()
    }

    pub fn refuse_other_socket(&self, socket: &RuntimeSocket) -> Result<(), Fault> {
        // /var/run is a link to /run.
        let is_other =
            |other: &RuntimeSocket| other.path().trim_start_matches("/var") != socket.path().trim_start_matches("/var");
        let Some(other) = self.runtime_socket().filter(is_other) else { return Ok(()) };
        let fault =
            Fault::new(format!("--container-runtime-endpoint is {other}, but this node's runtime is at {socket}"));
        Err(fault.at(self.path).help("take that flag out, or make the two agree"))
    }

    /// Fails where nodectl's agent would not start with them.
    pub fn review(&self) -> Result<(), Faults> {
        let errors = Flags::parse(&self.flags.pairs()).1.into_iter().filter(|it| it.severity == Severity::Error);
        Faults(errors.map(|error| Fault::new(error.to_string()).at(self.path)).collect()).into_result()
    }

    /// An agent under another name than its certificate's could not register.
    pub fn refuse_other_name(&self, name: &NodeName) -> Result<(), Fault> {
        let Some(other) = self.node_name()?.filter(|other| other != name) else { return Ok(()) };
        let fault = Fault::new(format!("--hostname-override names this node {other}, but its name is {name}"));
        Err(fault.at(self.path).help("take that flag out, or make the two agree"))
    }
}

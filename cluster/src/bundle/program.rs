//! The programs that a bundle may carry for the host itself.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostProgram {
    Kubectl,
    Ctr,
    Runc,
    Shim,
    Containerd,
}

impl HostProgram {
    /// containerd is last, so that it never runs without the others.
    pub const ALL: [Self; 5] = [Self::Kubectl, Self::Ctr, Self::Runc, Self::Shim, Self::Containerd];

    pub fn name(self) -> &'static str {
        match self {
            Self::Kubectl => "kubectl",
            Self::Ctr => "ctr",
            Self::Runc => "runc",
            Self::Shim => "containerd-shim-runc-v2",
            Self::Containerd => "containerd",
        }
    }

    /// With these it does nothing but show that it runs.
    pub fn version_arguments(self) -> &'static [&'static str] {
        match self {
            Self::Kubectl => &["version", "--client"],
            Self::Shim => &["-v"],
            _ => &["--version"],
        }
    }
}

//! Has the agent show in `/proc` as a kubelet does. Storage drivers and auditors look there for a process of that name,
//! and read its flags. Its command line becomes `kubelet FLAGS -- nodectl agent`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use nodectl_cluster::kubelet::Flags;
use tracing::warn;

use crate::configuration::{self, Options};

const NAME: &str = "kubelet";
/// The beginnings of flags that may hold a secret, or that need not be true.
const LEFT_OUT: [&str; 3] = ["manifest", "storage", "root"];

/// This process's own arguments, with the program's name, whatever stands before them.
pub fn arguments() -> impl Iterator<Item = OsString> {
    env::args_os().skip(length_of_disguise().unwrap_or(0))
}

/// Starts this process anew, unless that has happened. The agent works all the same if it cannot.
pub fn assume(options: &Options) {
    let error = match length_of_disguise() {
        None => {
            let given = configuration::flag_pairs(&options.flags_file).unwrap_or_default();
            let root = configuration::directory::in_use(&Flags::parse(&given).0);
            let paths = [("config", &options.config), ("kubeconfig", &options.kubeconfig), ("root-dir", &root)];
            let shown = given.into_iter().filter(|(name, _)| !LEFT_OUT.iter().any(|start| name.starts_with(start)));
            let flags = paths.map(|(name, path)| (name.into(), path.display().to_string())).into_iter().chain(shown);
            let mut command = Command::new("/proc/self/exe");
            command.arg0(NAME).args(flags.map(|(name, value)| format!("--{name}={value}")));
            Some(command.arg("--").args(env::args_os()).exec())
        }
        Some(_) => fs::write("/proc/self/comm", NAME).err(),
    };
    error.inspect(|error| warn!("cannot take the name {NAME}: {error}"));
}

fn length_of_disguise() -> Option<usize> {
    env::args_os().next().filter(|first| first == NAME)?;
    Some(env::args_os().position(|argument| argument == "--")? + 1)
}

//! Our plugin in the runtime's directory: one line that has the kernel run nodectl.
//!
//! A copy would be large and go stale. A symbolic link would dangle in an add-on's container, and an installer that
//! copied its own `loopback` over it would write into nodectl.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use rustix::fs::{Access, access};

use super::PLUGIN;
use crate::durable;
use crate::files::Files;
use crate::programs::is_executable;

/// Leads to nodectl, whose own path may not fit in such a line.
const LINK: &str = "/var/lib/nodectl/program";
const SCRIPT: &str = "#!/var/lib/nodectl/program cni\n";
/// The runtime calls it for every pod, whatever the network.
const LOOPBACK: &str = "loopback";

/// Another `loopback` stays.
pub fn install(bin_dirs: &[PathBuf]) -> Result<()> {
    let own = env::current_exe().context("cannot tell where nodectl's own executable is")?;
    // It is not there if a new release has replaced it, and then the link is right as it is.
    if own.exists() && !fs::read_link(LINK).is_ok_and(|target| target == own) {
        durable::link(LINK, own)?;
    }
    let directory = bin_dirs.iter().find(|it| is_writable(it)).context(not_writable(bin_dirs))?;
    let lacks_loopback = !bin_dirs.iter().any(|it| is_executable(&it.join(LOOPBACK)));
    for name in [PLUGIN].into_iter().chain(lacks_loopback.then_some(LOOPBACK)) {
        Files::default().write(directory.join(name), SCRIPT, 0o755)?;
    }
    Ok(())
}

/// Our `loopback` stays, since the next network may have found it there and brought none.
pub fn remove_plugin(bin_dirs: &[PathBuf]) -> Result<()> {
    remove(PLUGIN, bin_dirs)
}

pub fn uninstall(bin_dirs: &[PathBuf]) -> Result<()> {
    remove(PLUGIN, bin_dirs)?;
    remove(LOOPBACK, bin_dirs)?;
    durable::remove(LINK).map(drop)
}

pub fn obstacle_to_install(bin_dirs: &[PathBuf]) -> Option<String> {
    (!bin_dirs.iter().any(|it| is_writable(it))).then(|| not_writable(bin_dirs))
}

fn remove(name: &str, bin_dirs: &[PathBuf]) -> Result<()> {
    let is_ours = |path: &PathBuf| {
        path.metadata().is_ok_and(|it| it.len() == SCRIPT.len() as u64)
            && fs::read(path).is_ok_and(|content| content == SCRIPT.as_bytes())
    };
    bin_dirs.iter().map(|it| it.join(name)).filter(is_ours).try_for_each(|path| durable::remove(path).map(drop))
}

fn is_writable(directory: &Path) -> bool {
    directory.ancestors().find(|it| it.exists()).is_some_and(|it| it.is_dir() && access(it, Access::WRITE_OK).is_ok())
}

fn not_writable(bin_dirs: &[PathBuf]) -> String {
    let places: Vec<_> = bin_dirs.iter().map(|it| it.display().to_string()).collect();
    format!(
        "the CNI plugin cannot be written to {}: give the runtime a plugin directory that is writable",
        places.join(", ")
    )
}

//! What was released keeps working: its commands and flags, and all that it stored.

mod command_line;
mod running_cluster;
mod settings;

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::harness::{Host, Outcome};

/// The commit that released format 1 of everything in `docs/stored.md`.
const COMMIT: &str = "2d0591e";
const INSTALLED: &str = "/usr/local/bin/nodectl";

/// Built from this repository's history, and kept from run to run.
static RELEASED: LazyLock<String> = LazyLock::new(|| {
    let root = format!("{}/released-{COMMIT}", env!("CARGO_TARGET_TMPDIR"));
    let program = format!("{root}/bin/nodectl");
    if !Path::new(&program).exists() {
        let mut install = Command::new(env!("CARGO"));
        install.args(["install", "--debug", "--locked", "--git", concat!("file://", env!("CARGO_MANIFEST_DIR"))]);
        Outcome::of(install.args(["--rev", COMMIT, "--root", &root]), "").success();
    }
    program
});

fn with_released(host: Host) -> Host {
    host.install(&RELEASED, INSTALLED);
    host
}

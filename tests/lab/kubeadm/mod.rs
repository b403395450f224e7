//! nodectl against the real kubeadm. They may differ only as the table in `docs/kubeadm.md` says.

mod commands;
mod comparison;
mod files;
mod meaning;
mod objects;
mod outputs;
mod patches;

use std::fs;
use std::path::Path;

use crate::harness::Host;

/// Does the same with kubeadm and then with nodectl.
fn both<T>(run: impl FnMut(&'static str) -> T) -> [T; 2] {
    ["kubeadm", "nodectl"].map(run)
}

/// Puts `testdata/differential` in `/root`.
fn install_samples(host: &Host) {
    for directory in ["", "patches"] {
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/differential").join(directory);
        for entry in fs::read_dir(samples).expect("the samples").flatten().filter(|entry| entry.path().is_file()) {
            let content = fs::read_to_string(entry.path()).expect("a sample");
            host.write(&format!("/root/{directory}/{}", entry.file_name().display()), &content);
        }
    }
}

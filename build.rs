//! Lays out a release build's code for the agent's sake. docs/performance.md says why.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=link/cold.ld");
    let is = |name, value| env::var(name).is_ok_and(|found| found == value);
    // Rust links with LLD for this target. GNU ld would take minutes over the patterns.
    if is("PROFILE", "release") && is("TARGET", "x86_64-unknown-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-T{}/link/cold.ld", env!("CARGO_MANIFEST_DIR"));
    }
}

//! Lays out a release build's code for the agent's sake. `link/cold.ld` says how.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=link/cold.ld");
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        println!("cargo::rustc-link-arg-bins=-T{}/link/cold.ld", env!("CARGO_MANIFEST_DIR"));
    }
}

//! The command line, unprivileged and offline: every run is confined to a directory by `--rootfs`.

mod registry;
mod root;

mod bundles;
mod certificates;
mod completions;
mod configuration;
mod phases;
mod versions;

//! The command line, unprivileged and offline: every run is confined to a directory by `--rootfs`.

mod registry;
mod root;
mod server;

mod bundles;
mod certificates;
mod completions;
mod configuration;
mod inventory;
mod limits;
mod phases;
mod proxies;
mod secrets;
mod signals;
mod templates;
mod validation;
mod versions;

//! `bundle load`: gives a node a bundle's images ahead of the upgrade that needs them.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::manifests::Component;

use super::Bundle;
use crate::environment::Environment;
use crate::preflight::{Checks, machine, runtime};
use crate::request::Request;
use crate::runner::Step;
use crate::setup::surroundings;

/// Only a control plane gets the control plane's images.
pub async fn run(request: Request, path: &Path, step: &Step) -> Result<()> {
    let environment = Environment::new(&request.options);
    environment.permit("load images")?;
    let bundle = Bundle::open(&environment.files, path)?;
    let mut checks = Checks::new(step, &[]);
    machine::privileges(&mut checks);
    checks.conclude()?;

    let socket = surroundings::node_socket(&environment, request.configuration.init.node_registration.cri_socket)?;
    let runtime_info = runtime::examine(&socket, false).await?;
    let is_control_plane = environment.files.exists(Component::ApiServer.manifest_path());
    let needed: Vec<_> = bundle.contents.images.iter().filter(|_| is_control_plane).map(ToString::to_string).collect();
    bundle.provide(&mut checks, &runtime_info, &socket, &needed).await?;
    Ok(checks.conclude()?)
}

//! Makes a bundle.

use std::path::{Path, PathBuf};

use anyhow::Result;
use nodectl_cluster::bundle::{Architecture, Contents, Reference};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::images::Images;

pub use super::registry::Access;
use super::registry::Registries;
use super::writer::Writer;
use super::{load, meter, own_architecture};
use crate::environment::Environment;
use crate::preflight::runtime;
use crate::request::Request;
use crate::runner::Step;
use crate::setup::surroundings;

/// What a bundle is to hold beyond its configuration's images, and where they all come from.
pub struct Order {
    pub output: PathBuf,
    pub extras: Vec<Reference>,
    /// Unset, it is the local runtime's, if one answers.
    pub sandbox_image: Option<Reference>,
    /// Unset, it is this machine's.
    pub architecture: Option<Architecture>,
    pub access: Access,
}

pub async fn run(request: &Request, order: &Order, step: &Step) -> Result<()> {
    let environment = Environment::new(&request.options);
    let output = environment.files.resolve(&order.output);
    refuse_unfit_output(&order.output, &output)?;
    let mut registries = Registries::new(&environment.files, &order.access)?;
    let architecture = order.architecture.map_or_else(own_architecture, Ok)?;
    let cluster = &request.configuration.cluster;
    let release = request.options.versions.resolve(&cluster.kubernetes_version, step).await?;
    let contents = Contents::of(Images { cluster, release: &release }, architecture)?;

    let mut names = contents.images.clone();
    for name in order.sandbox_image.iter().chain(&order.extras) {
        names.extend((!names.contains(name)).then(|| name.clone()));
    }
    // Every manifest comes before any layer, so that a wrong name costs no long wait.
    let (mut remote, mut faults) = (Vec::new(), Faults::default());
    for name in &names {
        remote.extend(faults.keep(registries.look_up(name, architecture, step).await));
    }
    faults.into_result()?;
    if order.sandbox_image.is_none()
        && let Some(name) = local_sandbox_image(&environment, request).await?.filter(|name| !names.contains(name))
    {
        let left_out = |fault: Fault| step.warn(fault.about("the local runtime's sandbox image is left out"));
        remote.extend(registries.look_up(&name, architecture, step).await.map_err(left_out));
    }

    let mut writer = Writer::create(&output)?;
    registries.copy(&remote, &mut writer, step).await?;
    step.waiting(format!("writing {} to disk", output.display()));
    let size = meter::size(writer.finish(&contents)?);
    step.output(format!("{}: Kubernetes {} for {architecture}, {size}", output.display(), release.version));
    Ok(())
}

/// The file is renamed into place when it is whole, which would replace a device or a link to one.
fn refuse_unfit_output(given: &Path, real: &Path) -> Result<(), Fault> {
    if given == Path::new("-") || real.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        let fault = Fault::new(format!("cannot write a bundle to {}", given.display()));
        return Err(fault.help("name a plain file with -o: not a directory, link, pipe or device"));
    }
    Ok(())
}

async fn local_sandbox_image(environment: &Environment, request: &Request) -> Result<Option<Reference>> {
    if !environment.is_this_machine() {
        return Ok(None);
    }
    let given = &request.configuration.init.node_registration.cri_socket;
    let socket = surroundings::runtime_socket(environment, given.clone())?;
    let Ok(working) = runtime::examine(&socket, false).await else { return Ok(None) };
    Ok(load::sandbox_image(&working, &socket).await.map(|image| image.parse()).transpose()?)
}

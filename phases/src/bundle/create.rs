//! Makes a bundle.

use std::path::{Path, PathBuf};

use anyhow::Result;
use nodectl_cluster::bundle::{Architecture, Contents, Reference};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::images::Images;
use nodectl_cluster::upgrade::Target;

use super::binaries::Binaries;
use super::programs::Found;
pub use super::registry::Access;
use super::registry::Registries;
use super::writer::Writer;
use super::{meter, own_architecture};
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
    /// A directory of the release's programs, from which all but the extras are built.
    pub binaries: Option<PathBuf>,
    pub access: Access,
}

pub async fn run(request: &Request, order: &Order, step: &Step) -> Result<()> {
    write(request, order, None, step).await
}

/// Adds the container runtime and kubectl: from `directory`, or else the order's programs, or else this machine.
pub async fn run_with_runtime(request: &Request, order: &Order, directory: Option<&Path>, step: &Step) -> Result<()> {
    let files = Environment::new(&request.options).files;
    let directory = directory.or(order.binaries.as_deref()).map(|directory| files.resolve_input(directory));
    let found = Found::gather(directory.as_deref(), order.architecture.map_or_else(own_architecture, Ok)?, step)?;
    write(request, order, Some(found), step).await
}

async fn write(request: &Request, order: &Order, programs: Option<Found>, step: &Step) -> Result<()> {
    let environment = Environment::new(&request.options);
    let output = environment.files.resolve(&order.output);
    refuse_unfit_output(&order.output, &output)?;
    let mut registries = Registries::new(&environment.files, &order.access)?;
    let architecture = order.architecture.map_or_else(own_architecture, Ok)?;
    let mut cluster = request.configuration.cluster.clone();
    let find = |directory| Binaries::find(&environment.files.resolve_input(directory), &cluster, architecture);
    let binaries = order.binaries.as_ref().map(find).transpose()?;
    let release = match &binaries {
        Some(binaries) => binaries.settle(&mut cluster).await?,
        None => request.options.versions.resolve(&cluster.kubernetes_version, step).await?,
    };
    let mut contents = Contents::of(Images { cluster: &cluster, release: &release }, architecture)?;
    let local_sandbox = match order.sandbox_image {
        Some(_) => None,
        None => local_sandbox_image(&environment, request, step).await?,
    };

    let stopover = Target::new(&cluster, release.clone(), true).usual_etcd_stopover();
    let stopover = stopover.map(|image| image.reference.parse::<Reference>()).transpose()?;
    let stopover = stopover.filter(|image| !order.extras.contains(image));
    let lacks_stopover = |image: &Reference| {
        let before = release.version.minor() - 1;
        step.notice(format!("without {image}, this bundle cannot upgrade the default etcd of a 1.{before} cluster"));
    };

    // Everything is found before any layer is written, so that a wrong name costs no long wait.
    let core = contents.images.iter().chain(&order.sandbox_image);
    let (planned, remote) = match &binaries {
        Some(binaries) => {
            stopover.iter().for_each(lacks_stopover);
            let guessed = local_sandbox.iter().filter(|name| name.digest().is_none() && !order.extras.contains(name));
            let built = distinct(core.chain(guessed));
            let extras = distinct(order.extras.iter().filter(|name| !built.contains(name)));
            (Some(binaries.plan(&built, step).await?), registries.look_up_all(&extras, architecture, step).await?)
        }
        None => {
            let names = distinct(core.chain(&order.extras));
            let mut remote = registries.look_up_all(&names, architecture, step).await?;
            // Nobody asked for this one, and the site's registry may well lack it.
            if let Some(name) = local_sandbox.filter(|name| !names.contains(name)) {
                let left_out = |fault: Fault| step.warn(fault.about(format!("the local runtime's {name} is left out")));
                remote.extend(registries.look_up(&name, architecture, step).await.map_err(left_out));
            }
            if let Some(image) = &stopover {
                remote.extend(registries.look_up(image, architecture, step).await.map_err(|_| lacks_stopover(image)));
            }
            (None, remote)
        }
    };

    let mut writer = Writer::create(&output)?;
    if let Some(planned) = planned {
        planned.build(&mut writer, step).await?;
    }
    registries.copy(&remote, &mut writer, step).await?;
    contents.programs.extend(programs.map(|programs| programs.write(&mut writer)).transpose()?.unwrap_or_default());
    step.waiting(format!("writing {} to disk", output.display()));
    let size = meter::size(writer.finish(&contents)?);
    step.output(format!("{}: Kubernetes {} for {architecture}, {size}", output.display(), release.version));
    Ok(())
}

fn distinct<'a>(names: impl Iterator<Item = &'a Reference>) -> Vec<Reference> {
    let mut seen = Vec::new();
    for name in names {
        seen.extend((!seen.contains(name)).then(|| name.clone()));
    }
    seen
}

/// The file is renamed into place when it is whole, which would replace a device or a link to one.
fn refuse_unfit_output(given: &Path, real: &Path) -> Result<(), Fault> {
    if given == Path::new("-") || real.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        let fault = Fault::new(format!("cannot write a bundle to {}", given.display()));
        return Err(fault.help("name a plain file with -o: not a directory, link, pipe or device"));
    }
    Ok(())
}

async fn local_sandbox_image(environment: &Environment, request: &Request, step: &Step) -> Result<Option<Reference>> {
    if !environment.is_this_machine() {
        return Ok(None);
    }
    let given = &request.configuration.init.node_registration.cri_socket;
    let socket = surroundings::runtime_socket(environment, given.clone())?;
    match runtime::examine(&socket, false).await {
        Ok(runtime_info) => {
            Ok(runtime_info.configured_sandbox_image(&socket).await.map(|image| image.parse()).transpose()?)
        }
        Err(_) if given.is_none() => Ok(None),
        Err(fault) => {
            step.warn(
                fault.help("the bundle gets only the release's sandbox image; name another with --sandbox-image"),
            );
            Ok(None)
        }
    }
}

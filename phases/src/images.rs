//! The images of a configuration, to list or to pull ahead of `init`.

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::images::Images;
use nodectl_host::runtime::{Runtime, Settings};

use crate::bundle::Bundle;
use crate::environment::Environment;
use crate::preflight::{BRIEFLY, Checks, runtime};
use crate::request::Request;
use crate::runner::Step;
use crate::setup::surroundings;

pub async fn list(request: &Request, step: &Step) -> Result<Vec<String>> {
    let (images, sandbox) = tokio::join!(of_release(request, step), local_sandbox_image(request));
    let images = images?;
    if let Some(sandbox) = sandbox.filter(|sandbox| !images.contains(sandbox)) {
        let fault = Fault::new(format!("this host's runtime starts pods from {sandbox}, which is not in the list"));
        step.warn(fault.help("mirror that image too, or make the list's pause the runtime's sandbox image"));
    }
    Ok(images)
}

/// None where it cannot be found out: listing needs no runtime, and no privileges.
async fn local_sandbox_image(request: &Request) -> Option<String> {
    let environment = Some(Environment::new(&request.options)).filter(Environment::is_this_machine)?;
    let given = request.configuration.init.node_registration.cri_socket.clone();
    let socket = surroundings::runtime_socket(&environment, given).ok()?;
    match Runtime::connect(&socket.to_string()).ok()?.with_timeout(BRIEFLY).all_settings().await {
        Ok(settings) => settings.sandbox_image,
        Err(_) => Settings::default().find_sandbox_image(socket.is_containerd()).await,
    }
}

async fn of_release(request: &Request, step: &Step) -> Result<Vec<String>> {
    let cluster = &request.configuration.cluster;
    let release = request.options.versions.resolve(&cluster.kubernetes_version, step).await?;
    let images = Images { cluster, release: &release };
    Ok(images.all(images.pause()))
}

pub async fn pull(request: &Request, step: &Step) -> Result<()> {
    let environment = Environment::new(&request.options);
    environment.permit("pull images")?;
    let socket =
        surroundings::runtime_socket(&environment, request.configuration.init.node_registration.cri_socket.clone())?;
    let runtime_info = runtime::examine(&socket, false).await?;
    let mut images = of_release(request, step).await?;
    // No pod starts without the runtime's own choice of sandbox image.
    if let Some(sandbox) = runtime_info.settings.sandbox_image.filter(|sandbox| !images.contains(sandbox))
        && !runtime_info.runtime.has_image(&sandbox).await?
    {
        images.push(sandbox);
    }
    for image in images {
        runtime_info.runtime.pull_image(&image).await.map_err(|error| runtime::unpullable(&image, &error))?;
        step.output(format!("[config/images] Pulled {image}"));
    }
    Ok(())
}

/// Gets a host that is to join its runtime and its images, from the bundle or the registry, while it has to wait anyway.
pub async fn provide_ahead(request: &Request, is_control_plane: bool, step: &Step) -> Result<()> {
    let Request { configuration, options } = request;
    let (environment, registration) = (Environment::new(options), &configuration.init.node_registration);
    let socket = surroundings::runtime_socket(&environment, registration.cri_socket.clone())?;
    let bundle = Bundle::requested(&environment.files, options)?;
    let mut checks = Checks::new(step, &registration.ignore_preflight_errors);
    if let Some(bundle) = &bundle {
        bundle.equip(&mut checks, &environment, &socket).await?;
    }
    match (runtime::check(&mut checks, &environment, &socket).await?, bundle) {
        (Some(runtime_info), Some(bundle)) => {
            let needed = bundle.contents().images.iter().filter(|_| is_control_plane).map(ToString::to_string);
            bundle.provide(&mut checks, &runtime_info, &socket, &Vec::from_iter(needed)).await?;
        }
        // `join` goes by what the cluster has stored, and tells of any image that it then lacks.
        (Some(runtime_info), None) if is_control_plane => {
            let cluster = &configuration.cluster;
            let release = options.versions.resolve(&cluster.kubernetes_version, step).await?;
            let images = Images { cluster, release: &release };
            let needed = images.all(runtime_info.sandbox_image(images));
            runtime_info.provide(&mut Checks::new(step, &[]), &needed, registration).await?;
        }
        _ => {}
    }
    Ok(checks.conclude()?)
}

//! The images of a configuration, to list or to pull ahead of `init`.

use anyhow::Result;
use nodectl_cluster::images::Images;

use crate::environment::Environment;
use crate::preflight::runtime;
use crate::request::Request;
use crate::runner::Step;
use crate::setup::surroundings;

pub async fn list(request: &Request, step: &Step) -> Result<Vec<String>> {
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
    let working = runtime::examine(&socket, false).await?;
    let mut images = list(request, step).await?;
    // No pod starts without the runtime's own choice of sandbox image.
    if let Some(sandbox) = working.settings.sandbox_image.filter(|sandbox| !images.contains(sandbox))
        && !working.runtime.has_image(&sandbox).await?
    {
        images.push(sandbox);
    }
    for image in images {
        working.runtime.pull_image(&image).await.map_err(|error| runtime::unpullable(&image, &error))?;
        step.output(format!("[config/images] Pulled {image}"));
    }
    Ok(())
}

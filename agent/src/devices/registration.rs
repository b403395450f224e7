//! The two ways in which a device plugin registers: by calling the node's socket, or as any other plugin does.

use std::future::pending;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use nodectl_cluster::names::is_label_key;
use nodectl_host::durable;
use nodectl_host::files::names_in;
use std::os::unix::fs::FileTypeExt;
use tokio::sync::mpsc;
use tonic::{Request, Response, Status};
use tracing::warn;

use super::wire::registration_server::{Registration, RegistrationServer};
use super::{DevicePlugins, Plugin, wire};
use crate::plugins::{self, Handler, Refusal, Socket, Upkeep};
use crate::pod::resources::is_extended;

const DIRECTORY: &str = "/var/lib/kubelet/device-plugins";
const VERSION: &str = "v1beta1";

/// Returns only if the socket cannot be made.
pub async fn serve(all: &DevicePlugins) -> anyhow::Error {
    let listener = match remove_sockets().and_then(|()| plugins::listen(&Path::new(DIRECTORY).join("kubelet.sock"))) {
        Ok(listener) => listener,
        Err(error) => return error,
    };
    let (arrivals, mut arrived) = mpsc::unbounded_channel();
    let watch_all = async {
        let mut watches = FuturesUnordered::new();
        loop {
            tokio::select! {
                Some(plugin) = arrived.recv() => watches.push(watch(all, plugin)),
                Some(()) = watches.next() => {}
                else => pending().await,
            }
        }
    };
    tokio::select! {
        never = plugins::serve(listener, RegistrationServer::new(Registrar(arrivals)), &[]) => match never {},
        error = watch_all => error,
    }
}

/// A plugin knows by the loss of its socket that it must register again.
fn remove_sockets() -> Result<()> {
    let paths = names_in(Path::new(DIRECTORY))?.into_iter().map(|name| Path::new(DIRECTORY).join(name));
    let mut sockets = paths.filter(|path| path.symlink_metadata().is_ok_and(|it| it.file_type().is_socket()));
    sockets.try_for_each(|socket| durable::remove(socket).map(drop))
}

async fn watch(all: &DevicePlugins, plugin: Plugin) {
    let cause = Box::pin(plugin.watch(all)).await.err().map(|error| format!(": {}", error.root_cause()));
    warn!("the device plugin of {} has gone{}", plugin.resource, cause.unwrap_or_default());
}

fn check(resource: &str, versions: &[String]) -> Result<()> {
    ensure!(
        versions.iter().any(|version| version == VERSION),
        "the API version {:?} is not supported: it must be {VERSION}",
        versions.join(", ")
    );
    let is_valid = is_extended(resource) && !resource.starts_with("requests.") && is_label_key(resource);
    ensure!(is_valid, "the ResourceName {resource:?} is invalid");
    Ok(())
}

struct Registrar(mpsc::UnboundedSender<Plugin>);

#[tonic::async_trait]
impl Registration for Registrar {
    async fn register(&self, request: Request<wire::RegisterRequest>) -> Result<Response<wire::Nothing>, Status> {
        let wire::RegisterRequest { version, endpoint, resource_name } = request.into_inner();
        let register = async {
            check(&resource_name, &[version])?;
            let socket = Path::new(DIRECTORY).join(endpoint.trim_start_matches('/'));
            let plugin = Plugin::connect(resource_name.clone(), &socket).await?;
            self.0.send(plugin).map_err(|_| anyhow!("the agent is stopping"))
        };
        register.await.map(|()| Response::new(wire::Nothing {})).map_err(|error| {
            warn!("refusing the device plugin of {resource_name}: {error:#}");
            Status::unknown(format!("{error:#}"))
        })
    }
}

impl Handler for DevicePlugins {
    fn plugin_type(&self) -> &'static str {
        "DevicePlugin"
    }

    fn noun(&self) -> &'static str {
        "device plugin"
    }

    fn register<'a>(&'a self, _: &'a Socket, told: plugins::Plugin) -> BoxFuture<'a, Result<Upkeep<'a>, Refusal>> {
        Box::pin(async move {
            check(&told.name, &told.supported_versions).map_err(Refusal::Unsuitable)?;
            let plugin = Plugin::connect(told.name, &told.endpoint).await.map_err(Refusal::Failed)?;
            Ok(watch(self, plugin).then(|()| pending()).boxed())
        })
    }
}

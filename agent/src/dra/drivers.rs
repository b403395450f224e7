//! The DRA drivers that have registered, and the calls to them.

use std::collections::BTreeSet;
use std::future::pending;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures::FutureExt;
use futures::future::BoxFuture;
use nodectl_cluster::kubelet::Feature;
use prost::Message;
use tonic::Streaming;
use tonic::client::Grpc;
use tonic::transport::Channel;
use tonic_prost::ProstCodec;
use tracing::info;

use super::{Dra, PreparedDevice, health, wire};
use crate::plugins::{Handler, Plugin, Refusal, Socket, Upkeep, call_within, dial};

/// As a driver names them, the newest first.
const SERVICES: [&str; 2] = ["v1.DRAPlugin", "v1beta1.DRAPlugin"];
const HEALTH_SERVICES: [&str; 2] = ["v1.DRAResourceHealth", "v1alpha1.DRAResourceHealth"];
/// The kubelet's, which drivers are written to.
const CALL_TIMEOUT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Driver {
    pub name: String,
    endpoint: PathBuf,
    service: &'static str,
}

impl Dra {
    pub(super) fn driver(&self, name: &str) -> Result<Driver> {
        let newest = self.drivers.borrow().values().rfind(|driver| driver.name == name).cloned();
        newest.with_context(|| format!("DRA driver {name} is not registered"))
    }
}

impl Driver {
    pub async fn prepare(&self, claim: wire::Claim) -> Result<Vec<PreparedDevice>> {
        let mut answer: wire::PrepareResponse = self.call("NodePrepareResources", &claim).await?;
        let wire::Prepared { devices, error } =
            answer.claims.remove(&claim.uid).context("NodePrepareResources skipped 1 ResourceClaims")?;
        ensure!(error.is_empty(), "NodePrepareResources failed for ResourceClaim {}: {error}", claim.name);
        let prepared =
            |wire::Device { request_names, pool_name, device_name, cdi_device_ids, share_id }| PreparedDevice {
                pool: pool_name,
                name: device_name,
                share_id,
                requests: request_names,
                cdi_ids: cdi_device_ids,
            };
        Ok(devices.into_iter().map(prepared).collect())
    }

    pub async fn unprepare(&self, claim: wire::Claim) -> Result<()> {
        let mut answer: wire::UnprepareResponse = self.call("NodeUnprepareResources", &claim).await?;
        let wire::Unprepared { error } =
            answer.claims.remove(&claim.uid).context("NodeUnprepareResources skipped 1 ResourceClaims")?;
        ensure!(error.is_empty(), "NodeUnprepareResources failed for ResourceClaim {}: {error}", claim.name);
        Ok(())
    }

    pub async fn watch_health(&self, service: &str) -> Result<Streaming<wire::HealthReport>> {
        let (path, request) =
            (format!("/{service}/NodeWatchResources").parse()?, tonic::Request::new(wire::Nothing {}));
        Ok(self.connect().await?.server_streaming(request, path, ProstCodec::default()).await?.into_inner())
    }

    async fn call<T: Message + Default + 'static>(&self, method: &str, claim: &wire::Claim) -> Result<T> {
        let path = format!("/k8s.io.kubelet.pkg.apis.dra.{}/{method}", self.service).parse()?;
        let (mut client, request) = (self.connect().await?, wire::Claims { claims: vec![claim.clone()] });
        let answer =
            call_within(CALL_TIMEOUT, request, |request| client.unary(request, path, ProstCodec::default())).await;
        answer.with_context(|| format!("{method} of {}", self.name))
    }

    async fn connect(&self) -> Result<Grpc<Channel>> {
        let mut client = Grpc::new(dial(&self.endpoint).await?);
        client.ready().await?;
        Ok(client)
    }
}

impl Handler for Dra {
    fn plugin_type(&self) -> &'static str {
        "DRAPlugin"
    }

    fn noun(&self) -> &'static str {
        "DRA driver"
    }

    fn note_sockets(&self, sockets: &BTreeSet<Socket>) {
        self.drivers
            .send_if_modified(|drivers| drivers.extract_if(.., |socket, _| !sockets.contains(socket)).count() > 0);
    }

    fn register<'a>(&'a self, socket: &'a Socket, plugin: Plugin) -> BoxFuture<'a, Result<Upkeep<'a>, Refusal>> {
        Box::pin(async move {
            let (Plugin { name, endpoint, supported_versions }, features) = (plugin, &self.machine.features);
            if !features.has(Feature::DynamicResourceAllocation) {
                return Err(Refusal::Unsuitable(anyhow!(
                    "the feature gate DynamicResourceAllocation is off on this node"
                )));
            }
            let offered =
                |known: [&'static str; 2]| known.into_iter().find(|it| supported_versions.iter().any(|v| v == it));
            let unknown = || anyhow!("the DRA driver {name} serves none of {}", SERVICES.join(" and "));
            let service = offered(SERVICES).ok_or_else(|| Refusal::Unsuitable(unknown()))?;
            let health_service = offered(HEALTH_SERVICES).filter(|_| features.has(Feature::ResourceHealthStatus));
            let driver = Driver { name, endpoint, service };
            info!("registered the DRA driver {} at {}", driver.name, socket.path.display());
            self.drivers.send_modify(|drivers| drop(drivers.insert(socket.clone(), driver.clone())));
            Ok(match health_service {
                Some(service) => health::follow(&self.health, driver, service).boxed(),
                None => pending().boxed(),
            })
        })
    }

    fn deregister(&self, socket: &Socket) {
        self.drivers.send_if_modified(|drivers| drivers.remove(socket).is_some());
    }
}

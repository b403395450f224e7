//! CSI's node service.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use anyhow::ensure;
use axum::Router;
use nodectl_host::mounts::is_mount_point;
use tonic::{Request, Response, Result, Status};

use self::wire::node_server::{Node, NodeServer};
use self::wire::*;
use crate::{Driver, disks};

mod wire {
    tonic::include_proto!("driver/csi.v1");
}

pub fn routes(driver: Arc<Driver>) -> Router {
    Router::new().route_service("/csi.v1.Node/{call}", NodeServer::from_arc(driver))
}

impl Driver {
    fn disk(&self, id: &str) -> anyhow::Result<PathBuf> {
        disks::disk(&self.settings.home, id)
    }
}

fn done((): ()) -> Response<Nothing> {
    Response::new(Nothing {})
}

#[tonic::async_trait]
impl Node for Driver {
    /// The file `limit` in its home says how many volumes the node can take.
    async fn node_get_info(&self, _: Request<Nothing>) -> Result<Response<NodeInfo>> {
        let limit = fs::read_to_string(self.settings.home.join("limit")).ok();
        Ok(Response::new(NodeInfo {
            node_id: self.settings.instance.clone(),
            max_volumes_per_node: limit.and_then(|text| text.trim().parse().ok()).unwrap_or(0),
            accessible_topology: Some(Topology { segments: self.settings.topology.clone() }),
        }))
    }

    async fn node_get_capabilities(&self, _: Request<Nothing>) -> Result<Response<Capabilities>> {
        let capability = |name: &String| {
            let ability = Ability::from_str_name(&format!("ABILITY_{name}")).ok_or_else(|| Status::internal(name))?;
            Ok(Capability { rpc: Some(Rpc { r#type: ability.into() }) })
        };
        let capabilities = self.settings.abilities.iter().map(capability).collect::<Result<_>>()?;
        Ok(Response::new(Capabilities { capabilities }))
    }

    async fn node_stage_volume(&self, request: Request<StageRequest>) -> Result<Response<Nothing>> {
        let request @ StageRequest { volume_id, staging_target_path, .. } = request.get_ref();
        let work = || disks::bind(&self.disk(volume_id)?, staging_target_path.as_ref(), false);
        self.journal.operate("Stage", volume_id, request, work).await.map(done)
    }

    async fn node_unstage_volume(&self, request: Request<UnstageRequest>) -> Result<Response<Nothing>> {
        let request @ UnstageRequest { volume_id, staging_target_path } = request.get_ref();
        let work = || disks::release(staging_target_path.as_ref());
        self.journal.operate("Unstage", volume_id, request, work).await.map(done)
    }

    async fn node_publish_volume(&self, request: Request<PublishRequest>) -> Result<Response<Nothing>> {
        let request @ PublishRequest { volume_id, staging_target_path, target_path, .. } = request.get_ref();
        let work = || {
            let source =
                if staging_target_path.is_empty() { self.disk(volume_id)? } else { staging_target_path.into() };
            ensure!(staging_target_path.is_empty() || is_mount_point(&source)?, "the volume is not staged");
            let is_block = request.volume_capability.as_ref().is_some_and(|capability| capability.block.is_some());
            disks::publish(&source, target_path.as_ref(), is_block, request.readonly)
        };
        self.journal.operate("Publish", volume_id, request, work).await.map(done)
    }

    async fn node_unpublish_volume(&self, request: Request<UnpublishRequest>) -> Result<Response<Nothing>> {
        let request @ UnpublishRequest { volume_id, target_path } = request.get_ref();
        let work = || disks::unpublish(target_path.as_ref());
        self.journal.operate("Unpublish", volume_id, request, work).await.map(done)
    }

    async fn node_expand_volume(&self, request: Request<ExpandRequest>) -> Result<Response<Nothing>> {
        let request @ ExpandRequest { volume_id, capacity_range, .. } = request.get_ref();
        let work = || disks::resize(&self.disk(volume_id)?, capacity_range.unwrap_or_default().required_bytes);
        self.journal.operate("Expand", volume_id, request, work).await.map(done)
    }

    async fn node_get_volume_stats(&self, request: Request<StatsRequest>) -> Result<Response<Stats>> {
        let found = rustix::fs::statvfs(Path::new(&request.get_ref().volume_path)).map_err(io::Error::from)?;
        let usage = |unit: Unit, total: u64, free: u64| {
            let (total, available) = (total.cast_signed(), free.cast_signed());
            Usage { available, total, used: total - available, unit: unit.into() }
        };
        let bytes = usage(Unit::Bytes, found.f_blocks * found.f_frsize, found.f_bfree * found.f_frsize);
        Ok(Response::new(Stats { usage: vec![bytes, usage(Unit::Inodes, found.f_files, found.f_ffree)] }))
    }
}

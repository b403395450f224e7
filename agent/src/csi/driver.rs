//! A driver's node service.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tonic::transport::Channel;

use super::version::Version;
use super::wire::node_client::NodeClient;
use super::wire::{self, Ability, Nothing};
use crate::plugins::{call, dial};

#[derive(Debug, Clone, PartialEq)]
pub struct Driver {
    pub name: String,
    pub version: Version,
    pub endpoint: PathBuf,
    pub info: wire::NodeInfo,
}

/// It lasts for one operation, so a driver that was replaced in between is asked anew what it can do.
pub struct Connection {
    pub client: NodeClient<Channel>,
    abilities: Vec<Ability>,
}

impl Driver {
    pub async fn connect(&self) -> Result<Connection> {
        let mut client = NodeClient::new(dial(&self.endpoint).await?);
        let told = call(Nothing {}, |request| client.node_get_capabilities(request)).await;
        let told = told.context("NodeGetCapabilities failed")?.capabilities;
        Ok(Connection { client, abilities: told.iter().filter_map(|it| Some(it.rpc?.r#type())).collect() })
    }

    pub fn topology(&self) -> impl Iterator<Item = (&String, &String)> {
        self.info.accessible_topology.iter().flat_map(|topology| &topology.segments)
    }
}

impl Connection {
    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }
}

pub async fn node_info(endpoint: &Path) -> Result<wire::NodeInfo> {
    let mut client = NodeClient::new(dial(endpoint).await?);
    call(Nothing {}, |request| client.node_get_info(request)).await.context("NodeGetInfo failed")
}

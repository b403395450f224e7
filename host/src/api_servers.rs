//! The list of API servers that this node keeps across reboots.

use anyhow::Result;
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::paths::API_SERVERS;

use crate::durable::PUBLIC;
use crate::files::Files;

pub fn read() -> Result<ApiServers> {
    let known = Files::default().read(API_SERVERS)?.map(|bytes| ApiServers::from_json(&bytes));
    Ok(known.transpose().map_err(|fault| fault.at(API_SERVERS))?.unwrap_or_default())
}

pub fn write(known: &ApiServers) -> Result<()> {
    Files::default().write(API_SERVERS, known.to_json(), PUBLIC).map(drop)
}

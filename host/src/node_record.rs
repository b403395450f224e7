//! What `init` or `join` settled for this node.

use anyhow::Result;
use nodectl_cluster::paths::NODE_RECORD;
use nodectl_cluster::record::NodeRecord;

use crate::files::Files;

/// `None` on a node that nodectl has not set up.
pub fn read(files: &Files) -> Result<Option<NodeRecord>> {
    let record = files.read(NODE_RECORD)?.map(|bytes| NodeRecord::from_json(&bytes)).transpose();
    Ok(record.map_err(|fault| fault.at(files.resolve(NODE_RECORD).display()))?)
}

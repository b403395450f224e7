//! The note that another machine runs this one's Node. It keeps the agent from taking the Node back by itself.

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::NodeName;

use crate::durable::PUBLIC;
use crate::files::Files;

/// One line, which describes the other machine.
pub const NOTE: &str = "/var/lib/nodectl/displaced";

pub fn record(files: &Files, stranger: &str) -> Result<()> {
    files.write(NOTE, format!("{stranger}\n"), PUBLIC).map(drop)
}

/// What to tell the operator, if this machine has given up its Node.
pub fn recall(files: &Files, node: &NodeName) -> Result<Option<Fault>> {
    Ok(files.read(NOTE)?.map(|stranger| explain(node, String::from_utf8_lossy(&stranger).trim())))
}

pub fn explain(node: &NodeName, stranger: &str) -> Fault {
    Fault::new(format!("another machine runs the Node {node}, so this one runs none of its pods: {stranger}")).help(
        format!(
            "run `nodectl reset` here, and join under another --node-name; or turn the other machine off, \
             wait until {node} is NotReady, and run this machine's `init` or `join` again"
        ),
    )
}

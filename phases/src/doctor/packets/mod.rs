//! `doctor --network`: sends real packets from a network namespace that is attached as a pod's is.

mod nodes;
mod services;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_host::pod_network::{Attachment, AttachmentId, Bandwidth, Layout, Namespace, TRIAL_PREFIX};

use super::{Finding, LocalNode, Seen};

/// Stands in for a pod of this node that no policy selects.
struct Trial {
    namespace: Namespace,
    attachment: Attachment,
    layout: Layout,
}

pub(super) async fn examine(local_node: &LocalNode) -> Vec<Finding> {
    let trial = match Trial::attach().await {
        Ok(trial) => trial,
        Err(error) => {
            let fault = Fault::new(format!("cannot send packets as a pod: {error:#}"));
            let fault = fault.help("--network works only on a node that runs the built-in network");
            return vec![Finding::of("packets", async |_| Err::<Seen, _>(fault.into())).await];
        }
    };
    let (nodes, service, dns) = tokio::join!(
        Finding::of("other nodes", async |checks| nodes::reach(&trial, local_node, checks).await),
        Finding::of("Service", async |_| services::reach_api(&trial).await),
        Finding::of("DNS", async |_| services::resolve(&trial, local_node).await),
    );
    // If this fails, the agent frees the address.
    trial.attachment.id.detach().await.ok();
    vec![nodes, service, dns]
}

impl Trial {
    async fn attach() -> Result<Self> {
        let (layout, namespace) = (Layout::read()?, Namespace::anonymous()?);
        let id = AttachmentId { container: format!("{TRIAL_PREFIX}{}", std::process::id()), interface: "eth0".into() };
        let attachment = Attachment::new(id).attach(&namespace, Bandwidth::default(), &layout).await?;
        Ok(Self { namespace, attachment, layout })
    }
}

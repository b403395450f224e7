//! The heartbeat: a Lease, renewed four times within its duration.

use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::{ObjectMeta, Patch, PatchParams, PostParams};
use tokio::time::sleep;

use crate::Agent;
use crate::api::{as_owner, code};
use crate::backoff::Backoff;

const NAMESPACE: &str = "kube-node-lease";

pub async fn renew(agent: &Agent) {
    loop {
        Backoff::new("cannot renew the node's lease").until(|| renew_once(agent)).await;
        sleep(agent.settings.lease_duration / 4).await;
    }
}

pub async fn read(agent: &Agent) -> kube::Result<Option<Lease>> {
    agent.api.request(async |client| kube::Api::namespaced(client, NAMESPACE).get_opt(agent.name.as_str()).await).await
}

async fn renew_once(agent: &Agent) -> kube::Result<Lease> {
    let owner = as_owner(&*agent.node.registered().await);
    let name = agent.name.as_str();
    let lease = Lease {
        metadata: ObjectMeta { name: Some(name.into()), owner_references: Some(vec![owner]), ..Default::default() },
        spec: Some(LeaseSpec {
            holder_identity: Some(name.into()),
            lease_duration_seconds: agent.settings.lease_duration.as_secs().try_into().ok(),
            renew_time: Some(MicroTime(Timestamp::now())),
            ..Default::default()
        }),
    };
    let exchange = async |client| {
        let leases = kube::Api::<Lease>::namespaced(client, NAMESPACE);
        match leases.patch(name, &PatchParams::default(), &Patch::Merge(&lease)).await {
            Err(error) if code(&error) == Some(404) => leases.create(&PostParams::default(), &lease).await,
            answer => answer,
        }
    };
    // While this machine is not heard, another may take the Node.
    agent.api.request(exchange).await.inspect_err(|_| agent.node.doubt())
}

//! The heartbeat: a Lease, renewed four times within its duration.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::{ObjectMeta, Patch, PatchParams, PostParams};
use tokio::time::sleep;

use crate::api::{Api, OwnNode, as_owner, code};
use crate::backoff::Backoff;

const NAMESPACE: &str = "kube-node-lease";

pub async fn renew(api: &Api, node: &OwnNode, duration: Duration) {
    loop {
        Backoff::new("cannot renew the node's lease").until(|| renew_once(api, node, duration)).await;
        sleep(duration / 4).await;
    }
}

pub async fn read(api: &Api, node: &OwnNode) -> kube::Result<Option<Lease>> {
    api.request(async |client| kube::Api::namespaced(client, NAMESPACE).get_opt(node.name.as_str()).await).await
}

async fn renew_once(api: &Api, node: &OwnNode, duration: Duration) -> kube::Result<Lease> {
    let owner = as_owner(&*node.registered().await);
    let name = node.name.as_str();
    let lease = Lease {
        metadata: ObjectMeta { name: Some(name.into()), owner_references: Some(vec![owner]), ..Default::default() },
        spec: Some(LeaseSpec {
            holder_identity: Some(name.into()),
            lease_duration_seconds: duration.as_secs().try_into().ok(),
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
    api.request(exchange).await.inspect_err(|_| node.doubt())
}

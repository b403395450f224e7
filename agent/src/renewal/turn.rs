//! The Lease by which control planes take turns to restart their components.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::Api;
use kube::api::{ObjectMeta, PostParams};
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;
use nodectl_host::api;
use tokio::time::timeout;

use crate::api::explain;

const NAME: &str = "nodectl-certificate-renewal";
/// Longer than a renewal with its restarts may take, so it is never extended.
const SECONDS: i32 = 10 * 60;
const ANSWER_LIMIT: Duration = Duration::from_secs(10);

pub struct Turn {
    leases: Api<Lease>,
    lease: Lease,
}

impl Turn {
    /// Fails while another has it. A node has no right to this Lease, so it is taken as an administrator.
    pub async fn take(node: &NodeName) -> Result<Self> {
        let leases = Api::<Lease>::namespaced(api::connect(paths::ADMIN_KUBECONFIG).await?, SYSTEM_NAMESPACE);
        let now = Timestamp::now();
        let found = answer(leases.get_opt(NAME)).await?;
        if let Some(holder) = found.as_ref().and_then(|lease| holder(lease, now)).filter(|it| *it != node.as_str()) {
            bail!("it is the turn of {holder}");
        }
        let spec = Some(LeaseSpec {
            holder_identity: Some(node.to_string()),
            lease_duration_seconds: Some(SECONDS),
            renew_time: Some(MicroTime(now)),
            ..Default::default()
        });
        let options = PostParams::default();
        // Either fails if another was quicker.
        let lease = match found {
            Some(old) => answer(leases.replace(NAME, &options, &Lease { spec, ..old })).await?,
            None => {
                let metadata = ObjectMeta { name: Some(NAME.into()), ..Default::default() };
                answer(leases.create(&options, &Lease { metadata, spec })).await?
            }
        };
        Ok(Self { leases, lease })
    }

    pub async fn give_up(self) -> Result<()> {
        let free = Lease { spec: None, ..self.lease };
        answer(self.leases.replace(NAME, &PostParams::default(), &free)).await.map(drop)
    }
}

fn holder(lease: &Lease, now: Timestamp) -> Option<&str> {
    let spec = lease.spec.as_ref()?;
    let is_live = now.duration_since(spec.renew_time.as_ref()?.0).as_secs() < spec.lease_duration_seconds?.into();
    spec.holder_identity.as_deref().filter(|_| is_live)
}

async fn answer<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T> {
    let answer = timeout(ANSWER_LIMIT, request).await.context("the API server does not answer");
    answer.and_then(|answer| answer.map_err(explain)).with_context(|| format!("the Lease {NAME}"))
}

//! Makes what a node needs in order to join: tokens, their rights, and the public `cluster-info`.

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use nodectl_cluster::access::{self, SYSTEM_NAMESPACE};
use nodectl_cluster::discovery::{self, CLUSTER_INFO};
use nodectl_cluster::paths;
use nodectl_cluster::record::NodeRecord;
use nodectl_cluster::token::{BootstrapToken, TokenGrant, secret_name};
use nodectl_host::durable::PRIVATE;
use serde_json::to_value;

use super::Init;
use crate::runner::Step;
use crate::settings::endpoint;

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    let api = init.api(step).await?;
    let mut objects = access::joining();
    for (token, grant) in &init.tokens {
        let existing = api.get::<Secret>(step, Some(SYSTEM_NAMESPACE), &secret_name(token.id())?).await?;
        let token = if existing.is_none() { unless_withdrawn(init, token, step).await? } else { token };
        let secret = grant.to_secret(token, Timestamp::now());
        // A second run does not lengthen a token's life.
        let timeless =
            |secret: &Secret| TokenGrant::from_secret(secret).map(|grant| TokenGrant { expires: None, ..grant });
        if existing.is_none_or(|existing| timeless(&existing) != timeless(&secret)) {
            objects.push(to_value(secret)?);
        }
        step.note(format!("using the token {}", token.id()));
        if step.is_alone() && !init.options.skip_token_print {
            step.output(token.reveal());
        }
    }
    api.apply_all(step, &objects).await?;
    // A node that finds it gives the controller-manager only moments to sign it.
    step.await_leader().await;
    let mut cluster = init.setup.environment.kubeconfig(&init.kubeconfig_path())?.cluster()?.clone();
    // A new endpoint gets here when it is announced to the nodes.
    if init.is_rerun
        && let Some(server) = endpoint::published(api, step).await?
    {
        cluster.server = server;
    }
    api.apply(step, &discovery::cluster_info(cluster)?).await.map(drop)
}

/// A token that an earlier run made up, and that the cluster no longer has, may have leaked. It never comes back.
async fn unless_withdrawn<'a>(init: &'a Init, token: &'a BootstrapToken, step: &Step) -> Result<&'a BootstrapToken> {
    let is_remembered = init.record.as_ref().is_some_and(|record| record.token.as_ref() == Some(token));
    let published =
        async { init.api(step).await?.get::<ConfigMap>(step, Some(discovery::NAMESPACE), CLUSTER_INFO).await };
    if !is_remembered || published.await?.is_none() {
        return Ok(token);
    }
    let (environment, successor) = (&init.setup.environment, BootstrapToken::generate()?);
    if let Some(record) = environment.record()? {
        let record = NodeRecord { token: Some(successor.clone()), ..record };
        environment.files.write(paths::NODE_RECORD, record.to_json(), PRIVATE)?;
    }
    step.notice(format!("the token {} has expired or was deleted, so a new one takes its place", token.id()));
    Ok(init.successor.get_or_init(|| successor))
}

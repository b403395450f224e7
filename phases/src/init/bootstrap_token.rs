//! Makes what a node needs in order to join: tokens, their rights, and the public `cluster-info`.

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use nodectl_cluster::access::{self, SYSTEM_NAMESPACE};
use nodectl_cluster::discovery;
use nodectl_cluster::token::{TokenGrant, secret_name};
use serde_json::to_value;

use super::Init;
use crate::runner::Step;

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    let api = init.api(step).await?;
    let mut objects = access::joining();
    objects
        .push(discovery::cluster_info(init.setup.environment.kubeconfig(&init.kubeconfig_path())?.cluster()?.clone())?);
    for (token, grant) in &init.tokens {
        let secret = grant.to_secret(token, Timestamp::now());
        let existing = api.get::<Secret>(step, Some(SYSTEM_NAMESPACE), &secret_name(token.id())?).await?;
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
    api.apply_all(step, &objects).await
}

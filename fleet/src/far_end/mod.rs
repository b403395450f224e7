//! The host's side of a [`Call`].

mod admission;
mod dns;
mod facts;
mod nodes;
mod survey;

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use nodectl_cluster::config::{Configuration, UnknownFields};
use nodectl_cluster::duration::Duration;
use nodectl_host::durable::{self, PRIVATE};
use nodectl_host::services;
use nodectl_phases::clients::api::Api;
use nodectl_phases::environment::Environment;
use nodectl_phases::local::Local;
use nodectl_phases::request::{Options, Request};
use nodectl_phases::runner::Step;
use nodectl_phases::{fitness, images, installation, settings};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use crate::protocol::{Call, Choices};

/// A configuration and its patches, as JSON may spell them.
const MOST_INPUT_BYTES: u64 = 64 << 20;
/// For a look at a cluster, which another control plane can give as well.
const BRIEFLY: Duration = Duration::seconds(10);
const PATIENTLY: Duration = Duration::minutes(2);

/// Stops the command, as Ctrl-C would, once nobody reads its output. ssh sends no signal when its client goes.
pub fn stop_when_hung_up(cancel: CancellationToken) {
    std::thread::spawn(move || {
        if retry_on_intr(|| poll(&mut [PollFd::new(&io::stdout(), PollFlags::empty())], None)).is_ok() {
            cancel.cancel();
        }
    });
}

/// Answers the call on standard input.
pub async fn answer(step: &Step) -> Result<Value> {
    let read = || serde_json::from_reader::<_, Call>(io::stdin().lock().take(MOST_INPUT_BYTES));
    let call = spawn_blocking(read).await?.ok().context("standard input has no call of this release")?;
    let environment = Environment::new(&Options::default());
    let api = async |retry_for| -> Result<Api> { Local::examine(&environment)?.api(&environment, retry_for).await };
    Ok(match call {
        Call::Inspect { waits } => json!(facts::gather(&environment, waits, step).await?),
        Call::Survey => json!(survey::take(&api(BRIEFLY).await?, &environment, step).await?),
        Call::CheckFitness { documents, role, choices, brings_runtime } => {
            json!(fitness::check(request(Some(documents), choices)?, role, brings_runtime, step).await?)
        }
        Call::Preview { documents, patches, choices } => {
            let mut request = request(documents, choices)?;
            request.configuration.init.patches.directory = patches.map(Into::into);
            json!(settings::preview(request, step).await?)
        }
        Call::ChangeFlags { flags, choices } => {
            let mut request = request(None, choices)?;
            (request.options.agent_flags, request.options.is_confirmed) = (Some(flags), true);
            json!(settings::apply(request, step).await?)
        }
        Call::Stage { directory, files } => {
            durable::make_directory(&directory, 0o700)?;
            json!(files.iter().try_for_each(|(name, text)| durable::write(
                Path::new(&directory).join(name),
                text,
                PRIVATE
            ))?)
        }
        Call::Install => json!(installation::install_self(step).await?),
        Call::Prepare { documents, bundle, is_control_plane } => {
            let mut request = request(Some(documents), Choices::default())?;
            request.options.bundle = bundle.map(Into::into);
            json!(images::provide_ahead(&request, is_control_plane, step).await?)
        }
        Call::Admit { token, key } => {
            json!(admission::admit(&api(PATIENTLY).await?, &environment, token, key, step).await?)
        }
        Call::Revoke { has_shared } => json!(admission::revoke(&api(BRIEFLY).await?, has_shared, step).await?),
        Call::AwaitHealth { nodes, kubelet_version, etcd } => {
            json!(nodes::await_health(&api(PATIENTLY).await?, &nodes, kubelet_version.as_ref(), etcd, step).await?)
        }
        Call::Drain { node, limit } => json!(nodes::drain(&api(PATIENTLY).await?, &node, limit, step).await?),
        Call::Uncordon { node } => json!(nodes::uncordon(&api(PATIENTLY).await?, &node, step).await?),
        Call::RestartKubelet => json!(services::restart_kubelet().await?),
        Call::Mark(listings) => json!(nodes::mark(&api(PATIENTLY).await?, &listings, step).await?),
        Call::Forget { node } => json!(nodes::forget(&api(PATIENTLY).await?, &node, step).await?),
        Call::SpreadDns => json!(dns::spread(&api(PATIENTLY).await?, step).await?),
        Call::RecallFile => json!(environment.applied()?.file),
        Call::RememberFile(file) => {
            environment.lock().await?;
            json!(environment.note_applied(|applied| applied.file = file)?)
        }
    })
}

fn request(documents: Option<String>, choices: Choices) -> Result<Request> {
    let parse = |text: String| Configuration::parse("the cluster's file", text.as_bytes(), UnknownFields::Refuse);
    let options = Options {
        node_agent: choices.agent,
        pod_network: choices.pod_network,
        virtual_address: choices.virtual_address.map(Some),
        forces_conflicts: choices.forces_conflicts,
        ..Options::default()
    };
    let mut configuration = documents.map(parse).transpose()?.unwrap_or_default();
    configuration.init.node_registration.ignore_preflight_errors.extend(choices.ignored_checks);
    configuration.cluster.control_plane_endpoint = choices.endpoint.or(configuration.cluster.control_plane_endpoint);
    Ok(Request { configuration, options })
}

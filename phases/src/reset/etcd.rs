//! Takes this node's member out of etcd, and deletes its data once no other member can need it.

use std::path::Path;

use anyhow::{Context, Result};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::etcd::data_directory;
use nodectl_cluster::manifests::{Component, flag};
use nodectl_cluster::paths::{self, RETIRED_ETCD_CLIENT, RETIRED_ETCD_MANIFEST, VIRTUAL_ADDRESS};
use nodectl_host::durable::PRIVATE;
use nodectl_host::etcd_data;
use nodectl_host::runtime::{Runtime, labels};
use nodectl_host::virtual_address;
use tokio::time::timeout;

use super::Reset;
use super::cleanup_node::retry_removal;
use crate::clients::etcd::{self, Etcd, Member};
use crate::etcd::{check_members, storage, take_out};
use crate::preflight::is_named;
use crate::preflight::runtime::answers;
use crate::runner::Step;

const API_TIMEOUT: Duration = Duration::seconds(3);
const HEALTH_CHECK_LIMIT: std::time::Duration = std::time::Duration::from_secs(10);
const QUORUM_CHECK: &str = "EtcdQuorum";

/// Refuses, while all can still stay as it is, to take away the member on which a working cluster's quorum depends.
pub async fn spare_quorum(reset: &Reset) -> Result<()> {
    let Some(manifest) = reset.environment.files.read(Component::Etcd.manifest_path())? else { return Ok(()) };
    let own = Own::new(reset, &manifest, None);
    if own.is_given_up() || own.stored_others().next().is_none() {
        return Ok(());
    }
    let Ok(Ok(member_health)) = timeout(HEALTH_CHECK_LIMIT, async { check_members(&own.client()?).await }).await else {
        return Ok(());
    };
    if !member_health.depends_on(&flag(&manifest, "initial-advertise-peer-urls").unwrap_or_default()) {
        return Ok(());
    }
    let absent = member_health.0.iter().filter(|entry| entry.status.is_err());
    let fault = Fault::new("without this node's member, etcd would have no quorum, so nothing has been reset")
        .evidence(absent.map(|entry| format!("{} does not answer", entry.member.label())).collect());
    let help = format!(
        "first bring the other members back, or take them out with `nodectl etcd remove-member NAME`; \
         to give the cluster up, pass --ignore-preflight-errors={QUORUM_CHECK}"
    );
    Err(fault.help(help).into())
}

pub async fn run(reset: &Reset, step: &Step) -> Result<()> {
    let (environment, files) = (&reset.environment, &reset.environment.files);
    if files.exists(VIRTUAL_ADDRESS) {
        environment.act(step, "pass the virtual address on", virtual_address::hand_over()).await?;
    }
    let live = files.read(Component::Etcd.manifest_path())?;
    let kept_client = files.read(RETIRED_ETCD_CLIENT)?.filter(|_| live.is_none());
    let Some(manifest) = live.or(files.read(RETIRED_ETCD_MANIFEST)?) else {
        step.note("this node has no etcd member");
        return Ok(());
    };
    let own = Own::new(reset, &manifest, kept_client);
    let departure = environment.act(step, "take this node's member out of etcd", own.leave(step)).await;
    etcd_data::retire_manifest(files)?;
    let stopped = environment.act(step, "stop etcd", stop(reset)).await;
    if departure.is_err() {
        step.notice("keeping etcd's data, which other members may need");
        files.write(RETIRED_ETCD_CLIENT, own.credentials().unwrap_or_default(), PRIVATE)?;
        return departure;
    }
    if let Some(directory) = data_directory(&manifest) {
        let delete = async {
            step.note(format!("deleting etcd's data in {directory}"));
            etcd_data::delete(Path::new(&directory))
        };
        environment.act(step, &format!("delete etcd's data in {directory}"), delete).await?;
    }
    etcd_data::forget_retired(files)?;
    stopped
}

/// This node's member.
struct Own<'a> {
    reset: &'a Reset,
    manifest: &'a [u8],
    /// The members that its data names, if it has data.
    stored: Result<Option<Vec<Member>>>,
    /// From an earlier `reset`, which kept the data and said so.
    kept_client: Option<Vec<u8>>,
}

impl<'a> Own<'a> {
    fn new(reset: &'a Reset, manifest: &'a [u8], kept_client: Option<Vec<u8>>) -> Self {
        let files = &reset.environment.files;
        let stored = data_directory(manifest).map_or(Ok(None), |data| storage::members(&files.resolve(data)));
        Self { reset, manifest, stored, kept_client }
    }

    /// Fails unless the data may go.
    async fn leave(&self, step: &Step) -> Result<()> {
        let why = match self.quorum(step).await {
            Ok((etcd, members)) => match self.remove(&etcd, members, step).await {
                Err(why) if !self.is_given_up() => return Err(self.data_is_kept(&why).into()),
                Err(why) => why,
                Ok(()) => return Ok(()),
            },
            Err(why) => why,
        };
        match &self.stored {
            Ok(None) => step.notice(format!(
                "etcd does not answer, and has no data here; if there are other control planes, run `{}` on one",
                self.removal_command()
            )),
            // A founder's data names no member until etcd has first been up.
            Ok(Some(all)) if self.stored_others().next().is_none() && (!all.is_empty() || self.is_founder()) => {
                step.note("etcd does not answer, and its data names no other member")
            }
            _ if self.is_given_up() => step.warn(Fault::new(format!("deleting data that others may need: {why:#}"))),
            _ => return Err(self.data_is_kept(&why).into()),
        }
        Ok(())
    }

    /// The members that a quorum agrees on, from this one or else from another.
    async fn quorum(&self, step: &Step) -> Result<(Etcd, Vec<Member>)> {
        let etcd = self.client()?;
        let local_error = match etcd.members().await {
            Ok(members) => return Ok((etcd, members)),
            Err(error) => error,
        };
        let mut urls: Vec<_> = self.stored_others().flat_map(|member| member.client_urls.clone()).collect();
        if urls.is_empty() {
            let Ok(advertised) = advertised_urls(self.reset, step).await else { return Err(local_error) };
            urls = advertised;
        }
        let members = etcd.at(&urls)?.members().await.context(local_error)?;
        Ok((etcd, members))
    }

    async fn remove(&self, etcd: &Etcd, members: Vec<Member>, step: &Step) -> Result<()> {
        // Its address may have passed to a successor, so that counts only where its id is not known.
        let id = match self.stored().find(|member| self.is_at_own_address(member)) {
            Some(stored) => Some(stored.id),
            None => etcd.status().await.ok().and_then(|status| Some(status.header?.member_id)),
        };
        let is_own = |member: &Member| id.map_or_else(|| self.is_at_own_address(member), |id| member.id == id);
        let (own, others): (Vec<_>, Vec<_>) = members.into_iter().partition(is_own);
        let Some(own) = own.first().filter(|_| others.iter().any(|member| !member.is_learner)) else {
            step.note(if own.is_empty() { "it has left etcd already" } else { "it is etcd's last member" });
            return Ok(());
        };
        // A member that removes itself may stop before it has answered.
        let urls: Vec<_> = others.into_iter().flat_map(|member| member.client_urls).collect();
        let limit = self.reset.configuration.timeouts.etcd_api_call;
        take_out(&etcd.at(&urls)?, own.id, limit, "leave etcd", step).await?.map_err(anyhow::Error::msg)?;
        step.note(format!("{} is no longer a member of etcd", own.name));
        Ok(())
    }

    fn is_given_up(&self) -> bool {
        is_named(&self.reset.configuration.ignore_preflight_errors, QUORUM_CHECK)
    }

    fn data_is_kept(&self, why: &anyhow::Error) -> Fault {
        let evidence = match &self.stored {
            Ok(_) => self
                .stored_others()
                .map(|other| format!("there is another member at {}", other.peer_urls.join(",")))
                .collect(),
            Err(error) => vec![format!("whether there are other members is not known: {error:#}")],
        };
        let fault = Fault::new(format!("cannot take this node's member out of etcd, so its data is kept: {why:#}"));
        let (fault, removal) = (fault.evidence(evidence), self.removal_command());
        if self.credentials().is_err() {
            return fault.help(format!(
                "no certificate is left here with which to ask the others. Run `{removal}` on another control plane, \
                 and then `nodectl reset --ignore-preflight-errors={QUORUM_CHECK}` here"
            ));
        }
        fault.help(format!(
            "to keep the cluster, run `{removal}` on another control plane; if that has no quorum, run \
             `nodectl etcd snapshot FILE` and `nodectl etcd restore FILE` there instead. Then `nodectl reset` \
             here deletes the data. To give the cluster up, run `nodectl reset --ignore-preflight-errors={QUORUM_CHECK}`"
        ))
    }

    fn removal_command(&self) -> String {
        format!("nodectl etcd remove-member {}", flag(self.manifest, "name").as_deref().unwrap_or("NAME"))
    }

    fn stored(&self) -> impl Iterator<Item = &Member> {
        self.stored.iter().flatten().flatten()
    }

    fn stored_others(&self) -> impl Iterator<Item = &Member> {
        self.stored().filter(|member| !self.is_at_own_address(member))
    }

    fn is_at_own_address(&self, member: &Member) -> bool {
        flag(self.manifest, "initial-advertise-peer-urls").is_some_and(|urls| member.is_at(&urls))
    }

    fn is_founder(&self) -> bool {
        flag(self.manifest, "initial-cluster-state").is_none_or(|state| state == "new")
    }

    fn client(&self) -> Result<Etcd> {
        let urls = flag(self.manifest, "advertise-client-urls").context("etcd's manifest has no client URL")?;
        Etcd::with_credentials(&self.credentials()?, &urls.split(',').map(String::from).collect::<Vec<_>>())
    }

    fn credentials(&self) -> Result<Vec<u8>> {
        let ca_file = flag(self.manifest, "trusted-ca-file").unwrap_or_default();
        let pki_dir = ca_file.strip_suffix("/etcd/ca.crt").unwrap_or(&self.reset.configuration.certificates_dir);
        let kept = self.kept_client.clone().filter(|pem| !pem.is_empty());
        kept.map_or_else(|| etcd::credentials(&self.reset.environment.files, pki_dir), Ok)
    }
}

/// Where the members are, for when this node's data does not say.
async fn advertised_urls(reset: &Reset, step: &Step) -> Result<Vec<String>> {
    let kubeconfig = reset.options.kubeconfig.as_deref().unwrap_or(Path::new(paths::ADMIN_KUBECONFIG));
    let api = reset.environment.api_at(kubeconfig, API_TIMEOUT).await?;
    etcd::advertised_urls(&api, step).await
}

/// A running etcd would write new files while its old ones are deleted.
async fn stop(reset: &Reset) -> Result<()> {
    if !answers(&reset.socket) {
        return Ok(());
    }
    let runtime = Runtime::connect(&reset.socket.to_string())?;
    for sandbox in runtime.sandboxes(&[(labels::POD_NAMESPACE, "kube-system"), ("component", "etcd")]).await? {
        // A member that was just removed exits by itself, and containerd 2 fails a stop that meets that exit.
        retry_removal(async || runtime.stop_sandbox(&sandbox.id).await).await.context("cannot stop etcd")?;
    }
    Ok(())
}

//! Looking after etcd from a control plane, which works with the API server down.

mod archive;
mod destination;
pub mod member_health;
pub mod restore;
pub mod scheduled;
pub mod snapshot;
pub(crate) mod storage;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use nodectl_cluster::config::ExternalEtcd;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use nodectl_host::control_plane::manifest;
use nodectl_host::durable::Draft;
use nodectl_host::files::Files;

use self::member_health::MemberHealth;
use crate::clients::etcd::Etcd;
use crate::environment::Environment;
use crate::preflight::machine;
use crate::request::Options;
use crate::runner::Step;
use crate::waiting::{Poll, until};

/// etcd refuses a change for a few seconds after a member has come or gone.
const REMOVAL_LIMIT: Duration = Duration::seconds(30);
/// In place of a file's name.
const STANDARD_STREAM: &str = "-";

pub async fn members(options: &Options) -> Result<MemberHealth> {
    check_members(&client(&admit(options)?.files)?).await
}

/// Takes the member of this name or id out, unless the rest would have no quorum.
pub async fn remove_member(options: &Options, wanted: &str, step: &Step) -> Result<()> {
    let files = admit(options)?.files;
    let etcd = client(&files)?;
    let member_health = check_members(&etcd).await?;
    let leaving = member_health.removable(wanted)?;
    // A member that removes itself may stop before it has answered.
    let staying = member_health.0.iter().filter(|entry| entry.member.id != leaving.member.id && entry.status.is_ok());
    let others = etcd.at(&staying.flat_map(|entry| entry.member.client_urls.clone()).collect::<Vec<_>>())?;
    take_out(&others, leaving.member.id, REMOVAL_LIMIT, "remove it", step)
        .await?
        .map_err(|why| Fault::new(format!("cannot remove {wanted} within {REMOVAL_LIMIT}: {why}")))?;
    let name = leaving.member.label();
    step.output(format!("{name} is no longer a member of etcd"));
    step.notice(match leaving.status {
        Ok(_) => format!("Run `nodectl reset` on {name}, whose control plane cannot work without its member."),
        Err(_) => format!("If its machine is gone, run `kubectl delete node {name}` too."),
    });
    Ok(())
}

/// Asks until the member is gone. At the deadline, the inner error is the last refusal.
pub(crate) async fn take_out(
    etcd: &Etcd,
    id: u64,
    limit: Duration,
    what: &str,
    step: &Step,
) -> Result<Result<(), String>> {
    let attempt = async || {
        let Err(error) = etcd.remove(id).await else { return Ok(Poll::Done(())) };
        // A removal that fails may have happened all the same.
        if etcd.members().await.is_ok_and(|members| members.iter().all(|member| member.id != id)) {
            return Ok(Poll::Done(()));
        }
        step.waiting(format!("waiting to {what}: {error}"));
        Ok(Poll::NotYet(error.to_string()))
    };
    until(limit, attempt).await
}

pub(crate) async fn check_members(etcd: &Etcd) -> Result<MemberHealth> {
    let members = etcd.known_members().await.map_err(|error| {
        Fault::new(format!("etcd does not answer: {error}")).help(
            "mend its pod; if its data is lost, `nodectl etcd remove-member` on another control plane takes it out",
        )
    })?;
    Ok(MemberHealth::check(etcd, members).await)
}

/// A client as this node's API server is one, whether etcd is local or external.
pub(crate) fn client(files: &Files) -> Result<Etcd> {
    Etcd::external(files, &as_api_server_sees_it(files)?)
}

pub(crate) fn as_api_server_sees_it(files: &Files) -> Result<ExternalEtcd> {
    let api_server = manifest(files, Component::ApiServer)?
        .ok_or_else(|| Fault::new("this host is not a control plane").help("run this on one"))?;
    let file = |flag| {
        let on_host = api_server.flag(flag).and_then(|path| api_server.on_host(path.as_ref()));
        on_host.map(|path| path.to_string_lossy().into_owned()).unwrap_or_default()
    };
    let servers = api_server.flag("etcd-servers").context("the API server's manifest has no --etcd-servers")?;
    Ok(ExternalEtcd {
        endpoints: servers.split(',').map(String::from).collect(),
        http_endpoints: Vec::new(),
        ca_file: file("etcd-cafile"),
        cert_file: file("etcd-certfile"),
        key_file: file("etcd-keyfile"),
    })
}

/// A file with no name, on a disk: /tmp may be in memory.
fn scratch_file() -> Result<File> {
    Ok(Draft::new(&Path::new(paths::STATE_DIR).join("snapshot"))?.file().try_clone()?)
}

fn admit(options: &Options) -> Result<Environment> {
    let environment = Environment::new(options);
    environment.permit("reach etcd")?;
    machine::require_root()?;
    Ok(environment)
}

#[deprecated(note = "renamed to `member_health`")]
pub mod roll {
    pub use super::member_health::{MemberHealth as Roll, *};
}

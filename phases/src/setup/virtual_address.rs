//! What `init`, `join` and `config apply` do about the cluster's virtual address. The agents hold it.

use std::net::SocketAddr;

use anyhow::Result;
use k8s_openapi::api::coordination::v1::Lease;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::Host;
use nodectl_cluster::paths;
use nodectl_cluster::virtual_address::{Candidacy, VirtualAddress};
use nodectl_host::diversion::Diversions;
use nodectl_host::durable::PUBLIC;
use nodectl_host::virtual_address::{self, Link};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Setup;
use crate::clients::api::Api;
use crate::preflight::{BRIEFLY, Checks};
use crate::runner::Step;
use crate::settings::store;
use crate::waiting::{Poll, until};

const CHECK: &str = "VirtualAddress";
/// A Lease that was never there is first watched for its whole length.
const HOLDER_LIMIT: Duration = Duration::seconds(30);

pub async fn stored(api: &Api, step: &Step) -> Result<Option<VirtualAddress>> {
    Ok(VirtualAddress::of(&store::own_key_texts(api, step).await?)?)
}

/// Whether this control plane can hold it. One that `is_new` to the cluster must also be nobody else's.
pub async fn check(checks: &mut Checks<'_>, setup: &Setup, address: VirtualAddress, is_new: bool) -> Result<()> {
    let (plan, port) = (&setup.plan, setup.plan.endpoint.port());
    let endpoint = plan.cluster.control_plane_endpoint.as_ref().filter(|it| it.host == Host::from(address.ip()));
    if let Some(other) = endpoint.and_then(|endpoint| endpoint.port).filter(|other| *other != port) {
        let fault =
            Fault::new(format!("this API server is to listen on {port}, and is reached at {address} on {other}"));
        checks.refuse(CHECK, fault.help("behind a virtual address, all API servers have the same port"));
    }
    if !setup.environment.is_this_machine() {
        return Ok(());
    }
    let is_known = virtual_address::candidacy(&setup.environment.files)?.is_some_and(|it| it.address == address);
    match Link::of(address).await {
        Ok(link) if is_new && !is_known && link.has_neighbour(port).await? => {
            let fault = Fault::new(format!("another machine answers at the virtual address {address}"));
            checks.fail(CHECK, fault.help("name an unused one, which no DHCP server hands out"));
        }
        Ok(_) => {}
        Err(error) => checks.fail(CHECK, error.downcast()?),
    }
    Ok(())
}

/// Lets a new cluster's first agent hold the address before there is a cluster.
pub fn found(setup: &Setup, address: Option<VirtualAddress>) -> Result<()> {
    let files = &setup.environment.files;
    match (address, virtual_address::candidacy(files)?) {
        (Some(address), Some(known)) if known.address == address => Ok(()),
        (Some(address), _) => {
            files.write(paths::VIRTUAL_ADDRESS, Candidacy { address, is_founding: true }.to_json(), PUBLIC).map(drop)
        }
        (None, Some(known)) if known.is_founding => files.remove(paths::VIRTUAL_ADDRESS).map(drop),
        (None, _) => Ok(()),
    }
}

/// Waits until some control plane has the Lease, and an API server listens at the address.
pub async fn wait_until_held(setup: &Setup, api: &Api, address: VirtualAddress, step: &Step) -> Result<()> {
    let look = async || {
        let lease = api.get::<Lease>(step, Some(SYSTEM_NAMESPACE), VirtualAddress::LEASE).await?;
        let Some(holder) = lease.and_then(|lease| lease.spec?.holder_identity) else {
            return Ok(Poll::NotYet("no control plane has taken its Lease".into()));
        };
        let socket = SocketAddr::new(address.ip(), setup.plan.endpoint.port());
        Ok(match timeout(BRIEFLY, TcpStream::connect(socket)).await {
            Ok(Ok(_)) if Diversions::refuse_stand_in([socket].into_iter()).is_ok() => Poll::Done(holder),
            _ => Poll::NotYet(format!("{holder} has its Lease, and does not answer there")),
        })
    };
    step.waiting(format!("waiting for a control plane to hold {address}"));
    let holder = until(HOLDER_LIMIT, look).await?.map_err(|why| {
        Fault::new(format!("the virtual address {address} does not work after {HOLDER_LIMIT}: {why}"))
            .help("a control plane needs this release's agent to hold it; that agent's log says what is in the way")
    })?;
    step.note(format!("{holder} holds the virtual address {address}"));
    Ok(())
}

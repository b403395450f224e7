//! The connection to the kernel's network configuration, and what it says of this host's links.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use ipnet::IpNet;
use rtnetlink::packet_route::address::{AddressAttribute, AddressHeaderFlags, AddressMessage, AddressScope};
use rtnetlink::packet_route::link::{LinkAttribute, LinkFlags, LinkMessage};
use rustix::io::Errno;
use tokio_util::task::AbortOnDropHandle;

pub struct Netlink {
    pub(crate) handle: rtnetlink::Handle,
    _connection: AbortOnDropHandle<()>,
}

/// The link that holds one of the node's addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uplink {
    pub index: u32,
    /// The addresses that are reached on it with no router between.
    pub subnet: IpNet,
    pub mtu: u32,
}

impl Netlink {
    pub fn connect() -> Result<Self> {
        let (connection, handle, _) = rtnetlink::new_connection().context("cannot open a netlink socket")?;
        Ok(Self { handle, _connection: AbortOnDropHandle::new(tokio::spawn(connection)) })
    }

    /// The links that hold these addresses. Loopback is left out: it leads nowhere, and its MTU means nothing.
    pub async fn uplinks(&self, node_addresses: &[IpAddr]) -> Result<Vec<Uplink>> {
        let mut uplinks = Vec::new();
        for message in self.addresses().await? {
            let Some(address) = address_of(&message).filter(|net| node_addresses.contains(&net.addr())) else {
                continue;
            };
            let index = message.header.index;
            let link = self.handle.link().get().match_index(index).execute().try_next().await;
            let link = link.with_context(|| format!("cannot examine the link that holds {address}"))?;
            let link = link.filter(|link| !link.header.flags.contains(LinkFlags::Loopback));
            uplinks.extend(link.as_ref().and_then(mtu_of).map(|mtu| Uplink { index, subnet: address.trunc(), mtu }));
        }
        Ok(uplinks)
    }

    pub(crate) async fn addresses(&self) -> Result<Vec<AddressMessage>> {
        self.handle.address().get().execute().try_collect().await.context("cannot list this host's addresses")
    }

    /// Makes these the link's addresses, but for its link-local one.
    pub(crate) async fn keep_addresses(&self, link: u32, mut wanted: BTreeSet<IpNet>) -> Result<()> {
        for message in self.addresses().await? {
            let is_ours = message.header.index == link && message.header.scope == AddressScope::Universe;
            if is_ours && !address_of(&message).is_some_and(|address| wanted.remove(&address)) {
                self.handle.address().del(message).execute().await?;
            }
        }
        for address in wanted {
            self.add_address(link, address).await?;
        }
        Ok(())
    }

    /// It can be used at once: it is ours to give, so nobody is asked whether they have it.
    pub(crate) async fn add_address(&self, link: u32, address: IpNet) -> Result<()> {
        let mut request = self.handle.address().add(link, address.addr(), address.prefix_len());
        request.message_mut().header.flags |= AddressHeaderFlags::Nodad;
        unless_present(request.execute().await)
    }

    /// By their indexes.
    pub(crate) async fn link_names(&self) -> Result<BTreeMap<u32, String>> {
        let named = |link: LinkMessage| {
            link.attributes.into_iter().find_map(|attribute| match attribute {
                LinkAttribute::IfName(name) => Some((link.header.index, name)),
                _ => None,
            })
        };
        let links: Vec<_> = self.handle.link().get().execute().try_collect().await.context("cannot list the links")?;
        Ok(links.into_iter().filter_map(named).collect())
    }

    pub(crate) async fn link(&self, name: &str) -> Result<Option<LinkMessage>> {
        match self.handle.link().get().match_name(name).execute().try_next().await {
            Err(error) if is(&error, Errno::NODEV) => Ok(None),
            found => found.with_context(|| format!("cannot examine the device {name}")),
        }
    }

    pub(crate) async fn remove_link(&self, name: &str) -> Result<()> {
        let Some(link) = self.link(name).await? else {
            return Ok(());
        };
        match self.handle.link().del(link.header.index).execute().await {
            Err(error) if is(&error, Errno::NODEV) => Ok(()),
            removed => removed.with_context(|| format!("cannot delete the device {name}")),
        }
    }
}

/// For what another process may have made a moment ago.
pub(crate) fn unless_present(made: Result<(), rtnetlink::Error>) -> Result<()> {
    Ok(made.or_else(|error| if is(&error, Errno::EXIST) { Ok(()) } else { Err(error) })?)
}

fn is(error: &rtnetlink::Error, errno: Errno) -> bool {
    matches!(error, rtnetlink::Error::NetlinkError(error) if error.raw_code() == -errno.raw_os_error())
}

/// On a point-to-point link, `Address` is the far end's and `Local` ours. Elsewhere IPv6 has only `Address`.
pub(crate) fn address_of(message: &AddressMessage) -> Option<IpNet> {
    let mut ours = None;
    for attribute in &message.attributes {
        match attribute {
            AddressAttribute::Local(address) => ours = Some(*address),
            AddressAttribute::Address(address) => ours = ours.or(Some(*address)),
            _ => {}
        }
    }
    IpNet::new(ours?, message.header.prefix_len).ok()
}

fn mtu_of(link: &LinkMessage) -> Option<u32> {
    link.attributes.iter().find_map(|attribute| match attribute {
        LinkAttribute::Mtu(mtu) => Some(*mtu),
        _ => None,
    })
}

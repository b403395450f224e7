//! The cluster's virtual address on this machine: putting it on a link, taking it off, and asking the agent to.

mod announcement;

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use ipnet::IpNet;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::paths;
use nodectl_cluster::virtual_address::{Candidacy, VirtualAddress};
use rtnetlink::packet_route::address::{AddressAttribute, AddressHeaderFlags, AddressMessage, CacheInfo};
use rtnetlink::packet_route::link::{LinkAttribute, LinkFlags};
use rtnetlink::packet_route::neighbour::{NeighbourAddress, NeighbourAttribute, NeighbourMessage, NeighbourState};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout};

use crate::durable::{self, PRIVATE};
use crate::files::Files;
use crate::netlink::{Netlink, address_of};

/// An agent looks for the request twice a second, and may be waiting for an answer.
const HANDOVER_LIMIT: Duration = Duration::from_secs(4);
/// A neighbour on the same link answers far sooner.
const NEIGHBOUR_LIMIT: Duration = Duration::from_millis(200);

pub fn candidacy(files: &Files) -> Result<Option<Candidacy>> {
    let candidacy = files.read(paths::VIRTUAL_ADDRESS)?.map(|bytes| Candidacy::from_json(&bytes));
    Ok(candidacy.transpose().map_err(|fault| fault.at(paths::VIRTUAL_ADDRESS))?)
}

/// The link on whose subnet the address is.
pub struct Link {
    netlink: Netlink,
    address: IpAddr,
    index: u32,
    hardware_address: [u8; 6],
    pub has_carrier: bool,
}

impl Link {
    /// The error is a [`Fault`] where this host could not hold the address.
    pub async fn of(address: VirtualAddress) -> Result<Self> {
        let (netlink, address) = (Netlink::connect()?, address.ip());
        let all = netlink.addresses().await?;
        let own = all.iter().filter(|it| !is_floating(it)).filter_map(|it| Some((it.header.index, address_of(it)?)));
        let (index, subnet) = own
            .filter(|(_, subnet)| subnet.contains(&address))
            .max_by_key(|(_, it)| it.prefix_len())
            .ok_or_else(|| {
                Fault::new(format!("no link of this host is on the subnet of the virtual address {address}"))
                    .help("it moves by ARP or NDP, so all control planes must be on one link with it")
            })?;
        let is_own = all.iter().any(|it| !is_floating(it) && address_of(it).is_some_and(|it| it.addr() == address));
        if is_own || is_reserved(address, subnet) {
            let whose =
                if is_own { "is one of this host's own".into() } else { format!("is reserved in {}", subnet.trunc()) };
            return Err(Fault::new(format!("the virtual address {address} {whose}")).help("name an unused one").into());
        }
        let link = netlink.handle.link().get().match_index(index).execute().try_next().await;
        let link = link.ok().flatten().with_context(|| format!("cannot examine the link of {subnet}"))?;
        let hardware_address = link.attributes.iter().find_map(|attribute| match attribute {
            LinkAttribute::Address(bytes) => bytes.as_slice().try_into().ok(),
            _ => None,
        });
        let hardware_address = hardware_address.ok_or_else(|| {
            Fault::new(format!("the link of {subnet} is no Ethernet, so the virtual address cannot be announced on it"))
        })?;
        let has_carrier = link.header.flags.contains(LinkFlags::LowerUp);
        Ok(Self { netlink, address, index, hardware_address, has_carrier })
    }

    /// The kernel takes it off again after `lifetime`, so it does not outlast an agent that is killed or hangs.
    pub async fn raise(&self, lifetime: Duration) -> Result<()> {
        let prefix_length = IpNet::from(self.address).prefix_len();
        let mut request = self.netlink.handle.address().add(self.index, self.address, prefix_length).replace();
        // With no time as a preferred address, it is never the source of this host's own connections.
        let mut lifetimes = CacheInfo::default();
        lifetimes.ifa_valid = lifetime.as_secs_f64().ceil().max(1.0) as u32;
        request.message_mut().attributes.push(AddressAttribute::CacheInfo(lifetimes));
        request.message_mut().header.flags |= AddressHeaderFlags::Nodad;
        request.execute().await.with_context(|| format!("cannot add the address {}", self.address))
    }

    /// Tells the link's other machines that the address is here now.
    pub fn announce(&self) -> Result<()> {
        announcement::send(self.index, self.hardware_address, self.address)
            .with_context(|| format!("cannot announce the address {}", self.address))
    }

    /// Whether a machine has the address. One that drops all packets still answers ARP and NDP.
    pub async fn has_neighbour(&self, port: u16) -> Result<bool> {
        match timeout(NEIGHBOUR_LIMIT, TcpStream::connect(SocketAddr::new(self.address, port))).await {
            Ok(Ok(_)) => return Ok(true),
            Ok(Err(error)) if error.kind() == std::io::ErrorKind::ConnectionRefused => return Ok(true),
            _ => {}
        }
        let destination = NeighbourAttribute::Destination(match self.address {
            IpAddr::V4(address) => NeighbourAddress::Inet(address),
            IpAddr::V6(address) => NeighbourAddress::Inet6(address),
        });
        let neighbours: Vec<NeighbourMessage> = self.netlink.handle.neighbours().get().execute().try_collect().await?;
        Ok(neighbours
            .iter()
            .any(|it| it.header.state == NeighbourState::Reachable && it.attributes.contains(&destination)))
    }
}

/// Takes it off whichever link has it. The same address from another program stays.
pub async fn lower(address: VirtualAddress) -> Result<()> {
    let netlink = Netlink::connect()?;
    for message in held(&netlink, address).await? {
        let removal = netlink.handle.address().del(message).execute().await;
        if !held(&netlink, address).await?.is_empty() {
            removal.with_context(|| format!("cannot remove the address {address}"))?;
        }
    }
    Ok(())
}

pub async fn is_held(address: VirtualAddress) -> Result<bool> {
    Ok(!held(&Netlink::connect()?, address).await?.is_empty())
}

/// Has the agent pass the address on, if it holds it. This is for a command that is about to stop etcd or the API server.
pub async fn hand_over() -> Result<()> {
    let files = Files::default();
    let Ok(Some(Candidacy { address, .. })) = candidacy(&files) else { return Ok(()) };
    if is_held(address).await? {
        durable::write(paths::HANDOVER_REQUEST, "", PRIVATE)?;
        let deadline = Instant::now() + HANDOVER_LIMIT;
        while files.exists(paths::HANDOVER_REQUEST) && Instant::now() < deadline {
            sleep(Duration::from_millis(20)).await;
        }
    }
    durable::remove(paths::HANDOVER_REQUEST).map(drop)
}

/// Whether an address has the marks that [`Link::raise`] gives one.
pub(crate) fn is_floating(message: &AddressMessage) -> bool {
    let is_single = address_of(message).is_some_and(|it| it.prefix_len() == it.max_prefix_len());
    let flags = message.header.flags;
    is_single && flags.contains(AddressHeaderFlags::Deprecated) && !flags.contains(AddressHeaderFlags::Permanent)
}

async fn held(netlink: &Netlink, address: VirtualAddress) -> Result<Vec<AddressMessage>> {
    let mut all = netlink.addresses().await?;
    all.retain(|message| is_floating(message) && address_of(message) == Some(address.ip().into()));
    Ok(all)
}

fn is_reserved(address: IpAddr, subnet: IpNet) -> bool {
    let is_an_end = address == subnet.network() || address.is_ipv4() && address == subnet.broadcast();
    is_an_end && subnet.max_prefix_len() - subnet.prefix_len() > 1
}

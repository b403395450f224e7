//! The bridge, and the pair of links that joins a pod to it.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ipnet::IpNet;
use rtnetlink::packet_route::link::{InfoData, InfoVeth, LinkAttribute, LinkFlags, LinkMessage};
use rtnetlink::{LinkBridge, LinkBridgePort, LinkUnspec, LinkVeth, RouteMessageBuilder};
use tokio::time::{Instant, sleep};

use super::{Attachment, BRIDGE, Layout, Namespace, Netlink, gateway};
use crate::kernel::Sysctl;
use crate::netlink::{address_of, unless_present};

/// The kernel may put off noticing a carrier for a second.
const CARRIER_LIMIT: Duration = Duration::from_secs(5);

/// Gives the bridge its index.
pub async fn ensure_bridge(netlink: &Netlink, layout: &Layout) -> Result<u32> {
    let ensure = async {
        let gateways = layout.pod_cidrs.iter().map(|&range| IpNet::new(gateway(range), range.prefix_len()));
        let gateways = gateways.collect::<Result<Vec<_>, _>>()?;
        let bridge = match netlink.link(BRIDGE).await? {
            Some(bridge) => bridge,
            None => {
                // Left to itself, it would change its hardware address as pods come and go.
                let new = LinkBridge::new(BRIDGE).address(hardware_address(&gateways).into()).mtu(layout.mtu);
                unless_present(netlink.handle.link().add(new.down().build()).execute().await)?;
                existing(netlink, BRIDGE).await?
            }
        };
        // No pod may pose as the host's router, and none waits for the bridge to try out its own address.
        let settings = ["accept_ra", "accept_dad"].map(|it| Sysctl::new(format!("net/ipv6/conf/{BRIDGE}/{it}"), "0"));
        settings.iter().filter(|setting| setting.path().exists()).try_for_each(Sysctl::apply)?;
        let index = bridge.header.index;
        if !bridge.header.flags.contains(LinkFlags::Up) || !bridge.attributes.contains(&LinkAttribute::Mtu(layout.mtu))
        {
            netlink.handle.link().set(LinkUnspec::new_with_index(index).mtu(layout.mtu).up().build()).execute().await?;
        }
        // A Node that is deleted and registers again may get another range.
        netlink.keep_addresses(index, gateways.into_iter().collect()).await?;
        anyhow::Ok(index)
    };
    ensure.await.with_context(|| format!("cannot set up the bridge {BRIDGE}"))
}

/// The indexes of a pair.
pub struct Ends {
    pub on_host: u32,
    pub in_pod: u32,
}

/// `inside` is a connection in the pod's namespace.
pub async fn connect(
    [host, inside]: [&Netlink; 2],
    namespace: &Namespace,
    attachment: &Attachment,
    layout: &Layout,
) -> Result<Ends> {
    let (bridge, id) = (ensure_bridge(host, layout).await?, &attachment.id);
    let name = id.link_on_host();
    let peer = LinkUnspec::new_with_name(&id.interface).setns_by_fd(namespace.descriptor()).mtu(layout.mtu);
    let peer = peer.address(hardware_address(&attachment.addresses).into()).build();
    let pair = LinkVeth::new(&name, "").set_info_data(InfoData::Veth(InfoVeth::Peer(peer)));
    let made = host.handle.link().add(pair.mtu(layout.mtu).controller(bridge).up().build()).execute().await;
    made.with_context(|| format!("cannot make the pod's link {}", id.interface))?;
    let ends = Ends {
        on_host: existing(host, &name).await?.header.index,
        in_pod: existing(inside, &id.interface).await?.header.index,
    };
    // Lets a pod reach itself through a Service.
    host.handle.link().set_port(LinkBridgePort::new(ends.on_host).hairpin(true).build()).execute().await?;
    if attachment.addresses.iter().any(|address| address.addr().is_ipv6()) {
        namespace.within(|| Sysctl::new(format!("net/ipv6/conf/{}/disable_ipv6", id.interface), "0").apply())?;
    }
    inside.handle.link().set(LinkUnspec::new_with_index(ends.in_pod).up().build()).execute().await?;
    for &address in &attachment.addresses {
        inside.add_address(ends.in_pod, address).await.with_context(|| format!("cannot give the pod {address}"))?;
        let everywhere = IpNet::new(address.addr(), 0)?.network();
        let route = RouteMessageBuilder::<IpAddr>::new()
            .destination_prefix(everywhere, 0)?
            .gateway(gateway(address))?
            .output_interface(ends.in_pod);
        // Beside another network, the pod may have a default route already.
        unless_present(inside.handle.route().add(route.build()).execute().await)
            .context("cannot add the pod's route")?;
    }
    wait_for_carrier(host, &name).await?;
    wait_for_carrier(inside, &id.interface).await?;
    Ok(ends)
}

/// Fails if what [`connect`] made is no longer so.
pub async fn check([host, inside]: [&Netlink; 2], attachment: &Attachment) -> Result<()> {
    let (name, interface) = (attachment.id.link_on_host(), &attachment.id.interface);
    let (port, bridge) = (existing(host, &name).await?, existing(host, BRIDGE).await?.header.index);
    ensure!(port.attributes.contains(&LinkAttribute::Controller(bridge)), "{name} is not on the bridge {BRIDGE}");
    let link = existing(inside, interface).await?;
    ensure!(link.header.flags.contains(LinkFlags::Running), "the pod's link {interface} is down");
    let present = inside.addresses().await?;
    let present: Vec<_> =
        present.iter().filter(|it| it.header.index == link.header.index).filter_map(address_of).collect();
    match attachment.addresses.iter().find(|address| !present.contains(address)) {
        Some(address) => bail!("the pod's link {interface} has lost {address}"),
        None => Ok(()),
    }
}

pub async fn raise_loopback(inside: &Netlink) -> Result<()> {
    let raised = inside.handle.link().set(LinkUnspec::new_with_name("lo").up().build()).execute().await;
    raised.context("cannot bring up the pod's loopback link")
}

/// It follows from the first address, so what neighbours remember of that address's last holder is still right.
pub fn hardware_address(addresses: &[IpNet]) -> [u8; 6] {
    let [a, b, c, d] = match addresses.first().map(IpNet::addr) {
        Some(IpAddr::V4(address)) => address.octets(),
        Some(IpAddr::V6(address)) => (address.to_bits() as u32).to_be_bytes(),
        None => [0; 4],
    };
    [0x0a, 0x6e, a, b, c, d]
}

async fn wait_for_carrier(netlink: &Netlink, name: &str) -> Result<()> {
    let deadline = Instant::now() + CARRIER_LIMIT;
    while !existing(netlink, name).await?.header.flags.contains(LinkFlags::Running) {
        ensure!(Instant::now() < deadline, "the link {name} does not come up");
        sleep(Duration::from_millis(1)).await;
    }
    Ok(())
}

async fn existing(netlink: &Netlink, name: &str) -> Result<LinkMessage> {
    netlink.link(name).await?.with_context(|| format!("there is no link {name}"))
}

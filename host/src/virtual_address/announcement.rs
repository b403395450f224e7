//! The packets that say, unasked, which machine has an address: ARP's (RFC 5227) and NDP's (RFC 4861).

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddrV6};

use rustix::net::{self, AddressFamily, SendFlags, SocketAddrAny, SocketFlags, SocketType, ipproto, sockopt};

const ETHERNET: u16 = 1;
const IPV4: u16 = 0x0800;
const ARP: u16 = 0x0806;
const ALL_NODES: Ipv6Addr = Ipv6Addr::new(0xff02, 0, 0, 0, 0, 0, 0, 1);

pub fn send(link: u32, hardware_address: [u8; 6], address: IpAddr) -> io::Result<()> {
    match address {
        IpAddr::V4(address) => {
            let socket = net::socket_with(AddressFamily::PACKET, SocketType::DGRAM, SocketFlags::CLOEXEC, None)?;
            net::sendto(&socket, &arp_request(hardware_address, address), SendFlags::DONTWAIT, &arp_broadcast(link))?;
        }
        IpAddr::V6(address) => {
            let icmp = Some(ipproto::ICMPV6);
            let socket = net::socket_with(AddressFamily::INET6, SocketType::RAW, SocketFlags::CLOEXEC, icmp)?;
            // Neighbours believe only what no router has passed on.
            sockopt::set_ipv6_multicast_hops(&socket, 255)?;
            sockopt::set_ipv6_multicast_loop(&socket, false)?;
            let all_nodes = SocketAddrV6::new(ALL_NODES, 0, 0, link);
            net::sendto(&socket, &advertisement(hardware_address, address), SendFlags::DONTWAIT, &all_nodes)?;
        }
    }
    Ok(())
}

/// It asks for its own address.
fn arp_request(hardware_address: [u8; 6], address: Ipv4Addr) -> Vec<u8> {
    let (lengths, request, unknown) = ([6, 4], 1u16.to_be_bytes(), [0; 6]);
    let header = [ETHERNET.to_be_bytes(), IPV4.to_be_bytes(), lengths, request].concat();
    [&header[..], &hardware_address, &address.octets(), &unknown, &address.octets()].concat()
}

/// The kernel fills in the checksum.
fn advertisement(hardware_address: [u8; 6], address: Ipv6Addr) -> Vec<u8> {
    let (header, overrides, target_link_address) = ([136, 0, 0, 0], [0x20, 0, 0, 0], [2, 1]);
    [&header[..], &overrides, &address.octets(), &target_link_address, &hardware_address].concat()
}

/// A `sockaddr_ll`, for which rustix has no type.
fn arp_broadcast(link: u32) -> SocketAddrAny {
    let (family, kinds, everyone) =
        (AddressFamily::PACKET.as_raw(), [0; 3], [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0]);
    let bytes = [&family.to_ne_bytes()[..], &ARP.to_be_bytes(), &link.to_ne_bytes(), &kinds, &[6], &everyone].concat();
    // SAFETY: it copies these 20 bytes, which are a whole address that begins with its family.
    unsafe { SocketAddrAny::read(bytes.as_ptr().cast(), bytes.len() as u32) }
}

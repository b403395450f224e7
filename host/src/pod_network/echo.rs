//! Pings, which the kernel at the far end answers whether or not an agent runs there.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{IpAddr, SocketAddr};

use anyhow::{Context, Result};
use rustix::net::{self, AddressFamily, SocketFlags, SocketType, ipproto};
use tokio::net::UdpSocket;

/// ICMP's header, and our mark.
const LEAST_BYTES: usize = 16;

pub struct Echo {
    /// A raw socket takes the same calls.
    socket: UdpSocket,
    is_ipv4: bool,
    /// Tells our replies from others', and from forgeries.
    mark: [u8; 8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heard {
    Request { from: IpAddr },
    Reply { from: IpAddr, sequence: u16 },
}

impl Echo {
    pub fn bind(local: IpAddr) -> Result<Self> {
        let (family, protocol) = match local {
            IpAddr::V4(_) => (AddressFamily::INET, ipproto::ICMP),
            IpAddr::V6(_) => (AddressFamily::INET6, ipproto::ICMPV6),
        };
        let open = || {
            let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
            let socket = net::socket_with(family, SocketType::RAW, flags, Some(protocol))?;
            net::bind(&socket, &SocketAddr::new(local, 0))?;
            UdpSocket::from_std(socket.into())
        };
        let socket = open().with_context(|| format!("cannot send pings from {local}"))?;
        Ok(Self { socket, is_ipv4: local.is_ipv4(), mark: RandomState::new().hash_one(local).to_ne_bytes() })
    }

    /// `bytes` counts the IP header too.
    pub fn send(&self, to: IpAddr, sequence: u16, bytes: usize) -> io::Result<()> {
        let (request, ip_header) = if self.is_ipv4 { (8, 20) } else { (128, 40) };
        let mut packet = vec![0; bytes.saturating_sub(ip_header).max(LEAST_BYTES)];
        packet[0] = request;
        packet[6..8].copy_from_slice(&sequence.to_be_bytes());
        packet[8..16].copy_from_slice(&self.mark);
        // The kernel overwrites it for IPv6. What follows the mark is zeros, and adds nothing.
        let sum: u32 = packet[..16].chunks(2).map(|word| u32::from(u16::from_be_bytes([word[0], word[1]]))).sum();
        let folded = (sum & 0xffff) + (sum >> 16);
        packet[2..4].copy_from_slice(&(!(folded + (folded >> 16)) as u16).to_be_bytes());
        Ok(net::sendto(&self.socket, &packet, net::SendFlags::empty(), &SocketAddr::new(to, 0)).map(drop)?)
    }

    pub async fn hear(&self) -> io::Result<Heard> {
        let mut start = [0; 128];
        loop {
            let (length, sender) = self.socket.recv_from(&mut start).await?;
            let (header, request, reply) =
                if self.is_ipv4 { (usize::from(start[0] & 0xf) * 4, 8, 0) } else { (0, 128, 129) };
            match start.get(header..length).and_then(<[u8]>::first_chunk::<LEAST_BYTES>) {
                Some(&[kind, ..]) if kind == request => return Ok(Heard::Request { from: sender.ip() }),
                Some(&[kind, _, _, _, _, _, high, low, ref mark @ ..]) if kind == reply && *mark == self.mark => {
                    return Ok(Heard::Reply { from: sender.ip(), sequence: u16::from_be_bytes([high, low]) });
                }
                _ => {}
            }
        }
    }
}

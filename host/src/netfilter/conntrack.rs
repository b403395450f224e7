//! Has the kernel forget connections, so that their next packet meets the rules of today.

use std::io;
use std::net::{IpAddr, SocketAddr};

use anyhow::{Context, Result};

use super::Protocol;
use super::expressions::octets;
use super::wire::{Messages, NESTED, Socket, attribute};

const GET: u16 = 1 << 8 | 1;
const DELETE: u16 = 1 << 8 | 2;
const ORIGINAL: u16 = 1;
const REPLY: u16 = 2;
const ZONE: u16 = 18;
const ADDRESSES: u16 = 1;
const TRANSPORT: u16 = 2;
const IPV4_SOURCE: u16 = 1;
const IPV4_DESTINATION: u16 = 2;
const IPV6_SOURCE: u16 = 3;
const IPV6_DESTINATION: u16 = 4;
const PROTOCOL: u16 = 1;
const DESTINATION_PORT: u16 = 3;

/// Those with one of these addresses at either end.
pub fn forget_addresses(addresses: &[IpAddr]) -> Result<()> {
    let addresses: Vec<_> = addresses.iter().copied().map(octets).collect();
    forget(|connection| {
        let ends = [ORIGINAL, REPLY].into_iter().filter_map(|it| attribute(attribute(connection, it)?, ADDRESSES));
        let mut sources = ends.filter_map(|end| attribute(end, IPV4_SOURCE).or(attribute(end, IPV6_SOURCE)));
        sources.any(|source| addresses.iter().any(|address| address == source))
    })
}

/// Those that were opened to one of these ports.
pub fn forget_ports(ports: &[(Protocol, u16)]) -> Result<()> {
    forget(|connection| {
        let transport = attribute(connection, ORIGINAL).and_then(|it| attribute(it, TRANSPORT)).unwrap_or_default();
        ports.iter().any(|&(protocol, port)| {
            attribute(transport, PROTOCOL) == Some(&[protocol as u8])
                && attribute(transport, DESTINATION_PORT) == Some(&port.to_be_bytes())
        })
    })
}

/// The TCP connections that were opened to this address.
pub fn forget_destination(destination: SocketAddr) -> Result<()> {
    let address = octets(destination.ip());
    forget(|connection| {
        let part = |kind| attribute(connection, ORIGINAL).and_then(|it| attribute(it, kind)).unwrap_or_default();
        let (ends, transport) = (part(ADDRESSES), part(TRANSPORT));
        attribute(ends, IPV4_DESTINATION).or(attribute(ends, IPV6_DESTINATION)) == Some(&address)
            && attribute(transport, PROTOCOL) == Some(&[Protocol::Tcp as u8])
            && attribute(transport, DESTINATION_PORT) == Some(&destination.port().to_be_bytes())
    })
}

fn forget(is_chosen: impl Fn(&[u8]) -> bool) -> Result<()> {
    let mut deletions = Vec::new();
    let note = |family, connection: &[u8]| {
        // A deletion that names no connection would delete all.
        let Some(original) = attribute(connection, ORIGINAL).filter(|_| is_chosen(connection)) else { return };
        let mut deletion = Messages::default();
        deletion.add(DELETE, 0, family, |message| {
            message.bytes(ORIGINAL | NESTED, original);
            attribute(connection, ZONE).map(|zone| message.bytes(ZONE, zone));
        });
        deletions.push(deletion);
    };
    Socket::open()
        .and_then(|socket| socket.dump(GET, 0, |_| (), note))
        .context("cannot list the tracked connections")?;
    for deletion in deletions {
        match Socket::open().and_then(|socket| socket.send(&deletion)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            deleted => deleted.context("cannot forget a tracked connection")?,
        }
    }
    Ok(())
}

//! nfnetlink's messages, and a socket that blocks. The kernel answers while it is being asked, so no call waits long.

use std::io;
use std::os::fd::OwnedFd;

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink, sockopt};

const REQUEST: u16 = 0x1;
const DUMP: u16 = 0x300;
pub const CREATE: u16 = 0x400;
pub const APPEND: u16 = 0x800;
pub const NESTED: u16 = 0x8000;
const ERROR: u16 = 2;
const DONE: u16 = 3;
const HEADER_BYTES: usize = 16;
/// The most that the kernel puts in one datagram of a dump.
const DATAGRAM_BYTES: usize = 32 << 10;
/// Any socket may send this much.
const SMALL_BYTES: usize = 64 << 10;

/// Messages in the making, which are sent as one.
#[derive(Default)]
pub struct Messages(Vec<u8>);

impl Messages {
    pub fn add(&mut self, kind: u16, flags: u16, family: u8, fill: impl FnOnce(&mut Self)) {
        let start = self.header(kind, flags, family, 0);
        fill(self);
        let length = (self.0.len() - start) as u32;
        self.0[start..start + 4].copy_from_slice(&length.to_ne_bytes());
    }

    /// A message with no attributes.
    pub fn header(&mut self, kind: u16, flags: u16, family: u8, subsystem: u16) -> usize {
        let start = self.0.len();
        self.0.extend((HEADER_BYTES as u32 + 4).to_ne_bytes());
        self.0.extend([kind, flags | REQUEST].into_iter().flat_map(u16::to_ne_bytes));
        self.0.extend([0; 8].into_iter().chain([family, 0]).chain(subsystem.to_be_bytes()));
        start
    }

    pub fn bytes(&mut self, kind: u16, value: &[u8]) -> &mut Self {
        self.attribute(kind, |this| this.0.extend(value))
    }

    pub fn number(&mut self, kind: u16, value: u32) -> &mut Self {
        self.bytes(kind, &value.to_be_bytes())
    }

    pub fn text(&mut self, kind: u16, value: &str) -> &mut Self {
        self.attribute(kind, |this| this.0.extend(value.bytes().chain([0])))
    }

    /// What `fill` adds must be under 64 KiB.
    pub fn nest(&mut self, kind: u16, fill: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.attribute(kind | NESTED, |this| _ = fill(this))
    }

    fn attribute(&mut self, kind: u16, fill: impl FnOnce(&mut Self)) -> &mut Self {
        let start = self.0.len();
        self.0.extend([0, kind].into_iter().flat_map(u16::to_ne_bytes));
        fill(self);
        let length = (self.0.len() - start) as u16;
        self.0[start..start + 2].copy_from_slice(&length.to_ne_bytes());
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self
    }
}

/// The value of the first attribute of this kind.
pub fn attribute(mut attributes: &[u8], kind: u16) -> Option<&[u8]> {
    loop {
        let &[a, b, c, d] = attributes.first_chunk()?;
        let length = usize::from(u16::from_ne_bytes([a, b]));
        let value = attributes.get(4..length)?;
        if u16::from_ne_bytes([c, d]) & !NESTED == kind {
            return Some(value);
        }
        attributes = attributes.get(length.next_multiple_of(4)..)?;
    }
}

pub struct Socket(OwnedFd);

impl Socket {
    pub fn open() -> io::Result<Self> {
        let protocol = Some(netlink::NETFILTER);
        Ok(Self(net::socket_with(AddressFamily::NETLINK, SocketType::RAW, SocketFlags::CLOEXEC, protocol)?))
    }

    /// No message asks for an acknowledgement, so silence is success.
    pub fn send(self, messages: &Messages) -> io::Result<()> {
        self.write(messages)?;
        match self.read(RecvFlags::DONTWAIT, &mut |_, _| ()) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(()),
            answer => answer,
        }
    }

    /// Gives `take` the family and the attributes of each answer.
    pub fn dump(
        self,
        kind: u16,
        family: u8,
        filter: impl FnOnce(&mut Messages),
        mut take: impl FnMut(u8, &[u8]),
    ) -> io::Result<()> {
        let mut request = Messages::default();
        request.add(kind, DUMP, family, filter);
        self.write(&request)?;
        self.read(RecvFlags::empty(), &mut take)
    }

    fn write(&self, Messages(bytes): &Messages) -> io::Result<()> {
        if bytes.len() > SMALL_BYTES {
            sockopt::set_socket_send_buffer_size_force(&self.0, bytes.len())?;
        }
        Ok(net::send(&self.0, bytes, SendFlags::empty()).map(drop)?)
    }

    /// Until the end of a dump, or the first error.
    fn read(&self, flags: RecvFlags, take: &mut dyn FnMut(u8, &[u8])) -> io::Result<()> {
        let mut datagram = vec![0; DATAGRAM_BYTES];
        loop {
            let (length, _) = rustix::io::retry_on_intr(|| net::recv(&self.0, &mut datagram[..], flags))?;
            let mut rest = &datagram[..length];
            while let Some(&[a, b, c, d, e, f, .., w, x, y, z]) = rest.first_chunk::<{ HEADER_BYTES + 4 }>() {
                let length = u32::from_ne_bytes([a, b, c, d]) as usize;
                if let ERROR | DONE = u16::from_ne_bytes([e, f]) {
                    let code = i32::from_ne_bytes([w, x, y, z]);
                    return if code < 0 { Err(io::Error::from_raw_os_error(-code)) } else { Ok(()) };
                }
                take(w, rest.get(HEADER_BYTES + 4..length).ok_or(Errno::BADMSG)?);
                rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
            }
        }
    }
}

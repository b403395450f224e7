//! Sends first packets from inside a pod. Nothing needs to listen: a refusal shows that one arrived, and silence that it
//! was dropped.

use std::fs::{self, File};
use std::net::{IpAddr, SocketAddr};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::{AtomicU16, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, ipproto};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use super::Namespace;

/// A pod's network namespace.
pub struct Inside(File);

/// `TCP`, `UDP` or `SCTP`, and where to.
pub type Target = (&'static str, SocketAddr);

impl Inside {
    pub fn of(namespace: &Namespace, pod: &str) -> Self {
        let wanted = namespace.kubectl(&format!("exec {pod} -- readlink /proc/self/ns/net"));
        let mut all = fs::read_dir("/proc").expect("processes").flatten().map(|process| process.path().join("ns/net"));
        let path = all.find(|path| fs::read_link(path).is_ok_and(|found| found.as_os_str() == &*wanted));
        let inside = Self(File::open(path.expect("the pod has a process")).expect("its namespace opens"));
        // These are the pod's own, and would leave some refusals unsent.
        inside.run(|| {
            fs::write("/proc/sys/net/ipv4/icmp_ratemask", "0").expect("a setting");
            fs::write("/proc/sys/net/ipv6/icmp/ratemask", "\n").expect("a setting");
        });
        inside
    }

    /// For each target, whether it answers within `limit`. An address can be tried with only one SCTP port at a time.
    pub fn reaches(&self, targets: &[Target], limit: Duration) -> Vec<bool> {
        let sockets: Vec<_> = self.run(|| targets.iter().map(|&target| call(target)).collect());
        let (deadline, mut answered) = (Instant::now() + limit, vec![false; targets.len()]);
        loop {
            for (answered, socket) in answered.iter_mut().zip(&sockets).filter(|(answered, _)| !**answered) {
                *answered = has_answer(socket);
            }
            if answered.iter().all(|&it| it) || Instant::now() > deadline {
                return answered;
            }
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let enter = || move_into_link_name_space(self.0.as_fd(), Some(LinkNameSpaceType::Network));
        thread::scope(|scope| scope.spawn(|| enter().map(|()| work())).join())
            .expect("no panic")
            .expect("it can be entered")
    }
}

fn call((protocol, to): Target) -> OwnedFd {
    static SOURCE_PORT: AtomicU16 = AtomicU16::new(1024);
    let family = if matches!(to.ip(), IpAddr::V4(_)) { AddressFamily::INET } else { AddressFamily::INET6 };
    let (kind, number) = match protocol {
        "TCP" => (SocketType::STREAM, None),
        "UDP" => (SocketType::DGRAM, None),
        // The kernel need not speak it.
        _ => (SocketType::RAW, Some(ipproto::SCTP)),
    };
    let socket =
        net::socket_with(family, kind, SocketFlags::NONBLOCK | SocketFlags::CLOEXEC, number).expect("a socket");
    let connected = net::connect(&socket, &to);
    assert!(matches!(connected, Ok(()) | Err(Errno::INPROGRESS)), "{to}: {connected:?}");
    if protocol != "TCP" {
        let packet = sctp_init(SOURCE_PORT.fetch_add(1, Ordering::Relaxed), to.port());
        net::send(&socket, &packet, SendFlags::empty()).expect("a packet is sent");
    }
    socket
}

fn has_answer(socket: &OwnedFd) -> bool {
    let is_stream = net::sockopt::socket_type(socket) == Ok(SocketType::STREAM);
    match net::recv(socket, &mut [0; 8], RecvFlags::empty()) {
        // The last two are how a kernel says that it does not speak the protocol.
        Ok(_) | Err(Errno::CONNREFUSED | Errno::NOPROTOOPT | Errno::PROTO) => true,
        Err(_) => is_stream && net::getpeername(socket).is_ok(),
    }
}

/// Connection tracking wants its checksum, a CRC-32C, to be right.
fn sctp_init(from: u16, to: u16) -> Vec<u8> {
    let chunk = [1, 0, 0, 20, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1];
    let mut packet = [&from.to_be_bytes()[..], &to.to_be_bytes(), &[0; 8], &chunk].concat();
    let shift = |sum: u32, _| if sum & 1 == 1 { sum >> 1 ^ 0x82f6_3b78 } else { sum >> 1 };
    let sum = packet.iter().fold(u32::MAX, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), shift));
    packet[8..12].copy_from_slice(&(!sum).to_le_bytes());
    packet
}

//! Which TCP ports are taken, and by whom.

use std::fs;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener};
use std::path::PathBuf;

const LISTENING: &str = "0A";

pub struct Holder {
    pub pid: u32,
    /// The program's name, of which the kernel keeps 15 bytes.
    pub name: String,
}

pub fn is_taken(port: u16) -> bool {
    let any: [IpAddr; 2] = [Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()];
    any.into_iter().any(|any| TcpListener::bind((any, port)).is_err_and(|error| error.kind() == ErrorKind::AddrInUse))
}

/// The process that listens on `port`, if it can be seen from here.
pub fn holder(port: u16) -> Option<Holder> {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|table| fs::read_to_string(table).unwrap_or_default());
    let sockets: Vec<_> = tables.iter().flat_map(|table| table.lines()).filter_map(|row| listener(row, port)).collect();
    fs::read_dir("/proc").ok()?.flatten().find_map(|process| {
        let pid = process.file_name().to_str()?.parse().ok()?;
        let mut open = fs::read_dir(process.path().join("fd")).ok()?.flatten();
        open.find(|descriptor| fs::read_link(descriptor.path()).is_ok_and(|target| sockets.contains(&target)))?;
        Some(Holder { pid, name: fs::read_to_string(process.path().join("comm")).ok()?.trim().into() })
    })
}

/// What a descriptor of this row's socket links to, if it listens on `port`.
fn listener(row: &str, port: u16) -> Option<PathBuf> {
    let [_, local, _, LISTENING, _, _, _, _, _, inode, ..] = row.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    local.ends_with(&format!(":{port:04X}")).then(|| format!("socket:[{inode}]").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listener_is_traced_to_its_process() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        assert!(is_taken(port));
        assert_eq!(holder(port).map(|holder| holder.pid), Some(std::process::id()));
    }
}

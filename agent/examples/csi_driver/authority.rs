//! The kubelet gives a registration socket's path as the `:authority` of its requests, which hyper refuses.
//! This listener puts `localhost` in its place.

use tokio::io::{self, AsyncReadExt, AsyncWriteExt, DuplexStream, Join};
use tokio::net::UnixListener;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf, SocketAddr};

const PREFACE_LENGTH: u64 = 24;
const HEADERS: u8 = 1;
/// How a header begins that has the name `:authority` and a literal value, by which later requests refer to it.
const AUTHORITY: u8 = 0x41;

pub struct Lenient(pub UnixListener);

impl axum::serve::Listener for Lenient {
    type Io = Join<DuplexStream, OwnedWriteHalf>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        let (stream, address) = axum::serve::Listener::accept(&mut self.0).await;
        let ((requests, answers), (inlet, outlet)) = (stream.into_split(), io::duplex(4096));
        tokio::spawn(relay(requests, inlet));
        (io::join(outlet, answers), address)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

async fn relay(mut client: OwnedReadHalf, mut server: DuplexStream) -> io::Result<()> {
    io::copy(&mut (&mut client).take(PREFACE_LENGTH), &mut server).await?;
    loop {
        let mut head = [0; 9];
        client.read_exact(&mut head).await?;
        let mut payload = vec![0; u32::from_be_bytes([0, head[0], head[1], head[2]]) as usize];
        client.read_exact(&mut payload).await?;
        if head[3] == HEADERS {
            mend(&mut payload);
        }
        head[..3].copy_from_slice(&(payload.len() as u32).to_be_bytes()[1..]);
        server.write_all(&[&head[..], &payload].concat()).await?;
    }
}

/// Knows as much of HPACK as Go's gRPC uses ahead of the authority: indexed headers, and short values of indexed names.
fn mend(headers: &mut Vec<u8>) {
    let mut at = 0;
    while let Some(&[kind, length]) = headers.get(at..at + 2) {
        let end = at + 2 + usize::from(length & 0x7f);
        match kind {
            AUTHORITY => return drop(headers.splice(at + 1..end, *b"\x09localhost")),
            0x42..=0x7e => at = end,
            0x80.. => at += 1,
            _ => return,
        }
    }
}

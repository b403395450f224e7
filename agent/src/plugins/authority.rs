//! Go's clients often give the socket's path as the `:authority` of their requests. That is no host name, so hyper would
//! refuse them. This takes the header out of a stream of HTTP/2 frames.

use anyhow::{Context, Result, ensure};
use loona_hpack::{Decoder, Encoder};
use tokio::io::{self, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

const PREFACE_BYTES: u64 = 24;
/// The most that a frame may hold unless the server allows more, and here also all the headers of a request.
const MOST_BYTES: usize = 16 << 10;
const TABLE_BYTES: usize = 4096;

const HEADERS: u8 = 0x1;
const CONTINUATION: u8 = 0x9;
const END_STREAM: u8 = 0x1;
const END_HEADERS: u8 = 0x4;
const PADDED: u8 = 0x8;
const PRIORITY: u8 = 0x20;
const PRIORITY_BYTES: usize = 5;

struct Frame {
    kind: u8,
    flags: u8,
    stream: u32,
    payload: Vec<u8>,
}

/// Passes on all else as it is, until the client hangs up or breaks the protocol.
pub async fn drop_from(mut client: impl AsyncRead + Unpin, mut server: impl AsyncWrite + Unpin) -> Result<()> {
    io::copy(&mut (&mut client).take(PREFACE_BYTES), &mut server).await?;
    // Later headers refer to earlier ones, so each block is decoded and encoded anew.
    let (mut decoder, mut encoder) = (Decoder::new(), Encoder::new());
    decoder.set_max_allowed_table_size(TABLE_BYTES);
    loop {
        let mut frame = Frame::read(&mut client).await?;
        if frame.kind == HEADERS {
            let headers = decoder.decode(&header_block(&frame, &mut client).await?)?;
            let kept = headers.iter().filter(|(name, _)| name != b":authority");
            frame.payload = encoder.encode(kept.map(|(name, value)| (&name[..], &value[..])));
            frame.flags = frame.flags & END_STREAM | END_HEADERS;
        }
        server.write_all(&frame.to_bytes()?).await?;
    }
}

/// What `first` and the frames that continue it hold, without padding and priority.
async fn header_block(first: &Frame, client: &mut (impl AsyncRead + Unpin)) -> Result<Vec<u8>> {
    let is_padded = first.flags & PADDED != 0;
    let padding = first.payload.first().filter(|_| is_padded).map_or(0, |&bytes| bytes.into());
    let start = usize::from(is_padded) + if first.flags & PRIORITY == 0 { 0 } else { PRIORITY_BYTES };
    let fragment = first.payload.len().checked_sub(padding).and_then(|end| first.payload.get(start..end));
    let (mut block, mut flags) = (fragment.context("a HEADERS frame is too short")?.to_vec(), first.flags);
    while flags & END_HEADERS == 0 {
        let next = Frame::read(client).await?;
        ensure!(next.kind == CONTINUATION && next.stream == first.stream, "a block of headers is interrupted");
        ensure!(block.len() + next.payload.len() <= MOST_BYTES, "a block of headers is too long");
        flags = next.flags;
        block.extend(next.payload);
    }
    Ok(block)
}

impl Frame {
    async fn read(client: &mut (impl AsyncRead + Unpin)) -> Result<Self> {
        let mut head = [0; 9];
        client.read_exact(&mut head).await?;
        let [high, middle, low, kind, flags, stream @ ..] = head;
        let length = u32::from_be_bytes([0, high, middle, low]) as usize;
        ensure!(length <= MOST_BYTES, "a frame is too long");
        let mut payload = vec![0; length];
        client.read_exact(&mut payload).await?;
        Ok(Self { kind, flags, stream: u32::from_be_bytes(stream), payload })
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        ensure!(self.payload.len() <= MOST_BYTES, "a block of headers is too long");
        let [_, high, middle, low] = u32::try_from(self.payload.len())?.to_be_bytes();
        Ok([&[high, middle, low, self.kind, self.flags][..], &self.stream.to_be_bytes(), &self.payload].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn it_is_dropped_however_the_headers_are_framed_and_when_a_later_request_only_refers_to_it() {
        let headers: [(&[u8], &[u8]); 3] = [(b":path", b"/a/B"), (b":authority", b"/run/a.sock"), (b"te", b"trailers")];
        let mut encoder = Encoder::new();
        let (first, second) = (encoder.encode(headers), encoder.encode(headers));
        let (start, rest) = first.split_at(3);
        let frames = [
            (HEADERS, PADDED | PRIORITY, 1, [&[2, 0, 0, 0, 0, 9], start, &[0, 0]].concat()),
            (CONTINUATION, END_HEADERS, 1, rest.into()),
            (0, END_STREAM, 1, b"data".into()),
            (HEADERS, END_HEADERS | END_STREAM, 3, second),
        ];
        let frames =
            frames.map(|(kind, flags, stream, payload)| Frame { kind, flags, stream, payload }.to_bytes().unwrap());
        let mut passed = Vec::new();
        drop_from(&[vec![b'P'; 24], frames.concat()].concat()[..], &mut passed).await.unwrap_err();

        let (mut passed, mut decoder) = (&passed[24..], Decoder::new());
        for expected in [(HEADERS, END_HEADERS, 1), (0, END_STREAM, 1), (HEADERS, END_HEADERS | END_STREAM, 3)] {
            let Frame { kind, flags, stream, payload } = Frame::read(&mut passed).await.unwrap();
            assert_eq!((kind, flags, stream), expected);
            match kind {
                HEADERS => assert_eq!(
                    decoder.decode(&payload).unwrap(),
                    [headers[0], headers[2]].map(|(a, b)| (a.into(), b.into()))
                ),
                _ => assert_eq!(payload, b"data"),
            }
        }
    }
}

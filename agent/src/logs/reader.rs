//! Reads a log file that may still be growing, in bounded memory.

use std::io::{self, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt};

use super::record::{Record, Stream};
use super::rotation;

const BLOCK: usize = 64 << 10;

#[derive(Debug, Clone, Copy, Default)]
pub struct Selection {
    pub tail_lines: Option<u64>,
    pub since: Option<Timestamp>,
    pub limit_bytes: Option<usize>,
    pub timestamps: bool,
    /// `None` for both.
    pub stream: Option<Stream>,
}

pub struct Reader {
    path: PathBuf,
    file: File,
    /// Where to go on at the end of `file`.
    successor: Option<File>,
    selection: Selection,
    /// What has been read of a record whose end has not been written yet.
    unfinished: Vec<u8>,
    within_line: bool,
}

impl Reader {
    pub async fn open(path: impl AsRef<Path>, selection: Selection) -> io::Result<Self> {
        let path = path.as_ref().to_owned();
        let mut file = rotation::open_latest(&path).await?;
        if let Some(lines) = selection.tail_lines {
            let start = start_of_tail(&mut file, lines).await?;
            file.seek(SeekFrom::Start(start)).await?;
        }
        Ok(Self { path, file, successor: None, selection, unfinished: Vec::new(), within_line: false })
    }

    pub fn reached_limit(&self) -> bool {
        self.selection.limit_bytes == Some(0)
    }

    /// Whether the log has been rotated. If so, reading goes on in the newer file after the rest of this one.
    pub(super) async fn notice_rotation(&mut self) -> io::Result<bool> {
        self.successor = rotation::open_successor(&self.path, &self.file).await?;
        Ok(self.successor.is_some())
    }

    /// The next piece of output, or `None` when there is no more for now.
    pub async fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut output = Vec::new();
        while output.is_empty() {
            self.unfinished.reserve(BLOCK);
            if self.reached_limit() {
                return Ok(None);
            }
            if self.file.read_buf(&mut self.unfinished).await? == 0 {
                let Some(successor) = self.successor.take() else { return Ok(None) };
                self.file = successor;
                self.unfinished.clear();
            }
            let whole = self.unfinished.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            for record in self.unfinished[..whole].split_inclusive(|&byte| byte == b'\n').filter_map(Record::parse) {
                let Selection { since, stream, .. } = self.selection;
                if since.is_some_and(|since| record.time < since) || stream.is_some_and(|only| record.stream != only) {
                    continue;
                }
                if self.selection.timestamps && !self.within_line {
                    write!(output, "{:.9} ", record.time)?;
                }
                output.extend(record.text);
                self.within_line = !record.text.ends_with(b"\n");
            }
            self.unfinished.drain(..whole);
        }
        if let Some(left) = &mut self.selection.limit_bytes {
            output.truncate(*left);
            *left -= output.len();
        }
        Ok(Some(output))
    }
}

/// The offset of the last `lines` whole records.
async fn start_of_tail(file: &mut File, lines: u64) -> io::Result<u64> {
    let (mut end, mut newlines) = (file.metadata().await?.len(), 0);
    while end > 0 {
        let start = end.saturating_sub(BLOCK as u64);
        let mut block = vec![0; (end - start) as usize];
        file.seek(SeekFrom::Start(start)).await?;
        file.read_exact(&mut block).await?;
        for (index, _) in block.iter().enumerate().rev().filter(|(_, byte)| **byte == b'\n') {
            if newlines == lines {
                return Ok(start + index as u64 + 1);
            }
            newlines += 1;
        }
        end = start;
    }
    Ok(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "2026-01-01T00:00:01Z stdout F one\n\
                       2026-01-01T00:00:02.5Z stderr P t\n\
                       2026-01-01T00:00:03Z stderr F wo\n\
                       2026-01-01T00:00:04Z stdout F \n\
                       2026-01-01T00:00:05Z stdout F fi";

    async fn drain(reader: &mut Reader) -> String {
        let mut output = Vec::new();
        while let Some(piece) = reader.next().await.unwrap() {
            output.extend(piece);
        }
        String::from_utf8(output).unwrap()
    }

    #[tokio::test]
    async fn each_option_selects_its_part() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, LOG).unwrap();
        let all = Selection::default();
        let since = "2026-01-01T00:00:02Z".parse().ok();
        let cases = [
            (all, "one\ntwo\n\n"),
            (Selection { tail_lines: Some(0), ..all }, ""),
            (Selection { tail_lines: Some(3), ..all }, "two\n\n"),
            (Selection { tail_lines: Some(9), ..all }, "one\ntwo\n\n"),
            (Selection { stream: Some(Stream::Stdout), ..all }, "one\n\n"),
            (Selection { stream: Some(Stream::Stderr), ..all }, "two\n"),
            (Selection { limit_bytes: Some(5), ..all }, "one\nt"),
            (
                Selection { since, timestamps: true, ..all },
                "2026-01-01T00:00:02.500000000Z two\n2026-01-01T00:00:04.000000000Z \n",
            ),
        ];
        for (selection, expected) in cases {
            assert_eq!(drain(&mut Reader::open(&file, selection).await.unwrap()).await, expected, "{selection:?}");
        }
    }

    #[tokio::test]
    async fn a_half_written_record_comes_once_it_is_whole() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(LOG.as_bytes()).unwrap();
        let mut reader = Reader::open(&file, Selection::default()).await.unwrap();
        drain(&mut reader).await;
        file.write_all(b"ve\n").unwrap();
        assert_eq!(drain(&mut reader).await, "five\n");
    }

    #[tokio::test]
    async fn no_line_is_lost_or_repeated_across_rotations() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |suffix: &str| scratch.path().join(format!("0.log{suffix}"));
        let append = |suffix: &str, text: &str| {
            let mut file = std::fs::File::options().create(true).append(true).open(at(suffix)).unwrap();
            writeln!(file, "2026-01-01T00:00:01Z stdout F {text}").unwrap();
        };
        let rotate = |suffix: &str| std::fs::rename(at(""), at(suffix)).unwrap();
        append(".20260101-000000", "earlier");
        append(".20260101-000005.gz", "compressed");
        append("", "a");
        rotate(".20260101-000001");

        let mut reader = Reader::open(at(""), Selection::default()).await.unwrap();
        assert_eq!(drain(&mut reader).await, "a\n");
        assert!(!reader.notice_rotation().await.unwrap(), "the runtime has not reopened it yet");

        append("", "c");
        rotate(".20260101-000002");
        append("", "d");
        assert!(reader.notice_rotation().await.unwrap());
        append(".20260101-000001", "b");
        assert_eq!(drain(&mut reader).await, "b\nc\n");

        for rotated in [".20260101-000000", ".20260101-000001", ".20260101-000002"] {
            std::fs::remove_file(at(rotated)).unwrap();
        }
        assert!(reader.notice_rotation().await.unwrap());
        assert_eq!(drain(&mut reader).await, "d\n");
        assert!(!reader.notice_rotation().await.unwrap());
    }
}

//! Reading a snapshot, from a file or a pipe. It takes long, so it is done aside, where a signal need not wait for it.

use std::fs::File;
use std::io::{self, IsTerminal, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nodectl_cluster::fault::Fault;
use nodectl_host::durable::PRIVATE;
use tokio::task::spawn_blocking;

use crate::etcd::archive::{self, Contents};
use crate::etcd::{STANDARD_STREAM, scratch_file};

/// Where etcd's data is to be had, once the snapshot has been checked.
pub enum Source {
    Snapshot(File),
    /// A pipe can be read only once.
    Copy(File),
}

impl Source {
    /// Checks all of it.
    pub async fn open(path: &Path) -> Result<(Self, Contents)> {
        let given = path.to_owned();
        let place = if path == STANDARD_STREAM { "standard input".into() } else { path.display().to_string() };
        let placed = |error: anyhow::Error| error.downcast::<Fault>().map(|fault| fault.at(place).into());
        spawn_blocking(move || Self::read(&given)).await?.map_err(|error| placed(error).unwrap_or_else(|other| other))
    }

    fn read(path: &Path) -> Result<(Self, Contents)> {
        let is_input = path == STANDARD_STREAM;
        let file = if is_input { io::stdin().as_fd().try_clone_to_owned().map(File::from) } else { File::open(path) };
        let file = file.with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            !file.is_terminal(),
            Fault::new("a snapshot cannot come from a terminal").help("name its file, or pipe it in")
        );
        if !is_input && !file.metadata()?.file_type().is_fifo() {
            let contents = archive::read(&file, io::sink())?;
            return Ok((Self::Snapshot(file), contents));
        }
        let copy = scratch_file()?;
        // To its very end, so that nothing in it can be taken for the operator's answer.
        let contents = archive::read_to_end(&file, &copy)?;
        Ok((Self::Copy(copy), contents))
    }

    /// Writes etcd's own snapshot to `path`.
    pub async fn extract(&self, path: PathBuf) -> Result<()> {
        let (Self::Snapshot(file) | Self::Copy(file)) = self;
        let (mut file, is_copy) = (file.try_clone()?, matches!(self, Self::Copy(_)));
        let cannot = format!("cannot write {}", path.display());
        let mut target =
            File::options().write(true).create_new(true).mode(PRIVATE).open(path).context(cannot.clone())?;
        let extract = move || {
            file.rewind()?;
            if is_copy {
                io::copy(&mut file, &mut target)?;
                return Ok(file.set_len(0)?);
            }
            archive::read(file, target).map(drop)
        };
        spawn_blocking(extract).await?.context(cannot)
    }
}

//! Where a snapshot goes: to a file, which gets its name when it is whole, or down a pipe.

use std::fs::{File, Permissions};
use std::io::{self, IsTerminal, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use nodectl_cluster::fault::Fault;
use nodectl_host::durable::{self, Draft, PRIVATE};
use tokio::task::spawn_blocking;

use super::{STANDARD_STREAM, scratch_file};

pub enum Destination {
    File(Draft),
    /// Nothing is sent until all of it has been checked.
    Stream {
        draft: File,
        to: File,
    },
}

impl Destination {
    pub async fn open(path: &Path) -> Result<Self> {
        let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let (found, behind_output) = (path.metadata().ok(), output.metadata()?);
        // As /dev/stdout does. To replace that link would break it for every program.
        let leads_to_output = path.is_symlink()
            && found.as_ref().is_some_and(|it| (it.dev(), it.ino()) == (behind_output.dev(), behind_output.ino()));
        let to = match found.map(|found| found.file_type()) {
            _ if path == STANDARD_STREAM || leads_to_output => output,
            Some(kind) if kind.is_fifo() || kind.is_char_device() => {
                let opened = tokio::fs::File::options().write(true).open(path).await;
                opened.with_context(|| format!("cannot write {}", path.display()))?.into_std().await
            }
            Some(kind) if kind.is_dir() => bail!("{} is a directory: name a file in it", path.display()),
            Some(kind) if !kind.is_file() => bail!("{} is not a file or a pipe", path.display()),
            _ => {
                durable::remove_drafts(&std::path::absolute(path)?.with_file_name(""))?;
                return Draft::new(path).map(Self::File);
            }
        };
        let shown = Fault::new("a snapshot holds the cluster's keys, and is not written to a terminal");
        ensure!(!to.is_terminal(), shown.help("name a file, or redirect the output"));
        Ok(Self::Stream { draft: scratch_file()?, to })
    }

    pub fn draft(&self) -> &File {
        match self {
            Self::File(draft) => draft.file(),
            Self::Stream { draft, .. } => draft,
        }
    }

    pub async fn deliver(self) -> Result<()> {
        let (mut draft, mut to) = match self {
            Self::File(draft) => return draft.commit(PRIVATE),
            Self::Stream { draft, to } => (draft, to),
        };
        // Aside, as a reader may stall.
        let send = move || {
            let is_file = to.metadata()?.is_file();
            if is_file {
                // The shell has made it readable by all. Some file systems have no modes.
                to.set_permissions(Permissions::from_mode(PRIVATE)).ok();
            }
            draft.rewind()?;
            io::copy(&mut draft, &mut to)?;
            if is_file { to.sync_all() } else { Ok(()) }
        };
        spawn_blocking(send).await?.context("cannot send the snapshot")
    }
}

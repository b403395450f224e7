//! hostPath volumes: a path of the node, checked or made as its type says.

use std::fs::{self, DirBuilder, FileType, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, OpenOptionsExt};

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::HostPathVolumeSource;

/// The path may be on a network mount that hangs, which must not hold up the agent.
pub async fn prepare(source: &HostPathVolumeSource) -> Result<()> {
    let source = source.clone();
    tokio::task::spawn_blocking(move || check_or_make(&source)).await?
}

fn check_or_make(HostPathVolumeSource { path, type_ }: &HostPathVolumeSource) -> Result<()> {
    let kind = type_.as_deref().unwrap_or_default();
    let (noun, fits): (_, fn(&FileType) -> bool) = match kind {
        "" => return Ok(()),
        "Directory" | "DirectoryOrCreate" => ("directory", FileType::is_dir),
        "File" | "FileOrCreate" => ("file", FileType::is_file),
        "Socket" => ("socket file", FileType::is_socket),
        "CharDevice" => ("character device", FileType::is_char_device),
        "BlockDevice" => ("block device", FileType::is_block_device),
        other => bail!("{other:?} is not a hostPath type"),
    };
    if fs::metadata(path).is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        let made = match kind {
            "DirectoryOrCreate" => DirBuilder::new().recursive(true).mode(0o755).create(path),
            "FileOrCreate" => OpenOptions::new().append(true).create(true).mode(0o644).open(path).map(drop),
            _ => Ok(()),
        };
        made.with_context(|| format!("cannot make {path}"))?;
    }
    ensure!(
        fs::metadata(path).is_ok_and(|found| fits(&found.file_type())),
        "hostPath type check failed: {path} is not a {noun}"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_checked_and_only_some_create() {
        let scratch = tempfile::tempdir().unwrap();
        let steps = [
            ("a/b", "", true),
            ("a/b", "Directory", false),
            ("a/f", "FileOrCreate", false),
            ("a/b", "DirectoryOrCreate", true),
            ("a/f", "FileOrCreate", true),
            ("a/f", "DirectoryOrCreate", false),
            ("a/f", "Socket", false),
        ];
        for (path, kind, works) in steps {
            let source = HostPathVolumeSource {
                path: scratch.path().join(path).display().to_string(),
                type_: Some(kind.into()),
            };
            assert_eq!(check_or_make(&source).is_ok(), works, "{path} {kind}");
        }
    }
}

//! The files that rotation leaves beside a log: the newest as it was, the older ones compressed.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use nodectl_host::durable;
use nodectl_host::files::names_in;

const COMPRESSED: &str = "gz";
const UNFINISHED: &str = "tmp";

pub fn remove_rotated(log: &Path) -> Result<()> {
    trim(log, 0)
}

/// Leaves the newest `most`, and nothing of a compression that was cut short.
pub fn trim(log: &Path, most: usize) -> Result<()> {
    let is_remnant = |file: &PathBuf| is(file, UNFINISHED) || file.with_added_extension(COMPRESSED).exists();
    let (remnants, whole): (Vec<_>, Vec<_>) = rotated(log)?.into_iter().partition(is_remnant);
    remnants.iter().chain(whole.iter().rev().skip(most)).try_for_each(|file| durable::remove(file).map(drop))
}

/// A log shipper may not have finished the newest.
pub fn compress_older(log: &Path) -> Result<()> {
    for file in rotated(log)?.iter().rev().skip(1).filter(|file| !is(file, COMPRESSED)) {
        let draft = file.with_added_extension(UNFINISHED);
        if let Err(error) = compress(file, &draft) {
            durable::remove(draft)?;
            return Err(error).with_context(|| format!("cannot compress {}", file.display()));
        }
    }
    Ok(())
}

fn compress(file: &Path, draft: &Path) -> io::Result<()> {
    let mut plain = File::open(file)?;
    let output = File::options().write(true).create_new(true).mode(plain.metadata()?.mode()).open(draft)?;
    let mut encoder = GzEncoder::new(output, Compression::fast());
    io::copy(&mut plain, &mut encoder)?;
    encoder.finish()?.sync_all()?;
    fs::rename(draft, file.with_added_extension(COMPRESSED))?;
    fs::remove_file(file)
}

/// Oldest first.
fn rotated(log: &Path) -> Result<Vec<PathBuf>> {
    let prefix = format!("{}.", log.file_name().unwrap_or_default().display());
    let names = names_in(&log.with_file_name(""))?;
    Ok(names.iter().filter(|name| name.starts_with(&prefix)).map(|name| log.with_file_name(name)).collect())
}

fn is(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own == extension)
}

#[cfg(test)]
mod tests {
    use flate2::read::GzDecoder;

    use super::*;

    #[test]
    fn the_newest_stay_and_all_but_one_are_compressed() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().join(name);
        let left = || names_in(scratch.path()).unwrap().join(" ");
        for name in "1.log 1.log.1.gz 1.log.2 1.log.2.gz 1.log.3 1.log.3.tmp 1.log.4 11.log.1".split(' ') {
            fs::write(at(name), name).unwrap();
        }
        trim(&at("1.log"), 3).unwrap();
        compress_older(&at("1.log")).unwrap();
        assert_eq!(left(), "1.log 1.log.2.gz 1.log.3.gz 1.log.4 11.log.1");
        assert_eq!(io::read_to_string(GzDecoder::new(File::open(at("1.log.3.gz")).unwrap())).unwrap(), "1.log.3");
        remove_rotated(&at("1.log")).unwrap();
        assert_eq!(left(), "1.log 11.log.1");
        remove_rotated(&at("absent/1.log")).unwrap();
    }
}

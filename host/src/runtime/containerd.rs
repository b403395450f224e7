//! containerd's configuration, for what CRI no longer tells from version 2 on.
//!
//! containerd itself is asked to print it, since only it knows its defaults, its imports and its older formats.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::net::UnixStream;
use tokio::process::Command;
use tokio::time::timeout;

use crate::programs;

const DUMP_LIMIT: Duration = Duration::from_secs(10);

/// What `containerd config dump` prints: a table's name or one whole setting a line.
pub(super) struct Configuration(String);

impl Configuration {
    /// That of the containerd which listens at `socket`; or, where that cannot be seen, of the installed one.
    pub async fn of(socket: &str) -> Option<Self> {
        let (program, file) = match listener(socket).await {
            Some(process) => (process.join("exe"), file_of(&process)),
            None => (programs::find("containerd")?, None),
        };
        let mut command = Command::new(program);
        command.arg0("containerd").args(file.iter().flat_map(|file| ["--config".as_ref(), file.as_os_str()]));
        command.args(["config", "dump"]).stdin(Stdio::null()).kill_on_drop(true);
        let dump = timeout(DUMP_LIMIT, command.output()).await.ok()?.ok().filter(|dump| dump.status.success())?;
        Some(Self(String::from_utf8_lossy(&dump.stdout).into_owned()))
    }

    pub fn sandbox_image(&self) -> Option<String> {
        self.text("io.containerd.cri.v1.images.pinned_images", "sandbox")
            .or_else(|| self.text("io.containerd.grpc.v1.cri", "sandbox_image"))
    }

    pub fn snapshotter(&self) -> Option<String> {
        self.text("io.containerd.cri.v1.images", "snapshotter")
    }

    fn text(&self, plugin_table: &str, key: &str) -> Option<String> {
        let (lines, heading) = (self.0.lines().map(str::trim), format!("[plugins.{plugin_table}]"));
        let table = lines.skip_while(|line| line.replace(['"', '\''], "") != heading).skip(1);
        let mut settings = table.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once(" = "));
        let (_, value) = settings.find(|&(name, _)| name == key)?;
        Some(value.trim_matches(['"', '\'']).to_owned()).filter(|value| !value.is_empty())
    }
}

/// The directory in `/proc` of root's containerd behind `socket`.
async fn listener(socket: &str) -> Option<PathBuf> {
    let peer = UnixStream::connect(socket).await.ok()?.peer_cred().ok().filter(|peer| peer.uid() == 0)?;
    let process = Path::new("/proc").join(peer.pid()?.to_string());
    (fs::read_to_string(process.join("comm")).ok()? == "containerd\n").then_some(process)
}

/// The configuration file that a containerd was started with, unless that is the default.
fn file_of(process: &Path) -> Option<PathBuf> {
    Some(process.join("cwd").join(config_argument(&fs::read(process.join("cmdline")).ok()?)?))
}

fn config_argument(command_line: &[u8]) -> Option<OsString> {
    let mut words = command_line.split(|&byte| byte == 0).flat_map(|word| match word {
        [b'-', ..] => word.splitn(2, |&byte| byte == b'=').collect(),
        _ => vec![word],
    });
    words.find(|word| matches!(*word, b"-c" | b"--c" | b"-config" | b"--config"))?;
    Some(OsString::from_vec(words.next()?.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sandbox_image_is_found_in_either_format() {
        let old = "[plugins.\"io.containerd.grpc.v1.cri\"]\n  sandbox_image = \"old/pause:1\"\n";
        let new = "[plugins.'io.containerd.cri.v1.images']\n  snapshotter = 'zfs'\n\n\
                   [plugins.'io.containerd.cri.v1.images'.pinned_images]\n  sandbox = 'new/pause:1'\n";
        let of = |dump: &str| Configuration(dump.into()).sandbox_image();
        assert_eq!(of(old).unwrap(), "old/pause:1");
        // containerd 2 passes over the old setting in a new file, though it prints it.
        assert_eq!(of(&format!("{old}{new}")).unwrap(), "new/pause:1");
        assert_eq!(of("[plugins.'io.containerd.grpc.v1.cri']\n[plugins.other]\n  sandbox_image = 'a'\n"), None);
        assert_eq!(Configuration(new.into()).snapshotter().unwrap(), "zfs");
    }

    #[test]
    fn the_file_is_named_in_any_of_the_flags_forms() {
        let of = |line: &str| config_argument(line.replace(' ', "\0").as_bytes());
        for line in ["containerd -c /a=b.toml ", "containerd --log-level=info --config=/a=b.toml --root /x "] {
            assert_eq!(of(line).unwrap(), "/a=b.toml");
        }
        assert_eq!(of("containerd --root /config "), None);
    }
}

//! A scratch directory that stands for a host's root.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::pki::Certificate;
use tempfile::TempDir;

const NODECTL: &str = env!("CARGO_BIN_EXE_nodectl");
pub const CONFIGURATION: &str = include_str!("../../testdata/configurations/cluster.yaml");

pub struct Root {
    directory: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Root {
    /// With [`CONFIGURATION`] in `cluster.yaml`, which lies beside the root.
    pub fn new() -> Self {
        Self::with(CONFIGURATION)
    }

    pub fn with(configuration: impl AsRef<[u8]>) -> Self {
        let root = Self { directory: TempDir::new().expect("a scratch directory") };
        root.put("cluster.yaml", configuration);
        root
    }

    /// With every file of a control plane.
    pub fn control_plane() -> Self {
        let root = Self::new();
        root.write_files().success();
        root
    }

    pub fn write_files(&self) -> Outcome {
        let skipped = "preflight,kubelet-start,wait-control-plane,upload-config,upload-certs,mark-control-plane,\
                       bootstrap-token,kubelet-finalize,addon,show-join-command";
        self.run(&format!("init --config cluster.yaml --skip-phases {skipped}"))
    }

    /// Runs nodectl with these words, in the directory that holds `cluster.yaml`.
    pub fn run(&self, words: &str) -> Outcome {
        self.run_with(&[], words)
    }

    pub fn run_with(&self, variables: &[(&str, &str)], words: &str) -> Outcome {
        Outcome::of(self.start(variables, words))
    }

    /// Its standard input stays open until [`Outcome::of`].
    pub fn start(&self, variables: &[(&str, &str)], words: &str) -> Child {
        self.spawn(&mut Command::new(NODECTL), variables, words)
    }

    pub fn start_under_nohup(&self, words: &str) -> Child {
        self.spawn(Command::new("nohup").arg(NODECTL), &[], words)
    }

    fn spawn(&self, command: &mut Command, variables: &[(&str, &str)], words: &str) -> Child {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
            .env_clear()
            .env("NODECTL_OFFLINE", "1")
            .envs(variables.iter().copied())
            .current_dir(self.directory.path());
        command.arg("--rootfs").arg(self.path("")).args(words.split_whitespace()).spawn().expect("nodectl runs")
    }

    /// Writes a file of the operator's, beside the root.
    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.directory.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent"))
            .and_then(|()| fs::write(path, content))
            .expect("a writable file");
    }

    pub fn path(&self, host_path: &str) -> PathBuf {
        self.directory.path().join("root").join(host_path.trim_start_matches('/'))
    }

    /// A path below `/etc/kubernetes`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.path("/etc/kubernetes").join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.file(name)).expect(name)
    }

    pub fn certificate(&self, name: &str) -> Certificate {
        Certificate::from_pem(self.read(name)).expect(name)
    }

    pub fn kubeconfig(&self, name: &str) -> Kubeconfig {
        Kubeconfig::parse(self.read(name).as_bytes()).expect(name)
    }

    /// Every file in the root, with its content.
    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn visit(path: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
            match fs::read_dir(path) {
                Ok(entries) => entries.flatten().for_each(|entry| visit(&entry.path(), found)),
                Err(_) => found.extend(fs::read(path).map(|content| (path.into(), content))),
            }
        }
        let mut found = BTreeMap::new();
        visit(&self.path(""), &mut found);
        found
    }
}

impl Outcome {
    pub fn of(nodectl: Child) -> Self {
        let output = nodectl.wait_with_output().expect("nodectl ends");
        let text = |bytes| String::from_utf8(bytes).expect("nodectl prints text");
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn interruption(self) -> Self {
        assert_eq!(self.code, Some(130), "{self:#?}");
        self.says(&["interrupted"])
    }

    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self
    }

    /// Asserts exit code 1, and that standard error has all these words.
    #[track_caller]
    pub fn refusal(self, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(1), "{self:#?}");
        self.says(words)
    }

    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in:\n{}", self.stderr);
        }
        self
    }
}

//! What goes into each image that is built from programs, and how it is run.

use std::path::{Path, PathBuf};

use anyhow::Result;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_host::files::names_in;
use serde_json::{Value, json};

use super::Binaries;
use super::layer::{LIBRARIES, Layer, PROGRAMS};
use super::program::Program;
use crate::runner::Step;

/// Where iptables finds its matches and targets, which it loads while it runs.
const EXTENSIONS: &str = "/usr/local/lib/xtables";
/// The other names under which the one iptables program works.
const IPTABLES_NAMES: [&str; 5] =
    ["iptables-save", "iptables-restore", "ip6tables", "ip6tables-save", "ip6tables-restore"];
/// As pause does, this holds a pod's namespaces, reaps its orphans, and ends when it is told to.
const PAUSE_SCRIPT: &str = "trap 'exit 0' TERM INT; while :; do sleep 86400 & wait; done";

#[derive(Clone)]
pub struct Recipe {
    pub layer: Layer,
    /// The `config` of the image's configuration.
    pub run: Value,
}

impl Recipe {
    fn new(layer: Layer, entrypoint: &[&str]) -> Self {
        let environment = [
            format!("PATH={PROGRAMS}"),
            format!("LD_LIBRARY_PATH={LIBRARIES}"),
            format!("XTABLES_LIBDIR={EXTENSIONS}"),
        ];
        Self { layer, run: json!({"Entrypoint": entrypoint, "Env": environment}) }
    }
}

impl Binaries {
    /// The image of one of the release's programs.
    pub(super) async fn recipe(&self, program: &Program, step: &Step) -> Result<Recipe> {
        let mut layer = Layer::default();
        layer.add_program(program).await?;
        match program.name {
            "etcd" => {
                for tool in ["etcdctl", "etcdutl"] {
                    match self.in_directory(tool) {
                        Some(path) => drop(layer.add_program(&self.inspect(tool, path)?).await?),
                        None => step.notice(format!("etcd's image has no {tool}, as {} lacks it", self.shown())),
                    }
                }
            }
            "kube-proxy" => self.add_packet_filter_tools(&mut layer, step).await?,
            // For an upstream server that is asked over TLS.
            "coredns" => add_if_present(&mut layer, "/etc/ssl/certs/ca-certificates.crt"),
            _ => {}
        }
        Ok(Recipe::new(layer, &[&format!("{PROGRAMS}/{}", program.name)]))
    }

    /// Kubernetes releases pause only as an image, so a shell stands in where the directory has none.
    pub(super) async fn pause_recipe(&self, step: &Step) -> Result<Recipe> {
        let (names, entrypoint): (&[_], &[_]) = match self.in_directory("pause") {
            Some(_) => (&["pause"], &["pause"]),
            None => (&["sh", "sleep"], &["sh", "-c", PAUSE_SCRIPT]),
        };
        let mut layer = Layer::default();
        for helper in self.helpers("the sandbox image", names, step)? {
            layer.add_program(&helper).await?;
        }
        let mut recipe = Recipe::new(layer, entrypoint);
        recipe.run["User"] = "65535:65535".into();
        Ok(recipe)
    }

    async fn add_packet_filter_tools(&self, layer: &mut Layer, step: &Step) -> Result<()> {
        let mut names = vec!["iptables", "nft", "conntrack"];
        // Only the ipvs mode runs it.
        names.extend(self.find_helper("ipset").map(|_| "ipset"));
        for helper in self.helpers("kube-proxy's image", &names, step)? {
            let libraries = layer.add_program(&helper).await?;
            let xtables = libraries.iter().find(|(name, _)| name.starts_with("libxtables.so"));
            if let Some((_, library)) = xtables.filter(|_| helper.name == "iptables") {
                add_extensions(layer, &self.extensions_of(library)?).await?;
            }
        }
        IPTABLES_NAMES.iter().for_each(|name| layer.add_link(format!("{PROGRAMS}/{name}"), "iptables"));
        // nft looks the names of protocols up there.
        add_if_present(layer, "/etc/protocols");
        Ok(())
    }

    fn extensions_of(&self, libxtables: &Path) -> Result<PathBuf, Fault> {
        let places = [self.directory.join("xtables"), libxtables.with_file_name("xtables")];
        places.iter().find(|place| place.is_dir()).cloned().ok_or_else(|| {
            Fault::new(format!("iptables' extensions are not in {}", places[1].display()))
                .help(format!("copy their directory to {}", places[0].display()))
        })
    }

    /// Programs that are no part of the release. The operator is told where each came from.
    fn helpers(&self, image: &str, names: &[&'static str], step: &Step) -> Result<Vec<Program>, Faults> {
        let (mut helpers, mut faults) = (Vec::new(), Faults::default());
        for &name in names {
            let missing = || {
                Fault::new(format!("{image} needs {name}, which is neither in {} nor on this machine", self.shown()))
                    .help("install it, or put it in that directory")
            };
            let path = self.find_helper(name).ok_or_else(missing);
            helpers.extend(faults.keep(path.and_then(|path| self.inspect(name, path))));
        }
        faults.into_result()?;
        for Program { name, path, .. } in &helpers {
            let origin = if self.in_directory(name).is_some() { "" } else { "this machine's " };
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            step.notice(format!("{image} takes {name} from {origin}{}", real.display()));
        }
        Ok(helpers)
    }

    fn find_helper(&self, name: &str) -> Option<PathBuf> {
        self.in_directory(name).or_else(|| nodectl_host::programs::find(name))
    }
}

/// Some extensions are links to others, and must stay so, or iptables would load one twice.
async fn add_extensions(layer: &mut Layer, directory: &Path) -> Result<()> {
    let mut files = Vec::new();
    for name in names_in(directory)?.into_iter().filter(|name| name.ends_with(".so")) {
        let (source, path) = (directory.join(&name), format!("{EXTENSIONS}/{name}"));
        match source.read_link().ok().filter(|target| target.components().count() == 1) {
            Some(sibling) => layer.add_link(path, sibling),
            None => {
                layer.add_file(path, &source, 0o644);
                files.push(source);
            }
        }
    }
    layer.add_libraries_of(&files.iter().map(PathBuf::as_path).collect::<Vec<_>>()).await.map(drop)
}

fn add_if_present(layer: &mut Layer, path: &str) {
    if Path::new(path).is_file() {
        layer.add_file(path, path, 0o644);
    }
}

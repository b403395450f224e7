//! Builds a release's images from its programs, for a site that has no registry.

mod layer;
mod program;
mod recipes;
mod versions;

use std::path::{Path, PathBuf};

use anyhow::Result;
use nodectl_cluster::bundle::oci::{self, Manifest};
use nodectl_cluster::bundle::{Architecture, Reference};
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::images::CONTROL_PLANE;
use nodectl_cluster::releases::Release;
use serde_json::json;

pub(super) use self::program::Program;
use self::recipes::Recipe;
use super::meter::{self, Meter};
use super::own_architecture;
use super::writer::Writer;
use crate::runner::Step;

pub struct Binaries {
    directory: PathBuf,
    architecture: Architecture,
    /// Those of the release that the configuration needs.
    programs: Vec<Program>,
}

/// Images whose files have all been found.
pub struct Planned {
    images: Vec<(Reference, Recipe)>,
    architecture: Architecture,
}

impl Binaries {
    pub fn find(directory: &Path, cluster: &ClusterConfiguration, architecture: Architecture) -> Result<Self> {
        let own = own_architecture()?;
        if architecture != own {
            let fault = Fault::new(format!("--from-binaries cannot build for {architecture} on this {own} machine"));
            let help =
                format!("it runs the programs and takes their libraries, so use a machine that is {architecture}");
            return Err(fault.help(help).into());
        }
        anyhow::ensure!(directory.is_dir(), "--from-binaries: {} is not a directory", directory.display());
        let mut binaries = Self { directory: std::path::absolute(directory)?, architecture, programs: Vec::new() };
        let optional = [
            ("kube-proxy", !cluster.proxy.disabled),
            ("coredns", !cluster.dns.disabled),
            ("etcd", cluster.etcd.local().is_some()),
        ];
        let names = CONTROL_PLANE.into_iter().chain(optional.into_iter().filter(|it| it.1).map(|it| it.0));
        let (mut missing, mut faults) = (Vec::new(), Faults::default());
        for name in names {
            match binaries.in_directory(name) {
                Some(path) => binaries.programs.extend(faults.keep(binaries.inspect(name, path))),
                None => missing.push(name),
            }
        }
        if !missing.is_empty() {
            let help = "put the programs there, from Kubernetes' server release and those of etcd and CoreDNS";
            faults.push(Fault::new(format!("{} lacks {}", binaries.shown(), missing.join(", "))).help(help));
        }
        faults.into_result()?;
        Ok(binaries)
    }

    /// Gives the programs' release, and fills in the tags of etcd and CoreDNS.
    pub async fn settle(&self, cluster: &mut ClusterConfiguration) -> Result<Release, Faults> {
        versions::settle(&self.programs, cluster).await
    }

    /// Each of `names` is that of one of the programs, or else a sandbox image.
    pub async fn plan(&self, names: &[Reference], step: &Step) -> Result<Planned> {
        let (mut images, mut pause) = (Vec::new(), None);
        for name in names {
            if name.digest().is_some() {
                let fault = Fault::new(format!("an image that is built here cannot have the digest of {name}"));
                return Err(fault.help("name it by a tag alone, or take the images from a registry").into());
            }
            let recipe = match (self.programs.iter().find(|program| program.name == name.base_name()), &pause) {
                (Some(program), _) => self.recipe(program, step).await?,
                (None, Some(pause)) => Recipe::clone(pause),
                (None, None) => pause.insert(self.pause_recipe(step).await?).clone(),
            };
            images.push((name.clone(), recipe));
        }
        Ok(Planned { images, architecture: self.architecture })
    }

    fn in_directory(&self, name: &str) -> Option<PathBuf> {
        Some(self.directory.join(name)).filter(|path| path.is_file())
    }

    fn inspect(&self, name: &'static str, path: PathBuf) -> Result<Program, Fault> {
        Program::inspect(name, path, self.architecture)
    }

    fn shown(&self) -> std::path::Display<'_> {
        self.directory.display()
    }
}

impl Planned {
    pub async fn build(&self, writer: &mut Writer, step: &Step) -> Result<()> {
        let Self { images, architecture } = self;
        let mut meter = Meter::new(step, "packing", images.iter().map(|(_, recipe)| recipe.layer.size()).sum());
        for (name, recipe) in images {
            let layer = recipe.layer.write(writer, &mut meter).await?;
            let size = meter::size(layer.size);
            let rootfs = json!({"type": "layers", "diff_ids": [layer.digest]});
            let config = json!({"architecture": architecture, "os": "linux", "config": recipe.run, "rootfs": rootfs});
            let config = writer.document(oci::CONFIG, &serde_json::to_vec(&config)?)?;
            let manifest = writer.document(oci::MANIFEST, &serde_json::to_vec(&Manifest::new(config, vec![layer]))?)?;
            writer.list(name, &manifest);
            step.note(format!("built {name} ({size})"));
        }
        Ok(())
    }
}

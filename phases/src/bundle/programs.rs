//! The container runtime and kubectl in a bundle: putting them in, and installing those that a host lacks.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nodectl_cluster::bundle::oci::Descriptor;
use nodectl_cluster::bundle::{Architecture, HostProgram};
use nodectl_cluster::config::RuntimeSocket;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::paths;
use nodectl_host::durable::{self, Draft, EXECUTABLE, PUBLIC};
use nodectl_host::{cgroups, programs, services};

use super::Bundle;
use super::archive::blob_path;
use super::binaries::Program;
use super::writer::Writer;
use crate::environment::Environment;
use crate::preflight::{Checks, runtime};
use crate::runner::Step;

const MEDIA_TYPE: &str = "application/x-executable";

const CONTAINERD_CONFIG: &str = "/etc/containerd/config.toml";
/// Version 2 of the cgroups must have one manager. containerd's own default is to go behind systemd's back.
const WITH_SYSTEMD_CGROUPS: &str = r#"version = 2

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = { SystemdCgroup = true }
"#;

/// The programs that are to go into a bundle.
pub struct Found(Vec<(HostProgram, Program)>);

impl Found {
    /// Each comes from `directory` if that has it, or else from this machine.
    pub fn gather(directory: Option<&Path>, architecture: Architecture, step: &Step) -> Result<Self, Faults> {
        let mut faults = Faults::default();
        faults.extend(
            directory.filter(|it| !it.is_dir()).map(|it| Fault::new(format!("{} is no directory", it.display()))),
        );
        faults.clone().into_result()?;
        let find = |wanted: HostProgram| {
            let name = wanted.name();
            let given = directory.map(|directory| directory.join(name)).filter(|path| path.exists());
            let path = given.or_else(|| programs::find(name)).ok_or_else(|| {
                Fault::new(format!("there is no {name} for the bundle"))
                    .help("put it in a directory with the other programs, and pass --with-runtime=DIR")
            })?;
            let program = Program::inspect(name, path, architecture)?;
            let linked = if program.loader.is_some() { ", and needs its libraries on each node" } else { "" };
            step.notice(format!("{name} comes from {}{linked}", program.path.display()));
            Ok((wanted, program))
        };
        let found = HostProgram::ALL.into_iter().filter_map(|wanted| faults.keep(find(wanted))).collect();
        faults.into_result().map(|()| Self(found))
    }

    pub fn write(&self, writer: &mut Writer) -> Result<Vec<(String, Descriptor)>> {
        let write = |(wanted, Program { path, .. }): &(HostProgram, Program)| {
            let mut blob = writer.blob();
            File::open(path)
                .and_then(|mut file| io::copy(&mut file, &mut blob))
                .with_context(|| format!("cannot put {} in the bundle", path.display()))?;
            Ok((wanted.name().into(), blob.finish(MEDIA_TYPE)?))
        };
        self.0.iter().map(write).collect()
    }
}

impl Bundle {
    /// Installs the programs that this host lacks, unless a check has failed. It replaces none.
    pub(crate) async fn equip(
        &self,
        checks: &mut Checks<'_>,
        environment: &Environment,
        socket: &RuntimeSocket,
    ) -> Result<()> {
        let (step, mut wanted) = (checks.step(), Vec::new());
        let has_runtime = runtime::answers(socket) || runtime::has_containerd().await?;
        for program in HostProgram::ALL.into_iter().filter(|program| programs::find(program.name()).is_none()) {
            let is_needed = match program {
                HostProgram::Kubectl => true,
                HostProgram::Ctr => socket.is_containerd(),
                _ => socket.is_containerd() && !has_runtime,
            };
            wanted.extend(self.contents.programs.get(program.name()).filter(|_| is_needed).map(|blob| (program, blob)));
        }
        if wanted.is_empty() || checks.has_failed() {
            return Ok(());
        }
        self.verify(step).await?;
        let names = Vec::from_iter(wanted.iter().map(|(program, _)| program.name())).join(", ");
        let install = async {
            durable::remove_drafts(Path::new(paths::PROGRAMS_DIR))?;
            for (program, blob) in wanted {
                if program == HostProgram::Containerd {
                    configure_containerd(environment)?;
                }
                self.install(program, blob).await?;
            }
            step.notice(format!("{names}: installed in {} from the bundle", paths::PROGRAMS_DIR));
            Ok(())
        };
        environment.act(step, &format!("install {names} from the bundle"), install).await
    }

    /// It gets its name only once it has run here.
    async fn install(&self, program: HostProgram, blob: &Descriptor) -> Result<()> {
        let name = program.name();
        let (trial, path) = (in_programs_dir(&format!(".nodectl-{name}")), in_programs_dir(name));
        let draft = Draft::new(&trial)?;
        for chunk in self.archive.chunks(self.archive.extent(&blob_path(&blob.digest))?) {
            draft.file().write_all(&chunk?).with_context(|| format!("cannot write {}", path.display()))?;
        }
        draft.commit(EXECUTABLE)?;
        if let Err(error) = programs::output(&trial.to_string_lossy(), program.version_arguments(), "").await {
            durable::remove(&trial)?;
            let fault = Fault::new(format!("the bundle's {name} does not run on this host"));
            let help = "install the libraries that it lacks, or make the bundle from statically linked programs";
            return Err(fault.evidence(format!("{error:#}").lines().map(String::from).collect()).help(help).into());
        }
        durable::rename(&trial, &path)
    }
}

fn configure_containerd(environment: &Environment) -> Result<()> {
    if services::is_systemd() && cgroups::is_version_2() && !environment.files.exists(CONTAINERD_CONFIG) {
        environment.files.write(CONTAINERD_CONFIG, WITH_SYSTEMD_CGROUPS, PUBLIC)?;
    }
    Ok(())
}

fn in_programs_dir(name: &str) -> PathBuf {
    Path::new(paths::PROGRAMS_DIR).join(name)
}

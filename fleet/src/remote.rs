//! One host, and the nodectl on it. Every fault from here names the host.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use nodectl_cluster::bundle::Architecture;
use nodectl_cluster::config::SshDestination;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::paths;
use nodectl_phases::runner::Step;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::OnceCell;

use crate::program::Programs;
use crate::protocol::{self, Call, Line};
use crate::ssh::{Connection, Input};

pub struct Remote {
    pub destination: SshDestination,
    pub step: Step,
    socket: PathBuf,
    programs: Rc<Programs>,
    connection: OnceCell<Connection>,
    /// The path of this release's nodectl on the host, once it has one.
    nodectl: RefCell<Option<String>>,
    bundle: OnceCell<String>,
    task: RefCell<Option<String>>,
}

impl Remote {
    pub fn new(destination: SshDestination, socket: PathBuf, programs: Rc<Programs>, step: Step) -> Self {
        let (connection, bundle) = (OnceCell::new(), OnceCell::new());
        Self {
            destination,
            step,
            socket,
            programs,
            connection,
            bundle,
            nodectl: RefCell::default(),
            task: RefCell::default(),
        }
    }

    /// Shows `work` as what this host is doing.
    pub async fn doing<T>(&self, what: &str, work: impl Future<Output = Result<T, Faults>>) -> Result<T, Faults> {
        self.task.replace(Some(what.into()));
        let outcome = self.step.timed(async {
            self.step.note(what);
            work.await
        });
        let outcome = outcome.await;
        self.task.take();
        outcome
    }

    pub fn unfinished(&self) -> Option<Fault> {
        self.task.borrow().as_ref().map(|what| self.named(Fault::new(format!("interrupted at this step: {what}"))))
    }

    pub fn named(&self, fault: Fault) -> Fault {
        fault.about(&self.destination)
    }

    pub async fn architecture(&self) -> Result<Architecture, Faults> {
        let program = self.programs.for_machine(&self.connection().await?.greeting.machine);
        Ok(program.map_err(|fault| self.named(fault))?.architecture())
    }

    /// Whether the nodectl that runs there is the installed one, and not a copy for this run.
    pub fn has_nodectl(&self) -> bool {
        let directory = self.connection.get().map(|connection| &connection.greeting.directory);
        self.nodectl.borrow().as_ref().zip(directory).is_some_and(|(path, directory)| !path.starts_with(directory))
    }

    pub async fn install_nodectl(&self) -> Result<(), Faults> {
        self.call::<()>(&Call::Install).await?;
        self.nodectl.replace(Some(paths::INSTALLED_PROGRAM.into()));
        Ok(())
    }

    /// Copies it once, and gives its path there.
    pub async fn bundle(&self, local: &Path) -> Result<&str, Faults> {
        let copy = async || {
            let upload = self.connection().await?.upload(local, "bundle.tar");
            self.step.during("copying the bundle", upload).await.map_err(|fault| Faults::from(self.named(fault)))
        };
        Ok(self.bundle.get_or_try_init(copy).await?)
    }

    /// Puts files in a directory that lasts for this run, and gives its path.
    pub async fn stage(&self, name: &str, files: &BTreeMap<String, String>) -> Result<String, Faults> {
        let directory = self.connection().await?.path_of(name);
        self.call::<()>(&Call::Stage { directory: directory.clone(), files: files.clone() }).await?;
        Ok(directory)
    }

    pub async fn call<T: DeserializeOwned>(&self, call: &Call) -> Result<T, Faults> {
        self.call_for(&self.step, call).await
    }

    /// The same on behalf of another host, whose line then shows the progress.
    pub async fn call_for<T: DeserializeOwned>(&self, step: &Step, call: &Call) -> Result<T, Faults> {
        let answer = self.exchange(step, &[protocol::COMMAND.into()], &json!(call).to_string(), |_| ()).await?;
        let strange = |error| Fault::new(format!("its nodectl is of another release: {error}"));
        Ok(serde_json::from_str(&answer).map_err(|error| self.named(strange(error)))?)
    }

    /// Runs one of nodectl's commands. Its `documents` may hold secrets, and so are never a file or an argument.
    pub async fn run(&self, arguments: Vec<String>, documents: Option<&str>) -> Result<(), Faults> {
        self.follow(arguments, documents, |_| ()).await
    }

    /// The same, telling of each phase that has succeeded.
    pub async fn follow(
        &self,
        mut arguments: Vec<String>,
        documents: Option<&str>,
        on_phase: impl FnMut(&str),
    ) -> Result<(), Faults> {
        arguments.extend(documents.map(|_| "--config=/dev/stdin".into()));
        self.exchange(&self.step, &arguments, documents.unwrap_or_default(), on_phase).await.map(drop)
    }

    /// The content of a file, if the host has it. This needs no nodectl there.
    pub async fn read(&self, path: &str) -> Result<Option<String>, Faults> {
        let (words, mut lines) =
            (["sh", "-c", r#"if [ -e "$0" ]; then echo; echo "$0"; cat "$0"; fi"#, path], Vec::new());
        let read = self.connection().await?.run(&words, Input::Text(""), |line| lines.push(format!("{line}\n"))).await;
        read.map_err(|fault| self.named(fault))?;
        Ok(lines.iter().position(|line| line.trim_end() == path).map(|mark| lines[mark + 1..].concat()))
    }

    pub async fn close(&self) {
        if let Some(connection) = self.connection.get() {
            connection.close().await;
        }
    }

    async fn exchange(
        &self,
        step: &Step,
        arguments: &[String],
        input: &str,
        mut on_phase: impl FnMut(&str),
    ) -> Result<String, Faults> {
        let (nodectl, flag) = (self.nodectl().await?, format!("--{}", protocol::FLAG));
        let words = Vec::from_iter([&nodectl].into_iter().chain(arguments).chain([&flag]).map(String::as_str));
        let (mut output, mut faults, mut has_spoken) = (String::new(), Vec::new(), false);
        let relay = |line: &str| match serde_json::from_str(line).inspect(|_| has_spoken = true) {
            Ok(Line::Note(text)) => step.note(text),
            Ok(Line::Waiting(text)) => step.waiting(text),
            Ok(Line::Notice(text)) => step.notice(text),
            Ok(Line::Warning(fault)) => step.warn(fault),
            Ok(Line::Error(fault)) => faults.push(fault),
            // An answer is the last thing that is printed.
            Ok(Line::Output(text)) => output = text,
            Ok(Line::Finished(phase)) => on_phase(&phase),
            // From the shell's start-up files.
            Err(_) => {}
        };
        let Err(failure) = self.connection().await?.run(&words, Input::Text(input), relay).await else {
            return Ok(output);
        };
        // A nodectl that could start says why it failed.
        let failure = match failure.help {
            Some(_) => failure,
            None if has_spoken => failure.about("nodectl has stopped there").help("run the same command again"),
            None => failure.about("nodectl does not run there").help("pass a build that does with --nodectl FILE"),
        };
        faults.extend(faults.is_empty().then_some(failure));
        Err(Faults(faults.into_iter().map(|fault| self.named(fault)).collect()))
    }

    async fn nodectl(&self) -> Result<String, Faults> {
        if let Some(path) = self.nodectl.borrow().clone() {
            return Ok(path);
        }
        let connection = self.connection().await?;
        let provide = async {
            let program = self.programs.for_machine(&connection.greeting.machine)?;
            let digest = program.digest().map_err(|error| Fault::new(format!("cannot read nodectl: {error}")))?;
            match &connection.greeting.installed {
                Some((installed, path)) if installed == digest.hex() => Ok(path.clone()),
                _ => self.step.during("copying nodectl", connection.upload(&program.path, "nodectl")).await,
            }
        };
        let path = provide.await.map_err(|fault| self.named(fault))?;
        self.nodectl.replace(Some(path.clone()));
        Ok(path)
    }

    async fn connection(&self) -> Result<&Connection, Faults> {
        let open = async || {
            let connection = Connection::open(&self.destination, &self.socket).await?;
            match connection.greeting.system.as_str() {
                "Linux" => Ok(connection),
                other => Err(Fault::new(format!("it runs {other}, and a node needs Linux"))),
            }
        };
        self.connection.get_or_try_init(open).await.map_err(|fault| self.named(fault).into())
    }
}

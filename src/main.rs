//! The command line. Each command is a file here that parses, calls and prints; `shell` is what they share.

mod agent;
mod answer;
mod bundle;
mod certs;
mod cluster;
mod completion;
mod config;
mod doctor;
mod etcd;
mod init;
mod join;
mod kubeconfig;
mod man_pages;
mod reference;
mod relocate;
mod reset;
mod shell;
mod supervise;
mod token;
mod upgrade;
mod version;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use nodectl_phases::runner::faults_of;

use crate::shell::signals::{INTERRUPTED_CODE, Interrupted, Signals};
use crate::shell::{Globals, Session, terminal};

/// Turns Linux machines into a Kubernetes cluster.
#[derive(Parser)]
#[command(name = "nodectl", version, args_override_self = true, after_help = EXAMPLE)]
struct Cli {
    #[command(flatten)]
    globals: Globals,
    #[command(subcommand)]
    command: Command,
}

/// What follows `nodectl agent` in its service. Building every other command would cost the agent time and memory.
#[derive(Parser)]
struct DaemonCli {
    #[command(flatten)]
    globals: Globals,
    #[command(flatten)]
    daemon: agent::Daemon,
}

const EXAMPLE: &str = "\
Example:
  nodectl init             on the first machine, which then prints the next command
  nodectl join ...         on each of the others";

#[derive(Subcommand)]
enum Command {
    Init(init::Init),
    Join(join::Join),
    Cluster(cluster::Cluster),
    Upgrade(upgrade::Upgrade),
    Move(relocate::Move),
    Reset(reset::Reset),
    Doctor(doctor::Doctor),
    Etcd(etcd::Etcd),
    Token(token::Token),
    Certs(certs::Certs),
    Kubeconfig(kubeconfig::Kubeconfig),
    Config(config::Config),
    Bundle(bundle::Bundle),
    Agent(agent::Agent),
    Completion(completion::Completion),
    Version(version::Version),
    #[command(hide = true, name = nodectl_fleet::protocol::COMMAND)]
    Answer(answer::Answer),
    #[command(hide = true)]
    ManPages(man_pages::ManPages),
    #[command(hide = true)]
    Reference(reference::Reference),
    #[command(hide = true)]
    Supervise(supervise::Supervise),
}

impl Command {
    /// Boxed one by one, so that no command carries room for the largest.
    async fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Init(command) => Box::pin(command.run(session)).await,
            Self::Join(command) => Box::pin(command.run(session)).await,
            Self::Cluster(command) => Box::pin(command.run(session)).await,
            Self::Upgrade(command) => Box::pin(command.run(session)).await,
            Self::Move(command) => Box::pin(session.interruptibly(command.run(session))).await,
            Self::Reset(command) => Box::pin(command.run(session)).await,
            Self::Doctor(command) => Box::pin(session.interruptibly(command.run(session))).await,
            Self::Etcd(command) => Box::pin(session.interruptibly(command.run(session))).await,
            Self::Token(command) => Box::pin(session.interruptibly(command.run(session))).await,
            Self::Certs(command) => Box::pin(session.interruptibly(command.run(session))).await,
            Self::Kubeconfig(command) => Box::pin(session.interruptibly(command.run(session))).await,
            Self::Config(command) => Box::pin(session.interruptibly(command.run(session))).await,
            Self::Bundle(command) => Box::pin(command.run(session)).await,
            Self::Agent(command) => Box::pin(command.run(session)).await,
            Self::Completion(command) => command.run(),
            Self::Version(command) => command.run(),
            Self::Answer(command) => Box::pin(session.interruptibly(command.run(session))).await,
            Self::ManPages(command) => command.run(session),
            Self::Reference(command) => command.run(),
            Self::Supervise(command) => Box::pin(command.run(session)).await,
        }
    }
}

fn main() -> ExitCode {
    // The runtime runs this for every pod, so it comes before all that a command needs.
    if std::env::args_os().nth(1).is_some_and(|word| word == "cni") {
        return nodectl_host::pod_network::plugin::main();
    }
    let arguments: Vec<_> = nodectl_agent::process_name::arguments().collect();
    let of_daemon = arguments.get(1..).filter(|rest| rest.first().is_some_and(|word| word == "agent"));
    #[cfg(target_env = "gnu")]
    if of_daemon.is_some() {
        nodectl_agent::heap::share();
    }
    let outcome = match of_daemon.and_then(|rest| DaemonCli::try_parse_from(rest).ok()) {
        Some(DaemonCli { globals, daemon }) => run(globals, async |session| daemon.run(session).await),
        None => run_any_command(arguments),
    };
    outcome.unwrap_or_else(|error| report(&error))
}

// Its stack frames take a megabyte, which must not become part of the agent's.
#[inline(never)]
fn run_any_command(arguments: Vec<OsString>) -> Result<ExitCode> {
    match Cli::try_parse_from(shell::arguments::for_clap(&Cli::command(), arguments)) {
        Ok(Cli { globals, command }) => run(globals, async |session| command.run(session).await),
        // Scripts written for kubeadm expect every failure to exit 1, where clap would exit 2.
        Err(message) if message.print().is_ok() && !message.use_stderr() => Ok(ExitCode::SUCCESS),
        Err(_) => Ok(ExitCode::FAILURE),
    }
}

// The CNI plugin, which starts for every pod, is spared these stack frames too.
#[inline(never)]
fn run(globals: Globals, command: impl AsyncFnOnce(&Session) -> Result<()>) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.context("cannot start")?;
    let code = runtime.block_on(async {
        let session = Session::new(globals, Signals::listen()?)?;
        Ok(match session.signals.watch(command(&session)).await {
            Ok(()) => ExitCode::SUCCESS,
            // What fails after a signal, such as the reading of a pipe, fails because of it.
            Err(_) if session.cancel.is_cancelled() => report(&Interrupted.into()),
            Err(error) => report(&error),
        })
    });
    // Keys that were made ahead and never needed, and a question that nobody answered, are not worth waiting for.
    runtime.shutdown_background();
    code
}

fn report(error: &anyhow::Error) -> ExitCode {
    faults_of(error).iter().for_each(terminal::print_error);
    if error.is::<Interrupted>() { ExitCode::from(INTERRUPTED_CODE) } else { ExitCode::FAILURE }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_examples(root: &clap::Command, command: &clap::Command, words: &str) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let own: Vec<_> = help.lines().map(str::trim).filter(|line| line.starts_with(words)).collect();
        assert!(help.contains("Example:") && !own.is_empty(), "{words} has no example");
        for line in own {
            // A remark, a redirection or a pipe may follow.
            let example = ["  ", " > ", " | "].iter().fold(line, |line, end| line.split(end).next().unwrap_or(line));
            let parsed = root.clone().try_get_matches_from(example.split(' '));
            assert_eq!(parsed.err().map(|error| error.to_string()), None, "{example}");
        }
        for child in command.get_subcommands().filter(|child| !child.is_hide_set()) {
            check_examples(root, child, &format!("{words} {}", child.get_name()));
        }
    }

    #[test]
    fn every_command_has_an_example_that_parses() {
        let root = Cli::command();
        check_examples(&root, &root, "nodectl");
    }
}

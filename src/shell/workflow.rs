//! The command line of a workflow, made from its table of phases.

use std::cell::RefCell;
use std::iter::successors;
use std::marker::PhantomData;
use std::path::Path;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::paths;
use nodectl_phases::environment::Environment;
use nodectl_phases::runner::{self, Event, Flag, Origin, Phase, Selection, Stop, Workflow};

use super::Session;
use super::flags::{self, FlagSet, Given};
use super::output::Format;
use super::progress::{Progress, Suspicions, plain_step};
use super::signals::Interrupted;
use super::terminal::{print, print_aside, without_secrets};
use super::timeline::Timeline;

/// Every phase takes these.
const COMMON_FLAGS: [Flag; 2] = [Flag::Config, Flag::DryRun];

/// A command that runs a workflow.
pub trait Spelling: FlagSet {
    /// What stands between `nodectl` and `phase`.
    const WORDS: &str;
}

/// A whole workflow with the flags of `S`, or one of its phases, for `#[command(flatten)]`.
pub struct Invocation<W, S> {
    given: Given,
    /// The path of the phase, after `phase`.
    phase: Option<String>,
    types: PhantomData<(W, S)>,
}

impl<W: Workflow, S> Invocation<W, S> {
    pub async fn run(self, session: &Session, format: Format) -> Result<()> {
        let timeline = RefCell::new(Timeline::starting(Timestamp::now()));
        let mut request = self.given.request(session, W::KINDS)?;
        let (skipped, is_dry_run) = W::run_settings(&mut request.configuration);
        let selection = match &self.phase {
            Some(path) => Selection::only(W::PHASES, path),
            None => Selection::all_but(W::PHASES, skipped)?,
        };
        request.options.dry_run = is_dry_run;
        let prints_manifest = request.options.print_manifest;
        let prints_document = format != Format::Text || prints_manifest;
        let progress = Progress::new(prints_document, is_dry_run || self.phase.is_some(), session.is_verbose());
        let suspicions = Suspicions::default();
        let observe = |origin: Origin, event| match event {
            Event::Output(_) if format != Format::Text => {}
            Event::Output(text) if prints_manifest && without_secrets(&text) != text => {
                let fault =
                    Fault::new("a secret in this manifest is shown as ***").help("put it back before you apply it");
                [Event::Warning(fault), Event::Output(text)]
                    .into_iter()
                    .for_each(|event| progress.observe(origin, event));
            }
            Event::Suspicion(fault) if !suspicions.is_new(&fault) => {}
            Event::Spanned(part, span) => timeline.borrow_mut().add(origin.name, part, span),
            event => progress.observe(origin, event),
        };

        session.signals.expect_retreat();
        let workflow = session.interruptibly(W::prepare(request, &selection, &plain_step())).await?;
        let outcome = runner::run(&workflow, &selection, &observe, &session.cancel).await;
        progress.finish();
        if session.is_verbose() {
            print_aside(format_args!("\n{}", timeline.borrow().lines().join("\n")));
        }
        if let Err(stop) = outcome {
            workflow.retreat(&plain_step().alone(self.phase.is_some())).await;
            return Err(match stop {
                Stop::Failed(faults) => suspicions.after(faults).into(),
                Stop::Cancelled => Interrupted.into(),
            });
        }
        if is_dry_run {
            show_rehearsal(workflow.environment(), if prints_document { print_aside } else { print });
        }
        if format == Format::Text { Ok(()) } else { format.print(&[workflow.result()], String::new) }
    }
}

/// The files that a real run would change, and the content of those that hold no secret of ours.
fn show_rehearsal(environment: &Environment, write: fn(String)) {
    let is_shown = |path: &Path| {
        [paths::MANIFESTS_DIR, paths::KUBELET_CONFIG, paths::KUBELET_FLAGS]
            .iter()
            .any(|shown| path.starts_with(environment.files.resolve(shown)))
    };
    for (path, content) in environment.files.rehearsed() {
        write(format!("[dry-run] would {} {}", if content.is_some() { "write" } else { "delete" }, path.display()));
        let content = content.filter(|_| is_shown(&path)).unwrap_or_default();
        without_secrets(String::from_utf8_lossy(&content)).lines().for_each(|line| write(format!("    {line}")));
    }
    write("[dry-run] nothing has been changed".into());
}

impl<W: Workflow, S: Spelling> Args for Invocation<W, S> {
    fn augment_args(command: Command) -> Command {
        let phases = W::PHASES.iter().map(|phase| subcommand::<W>(phase, COMMON_FLAGS.into()));
        let phase =
            Command::new("phase").about("Run one phase alone").subcommand_required(true).arg_required_else_help(true);
        let listing = listing(W::PHASES, "");
        let sections =
            ["{about}", "{usage-heading} {usage}", "{all-args}", &format!("Phases:\n{}", listing.trim_end())];
        with_flags::<W>(command, S::FLAGS)
            .subcommand(with_examples(phase.subcommands(phases).disable_help_subcommand(true), S::WORDS))
            .disable_help_subcommand(true)
            .help_template(sections.join("\n\n") + "{after-help}")
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<W: Workflow, S> FromArgMatches for Invocation<W, S> {
    fn from_arg_matches(mut matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (mut given, mut words) = (Given::default(), Vec::new());
        given.collect(matches);
        while let Some((word, deeper)) = matches.subcommand() {
            words.push(word);
            matches = deeper;
            given.collect(matches);
        }
        // A flag may stand before `phase`, but only if the phase has a use for it.
        if let Some(unused) = given.flags().find(|&flag| !takes::<W>(&words, flag)) {
            return Err(clap::Error::raw(
                ErrorKind::UnknownArgument,
                format!("this phase does not take --{}", unused.name()),
            ));
        }
        let path: Vec<_> = words.into_iter().skip(1).filter(|word| *word != "all").collect();
        Ok(Self { given, phase: (!path.is_empty()).then(|| path.join("/")), types: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

/// Whether the subcommand at `words` takes this flag.
fn takes<W: Workflow>(words: &[&str], flag: Flag) -> bool {
    let [_, top, rest @ ..] = words else { return true };
    let command =
        W::PHASES.iter().find(|phase| phase.name == *top).map(|phase| subcommand::<W>(phase, COMMON_FLAGS.into()));
    let leaf = command
        .as_ref()
        .and_then(|command| rest.iter().try_fold(command, |command, word| command.find_subcommand(word)));
    leaf.is_some_and(|leaf| leaf.get_arguments().any(|argument| argument.get_id() == flag.name()))
}

fn subcommand<W: Workflow>(phase: &Phase<W>, mut flags: Vec<Flag>) -> Command {
    flags.extend(phase.taken_flags());
    let command = Command::new(phase.name).about(phase.summary).hide(phase.is_hidden);
    if phase.children().is_empty() {
        return with_flags::<W>(command, &flags);
    }
    let children = phase.children().iter().map(|child| subcommand::<W>(child, flags.clone()));
    let all_flags: Vec<_> = flags.iter().copied().chain(phase.children().iter().flat_map(Phase::taken_flags)).collect();
    let all = with_flags::<W>(Command::new("all").about("Run all of these"), &all_flags);
    command
        .subcommand(all)
        .subcommands(children)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .disable_help_subcommand(true)
}

/// A command that only groups others shows how to run the first of them.
fn with_examples(command: Command, parent: &str) -> Command {
    let words = format!("{parent} {}", command.get_name());
    let firsts = successors(command.get_subcommands().next(), |first| first.get_subcommands().next());
    let rest: String = firsts.map(|first| format!(" {}", first.get_name())).collect();
    command
        .after_help(format!("Example:\n  nodectl {words}{rest} --config cluster.yaml"))
        .mut_subcommands(|child| with_examples(child, &words))
}

fn with_flags<W: Workflow>(command: Command, taken: &[Flag]) -> Command {
    command.args(flags::arguments(&[taken, W::POSITIONAL.as_slice()].concat()))
}

fn listing<W>(phases: &[Phase<W>], prefix: &str) -> String {
    let lines = |phase: &Phase<W>| {
        format!("  {:<32}{}\n{}", format!("{prefix}{}", phase.name), phase.summary, listing(phase.children(), "  /"))
    };
    phases.iter().filter(|phase| !phase.is_hidden).map(lines).collect()
}

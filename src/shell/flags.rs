//! Turns a configuration file and the flags that go with it into a request.
//!
//! Commands and phases each take their own few of one table of flags, by name. The values are parsed here and not by
//! clap, so that all mistakes are told together and a mistyped secret is not echoed.

use std::marker::PhantomData;

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};
use nodectl_cluster::config::{Configuration, Kind, MAX_FILE_BYTES, UnknownFields};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_host::files::Files;
use nodectl_phases::request::{Options, Request};

use super::Session;
use super::flag_table::{Draft, FLAGS, Flag, SERVER, TARGET, Takes};
use super::terminal::print_warning;
use super::variables;

/// Whoever may need a version may say where labels are looked up.
const WITH_VERSION: [&str; 3] = ["release-url", "ci-url", "offline"];
/// Their first letters stand for them.
const ABBREVIATED: [&str; 3] = ["force", "yes", "context-lines"];

/// The arguments for these names of flags.
pub fn arguments(names: &[&str]) -> impl Iterator<Item = Arg> {
    let has_config = names.contains(&"config");
    let has_version = names.contains(&"kubernetes-version") || names.contains(&TARGET);
    let is_wanted = move |flag: &&Flag| {
        names.contains(&flag.name)
            || has_config && flag.name == "allow-unknown-fields"
            || has_version && WITH_VERSION.contains(&flag.name)
    };
    FLAGS.iter().filter(is_wanted).map(Flag::argument)
}

impl Flag {
    fn argument(&self) -> Arg {
        let argument = Arg::new(self.name).help(self.help);
        let argument = match self.name {
            SERVER | TARGET => argument,
            name => argument.long(name).action(ArgAction::Append),
        };
        let argument = match self.takes {
            Takes::Nothing => {
                argument.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
            }
            Takes::One(name @ ("FILE" | "DIR")) => argument.value_name(name).value_hint(ValueHint::AnyPath),
            Takes::One(name) | Takes::List(name) => argument.value_name(name),
        };
        argument.short(self.name.chars().next().filter(|_| ABBREVIATED.contains(&self.name)))
    }
}

/// The flags that were given, each with its text: the last for most, and all of them joined for a list.
#[derive(Default)]
pub struct Given(Vec<(&'static str, String)>);

impl Given {
    pub fn collect(&mut self, matches: &ArgMatches) {
        for flag in FLAGS {
            let Ok(Some(values)) = matches.try_get_many::<String>(flag.name) else { continue };
            let values: Vec<&str> = values.map(String::as_str).collect();
            let text =
                if matches!(flag.takes, Takes::List(_)) { values.join(",") } else { values[values.len() - 1].into() };
            self.set(flag.name, text);
        }
    }

    pub fn set(&mut self, name: &'static str, text: String) {
        self.0.retain(|(other, _)| *other != name);
        self.0.push((name, text));
    }

    /// As in Go, an empty value is no value.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, text)| *given == name && !text.is_empty()).map(|(_, text)| text.as_str())
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(name, _)| *name)
    }

    /// Reads `--config`, lays the flags over it, and checks the documents of `kinds`. The first is the command's own.
    pub fn request(&self, session: &Session, kinds: &[Kind]) -> Result<Request> {
        let configuration = match self.get("config") {
            Some(path) => self.read_configuration(session, path)?,
            None => Configuration::default(),
        };
        configuration.require(kinds)?;
        let mut warnings = Vec::new();
        let options = Options { versions: variables::version_sources(&mut warnings), ..session.options() };
        let mut draft = Draft { request: Request { configuration, options }, kind: kinds[0], warnings };
        let mut faults = Faults::default();
        for flag in FLAGS {
            // `--dry-run=$UNSET` must be an error, not a real run. An empty `--offline=` risks nothing.
            let is_emptied = !matches!(flag.takes, Takes::One(_))
                && !WITH_VERSION.contains(&flag.name)
                && self.names().any(|name| name == flag.name);
            if let Some(text) = self.get(flag.name).or(is_emptied.then_some("")) {
                faults.keep((flag.apply)(&mut draft, text).map_err(|fault| fault.about(flag.shown_name())));
            }
        }
        // A flag that could not be read leaves a gap, which would be reported once more as missing.
        match draft.request.configuration.check(kinds) {
            Ok(warnings) => draft.warnings.iter().chain(&warnings).for_each(print_warning),
            Err(found) => {
                let is_echo =
                    |fault: &Fault| !faults.0.is_empty() && fault.place.is_none() && fault.message.ends_with("missing");
                let found: Vec<_> = found.0.into_iter().filter(|fault| !is_echo(fault)).collect();
                faults.extend(found);
            }
        }
        faults.into_result()?;
        Ok(draft.request)
    }

    pub fn read_configuration(&self, session: &Session, path: &str) -> Result<Configuration> {
        let is_lenient = self.get("allow-unknown-fields").map(super::flag_table::boolean).transpose()?.unwrap_or(false);
        let bytes = Files::new(session.options().rootfs, false).read_input(path, MAX_FILE_BYTES)?;
        Ok(Configuration::parse(path, &bytes, if is_lenient { UnknownFields::Warn } else { UnknownFields::Refuse })?)
    }
}

/// The names of the flags that a command takes from the table, apart by spaces.
pub trait FlagSet {
    const NAMES: &str;
}

/// A command's flags from the table, for `#[command(flatten)]`.
pub struct Flags<S>(pub Given, PhantomData<S>);

impl<S: FlagSet> Args for Flags<S> {
    fn augment_args(command: Command) -> Command {
        command.args(arguments(&S::NAMES.split_whitespace().collect::<Vec<_>>()))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S> FromArgMatches for Flags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Given::default();
        given.collect(matches);
        Ok(Self(given, PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.collect(matches);
        Ok(())
    }
}

//! Turns a configuration file and the flags that go with it into a request.
//!
//! Commands and phases each take their own few of one table of flags. The values are parsed here and not by
//! clap, so that all mistakes are told together and a mistyped secret is not echoed.

use std::marker::PhantomData;

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};
use nodectl_cluster::config::{Configuration, Kind, MAX_FILE_BYTES, UnknownFields};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_host::files::Files;
use nodectl_phases::request::{Options, Request};
use nodectl_phases::runner::Flag;

use super::flag_table::{Definition, Draft, FLAGS, Takes};
use super::terminal::print_warning;
use super::{Session, variables};

/// Whoever may need a version may say where labels are looked up.
const WITH_VERSION: [Flag; 3] = [Flag::ReleaseUrl, Flag::CiUrl, Flag::Offline];
/// Their first letters stand for them.
const ABBREVIATED: [Flag; 3] = [Flag::Force, Flag::Yes, Flag::ContextLines];

pub fn arguments(flags: &[Flag]) -> impl Iterator<Item = Arg> {
    let has_config = flags.contains(&Flag::Config);
    let has_version = flags.contains(&Flag::KubernetesVersion) || flags.contains(&Flag::Target);
    let is_wanted = move |Definition { flag, .. }: &&Definition| {
        flags.contains(flag)
            || has_config && *flag == Flag::AllowUnknownFields
            || has_version && WITH_VERSION.contains(flag)
    };
    FLAGS.iter().filter(is_wanted).map(Definition::argument)
}

impl Definition {
    fn argument(&self) -> Arg {
        let name = self.flag.name();
        let argument = Arg::new(name).help(self.help);
        let argument = match self.flag {
            Flag::Server | Flag::Target => argument,
            _ => argument.long(name).action(ArgAction::Append),
        };
        let argument = match self.takes {
            Takes::Nothing => {
                argument.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
            }
            Takes::One(name @ ("FILE" | "DIR")) => argument.value_name(name).value_hint(ValueHint::AnyPath),
            Takes::One(name) | Takes::List(name) => argument.value_name(name),
        };
        argument.short(name.chars().next().filter(|_| ABBREVIATED.contains(&self.flag)))
    }
}

/// The flags that were given, each with its text: the last for most, and all of them joined for a list.
#[derive(Default)]
pub struct Given(Vec<(Flag, String)>);

impl Given {
    pub fn collect(&mut self, matches: &ArgMatches) {
        for &Definition { flag, takes, .. } in FLAGS {
            let Ok(Some(values)) = matches.try_get_many::<String>(flag.name()) else { continue };
            let values: Vec<&str> = values.map(String::as_str).collect();
            let text = if matches!(takes, Takes::List(_)) { values.join(",") } else { values[values.len() - 1].into() };
            self.set(flag, text);
        }
    }

    fn set(&mut self, flag: Flag, text: String) {
        self.0.retain(|(other, _)| *other != flag);
        self.0.push((flag, text));
    }

    /// As in Go, an empty value is no value.
    pub fn get(&self, flag: Flag) -> Option<&str> {
        self.0.iter().find(|(given, text)| *given == flag && !text.is_empty()).map(|(_, text)| text.as_str())
    }

    pub fn flags(&self) -> impl Iterator<Item = Flag> {
        self.0.iter().map(|(flag, _)| *flag)
    }

    /// Reads `--config`, lays the flags over it, and checks the documents of `kinds`. The first is the command's own.
    pub fn request(&self, session: &Session, kinds: &[Kind]) -> Result<Request> {
        let configuration = match self.get(Flag::Config) {
            Some(path) => self.read_configuration(session, path)?,
            None => Configuration::default(),
        };
        configuration.require(kinds)?;
        let mut warnings = Vec::new();
        let options = Options { versions: variables::version_sources(&mut warnings), ..session.options() };
        let mut draft = Draft { request: Request { configuration, options }, kind: kinds[0], warnings };
        let mut faults = Faults::default();
        for &Definition { flag, takes, apply, .. } in FLAGS {
            // `--dry-run=$UNSET` must be an error, not a real run. An empty `--offline=` risks nothing.
            let is_emptied = !matches!(takes, Takes::One(_))
                && !WITH_VERSION.contains(&flag)
                && self.flags().any(|given| given == flag);
            if let Some(text) = self.get(flag).or(is_emptied.then_some("")) {
                faults.keep(apply(&mut draft, text).map_err(|fault| fault.about(flag.to_string())));
            }
        }
        // It wins over the file's endpoint as any flag does, but not over another flag.
        let Request { configuration: Configuration { init, cluster, .. }, options } = &draft.request;
        let flagged =
            cluster.control_plane_endpoint.as_ref().filter(|_| self.get(Flag::ControlPlaneEndpoint).is_some());
        if let Some((address, endpoint)) = options.virtual_address.flatten().zip(flagged) {
            faults.keep(address.admit(endpoint, init.local_api_endpoint.port()));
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
        let is_lenient =
            self.get(Flag::AllowUnknownFields).map(super::flag_table::boolean).transpose()?.unwrap_or(false);
        let bytes = Files::new(session.options().rootfs, false).read_input(path, MAX_FILE_BYTES)?;
        Ok(Configuration::parse(path, &bytes, if is_lenient { UnknownFields::Warn } else { UnknownFields::Refuse })?)
    }
}

/// The flags that a command takes from the table.
pub trait FlagSet {
    const FLAGS: &[Flag];
}

/// A command's flags from the table, for `#[command(flatten)]`.
pub struct Flags<S>(pub Given, PhantomData<S>);

impl<S: FlagSet> Args for Flags<S> {
    fn augment_args(command: Command) -> Command {
        command.args(arguments(S::FLAGS))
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

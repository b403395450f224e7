//! A configuration file: its documents, and the place of each mistake in it.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::reader::{self, Problem};
use super::tree::{Content, Node};
use super::{
    ClusterConfiguration, InitConfiguration, Inventory, JoinConfiguration, Kind, ResetConfiguration,
    UpgradeConfiguration, v1beta3, validation,
};
use crate::duration::Duration;
use crate::fault::{Fault, Faults};
use crate::yaml;

pub const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UnknownFields {
    #[default]
    Refuse,
    Warn,
}

/// Every kind of document, with defaults for those that the file lacks.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    pub init: InitConfiguration,
    pub cluster: ClusterConfiguration,
    pub join: JoinConfiguration,
    pub reset: ResetConfiguration,
    pub upgrade: UpgradeConfiguration,
    pub inventory: Inventory,
    /// The components' own documents are passed on whole.
    pub kubelet: Option<Value>,
    pub kube_proxy: Option<Value>,
    source: Source,
}

#[derive(Clone, Debug, Default)]
struct Source {
    name: String,
    documents: BTreeMap<Kind, Node>,
    /// Fields that could not be read, about which nothing more should be said.
    unreadable: Vec<(Kind, String)>,
    errors: Faults,
    warnings: Vec<Fault>,
}

impl Configuration {
    /// Fails only where the file is no YAML at all. Other mistakes wait for [`Self::check`], to be told together.
    pub fn parse(name: &str, bytes: &[u8], unknown: UnknownFields) -> Result<Self, Fault> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Fault::new("the configuration is larger than 4 MiB").at(name));
        }
        let text = yaml::decode(bytes).map_err(|fault| fault.at(name))?;
        // Files that were joined into one keep their byte-order marks.
        let text = text.replace("\n\u{feff}", "\n");
        let documents = Node::parse(&text).map_err(|fault| explain_syntax(fault, &text).at(name))?;
        if documents.is_empty() {
            let help = "`nodectl config print init-defaults` prints one to start from";
            return Err(Fault::new("the configuration is empty").at(name).help(help));
        }
        let mut configuration = Self { source: Source { name: name.into(), ..Source::default() }, ..Self::default() };
        let mut old_timeouts = Vec::new();
        for mut document in documents {
            let Some((kind, is_v1beta3)) = configuration.source.identify(&mut document) else { continue };
            configuration.source.documents.insert(kind, document.clone());
            if is_v1beta3 {
                old_timeouts.extend(configuration.source.modernise(kind, &mut document).map(|timeout| (kind, timeout)));
            }
            configuration.read(kind, &mut document, unknown);
        }
        for (kind, timeout) in old_timeouts {
            match kind {
                Kind::Join => configuration.join.timeouts.discovery = timeout,
                _ => configuration.init.timeouts.control_plane_component_health_check = timeout,
            }
        }
        Ok(configuration)
    }

    /// The kinds of document that the file has.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.source.documents.keys().copied()
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.source.documents.contains_key(&kind)
    }

    /// The cluster's and the components' documents as the file has them, without the flags that were laid over it.
    pub fn as_written(&self) -> Self {
        let mut written = Self::default();
        for (&kind, document) in &self.source.documents {
            written.read(kind, &mut document.clone(), UnknownFields::Warn);
        }
        written
    }

    /// A document as it now stands, in the version that nodectl writes.
    pub fn document(&self, kind: Kind) -> Value {
        match kind {
            Kind::Init => kind.document(&self.init),
            Kind::Cluster => kind.document(&self.cluster),
            Kind::Join => kind.document(&self.join),
            Kind::Reset => kind.document(&self.reset),
            Kind::Upgrade => kind.document(&self.upgrade),
            Kind::Inventory => kind.document(&self.inventory),
            Kind::Kubelet => kind.document(&self.kubelet),
            Kind::KubeProxy => kind.document(&self.kube_proxy),
        }
    }

    /// `skipPhases` and `dryRun` of the command whose own document is of this kind.
    pub fn run_settings(&mut self, kind: Kind) -> (&mut Vec<String>, &mut bool) {
        match kind {
            Kind::Join => (&mut self.join.skip_phases, &mut self.join.dry_run),
            Kind::Reset => (&mut self.reset.skip_phases, &mut self.reset.dry_run),
            _ => (&mut self.init.skip_phases, &mut self.init.dry_run),
        }
    }

    /// Refuses a file that is meant for another command than the one that reads `kinds`.
    pub fn require(&self, kinds: &[Kind]) -> Result<(), Fault> {
        let Source { name, errors, .. } = &self.source;
        if name.is_empty() || !errors.0.is_empty() || self.kinds().any(|kind| kinds.contains(&kind)) {
            return Ok(());
        }
        let wanted: Vec<_> = kinds.iter().take(2).map(|kind| kind.name()).collect();
        Err(Fault::new(format!("the file has no {}", wanted.join(" or "))).at(name))
    }

    /// Judges the documents of these kinds, flags included. It gives the warnings, or else every error.
    pub fn check(&self, kinds: &[Kind]) -> Result<Vec<Fault>, Faults> {
        let mut source = self.source.clone();
        for &kind in kinds {
            let found = validation::review(self, kind, kinds.contains(&Kind::Inventory) && self.has(Kind::Inventory));
            for (field, fault) in reader::abridged(found.errors) {
                let follows = |(other, unread): &(Kind, String)| *other == kind && unread.starts_with(&field);
                if !source.unreadable.iter().any(follows) {
                    source.errors.push(source.place(kind, (field, fault)));
                }
            }
            let warnings: Vec<_> =
                reader::abridged(found.warnings).into_iter().map(|problem| source.place(kind, problem)).collect();
            source.warnings.extend(warnings);
        }
        let unused = self.kinds().filter_map(|kind| Some(source.place(kind, ("kind".into(), unused(kind, kinds)?))));
        let unused: Vec<_> = unused.collect();
        source.warnings.extend(unused);
        source.errors.into_result().map(|()| source.warnings)
    }

    fn read(&mut self, kind: Kind, document: &mut Node, unknown: UnknownFields) {
        let source = &mut self.source;
        source.explain_argument_maps(kind, document);
        match kind {
            Kind::Init => self.init = source.read(kind, document, unknown),
            Kind::Cluster => self.cluster = source.read(kind, document, unknown),
            Kind::Join => self.join = source.read(kind, document, unknown),
            Kind::Reset => self.reset = source.read(kind, document, unknown),
            Kind::Upgrade => self.upgrade = source.read(kind, document, unknown),
            Kind::Inventory => self.inventory = source.read(kind, document, unknown),
            Kind::Kubelet => self.kubelet = Some(document.to_value()),
            Kind::KubeProxy => self.kube_proxy = Some(document.to_value()),
        }
    }
}

impl Source {
    /// The kind of a document, and whether it is of v1beta3.
    fn identify(&mut self, document: &mut Node) -> Option<(Kind, bool)> {
        let mut text = |field| document.get_mut(field).and_then(|node| node.text().map(String::from));
        let (api_version, name) = (text("apiVersion"), text("kind"));
        let at = |field, fault: Fault| fault.at(self.position(document.locate(field)));
        let (Some(api_version), Some(name)) = (api_version, name) else {
            let help = "begin it with lines like `apiVersion: kubeadm.k8s.io/v1beta4` and `kind: ClusterConfiguration`";
            self.errors.push(at("", Fault::new("a document lacks its apiVersion or kind").help(help)));
            return None;
        };
        let group = |api_version: &str| api_version.split('/').next().map(String::from);
        let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.name() == name) else {
            let fault = at("kind", Fault::new(format!("{name} is not a kind of document that nodectl reads")));
            if Kind::ALL.iter().any(|kind| group(kind.api_version()) == group(&api_version)) {
                self.errors.push(fault.suggest(&name, Kind::ALL.map(Kind::name)));
            } else {
                self.warnings.push(fault);
            }
            return None;
        };
        let is_v1beta3 = api_version == v1beta3::API_VERSION && v1beta3::has(kind);
        let fault = if api_version != kind.api_version() && !is_v1beta3 {
            let help = match api_version.rsplit('/').next() {
                Some("v1beta1" | "v1beta2") if v1beta3::has(kind) => {
                    "convert the file to v1beta3 with `kubeadm config migrate` of release 1.22".into()
                }
                _ => format!("write apiVersion: {}", kind.api_version()),
            };
            at("apiVersion", Fault::new(format!("nodectl does not read {kind} in {api_version}")).help(help))
        } else if self.documents.contains_key(&kind) {
            at("kind", Fault::new(format!("there is a second {kind}")).help("merge the two into one document"))
        } else {
            return Some((kind, is_v1beta3));
        };
        self.errors.push(fault);
        None
    }

    /// Converts a document of v1beta3, and gives the timeout that belongs elsewhere in v1beta4.
    fn modernise(&mut self, kind: Kind, document: &mut Node) -> Option<Duration> {
        let problems = v1beta3::convert(document);
        self.documents.insert(kind, document.clone());
        problems.into_iter().for_each(|problem| self.refuse(kind, problem));
        let field = v1beta3::timeout_field(kind)?;
        let reading = reader::read(field, &document.take(field)?);
        reading.errors.into_iter().for_each(|(_, fault)| self.refuse(kind, (field.into(), fault)));
        reading.value
    }

    /// The commonest slip of all: `extraArgs` in the form that v1beta3 had.
    fn explain_argument_maps(&mut self, kind: Kind, document: &mut Node) {
        for field in v1beta3::ARGUMENTS {
            if document.get_mut(field).is_some_and(|node| matches!(node.content, Content::Map(_))) {
                document.take(field);
                let fault = Fault::new(format!("{field}: v1beta4 takes a list of flags, not a map"));
                self.refuse(kind, (field.into(), fault.help("write each as `- name: FLAG` and `  value: VALUE`")));
            }
        }
    }

    fn read<T: DeserializeOwned + Default>(&mut self, kind: Kind, document: &Node, unknown: UnknownFields) -> T {
        let reading = reader::read(kind.name(), document);
        reading.errors.into_iter().for_each(|problem| self.refuse(kind, problem));
        for problem in reading.unknown {
            match unknown {
                UnknownFields::Refuse => self.refuse(kind, problem),
                UnknownFields::Warn => self.warnings.push(self.place(kind, problem)),
            }
        }
        reading.value.unwrap_or_default()
    }

    fn refuse(&mut self, kind: Kind, problem: Problem) {
        self.unreadable.push((kind, problem.0.clone()));
        self.errors.push(self.place(kind, problem));
    }

    fn place(&self, kind: Kind, (field, fault): Problem) -> Fault {
        match self.documents.get(&kind) {
            Some(document) => fault.at(self.position(document.locate(&field))),
            None => fault,
        }
    }

    fn position(&self, position: Option<(u64, u64)>) -> String {
        position.map_or_else(|| self.name.clone(), |(line, column)| format!("{}:{line}:{column}", self.name))
    }
}

/// The warning for a document that the command which reads `kinds` could be thought to heed, and does not.
fn unused(kind: Kind, kinds: &[Kind]) -> Option<Fault> {
    if kind == Kind::Inventory && !kinds.contains(&kind) {
        return Some(Fault::new("only `nodectl cluster` reads the Inventory"));
    }
    let (reader, help) = match (kinds, kind) {
        ([Kind::Join], Kind::Kubelet | Kind::KubeProxy) => {
            ("a joining node", "one node's kubelet settings can be changed with a kubeletconfiguration patch")
        }
        ([Kind::Upgrade], Kind::Cluster | Kind::Kubelet | Kind::KubeProxy) => {
            ("an upgrade", "`nodectl config apply --config FILE` changes the cluster's")
        }
        _ => return None,
    };
    Some(Fault::new(format!("{reader} takes its {kind} from the cluster, not from this file")).help(help))
}

/// Adds the likely fix to the parser's own account of a syntax error.
fn explain_syntax(fault: Fault, text: &str) -> Fault {
    let line_that = |is_odd: fn(&str) -> bool| text.lines().position(is_odd).map(|index| index + 1);
    let says = |words: &str| fault.message.contains(words);
    let help = if says("duplicate") && (says("apiVersion") || says("kind")) {
        "put a line `---` between two documents".into()
    } else if says("duplicate") {
        "merge the two into one".into()
    } else if says("too large or too complex") {
        return fault;
    } else if let Some(line) = line_that(|line| line.starts_with("```")) {
        format!("take out the Markdown fence on line {line}, and the one that closes it")
    } else if let Some(line) = line_that(|line| line.trim_start_matches(' ').starts_with('\t') && line.contains(':')) {
        format!("indent line {line} with plain spaces")
    } else if let Some(line) = line_that(|line| line.contains('\u{a0}')) {
        format!("line {line} has a no-break space, as text from a web page does: make it a plain one")
    } else {
        return fault;
    };
    fault.help(help)
}

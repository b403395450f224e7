//! `nodectl bundle`

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use clap::{Args, Subcommand, ValueHint};
use nodectl_cluster::bundle::{Architecture, Reference};
use nodectl_cluster::config::Kind;
use nodectl_host::files::Files;
use nodectl_phases::bundle::create::{self, Access, Order};
use nodectl_phases::bundle::preload;
use nodectl_phases::runner::{Flag, Origin, Step};

use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags};
use crate::shell::progress::Progress;

/// Carry a cluster's images to machines that reach no registry
#[derive(Args)]
#[command(after_help = "Example:\n  \
    nodectl bundle create --kubernetes-version v1.34.3 -o bundle.tar\n  \
    nodectl init --bundle bundle.tar")]
pub struct Bundle {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write one OCI archive with every image that a configuration needs
    #[command(after_help = "Example:\n  \
        nodectl bundle create --config cluster.yaml --image quay.io/team/app:1.0 -o bundle.tar")]
    Create(Box<Create>),
    /// Check a bundle against its digests, and list its images
    #[command(after_help = "Example:\n  nodectl bundle verify bundle.tar")]
    Verify {
        /// The bundle
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
    },
    /// Put the images that this node may need into containerd, ahead of an upgrade
    #[command(after_help = "Example:\n  nodectl bundle load bundle.tar")]
    Load(Load),
}

#[derive(Args)]
struct Load {
    /// The bundle
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    flags: Flags<Self>,
}

impl FlagSet for Load {
    const FLAGS: &[Flag] = &[Flag::CriSocket];
}

#[derive(Args)]
struct Create {
    /// Where to write the bundle
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    flags: Flags<Self>,
    /// Build the images from the release's programs in DIR, and not from a registry
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    from_binaries: Option<PathBuf>,
    /// Add containerd, its shim, ctr, runc and kubectl, for hosts that have none: from DIR, or else from this machine
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, num_args = 0..=1)]
    with_runtime: Option<Option<PathBuf>>,
    /// A further image, from its registry; repeat the flag for more
    #[arg(long, value_name = "IMAGE", value_delimiter = ',')]
    image: Vec<Reference>,
    /// The sandbox image of the nodes' runtime [default: the local runtime's, if one answers]
    #[arg(long, value_name = "IMAGE")]
    sandbox_image: Option<Reference>,
    /// The nodes' architecture, such as amd64 or arm64 [default: this machine's]
    #[arg(long, value_name = "ARCH")]
    arch: Option<Architecture>,
    /// A registry to reach without HTTPS; repeat the flag for more
    #[arg(long, value_name = "HOST[:PORT]", value_delimiter = ',')]
    plain_http: Vec<String>,
    /// A CA to trust for registries, beside the system's; repeat the flag for more
    #[arg(long, value_name = "FILE")]
    registry_ca: Vec<PathBuf>,
}

impl FlagSet for Create {
    const FLAGS: &[Flag] = &[Flag::Config, Flag::CriSocket, Flag::ImageRepository, Flag::KubernetesVersion];
}

impl Bundle {
    pub async fn run(self, session: &Session) -> Result<()> {
        // A line a note is for logs; a terminal gets one line that moves.
        let progress = Rc::new(Progress::new(true, false, session.is_verbose()));
        let (shown, origin) = (progress.clone(), self.command.origin());
        let step = Step::new(move |event| shown.observe(origin, event));
        let outcome = session.interruptibly(step.timed(self.command.run(session, &step))).await;
        progress.finish();
        outcome
    }
}

impl Command {
    fn origin(&self) -> Origin<'static> {
        let summary = match self {
            Self::Create(_) => "Write the bundle",
            Self::Verify { .. } => "Check the bundle",
            Self::Load(_) => "Load the bundle",
        };
        Origin { name: "bundle", summary, path: "bundle" }
    }

    async fn run(self, session: &Session, step: &Step) -> Result<()> {
        match self {
            Self::Create(command) => command.run(session, step).await,
            Self::Load(Load { file, flags }) => {
                preload::run(flags.0.request(session, &[Kind::Init])?, &file, step).await
            }
            Self::Verify { file } => {
                let files = Files::new(session.options().rootfs, false);
                let bundle = nodectl_phases::bundle::Bundle::open_for_any_machine(&files, &file)?;
                bundle.verify(step).await?;
                let contents = bundle.contents();
                step.output(format!("Kubernetes {} for {}", contents.kubernetes_version, contents.architecture));
                bundle
                    .images()
                    .iter()
                    .for_each(|image| step.output(format!("{} {}", image.manifest.digest, image.name)));
                contents.programs.iter().for_each(|(name, blob)| step.output(format!("{} {name}", blob.digest)));
                Ok(())
            }
        }
    }
}

impl Create {
    async fn run(self, session: &Session, step: &Step) -> Result<()> {
        let request = self.flags.0.request(session, &[Kind::Init, Kind::Cluster])?;
        let order = Order {
            output: self.output,
            extras: self.image,
            sandbox_image: self.sandbox_image,
            architecture: self.arch,
            binaries: self.from_binaries,
            access: Access { plain_http: self.plain_http, ca_files: self.registry_ca },
        };
        match self.with_runtime {
            Some(directory) => create::run_with_runtime(&request, &order, directory.as_deref(), step).await,
            None => create::run(&request, &order, step).await,
        }
    }
}

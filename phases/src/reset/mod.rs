//! `reset`: undoes `init` or `join` on this machine. Every step runs, even after another has failed.

mod cleanup_node;
mod etcd;
mod preflight;

use anyhow::Result;
use futures::FutureExt;
use nodectl_cluster::config::{Kind, ResetConfiguration, RuntimeSocket};
use serde_json::{Value, json};

use crate::environment::Environment;
use crate::request::{Options, Request};
use crate::runner::{Flag, Phase, Selection, Step, Workflow};
use crate::setup::surroundings;

pub struct Reset {
    environment: Environment,
    configuration: ResetConfiguration,
    options: Options,
    socket: RuntimeSocket,
}

impl Workflow for Reset {
    const PHASES: &[Phase<Self>] = &[
        Phase::new("preflight", "Check for root, and ask before going on", |reset, step| {
            preflight::run(reset, step).boxed_local()
        })
        .takes(&[Flag::Force, Flag::IgnorePreflightErrors]),
        Phase::new("remove-etcd-member", "Take this node's member out of etcd, and delete its data", |reset, step| {
            etcd::run(reset, step).boxed_local()
        })
        .takes(&[Flag::IgnorePreflightErrors, Flag::Kubeconfig])
        .regardless(),
        Phase::new("cleanup-node", "Remove the agent, the pods, their network and the node's files", |reset, step| {
            cleanup_node::run(reset, step).boxed_local()
        })
        .takes(&[Flag::CertDir, Flag::CleanupTmpDir, Flag::CriSocket])
        .regardless(),
    ];
    const KINDS: &[Kind] = &[Kind::Reset];

    async fn prepare(request: Request, _: &Selection<Self>, _: &Step) -> Result<Self> {
        let (configuration, options) = (request.configuration.reset, request.options);
        let environment = Environment::new(&options);
        environment.permit("stop services, remove containers or unmount volumes")?;
        environment.lock().await?;
        let socket = surroundings::node_socket(&environment, configuration.cri_socket.clone())?;
        Ok(Self { environment, configuration, options, socket })
    }

    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn result(&self) -> Value {
        json!({"criSocket": self.socket})
    }
}

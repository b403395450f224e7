//! `upgrade diff`: how an upgrade would change this node's manifests.

use anyhow::Result;

use super::{Command, Upgrade, control_plane};
use crate::request::Request;
use crate::runner::Step;

const DEFAULT_CONTEXT_LINES: u64 = 3;

/// A unified diff.
pub async fn run(request: Request, step: &Step) -> Result<String> {
    let context = request.configuration.upgrade.diff.context_lines.unwrap_or(DEFAULT_CONTEXT_LINES);
    let upgrade = Upgrade::new(request, Command::Diff, step)?;
    let replacements = control_plane::replacements(&upgrade, step).await?;
    replacements.iter().map(|replacement| replacement.diff(usize::try_from(context).unwrap_or(usize::MAX))).collect()
}

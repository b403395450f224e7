//! `subPath` and `subPathExpr`. The runtime never gets a path inside a volume, which a pod could swap for a link, but
//! a bind mount of what was found there.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::VolumeMount;
use nodectl_host::mounts::{self, Missing, Options};

use super::{Place, sub_paths_directory};
use crate::pod::Pod;
use crate::pod::budget::Budget;
use crate::pod::expansion::expand;

/// The part of its volume that a mount asks for, unless that is all of it.
pub fn of(mount: &VolumeMount, variable: impl Fn(&str) -> Option<String>) -> Result<Option<PathBuf>> {
    let Some(expression) = mount.sub_path_expr.as_deref().filter(|expression| !expression.is_empty()) else {
        return Ok(mount.sub_path.as_deref().filter(|path| !path.is_empty()).map(PathBuf::from));
    };
    let missing = RefCell::new(BTreeSet::new());
    let lookup = |name: &str| {
        let value = variable(name).filter(|value| !value.is_empty());
        missing.borrow_mut().extend(value.is_none().then(|| name.to_owned()));
        value
    };
    let path = expand(expression, lookup, &mut Budget::for_command())?;
    let missing = Vec::from_iter(missing.into_inner());
    ensure!(missing.is_empty(), "missing value for {}", missing.join(", "));
    Ok(Some(path.into()))
}

/// Returns where it is mounted. Each run of a container gets what the path leads to when that run begins.
pub fn bind(pod: &Pod, volume: &Place, path: &Path, container: &str, index: usize) -> Result<PathBuf> {
    let is_read_only = volume.is_read_only || mounts::is_read_only(&volume.path)?;
    let missing = if is_read_only { Missing::Fail } else { Missing::Make };
    let source = mounts::open_beneath(&volume.path, path, missing).with_context(|| format!("{path:?}"))?;
    let target = sub_paths_directory(pod).join(&volume.name).join(container).join(index.to_string());
    source.bind(&target, Options::INHERITED)?;
    Ok(target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expression_needs_a_value_for_each_variable() {
        let variable =
            |name: &str| [("POD", "web"), ("EMPTY", "")].iter().find(|it| it.0 == name).map(|it| it.1.into());
        let expanded = |expression: &str| {
            let mount = VolumeMount { sub_path_expr: Some(expression.into()), ..Default::default() };
            of(&mount, variable).map_err(|error| error.to_string())
        };
        assert_eq!(expanded("logs/$(POD)/$$(UNSET)"), Ok(Some("logs/web/$(UNSET)".into())));
        assert_eq!(expanded("$(UNSET)/$(POD)/$(EMPTY)"), Err("missing value for EMPTY, UNSET".into()));
        assert_eq!(expanded(""), Ok(None));
    }
}

//! The variables that stand in for flags. They are set once for many commands, so none of them fails a command that
//! has no use for it.

use std::env;

use nodectl_cluster::fault::Fault;
use nodectl_phases::clients::versions::VersionSources;

use super::flag_table::boolean;

/// Where labels are looked up, unless flags say otherwise. A URL is checked when it is needed.
pub fn version_sources(warnings: &mut Vec<Fault>) -> VersionSources {
    let usual = VersionSources::default();
    let is_offline = |text: String| match text.to_lowercase().as_str() {
        "yes" | "y" | "on" => true,
        "no" | "n" | "off" => false,
        _ => boolean(&text).unwrap_or_else(|fault| {
            warnings.push(Fault::new(format!("NODECTL_OFFLINE: {}, and is taken as true", fault.message)));
            true
        }),
    };
    VersionSources {
        release_url: variable("NODECTL_RELEASE_URL").unwrap_or(usual.release_url),
        ci_url: variable("NODECTL_CI_URL").unwrap_or(usual.ci_url),
        offline: variable("NODECTL_OFFLINE").is_some_and(is_offline),
    }
}

/// An empty one is not set.
fn variable(name: &str) -> Option<String> {
    Some(env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

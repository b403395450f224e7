//! What the runtime needs to call our plugin, and the addresses that the plugin has handed out.

pub(super) mod addresses;
mod list;
mod programs;
mod standard_plugins;

pub use self::addresses::{Reservation, addresses_in_use};
pub(super) use self::list::remove as remove_list;
pub use self::list::{foreign_configurations, write_list};
pub use self::programs::{install, uninstall};
pub(super) use self::programs::{obstacle_to_install, remove_plugin};
#[allow(deprecated, reason = "it was released")]
pub use self::standard_plugins::configure;

pub(super) const NETWORK: &str = "nodectl";
/// Our `type` in the list, and our name in the runtime's plugin directory.
pub(super) const PLUGIN: &str = "nodectl-cni";
/// The runtime takes the first file by name, so any other network wins from the moment that it is installed.
const FILE: &str = "zz-nodectl.conflist";

//! What a node needs of the kernel that a new machine has turned off: modules, and the forwarding of packets.

mod demands;
mod forwarding;
mod modules;
mod sysctl;

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::paths::LOGIND_SETTINGS;

pub use self::demands::{kubelet_settings, unmet};
pub use self::forwarding::forwarding;
pub use self::modules::Module;
pub use self::sysctl::Sysctl;
use crate::durable::{self, PUBLIC};
use crate::files::Files;

const MODULES_FILE: &str = "/etc/modules-load.d/nodectl.conf";
const SYSCTL_FILE: &str = "/etc/sysctl.d/99-nodectl.conf";
const HEADING: &str = "# Written by `nodectl init` or `nodectl join`, and deleted by `nodectl reset`.\n";

/// Has every later boot load the modules and make these settings.
pub fn persist(settings: &[Sysctl]) -> Result<()> {
    let modules: String = Module::ALL.iter().map(|module| format!("{module}\n")).collect();
    let settings: String = settings.iter().map(|setting| format!("{setting}\n")).collect();
    let files = Files::default();
    files.write(MODULES_FILE, format!("{HEADING}{modules}"), PUBLIC)?;
    files.write(SYSCTL_FILE, format!("{HEADING}{settings}"), PUBLIC).map(drop)
}

/// Undoes [`persist`], and the agent's delay of shutdowns. The running kernel stays as it is, since other programs may rely on it by now.
pub fn forget() -> Result<()> {
    // On a read-only file system, even deleting what is not there is an error.
    let present = [MODULES_FILE, SYSCTL_FILE, LOGIND_SETTINGS].into_iter().filter(|path| Path::new(path).exists());
    present.map(|path| durable::remove(path).map(drop)).fold(Ok(()), Result::and)
}

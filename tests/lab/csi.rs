//! CSI, against the driver in `agent/examples/csi_driver`. The tests themselves play its controllers.

pub mod driver;
mod registration;
mod volumes;

//! The phases of `init`, `join`, `upgrade` and `reset`, what runs them, and the clients that they need.

pub mod bundle;
pub mod certificates;
pub mod clients;
mod converge;
mod diagnosis;
pub mod doctor;
pub mod environment;
pub mod etcd;
pub mod fitness;
pub mod images;
pub mod init;
pub mod installation;
pub mod join;
pub mod local;
mod preflight;
pub mod relocation;
pub mod request;
pub mod reset;
pub mod runner;
pub mod settings;
mod setup;
mod suspicions;
pub mod switch;
pub mod tokens;
pub mod upgrade;
pub mod validation;
pub mod waiting;

pub use self::converge::swap::is_in_an_upgrade;
pub use self::preflight::confirm;
pub use self::setup::node::{is_ready, why_not_ready};
pub use self::setup::read_patches;
pub use self::setup::stored::Stored;

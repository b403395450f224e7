//! The phases of `init`, `join`, `upgrade` and `reset`, what runs them, and the clients that they need.

pub mod bundle;
pub mod certificates;
pub mod clients;
pub mod environment;
pub mod images;
pub mod init;
pub mod join;
mod preflight;
pub mod request;
pub mod reset;
pub mod runner;
mod setup;
pub mod tokens;
pub mod upgrade;
mod waiting;

//! The phases of `init`, `join`, `upgrade` and `reset`, what runs them, and the clients that they need.

pub mod bundle;
pub mod certificates;
pub mod clients;
mod converge;
mod diagnosis;
pub mod doctor;
pub mod environment;
pub mod etcd;
pub mod images;
pub mod init;
pub mod join;
mod local;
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
mod waiting;

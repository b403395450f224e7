//! The long tests, which `scripts/test --full` adds.

mod mixing;
mod upgrade_kills;
mod virtual_machine;

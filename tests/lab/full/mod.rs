//! The long tests, which `scripts/test --full` adds.

mod mixing;
mod virtual_machine;

//! The long tests, which `scripts/test --full` adds.

mod virtual_machine;

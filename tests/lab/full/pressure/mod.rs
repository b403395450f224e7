//! Nodes that are short of something. Thresholds are set near what is used, and the disks that fill are small.

mod disks;
mod images;
mod logs;
mod memory;
mod pids;
mod worker;

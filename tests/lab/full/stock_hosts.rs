//! Hosts as people have them.

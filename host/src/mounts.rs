//! Mounts, and deleting beneath them safely.

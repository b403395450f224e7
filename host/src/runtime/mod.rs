//! The container runtime's client.

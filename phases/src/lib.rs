//! The phases of `init`, `join` and `reset`, and what runs them.

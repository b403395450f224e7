//! Long-running programs, with or without systemd.

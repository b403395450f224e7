//! Commands whose exit 0 and printed advice must be true.

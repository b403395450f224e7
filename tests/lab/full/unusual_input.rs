//! Input that is large, odd or secret.

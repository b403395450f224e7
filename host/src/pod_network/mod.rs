//! The built-in pod network's devices, routes and rules.

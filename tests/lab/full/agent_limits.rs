//! What the agent withstands, and what it takes from its host.

//! Gizmos and the in-game inspector.

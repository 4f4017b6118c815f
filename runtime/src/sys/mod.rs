//! System calls that the Basis imports.

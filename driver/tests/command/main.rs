//! Tests of the `weft` command and its back ends. Whole ML programs are tested in `programs`.

mod assembly;
mod backtraces;
mod bad_input;
mod c_interface;
mod cache;
mod diagnostics;
mod inspection;
mod instructions;
mod libraries;
mod linking;
mod options;
mod profiles;
mod scheme;
mod support;

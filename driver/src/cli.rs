//! The command line.

use crate::target;
use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;
use weft_flat::codegen::Arch;
use weft_frontend::{NamePattern, Options};

/// A whole-program compiler for parallel Standard ML.
#[derive(Parser)]
#[command(name = "weft", version, arg_required_else_help = true)]
#[command(
    after_help = "With no command, weft takes MLton's options: weft [-output FILE] [-default-type TYPE] ... FILE"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile a program and run it
    Run(Run),
    /// Compile a program to a stand-alone executable
    Build(Build),
    /// Run a program and show where its time and allocation go
    Profile(Profile),
    /// Parse and type-check a program
    Check(Source),
    /// List the files that a program is made of, one a line
    Files(Source),
    /// Explain the code of an error or warning, or list the codes
    Explain {
        /// What the message shows in brackets, such as unbound-value
        code: Option<String>,
    },
    /// Show which targets and back ends are ready, and how to add the others
    Targets {
        /// Build the runtime for this target with cargo, and keep it
        #[arg(long, value_name = "TRIPLE", value_parser = target::parse)]
        add: Option<Arch>,
    },
    /// Print the script that completes weft's options in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    Manual { folder: PathBuf },
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Run {
    #[command(flatten)]
    pub compile: Compile,
    /// Compile even if an earlier run left this program in the cache
    #[arg(long)]
    pub no_cache: bool,
    /// With --backend interp, run the program after every pass, and name the first that changes what it does
    #[arg(long)]
    pub each_pass: bool,
    /// Arguments for the program
    #[arg(last = true)]
    pub args: Vec<OsString>,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Profile {
    #[command(flatten)]
    pub compile: Compile,
    /// Write NAME.time.svg, NAME.allocation.svg and their .folded stacks [default: FILE's name, in this folder]
    #[arg(short, long, value_name = "NAME")]
    pub output: Option<PathBuf>,
    /// How many functions the table shows
    #[arg(long, value_name = "N", default_value_t = 25)]
    pub rows: usize,
    /// Arguments for the program
    #[arg(last = true)]
    pub args: Vec<OsString>,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Build {
    #[command(flatten)]
    pub compile: Compile,
    /// Where to write the result [default: FILE without its extension; for text, stdout]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Stop at this stage and write it out
    #[arg(long, value_name = "STAGE")]
    pub emit: Option<Emit>,
    /// Write out the CPS after this pass; PASS:N is the Nth time that it runs
    #[arg(long, value_name = "PASS", conflicts_with = "emit")]
    pub emit_after: Option<String>,
    /// Write out only the functions with these names, as in 'sort,Tree.*'
    #[arg(long, value_name = "PATTERN")]
    pub emit_only: Option<NamePattern>,
}

/// What decides the meaning of a program.
#[derive(Args, Debug)]
pub struct Source {
    /// The program: .sml, .pml, .mlb, or .cps (the IR as text)
    pub file: PathBuf,
    /// What int, word or real stands for [default: 64 bits]
    #[arg(long, value_name = "TYPE", value_parser = PossibleValuesParser::new(Options::DEFAULT_TYPES))]
    pub default_type: Vec<String>,
    /// Define $(NAME) for .mlb files
    #[arg(long, value_name = "'NAME VALUE'", value_parser = name_and_value)]
    pub mlb_path_var: Vec<(String, String)>,
    /// Search here for $(SML_LIB) paths that weft does not ship
    #[arg(long, value_name = "DIR")]
    pub lib_dir: Vec<PathBuf>,
    /// An ML Basis annotation for every file, such as 'allowFFI true'
    #[arg(long, value_name = "ANNOTATION")]
    pub default_ann: Vec<String>,
    /// Use Manticore's library and its rules for numbers
    #[arg(long)]
    pub manticore: bool,
    /// Set a compile-time constant
    #[arg(long = "const", value_name = "'NAME VALUE'", value_parser = name_and_value)]
    pub consts: Vec<(String, String)>,
    /// Reject a program that has warnings
    #[arg(long)]
    pub deny_warnings: bool,
    /// How errors and warnings are written to stderr
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Make the program log the calls of the functions with these names, as in 'sort,Tree.*'
    #[arg(long, value_name = "PATTERN")]
    pub trace_calls: Option<NamePattern>,
    /// Show the time, IR size and peak memory of each pass
    #[arg(long)]
    pub timings: bool,
    #[command(flatten)]
    pub for_c: ForC,
}

/// What C sees of a program.
#[derive(Args, Debug)]
pub struct ForC {
    /// What to build
    #[arg(long, default_value = "executable")]
    pub format: Format,
    /// Write the C declarations of the exports here [default for a library: NAME.h beside it]
    #[arg(long, value_name = "FILE")]
    pub export_header: Option<PathBuf>,
    /// The NAME in a library's NAME_open and NAME_close [default: from the output's name]
    #[arg(long, value_name = "NAME")]
    pub libname: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Executable,
    /// A static library (.a)
    #[value(alias = "libarchive")]
    Archive,
    /// A shared library (.so)
    Library,
}

#[derive(Args, Debug)]
pub struct Compile {
    #[command(flatten)]
    pub source: Source,
    /// C sources (.c), objects (.o) and libraries (.a, .so) to link with
    #[arg(value_name = "C_FILES")]
    pub c_files: Vec<PathBuf>,
    /// [default: llvm where built in, else cranelift]
    #[arg(long)]
    pub backend: Option<BackendName>,
    /// How hard to optimise
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=2))]
    pub level: u8,
    /// Add line tables for debuggers and profilers
    #[arg(short = 'g')]
    pub line_tables: bool,
    /// x86_64-unknown-linux-gnu or aarch64-unknown-linux-gnu [default: this machine]
    #[arg(long, value_name = "TRIPLE", value_parser = target::parse)]
    pub target: Option<Arch>,
    /// A processor's name, or native [default: x86-64-v2 or armv8-a; for run, native]
    #[arg(long, value_name = "NAME")]
    pub cpu: Option<String>,
    /// The C compiler to link with
    #[arg(long, value_name = "PROGRAM")]
    pub linker: Option<PathBuf>,
    /// Pass these space-separated options to the C compiler when linking
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    pub link_opt: Vec<String>,
    /// Pass this as one option, spaces and all
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    pub link_opt_quote: Vec<String>,
    /// Link libc statically
    #[arg(long = "static")]
    pub link_statically: bool,
    /// Check the IR after every pass
    #[arg(long)]
    pub verify: bool,
    /// Leave out an optimisation pass
    #[arg(long, value_name = "NAME")]
    pub skip_pass: Vec<String>,
}

impl Compile {
    pub fn arch(&self) -> Arch {
        self.target.unwrap_or(target::HOST)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum BackendName {
    Llvm,
    Cranelift,
    /// The reference interpreter, for `run`
    Interp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    Ast,
    Typed,
    Cps,
    Flat,
    Llvm,
    Clif,
    Asm,
    Obj,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    Human,
    /// One object a line
    Json,
}

pub fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text
        .trim()
        .split_once(char::is_whitespace)
        .ok_or("expected a name, a space and a value")?;
    Ok((name.into(), value.trim_start().into()))
}

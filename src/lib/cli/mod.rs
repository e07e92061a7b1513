//! What every tool shares: flag spellings, inputs, outputs, messages and exit statuses.
//!
//! A tool is a module of [`tools`](crate::tools) with a clap `Args` and a `run` function.

mod cleanup;
mod flags;
mod globals;
mod input;
mod memory;
mod operands;
mod output;
mod report;
mod spelling;
mod status_line;

use std::process::ExitCode;
use std::sync::OnceLock;

pub use anyhow::{Context, Result, anyhow, bail, ensure};
pub use clap::Parser;
pub use flags::{
    BeamFlags, ComposeFlags, DirectionFlags, SaveFlags, SearchFlags, ShowFlags, SubsetFlags, TableFlags,
    WalkFlags, parse_delta, parse_weight,
};
pub use globals::globals;
pub use input::{FileName, Input, arc_type_of};
pub use memory::Allocator;
pub use operands::{Operands, TwoInputs};
pub use output::{InOut, Output};
pub use report::{Differ, note};

/// Defines `main` for the binary of the named module of [`tools`](crate::tools).
#[macro_export]
#[doc(hidden)]
macro_rules! tool_main {
    ($($tool:ident)::+) => {
        #[global_allocator]
        static ALLOCATOR: $crate::cli::Allocator = $crate::cli::Allocator;

        fn main() -> std::process::ExitCode {
            $crate::cli::main(env!("CARGO_BIN_NAME"), $crate::tools::$($tool)::+::run)
        }
    };
}

/// Evaluates `body` with `W` standing for the semiring that an [`ArcType`] names.
macro_rules! with_semiring {
    ($arc_type:expr, $W:ident => $body:expr) => {
        match $arc_type {
            $crate::cli::ArcType::Standard => {
                type $W = $crate::Tropical;
                $body
            }
            $crate::cli::ArcType::Log => {
                type $W = $crate::Log;
                $body
            }
            $crate::cli::ArcType::Log64 => {
                type $W = $crate::Log64;
                $body
            }
        }
    };
}
pub(crate) use with_semiring;

/// The semirings that the tools know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ArcType {
    #[default]
    Standard,
    Log,
    Log64,
}

static TOOL_NAME: OnceLock<&str> = OnceLock::new();

fn tool_name() -> &'static str {
    TOOL_NAME.get().copied().unwrap_or("fstkit")
}

/// Parses the command line, runs the tool and reports how it went.
pub fn main<Args: Parser>(name: &'static str, run: fn(Args) -> Result<()>) -> ExitCode {
    run_tool(name, Args::command(), &|matches| run(Args::from_arg_matches(matches)?))
}

/// Not generic, so that it is compiled once rather than in every binary.
fn run_tool(
    name: &'static str,
    command: clap::Command,
    run: &dyn Fn(&clap::ArgMatches) -> Result<()>,
) -> ExitCode {
    TOOL_NAME.get_or_init(|| name);
    cleanup::install();
    let matches = match spelling::parse(globals::add_flags(command.name(name)), std::env::args_os()) {
        Ok(matches) => matches,
        Err(error) => return report::usage(&error),
    };
    status_line::start();
    let outcome = globals::set(&matches).and_then(|()| run(&matches));
    status_line::stop();
    outcome.map_or_else(|error| report::failure(&error), |()| ExitCode::SUCCESS)
}

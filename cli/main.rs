//! The `scumble` command: arguments, progress and messages.

/// Writes a line of results to stdout, returning early if that fails.
macro_rules! say {
    ($($format:tt)*) => {
        std::io::Write::write_fmt(&mut std::io::stdout(), format_args!("{}\n", format_args!($($format)*)))?
    };
}

/// Writes a line to stderr. If that fails there is nowhere to say so.
macro_rules! note {
    ($($format:tt)*) => {
        _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($format)*)))
    };
}

mod apply;
mod bake;
mod bench;
mod compose;
mod controls;
mod demo;
mod eval;
mod evolve;
mod graph;
mod info;
mod interrupt;
mod options;
mod pairs;
mod progress;
mod reading;
mod render;
mod studio;
mod train;

use std::{env, io, process::ExitCode};

use clap::{CommandFactory, Parser};

/// Learns a look from before/after pictures and bakes it into a few kilobytes of shader.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 120,
    after_help = "\
Example:
  scumble train --input scene.png --target stylized.png --out looks/mine
  scumble apply looks/mine photo.jpg --out styled.png

A STYLE is a style's folder, its style.json, or the name of a built-in style."
)]
enum Command {
    Train(Box<train::Train>),
    Apply(apply::Apply),
    Eval(eval::Eval),
    Bake(bake::Bake),
    Info(info::Info),
    Bench(bench::Bench),
    Render(render::Render),
    Pairs(pairs::Pairs),
    Demo(demo::Demo),
    Evolve(evolve::Evolve),
    Studio(studio::Studio),
    Compose(compose::Compose),
    #[command(subcommand)]
    Graph(graph::Command),
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  scumble completions bash > ~/.local/share/bash-completion/completions/scumble")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Mesa looks for a Wayland display, and prints errors that mean nothing where this variable is unset, as it is in
/// containers.
#[allow(unsafe_code)]
fn quieten_drivers() {
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started.
        unsafe { env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "scumble", &mut script);
    Ok(io::Write::write_all(&mut io::stdout(), &script)?)
}

fn run(command: Command) -> anyhow::Result<()> {
    interrupt::install()?;
    match command {
        Command::Train(command) => command.run(),
        Command::Apply(command) => command.run(),
        Command::Eval(command) => command.run(),
        Command::Bake(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Render(command) => command.run(),
        Command::Pairs(command) => command.run(),
        Command::Demo(command) => command.run(),
        Command::Evolve(command) => command.run(),
        Command::Studio(command) => command.run(),
        Command::Compose(command) => command.run(),
        Command::Graph(command) => command.run(),
        Command::Completions { shell } => completions(shell),
    }
}

/// Whether the reader of stdout, such as `head`, has all that it wants.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    quieten_drivers();
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            note!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

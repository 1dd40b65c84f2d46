//! The `conclave` command, on the built-in protocols.

fn main() -> std::process::ExitCode {
    conclave::cli::main(conclave::builtin())
}

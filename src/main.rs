use std::process::ExitCode;

// Parsing HTML is mostly small allocations, on many threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Err(error) = garimpo::cli::run() else { return ExitCode::SUCCESS };
    if error.exit_code() != 0 {
        eprintln!("error: {error}");
    }
    ExitCode::from(error.exit_code())
}

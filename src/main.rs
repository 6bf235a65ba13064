use std::process::ExitCode;

// Parsing HTML is mostly small allocations, on many threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    garimpo::flags::main(std::env::args_os()).into()
}

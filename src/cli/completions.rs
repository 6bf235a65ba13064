use clap_complete::Shell;

use super::terminal;
use crate::Result;

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit completions bash > ~/.local/share/bash-completion/completions/toolkit
  toolkit completions zsh > ~/.zfunc/_toolkit
  toolkit completions fish > ~/.config/fish/completions/toolkit.fish")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(Args { shell }: Args, mut toolkit: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut toolkit, "toolkit", &mut script);
    terminal::print(String::from_utf8_lossy(&script))
}

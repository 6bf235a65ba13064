//! Ctrl-C and SIGTERM. Only the binary listens: a library must leave signals to its program.

use std::io;

use tokio::signal;

use crate::{Cancel, Error, Result};

/// The first Ctrl-C cancels it. The second exits at once: what is stored is sound at any moment.
pub fn cancel_on_ctrl_c() -> Result<Cancel> {
    let (cancel, runtime) =
        (Cancel::new(), tokio::runtime::Builder::new_current_thread().enable_io().build());
    let (listener, runtime) = (cancel.clone(), runtime.map_err(deaf)?);
    std::thread::spawn(move || {
        while runtime.block_on(signal::ctrl_c()).is_ok() {
            if listener.is_cancelled() {
                std::process::exit(Error::Interrupted.exit_code().into());
            }
            listener.cancel();
        }
    });
    Ok(cancel)
}

/// Waits for Ctrl-C or SIGTERM.
pub async fn stop_request() -> Result<()> {
    #[cfg(unix)]
    let terminate = signal::unix::signal(signal::unix::SignalKind::terminate());
    #[cfg(windows)]
    let terminate = signal::windows::ctrl_break();
    let mut terminate = terminate.map_err(deaf)?;
    tokio::select! {
        heard = signal::ctrl_c() => heard.map_err(deaf),
        _ = terminate.recv() => Ok(()),
    }
}

fn deaf(error: io::Error) -> Error {
    Error::Failed(format!("cannot listen for signals: {error}"))
}

//! The lines that a worker always prints, whatever `tracing` is set to show.

/// Is told, from any thread, what a person would want in a log.
pub type Log = std::sync::Arc<dyn Fn(String) + Send + Sync>;

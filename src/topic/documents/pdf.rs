//! The text of a PDF. The library panics on much that it does not know, so it runs behind a guard.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use pdf_extract::{Document, PlainTextOutput};

const DAMAGED: &str = "is a PDF that cannot be read; export it again, or save its text";

pub fn text(bytes: &[u8]) -> Result<String, &'static str> {
    // Loading also decrypts a file that opens without a password.
    let document = quietly(|| Document::load_mem(bytes).ok()).ok_or(DAMAGED)?;
    if document.is_encrypted() {
        return Err("is a PDF that needs a password; save a copy without one");
    }
    let pages = quietly(|| Some(document.get_pages())).unwrap_or_default();
    let (mut text, mut failures) = (String::new(), 0);
    for &number in pages.keys() {
        let mut output = PlainTextOutput::new(&mut text);
        let read = quietly(|| pdf_extract::output_doc_page(&document, &mut output, number).ok());
        failures += usize::from(read.is_none());
        text.push('\n');
    }
    let has_words = text.contains(char::is_alphabetic);
    // One odd figure should not lose a whole paper.
    if pages.is_empty() || failures * 2 > pages.len() || failures > 0 && !has_words {
        Err(DAMAGED)
    } else if has_words {
        Ok(text)
    } else {
        Err("is a PDF with no text, as a scan is; run OCR on it first")
    }
}

/// Turns a panic into `None` and keeps its message off the terminal. Other panics print as ever.
fn quietly<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_QUIET.get() {
                usual(panic);
            }
        }));
    });
    let was_quiet = IS_QUIET.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_QUIET.set(was_quiet);
    outcome.ok().flatten()
}

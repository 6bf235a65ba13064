//! The text of a PDF. The library panics on much that it does not know, so it runs behind a guard.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use pdf_extract::content::Content;
use pdf_extract::{Dictionary, Document, Object, ObjectId, PlainTextOutput};

const DAMAGED: &str = "is a PDF that cannot be read; export it again, or save its text";
/// Pages in a tree, and drawings in drawings, go no deeper than this.
const MAX_DEPTH: usize = 32;
const MAX_DRAWINGS_ON_A_PAGE: usize = 100_000;

pub fn text(bytes: &[u8]) -> Result<String, &'static str> {
    // Loading also decrypts a file that opens without a password.
    let mut document = guarded(|| Document::load_mem(bytes).ok()).ok_or(DAMAGED)?;
    if document.is_encrypted() {
        return Err("is a PDF that needs a password; save a copy without one");
    }
    empty_pictures(&mut document);
    let pages = guarded(|| Some(document.get_pages())).unwrap_or_default();
    let (mut text, mut failures) = (String::new(), 0);
    for (&number, &page) in &pages {
        let mut output = PlainTextOutput::new(&mut text);
        let read = guarded(|| {
            check_page(&document, page)?;
            pdf_extract::output_doc_page(&document, &mut output, number).ok()
        });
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

/// The library would read their pixels as drawing commands.
fn empty_pictures(document: &mut Document) {
    for stream in document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        if stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Image")
        {
            stream.set_plain_content(Vec::new());
        }
    }
}

/// Fails for a page that is its own ancestor or has a drawing that draws itself. The library would
/// overflow the stack there, which no guard can catch.
fn check_page(document: &Document, page: ObjectId) -> Option<()> {
    let line = std::iter::successors(document.get_dictionary(page).ok(), |node| {
        dictionary_in(document, node, b"Parent")
    });
    line.clone().nth(MAX_DEPTH).is_none().then_some(())?;
    let resources = line.filter_map(|node| dictionary_in(document, node, b"Resources")).next();
    let Some(resources) = resources.filter(|resources| resources.has(b"XObject")) else {
        return Some(());
    };
    let mut pending = vec![(document.get_page_content(page).ok()?, resources, 0)];
    for _ in 0..MAX_DRAWINGS_ON_A_PAGE {
        let Some((content, resources, depth)) = pending.pop() else { return Some(()) };
        (depth < MAX_DEPTH).then_some(())?;
        let operations = Content::decode(&content).ok()?.operations;
        for operation in operations.iter().filter(|operation| operation.operator == "Do") {
            let name = operation.operands.first()?.as_name().ok()?;
            let drawing = dictionary_in(document, resources, b"XObject")?.get_deref(name, document);
            let drawing = drawing.and_then(Object::as_stream).ok()?;
            let own = dictionary_in(document, &drawing.dict, b"Resources");
            let content = drawing.get_plain_content().unwrap_or_else(|_| drawing.content.clone());
            pending.push((content, own.unwrap_or(resources), depth + 1));
        }
    }
    None
}

fn dictionary_in<'a>(
    document: &'a Document,
    parent: &'a Dictionary,
    key: &[u8],
) -> Option<&'a Dictionary> {
    parent.get_deref(key, document).and_then(Object::as_dict).ok()
}

thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread would only mean a damaged PDF. The panic hook belongs to the
/// program, which can ask this to keep quiet.
pub fn is_reading_pdf() -> bool {
    IS_GUARDED.get()
}

/// Turns a panic into `None`.
fn guarded<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(was_guarded);
    outcome.ok().flatten()
}

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The encoding of a saved file, from its bytes: what such a file declares is often stale.
pub fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // The detector's own answer for valid UTF-8, at a hundredth of its cost.
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return encoding_rs::UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It is slow, and markup in plain ASCII tells it nothing.
    for piece in bytes.split_inclusive(|byte| *byte == b'<').filter(|piece| !piece.is_ascii()) {
        detector.feed(piece, false);
    }
    detector.feed(&[], true);
    detector.guess(None, Utf8Detection::Allow)
}

/// A saved file as text, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    guess_encoding(bytes).decode(bytes).0
}

//! The hash behind every fingerprint. Crawl stores keep its values, so it must never change.
//!
//! `docs/architecture.md` specifies it, and the tests pin its values. It gives what the 64-bit
//! FxHash of rustc-hash 2.1 gives, which is what the first stores hold. That crate promises no
//! stable values, so it serves only hash tables.

use std::hash::{Hash, Hasher};

const MULTIPLIER: u64 = 0xf135_7aea_2e62_a9c5;
/// Hexadecimal digits of pi.
const PI: [u64; 3] = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344, 0xa409_3822_299f_31d0];
const END_OF_TEXT: u64 = 0xff;

/// A hash in the making. Its methods fix the encoding too, so use them for a value that is stored.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct StableHash(u64);

impl StableHash {
    #[inline]
    pub fn number(self, number: u64) -> Self {
        Self(self.0.wrapping_add(number).wrapping_mul(MULTIPLIER))
    }

    #[inline]
    pub fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes())
    }

    #[inline]
    pub fn bytes(self, text: &[u8]) -> Self {
        self.number(condense(text)).number(END_OF_TEXT)
    }

    /// 0 for none; else 1, then what `add` makes of the value.
    pub fn optional<T>(self, value: Option<T>, add: impl FnOnce(Self, T) -> Self) -> Self {
        value.map_or(self.number(0), |value| add(self.number(1), value))
    }

    #[inline]
    pub fn value(self) -> u64 {
        self.0.rotate_left(26)
    }
}

/// For a fingerprint that stays in memory: how [`Hash`] encodes a value is up to the compiler.
#[inline]
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = StableHash::default();
    value.hash(&mut hasher);
    hasher.value()
}

macro_rules! write_numbers {
    ($($method:ident: $kind:ty),+) => {$(
        #[inline]
        fn $method(&mut self, number: $kind) {
            *self = self.number(number as u64);
        }
    )+};
}

impl Hasher for StableHash {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        *self = self.number(condense(bytes));
    }

    write_numbers!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_usize: usize);

    #[inline]
    fn finish(&self) -> u64 {
        self.value()
    }
}

/// Any number of bytes as one number.
#[inline]
fn condense(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    let number = |at: usize, width: usize| {
        let mut digits = [0; 8];
        digits[..width].copy_from_slice(&bytes[at..at + width]);
        u64::from_le_bytes(digits)
    };
    let blocks = 0..length.saturating_sub(1) / 16;
    let (a, b) = blocks.fold((PI[0], PI[1]), |(a, b), block| {
        (b, folded_product(a ^ number(16 * block, 8), PI[2] ^ number(16 * block + 8, 8)))
    });
    let (x, y) = match length {
        0 => (0, 0),
        1..4 => (number(0, 1), number(length - 1, 1) << 8 | number(length / 2, 1)),
        4..8 => (number(0, 4), number(length - 4, 4)),
        _ => (number(length.saturating_sub(16), 8), number(length - 8, 8)),
    };
    folded_product(a ^ x, b ^ y) ^ length as u64
}

#[inline]
fn folded_product(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    (product >> 64) as u64 ^ product as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those that the first release computed.
    #[test]
    fn stored_values_never_change() {
        for (text, value) in [
            ("", 0xc15c636231f9c328),
            ("a", 0x54494a0e72ff0634),
            ("três", 0xbcdb7fee29dddacc),
            ("rooms", 0x8f94d48471b55ac7),
            ("bedroom", 0x7ac7463e470b7df),
            ("bedrooms", 0x94a2ef715ba41ff0),
            ("apartamentos", 0x84da9aee5023ca2d),
            ("sixteen letters.", 0xb2ef59d0696ed893),
            ("seventeen letters", 0xc755402a832b4317),
            ("thirty-two letters, and no more.", 0x7ebbb02284b4dc49),
            ("a text that is longer than three blocks of sixteen bytes", 0xfd9e91d5a2152c3e),
        ] {
            assert_eq!(StableHash::default().text(text).value(), value, "{text}");
        }
        let offer = StableHash::default()
            .optional(Some("Flat"), StableHash::text)
            .optional(Some(1.5_f64.to_bits()), StableHash::number)
            .optional(None, StableHash::text);
        assert_eq!(offer.value(), 0x18dea0396c7824a7);
    }
}

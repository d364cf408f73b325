//! The format's dictionaries, whose keys and values are all text.

use std::str::FromStr;

use crate::ModelError;
use crate::bytes::Bytes;
use crate::error::Result;

/// The value of one key, if the dictionary had it.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    key: &'static str,
    pub text: Option<&'a [u8]>,
}

/// Reads a dictionary, and keeps the values of some keys.
pub fn read<'a, const N: usize>(
    bytes: &mut Bytes<'a>,
    keys: [&'static str; N],
) -> Result<[Value<'a>; N]> {
    let mut values = keys.map(|key| Value { key, text: None });
    for _ in 0..bytes.count()? {
        let key = bytes.counted()?;
        let text = bytes.counted()?;
        if let Some(value) = values.iter_mut().find(|value| value.key.as_bytes() == key) {
            value.text = Some(text);
        }
    }
    Ok(values)
}

impl Value<'_> {
    /// Parses the value's text with `parse`. If that returns `None`, the file is corrupt.
    pub fn parse<T>(self, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let parse = |text: &[u8]| {
            str::from_utf8(text).ok().and_then(|text| parse(text.trim())).ok_or_else(|| {
                let start = text[..text.len().min(40)].escape_ascii();
                ModelError::corrupt(format_args!("{} cannot be \"{start}\"", self.key))
            })
        };
        self.text.map(parse).transpose()
    }

    pub fn whole<T: FromStr>(self) -> Result<Option<T>> {
        self.parse(|text| text.parse().ok())
    }

    /// Parses a finite number. Some programs write it with their locale's decimal comma.
    pub fn number(self) -> Result<Option<f32>> {
        self.parse(|text| {
            let number = text.parse().or_else(|_| text.replace(',', ".").parse::<f32>());
            number.ok().filter(|number| number.is_finite())
        })
    }

    pub fn is_set(self) -> bool {
        self.text == Some(b"1")
    }
}

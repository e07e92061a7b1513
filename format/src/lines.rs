//! Text as people save it: lines of fields, with or without CR LF and a byte-order mark.

use crate::magic::describe_binary;
use crate::{ByteReader, FormatError, Result, number, quote};

/// The bytes that split a line into fields. The first of them joins fields on output.
#[derive(Clone, Debug)]
pub struct Separators {
    splits: [bool; 256],
    joiner: u8,
    last: u8,
}

impl Separators {
    /// `None` if `bytes` is empty.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let mut splits = [false; 256];
        for &byte in bytes {
            splits[usize::from(byte)] = true;
        }
        Some(Self { splits, joiner: *bytes.first()?, last: *bytes.last()? })
    }

    #[inline]
    pub fn joiner(&self) -> u8 {
        self.joiner
    }

    /// What joins the symbols of a string: the last separator, so by default a space.
    #[inline]
    pub fn symbol_joiner(&self) -> u8 {
        self.last
    }

    /// The fields of `text`, split on runs of separators.
    #[inline]
    pub fn split<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + Clone {
        text.split(|&byte| self.splits[usize::from(byte)]).filter(|field| !field.is_empty())
    }
}

impl Default for Separators {
    fn default() -> Self {
        Self::new(b"\t ").expect("not empty")
    }
}

/// The lines of a text file, of any length and in any encoding that extends ASCII.
pub struct Lines<'r, 'a> {
    reader: &'r mut ByteReader<'a>,
    number: u64,
}

/// One line, without its ending.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a [u8],
    /// Counted from 1.
    pub number: u64,
}

impl<'r, 'a> Lines<'r, 'a> {
    /// Refuses files that are known not to be such text, by naming what they are.
    pub fn new(reader: &'r mut ByteReader<'a>) -> Result<Self> {
        let head = reader.peek(4)?;
        if let Some(kind) = describe_binary(head) {
            return Err(FormatError::Unsupported(format!(
                "it is {kind}, but plain text (such as UTF-8) is expected"
            )));
        }
        if head.starts_with(b"\xef\xbb\xbf") {
            reader.consume(3);
        }
        Ok(Self { reader, number: 0 })
    }

    #[inline]
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        let mut searched = 0;
        let length = loop {
            let bytes = self.reader.peek(searched + 1)?;
            match memchr::memchr(b'\n', &bytes[searched..]) {
                Some(at) => break searched + at + 1,
                None if bytes.is_empty() => return Ok(None),
                None if bytes.len() == searched => break searched,
                None => searched = bytes.len(),
            }
        };
        self.number += 1;
        let text = self.reader.consume(length);
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        Ok(Some(Line { text: text.strip_suffix(b"\r").unwrap_or(text), number: self.number }))
    }
}

impl<'a> Line<'a> {
    /// The first `N` fields, padded with empty ones, and how many fields there are in all.
    #[inline]
    pub fn fields<const N: usize>(&self, separators: &Separators) -> ([&'a [u8]; N], usize) {
        let mut fields: [&[u8]; N] = [&[]; N];
        let mut count = 0;
        for field in separators.split(self.text) {
            if let Some(slot) = fields.get_mut(count) {
                *slot = field;
            }
            count += 1;
        }
        (fields, count)
    }

    /// A decimal integer that fits `T`; `what` names the field in the error.
    #[inline]
    pub fn integer<T: TryFrom<i64>>(&self, field: &[u8], what: &str) -> Result<T> {
        number::parse_integer(field).and_then(|value| T::try_from(value).ok()).ok_or_else(|| {
            let digits = field.strip_prefix(b"-").unwrap_or(field);
            let is_number = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
            let problem = if is_number { "is out of range" } else { "is not an integer" };
            self.error(format!("the {what} {} {problem}", quote(field)))
        })
    }

    /// An error about this line.
    #[cold]
    pub fn error(&self, problem: impl Into<String>) -> FormatError {
        let mut problem = problem.into();
        if self.text.contains(&b'\r') {
            problem += " (the line holds a bare CR; lines must end in LF or CR LF)";
        }
        FormatError::BadLine { line: self.number, problem }
    }
}

//! The first bytes of each kind of file, so that a wrong file is named for what it is.

use crate::{ByteReader, FormatError, Result};

/// A kind of binary file that starts with a magic number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Magic {
    pub bytes: [u8; 4],
    pub name: &'static str,
}

impl Magic {
    pub const FST: Self = Self::new(2_125_659_606, "FST");
    pub const SYMBOL_TABLE: Self = Self::new(2_125_658_996, "symbol table");
    pub const STTABLE: Self = Self::new(2_125_656_924, "FST archive");
    pub const STLIST: Self = Self::new(5_656_924, "FST archive");
    pub const MAPPER: Self = Self::new(2_128_178_506, "encode mapper");
    /// As OpenFst 1.6 wrote it.
    pub const OLD_MAPPER: Self = Self::new(2_129_983_209, "encode mapper");
    pub const COMPRESSED: Self = Self::new(1_858_869_554, "compressed FST");

    const fn new(number: i32, name: &'static str) -> Self {
        Self { bytes: number.to_le_bytes(), name }
    }

    pub fn is_next(self, reader: &mut ByteReader) -> Result<bool> {
        Ok(reader.peek(4)?.starts_with(&self.bytes))
    }

    /// Consumes the magic number, or says what is there instead.
    pub fn expect(self, reader: &mut ByteReader) -> Result<()> {
        let is_first = reader.position() == 0;
        let head = reader.peek(4)?;
        if is_first && head.is_empty() {
            return Err(FormatError::Empty);
        }
        if self.bytes.starts_with(&head[..head.len().min(4)]) {
            return reader.take(4, "a magic number").map(drop);
        }
        let expected = self.name;
        Err(match describe_binary(head) {
            _ if !is_first => reader.damaged(format!("the {expected} should start here")),
            Some(found) => FormatError::OtherKind { expected, found },
            None if is_text(head) => FormatError::Text { expected },
            None => FormatError::OtherKind { expected, found: "of an unknown kind (bad magic number)" },
        })
    }
}

/// Names the kind of binary file that starts with `head`.
pub(crate) fn describe_binary(head: &[u8]) -> Option<&'static str> {
    let kinds: [(&[u8], _); 11] = [
        (&Magic::FST.bytes, "a binary FST"),
        (&Magic::SYMBOL_TABLE.bytes, "a binary symbol table"),
        (&Magic::STTABLE.bytes, "an FST archive (sttable)"),
        (&Magic::STLIST.bytes, "an FST archive (stlist)"),
        (&Magic::MAPPER.bytes, "an encode mapper"),
        (&Magic::OLD_MAPPER.bytes, "an encode mapper"),
        (&Magic::COMPRESSED.bytes, "a compressed FST"),
        (b"\x1f\x8b", "compressed with gzip"),
        (b"\0B", "a Kaldi object"),
        (b"\xff\xfe", "UTF-16 text"),
        (b"\xfe\xff", "UTF-16 text"),
    ];
    kinds.into_iter().find(|(start, _)| head.starts_with(start)).map(|(_, name)| name)
}

fn is_text(head: &[u8]) -> bool {
    head.iter().take(256).all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}

//! Arrays of plain records.

use fstkit_format::ByteReader;
use zerocopy::FromBytes;

use super::binary::decode;
use crate::Result;

/// Reads `count` records without padding, which are the named `part` of the file.
pub(crate) fn read_array<T: FromBytes>(
    reader: &mut ByteReader,
    count: u64,
    part: &'static str,
) -> Result<Vec<T>> {
    let size = size_of::<T>();
    let mut items = Vec::with_capacity(reader.reservable(count, size));
    reader.records(count, size, part, |bytes| items.extend(bytes.chunks_exact(size).map(decode::<T>)))?;
    Ok(items)
}

//! Symbol tables, as text and inside binary files.

use fstkit_format::number::push_integer;
use fstkit_format::{ByteReader, ByteWriter, Lines, Separators, SymbolTableHead};

use crate::{Result, SymbolTable};

pub(crate) fn read_symbols(reader: &mut ByteReader) -> Result<SymbolTable> {
    const PART: &str = "a symbol table";
    let head = SymbolTableHead::read(reader)?;
    let mut table = SymbolTable::new(head.name);
    table.reserve_keys_below(head.available_key);
    let mut symbol = Vec::new();
    for _ in 0..head.count {
        reader.string(PART)?.clone_into(&mut symbol);
        table.push(&symbol, i64::from_le_bytes(reader.array(PART)?));
    }
    Ok(table)
}

pub(crate) fn write_symbols(writer: &mut ByteWriter, table: &SymbolTable) -> Result<()> {
    SymbolTableHead {
        name: table.name.clone(),
        available_key: table.available_key(),
        count: table.len() as u64,
    }
    .write(writer)?;
    for (symbol, key) in table.iter() {
        writer.string(symbol)?;
        writer.put(&key.to_le_bytes())?;
    }
    Ok(())
}

/// Reads lines `symbol key`. A symbol that comes twice keeps its first key.
pub fn read_symbols_text(
    reader: &mut ByteReader,
    name: &[u8],
    separators: &Separators,
) -> Result<SymbolTable> {
    let mut table = SymbolTable::new(name);
    let mut lines = Lines::new(reader)?;
    while let Some(line) = lines.next_line()? {
        match line.fields(separators) {
            (_, 0) => {}
            ([symbol, key], 2) => match line.integer(key, "key")? {
                -1 => return Err(line.error("the key -1 means \"no label\", and cannot be named").into()),
                key => drop(table.insert(symbol, key)),
            },
            (_, count) => {
                return Err(line
                    .error(format!("expected 2 columns, a symbol and its key, but found {count}"))
                    .into());
            }
        }
    }
    Ok(table)
}

/// Writes lines `symbol key`.
pub fn write_symbols_text(
    writer: &mut ByteWriter,
    table: &SymbolTable,
    separators: &Separators,
) -> Result<()> {
    for (symbol, key) in table.iter() {
        let line = writer.buffer()?;
        line.extend_from_slice(symbol);
        line.push(separators.joiner());
        push_integer(line, key);
        line.push(b'\n');
    }
    Ok(())
}

//! Small text files of two columns: pairs of labels, and a weight per state.

use fstkit_format::{ByteReader, Line, Lines, Separators};

use super::compile::parse_weight;
use crate::{Label, Result, Stored};

/// Reads lines `old new`. A line that starts with `#` is a comment.
pub fn read_label_pairs(reader: &mut ByteReader, separators: &Separators) -> Result<Vec<(Label, Label)>> {
    let mut pairs = Vec::new();
    for_each_pair(reader, separators, "an old and a new label", |line, fields| {
        let [old, new] = fields.map(|field| match line.integer(field, "label")? {
            -1 => Err(line.error("-1 means \"no label\"")),
            label => Ok(Label(label)),
        });
        pairs.push((old?, new?));
        Ok(())
    })?;
    Ok(pairs)
}

/// Reads lines `state weight` for an FST of `states` states. One that is not listed gets zero.
pub fn read_state_weights<W: Stored>(
    reader: &mut ByteReader,
    separators: &Separators,
    states: usize,
) -> Result<Vec<W>> {
    let mut weights = vec![<W as crate::Semiring>::zero(); states];
    for_each_pair(reader, separators, "a state and its weight", |line, [state, weight]| {
        let (state, weight) = (line.integer::<usize>(state, "state")?, parse_weight(line, weight)?);
        if let Some(slot) = weights.get_mut(state) {
            *slot = weight;
        }
        Ok(())
    })?;
    Ok(weights)
}

/// Writes lines `state weight`.
pub fn write_state_weights<W: Stored>(writer: &mut fstkit_format::ByteWriter, weights: &[W]) -> Result<()> {
    for (state, weight) in weights.iter().enumerate() {
        let line = writer.buffer()?;
        fstkit_format::number::push_integer(line, state);
        line.push(b'\t');
        weight.print(line, super::FloatFormat::WEIGHT);
        line.push(b'\n');
    }
    Ok(())
}

fn for_each_pair(
    reader: &mut ByteReader,
    separators: &Separators,
    columns: &str,
    mut visit: impl FnMut(&Line, [&[u8]; 2]) -> fstkit_format::Result<()>,
) -> fstkit_format::Result<()> {
    let mut lines = Lines::new(reader)?;
    while let Some(line) = lines.next_line()? {
        match line.fields::<2>(separators) {
            ([[] | [b'#', ..], _], _) => {}
            (fields, 2) => visit(&line, fields)?,
            (_, count) => return Err(line.error(format!("expected 2 columns, {columns}, but found {count}"))),
        }
    }
    Ok(())
}

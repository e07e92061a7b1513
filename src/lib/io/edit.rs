//! `edit` files: a whole FST of any type, a `vector` FST of states that replace or follow its own,
//! which state each of those is, new final weights, and the number of added states.

use fstkit_format::{ByteReader, ByteWriter, FormatError, FstType, Header};

use super::binary::{self, Audit, WriteOptions, decode, read_head, read_nested};
use super::vector;
use crate::{Fst, FstBuilder, Matchers, Result, State, Stored, properties};

/// Each level of wrapping is a level of recursion and a copy of the FST.
const MOST_LEVELS: u32 = 16;
const PART: &str = "the edits";

pub(super) fn read<W: Stored>(reader: &mut ByteReader, depth: u32) -> Result<Fst<W>> {
    if depth == MOST_LEVELS {
        let problem = format!("edit FSTs are nested more than {MOST_LEVELS} deep");
        return Err(FormatError::Unsupported(problem).into());
    }
    let header = Header::read(reader)?;
    let mut wrapped: Fst<W> = read_nested(reader, &header, depth + 1)?;
    wrapped.matchers = Matchers::default();

    let header = Header::read(reader)?;
    if header.fst_type != FstType::Vector {
        return Err(reader.damaged(format!("the edited states are {}, not vector", header.fst_type)).into());
    }
    read_head::<W>(reader, &header)?;
    // Its start and destinations are states of the whole, so only the whole can be audited.
    let (edited, _) = vector::read::<W>(reader, &header)?;
    let replaced = read_map::<State>(reader)?;
    let new_finals = read_map::<W>(reader)?;
    let added = u32::from_le_bytes(reader.array(PART)?) as usize;
    if edited.start().is_none() && replaced.is_empty() && new_finals.is_empty() && added == 0 {
        return Ok(wrapped);
    }

    let misfit = || reader.damaged("the edits do not fit the FST that they change");
    let mut replacements = vec![None; wrapped.num_states() + added.min(replaced.len())];
    let mut is_taken = vec![false; edited.num_states()];
    for &(state, replacement) in &replaced {
        *is_taken.get_mut(replacement.index()).filter(|is_taken| !**is_taken).ok_or_else(misfit)? = true;
        *replacements.get_mut(state.index()).ok_or_else(misfit)? = Some(replacement);
    }
    if added > replaced.len() || replacements[wrapped.num_states()..].contains(&None) {
        return Err(misfit().into());
    }
    let mut builder = FstBuilder::default();
    for (state, replacement) in replacements.into_iter().enumerate() {
        let (source, state) = replacement.map_or((&wrapped, State::new(state)), |state| (&edited, state));
        builder.push_state(*source.final_weight(state), source.arcs(state).iter().copied());
    }
    let mut fst = builder.finish_unchecked(edited.start().or(wrapped.start()))?;
    for (state, weight) in new_finals {
        *fst.final_weights_mut().get_mut(state.index()).ok_or_else(misfit)? = weight;
    }
    Audit::of(&fst).approve(fst)
}

fn read_map<T: zerocopy::FromBytes>(reader: &mut ByteReader) -> Result<Vec<(State, T)>> {
    let (count, size) = (u64::from_le_bytes(reader.array(PART)?), size_of::<State>() + size_of::<T>());
    let mut entries = Vec::new();
    reader.records(count, size, PART, |bytes| {
        entries.extend(
            bytes.chunks_exact(size).map(|entry| (decode(entry), decode(&entry[size_of::<State>()..]))),
        );
    })?;
    Ok(entries)
}

/// Writes a whole file without edits.
pub(super) fn write<W: Stored>(writer: &mut ByteWriter, fst: &Fst<W>, options: WriteOptions) -> Result<()> {
    options.header(fst, properties::checked_claims(fst)).write(writer)?;
    let inner = WriteOptions { fst_type: FstType::Vector, ..options };
    binary::write(writer, fst, inner)?;
    binary::write(writer, &Fst::<W>::empty(), inner)?;
    // Two empty maps, and no added state.
    Ok(writer.put(&[0; 8 + 8 + 4])?)
}

//! The body of a `vector` file: per state a final weight, a count, and that many arcs.

use fstkit_format::{ByteReader, ByteWriter, Header};
use zerocopy::IntoBytes;

use super::binary::{Audit, decode};
use crate::{Arc, Fst, FstBuilder, Result, State, Stored};

/// The FST may be used once the audit approves it.
pub(super) fn read<W: Stored>(reader: &mut ByteReader, header: &Header) -> Result<(Fst<W>, Audit)> {
    let (state_bytes, arc_bytes) = (size_of::<W>() + 8, size_of::<Arc<W>>());
    let expected = header.states.map_or(usize::MAX, |states| states as usize);
    let mut builder =
        FstBuilder::with_capacity(reader.reservable(header.states.unwrap_or(0).into(), state_bytes), 32);
    let mut audit = Audit::default();
    let mut add_arcs = |builder: &mut FstBuilder<W>, bytes: &[u8]| {
        for record in bytes.chunks_exact(arc_bytes) {
            let arc = decode(record);
            audit.arc(&arc);
            builder.push_arc(arc);
        }
    };
    let head = |bytes: &[u8]| (decode::<W>(bytes), decode::<u64>(&bytes[size_of::<W>()..]));

    while builder.num_states() < expected && (header.states.is_some() || !reader.is_at_end()?) {
        // One state that may straddle the buffer's end or be larger than the buffer, ...
        let (final_weight, arcs) = head(reader.take(state_bytes, "a state")?);
        if arcs >> 40 != 0 {
            let state = builder.num_states();
            return Err(reader.damaged(format!("state {state} claims {} arcs", arcs as i64)).into());
        }
        reader.records(arcs, arc_bytes, "the arcs of a state", |bytes| add_arcs(&mut builder, bytes))?;
        builder.end_state(final_weight);

        // ... then all that lie whole in the buffer.
        let buffered = reader.peek(0)?;
        let mut rest = buffered;
        while builder.num_states() < expected
            && let Some((state, after)) = rest.split_at_checked(state_bytes)
            && let (final_weight, arcs) = head(state)
            && let Some((arcs, after)) = after.split_at_checked((arcs as usize).saturating_mul(arc_bytes))
        {
            add_arcs(&mut builder, arcs);
            builder.end_state(final_weight);
            rest = after;
        }
        let used = buffered.len() - rest.len();
        reader.consume(used);
    }
    let fst = builder.finish_unchecked(header.start.map(State))?;
    fst.final_weights().iter().for_each(|&weight| audit.weight(weight));
    Ok((fst, audit))
}

pub(super) fn write<W: Stored>(writer: &mut ByteWriter, fst: &Fst<W>) -> Result<()> {
    let mut audit = Audit::default();
    for state in fst.states() {
        let (&final_weight, arcs) = (fst.final_weight(state), fst.arcs(state));
        audit.weight(final_weight);
        arcs.iter().for_each(|arc| audit.weight(arc.weight));
        audit.approve_written()?;
        let buffer = writer.buffer()?;
        buffer.extend_from_slice(final_weight.as_bytes());
        buffer.extend_from_slice(&(arcs.len() as u64).to_le_bytes());
        match arcs {
            // The commonest case, as a copy of fixed size.
            [arc] => buffer.extend_from_slice(arc.as_bytes()),
            _ => writer.put(arcs.as_bytes())?,
        }
    }
    Ok(())
}

//! Lookahead, phi, rho and sigma files: a whole `const` FST, then optional data for each side.

use fstkit_format::fst_type::{AddOn, Sides};
use fstkit_format::{ByteReader, ByteWriter, FstType, Header, Width};

use super::binary::{WriteOptions, read_body};
use super::{constant, facts};
use crate::algo::compose::NextLabels;
use crate::algo::relabel_for_lookahead;
use crate::{Fst, Label, Matcher, Result, Rewrite, Side, SpecialKind, SpecialLabel, Stored};

const PART: &str = "the data for composition";
const NO_LABEL: Label = Label(-1);

/// The one side that is meant, unless it is both.
fn sole_side(sides: Sides) -> Option<Side> {
    match sides {
        Sides::Both => None,
        Sides::Input => Some(Side::Input),
        Sides::Output => Some(Side::Output),
    }
}

/// The side whose labels change if `fst` is written as `fst_type`.
pub fn renumbered_side<W>(fst: &Fst<W>, fst_type: FstType) -> Option<Side> {
    let FstType::AddOn(AddOn::Lookahead, sides) = fst_type else { return None };
    sole_side(sides).filter(|&side| fst.matchers[side] != Matcher::LabelLookahead)
}

pub(super) fn read<W: Stored>(reader: &mut ByteReader, add_on: AddOn, sides: Sides) -> Result<Fst<W>> {
    if reader.array("a magic number")? != AddOn::MAGIC {
        return Err(reader.damaged("the magic number before the wrapped FST is wrong").into());
    }
    let header = Header::read(reader)?;
    if header.fst_type != FstType::Const(Width::U32) {
        return Err(reader.damaged(format!("the wrapped FST is {}, not const", header.fst_type)).into());
    }
    let mut fst = read_body(reader, &header)?;
    let has_data = read_flag(reader)?;
    for side in Side::BOTH {
        let is_present = has_data && read_flag(reader)?;
        let matcher = match add_on {
            AddOn::Special(kind) if is_present => Matcher::Special(read_special(reader, kind)?),
            AddOn::Special(kind) => Matcher::Special(SpecialLabel::new(kind, Label::EPSILON)),
            AddOn::Lookahead if sides == Sides::Both => Matcher::ArcLookahead,
            AddOn::Lookahead => {
                if is_present {
                    skip_next_labels(reader)?;
                }
                Matcher::LabelLookahead
            }
        };
        if sole_side(sides) != Some(side.other()) {
            fst.matchers[side] = matcher;
        }
    }
    Ok(fst)
}

fn read_flag(reader: &mut ByteReader) -> Result<bool> {
    Ok(reader.array(PART)? != [0])
}

fn read_special(reader: &mut ByteReader, kind: SpecialKind) -> Result<SpecialLabel> {
    let label = Label(i32::from_le_bytes(reader.array(PART)?));
    let phi_loop = kind != SpecialKind::Phi || read_flag(reader)?;
    let mode = i32::from_le_bytes(reader.array(PART)?);
    let rewrite = [Rewrite::Auto, Rewrite::Always, Rewrite::Never]
        .into_iter()
        .find(|&rewrite| rewrite as i32 == mode)
        .ok_or_else(|| reader.damaged(format!("there is no rewrite mode {mode}")))?;
    Ok(SpecialLabel { kind, label, phi_loop, rewrite })
}

/// Composition works these sets out again, which is quick, so that wrong ones lose no path.
fn skip_next_labels(reader: &mut ByteReader) -> Result<()> {
    let count = |reader: &mut ByteReader| reader.array(PART).map(u64::from_le_bytes);
    let skip_pairs =
        |reader: &mut ByteReader| count(reader).and_then(|pairs| reader.records(pairs, 8, PART, |_| ()));
    let [_is_input, has_label_map] = reader.array(PART)?;
    if has_label_map != 0 {
        skip_pairs(reader)?;
    }
    let _final_label: [u8; 4] = reader.array(PART)?;
    for _ in 0..count(reader)? {
        skip_pairs(reader)?;
        let _labels_covered: [u8; 4] = reader.array(PART)?;
    }
    Ok(())
}

/// Writes a whole file.
pub(super) fn write<W: Stored>(
    writer: &mut ByteWriter,
    fst: &Fst<W>,
    add_on: AddOn,
    sides: Sides,
    options: WriteOptions,
) -> Result<()> {
    let relabelled =
        renumbered_side(fst, options.fst_type).map(|side| relabel_for_lookahead(fst.clone(), side).0);
    let fst = relabelled.as_ref().unwrap_or(fst);
    if let AddOn::Special(kind @ (SpecialKind::Rho | SpecialKind::Sigma)) = add_on
        && Side::BOTH.into_iter().any(|side| SpecialLabel::of(fst, kind, side).label.is_epsilon())
    {
        let name = kind.name();
        return Err(options.unfit(format_args!(
            "needs a {name} label other than 0\n  hint: fstspecial --{name}_fst_{name}_label=N sets it"
        )));
    }

    let facts = facts::all(fst);
    options.header(&Fst::<W>::empty(), facts).write(writer)?;
    writer.put(&AddOn::MAGIC)?;
    constant::write(writer, fst, facts, Width::U32, options.align)?;
    writer.put(&[1])?;
    for side in Side::BOTH {
        let is_present = add_on != AddOn::Lookahead || sole_side(sides) == Some(side);
        writer.put(&[is_present.into()])?;
        match add_on {
            AddOn::Special(kind) => write_special(writer, SpecialLabel::of(fst, kind, side))?,
            AddOn::Lookahead if is_present => write_next_labels(writer, fst, side)?,
            AddOn::Lookahead => {}
        }
    }
    Ok(())
}

fn write_special(writer: &mut ByteWriter, special: SpecialLabel) -> Result<()> {
    writer.put(&special.label.0.to_le_bytes())?;
    if special.kind == SpecialKind::Phi {
        writer.put(&[special.phi_loop.into()])?;
    }
    Ok(writer.put(&(special.rewrite as i32).to_le_bytes())?)
}

fn write_next_labels<W: Stored>(writer: &mut ByteWriter, fst: &Fst<W>, side: Side) -> Result<()> {
    let next_labels = NextLabels::new(fst, side);
    let has_label_map = false;
    writer.put(&[(side == Side::Input).into(), has_label_map.into()])?;
    writer.put(&next_labels.final_label.unwrap_or(NO_LABEL).0.to_le_bytes())?;
    writer.put(&(fst.num_states() as u64).to_le_bytes())?;
    for state in fst.states() {
        let (spans, buffer, mut covered) = (next_labels.of(state), writer.buffer()?, 0_i32);
        buffer.extend_from_slice(&(spans.len() as u64).to_le_bytes());
        for span in spans {
            let (begin, end) = (span.first.0, span.last.0.saturating_add(1));
            buffer.extend_from_slice(&begin.to_le_bytes());
            buffer.extend_from_slice(&end.to_le_bytes());
            covered = covered.wrapping_add(end.wrapping_sub(begin));
        }
        buffer.extend_from_slice(&covered.to_le_bytes());
    }
    Ok(())
}

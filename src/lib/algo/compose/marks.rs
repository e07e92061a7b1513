//! Keeping special labels right while [`match_symbols`](crate::algo::match_symbols) renumbers labels.

use foldhash::HashMap;

use crate::{
    Arc, Error, Fst, Label, Matcher, Matchers, Result, Rewrite, Semiring, Side, SpecialKind, SpecialLabel,
};

/// The matchers of two operands, from before the second is renumbered.
pub(in crate::algo) struct Marks {
    sides: [Side; 2],
    /// Whether each operand copies labels across, so that its other side must be numbered alike.
    copies: [bool; 2],
    second: Matchers,
}

impl Marks {
    pub fn save<W: Semiring>(first: (&Fst<W>, Side), second: (&Fst<W>, Side)) -> Result<Self> {
        let copies = [copies_labels(first)?, copies_labels(second)?];
        Ok(Self { sides: [first.1, second.1], copies, second: second.0.matchers })
    }

    /// `keys` are the new labels of the second operand by its old ones.
    pub fn restore<W: Semiring>(self, first: &mut Fst<W>, second: &mut Fst<W>, keys: &HashMap<i64, i64>) {
        let renumbered = |label: Label| match label {
            Label::EPSILON => Some(label),
            _ => keys.get(&label.0.into()).and_then(|&key| key.try_into().ok()).map(Label),
        };
        let (side, mut matchers) = (self.sides[1], self.second);
        if self.copies[1] {
            for label in second.all_arcs_mut().iter_mut().map(|arc| arc.label_mut(side.other())) {
                *label = renumbered(*label).unwrap_or(*label);
            }
        }
        for side in Side::BOTH.into_iter().filter(|&own| own == side || self.copies[1]) {
            if let Some(special) = matchers[side].special() {
                // Numbers that now happen to agree on both sides must not start any copying.
                let rewrite = if self.copies[1] { special.rewrite } else { Rewrite::Never };
                // A label without a name is on no arc, and its number may now be another's.
                matchers[side] = renumbered(special.label).map_or(Matcher::Plain, |label| {
                    Matcher::Special(SpecialLabel { label, rewrite, ..special })
                });
            }
        }
        second.matchers = matchers;
        for ((fst, side), copies) in [first, second].into_iter().zip(self.sides).zip(self.copies) {
            if copies {
                fst.symbols[side.other()] = fst.symbols[side].clone();
            }
        }
    }
}

/// Whether some arc passes on the label that it consumes on `side`. Fails if that label would then
/// have another name, or none.
fn copies_labels<W: Semiring>((fst, side): (&Fst<W>, Side)) -> Result<bool> {
    let Some(special) = fst.matchers[side].special().filter(|special| special.copies_labels(fst)) else {
        return Ok(false);
    };
    let has_copying_arc = |state| {
        let consumes = |arc: &&Arc<W>| special.kind != SpecialKind::Phi || arc.next == state;
        fst.arcs(state).iter().filter(consumes).any(|arc| [arc.ilabel, arc.olabel] == [special.label; 2])
    };
    match (&fst.symbols.input, &fst.symbols.output) {
        _ if !fst.states().any(has_copying_arc) => Ok(false),
        (Some(input), Some(output)) if input.has_same_entries(output) => Ok(true),
        _ => Err(Error::Unfit(format!(
            "{} arcs copy labels from one side to the other, so both sides need the same table",
            special.kind.name()
        ))),
    }
}

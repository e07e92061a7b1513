//! Compressing.

use fstkit_format::ByteWriter;
use fstkit_format::compressed::{NumberWriter, write_magic};
use zerocopy::IntoBytes;

use super::dictionary::{Dictionary, Phrase, Step};
use super::most_arcs;
use crate::encode::{Encoded, Mapper, encode};
use crate::{Error, Fst, Result, State, Stored};

/// Writes `fst` in compressed form. The caller flushes the writer.
pub fn compress<W: Stored>(writer: &mut ByteWriter, fst: Fst<W>) -> Result<()> {
    if fst.start().is_none() && fst.num_states() > 0 {
        return Err(Error::Unfit(
            "the FST has states but no start, which a compressed file cannot hold".into(),
        ));
    }
    if fst.num_arcs() >= i32::MAX as usize {
        return Err(Error::Unfit(format!("a compressed FST holds fewer than {} arcs", i32::MAX)));
    }
    let mut mapper = Mapper::new(Encoded { labels: true, weights: false });
    let fst = encode(fst, &mut mapper)?;
    write_magic(writer)?;
    mapper.write(writer)?;
    drop(mapper);

    let mut packer = Packer::default();
    let (arc_weights, final_weights) = packer.push_states(&fst);
    let bytes = packer.numbers.finish(writer)?;
    // Weights justify any number of arcs, so a file that would pass the limit gets them anyway.
    let is_unweighted =
        arc_weights.iter().chain(&final_weights).all(W::is_one) && fst.num_arcs() <= most_arcs(bytes);
    writer.put(&[is_unweighted.into()])?;
    if !is_unweighted {
        for weights in [arc_weights, final_weights] {
            writer.put(&(weights.len() as u64).to_le_bytes())?;
            writer.put(weights.as_bytes())?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Packer {
    numbers: NumberWriter,
    discovering: Dictionary,
    others: Dictionary,
    prefixes: Vec<u32>,
}

impl Packer {
    /// Walks breadth-first from the start, then from each state left over. Returns the weights of
    /// the arcs and of the final states, in the file's order.
    fn push_states<W: Stored>(&mut self, fst: &Fst<W>) -> (Vec<W>, Vec<W>) {
        let mut numbers = vec![State::NONE; fst.num_states()];
        let mut queue = Vec::with_capacity(fst.num_states());
        let mut roots = fst.start().into_iter().chain(fst.states());
        let (mut arc_weights, mut finals) = (Vec::with_capacity(fst.num_arcs()), Vec::new());
        let (mut steps, mut others) = (Vec::new(), Vec::new());
        self.numbers.push(fst.num_states() as u32);
        for turn in 0..fst.num_states() {
            if turn == queue.len() {
                let root = roots.find(|&root| numbers[root] == State::NONE).expect("a state is left");
                numbers[root] = State::new(turn);
                queue.push(root);
            }
            if let Some(&[soon, .., later]) = queue.get(turn + 4..turn + 12) {
                fst.prefetch_arcs(soon);
                fst.prefetch_state(later);
            }
            let state = queue[turn];
            if fst.is_final(state) {
                finals.push((turn as u32, *fst.final_weight(state)));
            }
            steps.clear();
            for arc in fst.arcs(state) {
                let code = arc.ilabel.0 as u32;
                if numbers[arc.next] == State::NONE {
                    numbers[arc.next] = State::new(queue.len());
                    queue.push(arc.next);
                    steps.push(Step { next: 0, code });
                    arc_weights.push(arc.weight);
                } else {
                    let step = Step { next: numbers[arc.next].0, code };
                    self.others.prefetch(step);
                    others.push((step, arc.weight));
                }
            }
            self.push_discovering(&steps);
            others.sort_by_key(|&(step, _)| step);
            steps.clear();
            for (step, weight) in others.drain(..) {
                steps.push(step);
                arc_weights.push(weight);
            }
            self.push_others(&steps);
        }
        self.numbers.push(finals.len() as u32);
        finals.iter().for_each(|&(state, _)| self.numbers.push(state));
        (arc_weights, finals.into_iter().map(|(_, weight)| weight).collect())
    }

    /// A count, then a prefix and a code for each phrase. The code 0 ends a phrase that is not new.
    fn push_discovering(&mut self, steps: &[Step]) {
        let (phrases, rest) = self.discovering.cut(steps, |_, _| true);
        self.numbers.push(phrases.len() as u32 + u32::from(rest != 0));
        let pairs = phrases.iter().map(|phrase| (phrase.prefix, phrase.last.code));
        for (prefix, code) in pairs.chain((rest != 0).then_some((rest, 0))) {
            self.numbers.push(prefix);
            self.numbers.push(code);
        }
    }

    /// A count, whether the last phrase is not new, the prefixes in ascending order, and the last
    /// steps. Prefixes and destinations are given as differences.
    fn push_others(&mut self, steps: &[Step]) {
        // A reader pairs the two lists up again by order. That needs each prefix to be known from
        // an earlier state and to end below the step after it, which only equal arcs can break.
        let known = self.others.len() as u32;
        let may_reuse = |at: usize, phrase| phrase < known && steps.get(at + 1) != Some(&steps[at]);
        let (phrases, rest) = self.others.cut(steps, may_reuse);
        self.prefixes.clear();
        self.prefixes.extend(phrases.iter().map(|phrase| phrase.prefix).chain((rest != 0).then_some(rest)));
        self.prefixes.sort_unstable();
        self.numbers.push(self.prefixes.len() as u32);
        self.numbers.push((rest != 0).into());
        let mut previous = 0;
        for &prefix in &self.prefixes {
            self.numbers.push(prefix - std::mem::replace(&mut previous, prefix));
        }
        previous = 0;
        for &Phrase { last, .. } in phrases {
            self.numbers.push(last.next - std::mem::replace(&mut previous, last.next));
            self.numbers.push(last.code);
        }
    }
}

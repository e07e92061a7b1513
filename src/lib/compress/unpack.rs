//! Decompressing.

use fstkit_format::compressed::{NumberReader, read_head};
use fstkit_format::{ByteReader, FormatError};

use super::dictionary::{Dictionary, Step};
use super::most_arcs;
use crate::encode::{Encoded, Mapper, MapperHead};
use crate::io::read_array;
use crate::{Arc, Fst, FstBuilder, Label, Result, Semiring, State, Stored, properties};

/// Reads a compressed FST.
pub fn decompress<W: Stored>(reader: &mut ByteReader) -> Result<Fst<W>> {
    let head = read_head(reader)?;
    decompress_body(reader, &head)
}

/// Reads what follows `head`, for callers that choose the semiring by it.
pub fn decompress_body<W: Stored>(reader: &mut ByteReader, head: &MapperHead) -> Result<Fst<W>> {
    let mapper = Mapper::<W>::read_body(reader, head)?;
    if mapper.encoded() != (Encoded { labels: true, weights: false }) {
        return Err(reader.damaged("its mapper does not encode labels alone").into());
    }
    let numbers = NumberReader::read(reader)?;
    let (arc_weights, final_weights) = match reader.array("the weights")? {
        [0] => (Some(read_weights::<W>(reader)?), Some(read_weights::<W>(reader)?)),
        _ => (None, None),
    };
    let mut unpacker = Unpacker {
        arcs_left: arc_weights.as_ref().map_or(most_arcs(numbers.num_bytes()), Vec::len),
        is_weighted: arc_weights.is_some(),
        numbers,
        discovering: Dictionary::default(),
        others: Dictionary::default(),
        prefixes: Vec::new(),
        steps: Vec::new(),
    };
    let mut fst = unpacker.read_states(&mapper, arc_weights.unwrap_or_default())?;
    unpacker.read_finals(fst.final_weights_mut(), final_weights)?;
    fst.claims = properties::LOCAL;
    Ok(fst.with_symbols(mapper.symbols))
}

fn read_weights<W: Stored>(reader: &mut ByteReader) -> Result<Vec<W>> {
    let count = u64::from_le_bytes(reader.array("the weights")?);
    let weights: Vec<W> = read_array(reader, count, "the weights")?;
    if !weights.iter().all(W::is_valid) {
        return Err(reader.damaged("a weight is not a number (NaN)").into());
    }
    Ok(weights)
}

struct Unpacker {
    numbers: NumberReader,
    /// How many more arcs the file may hold.
    arcs_left: usize,
    is_weighted: bool,
    discovering: Dictionary,
    others: Dictionary,
    /// The last step and the number of each prefix of the current state.
    prefixes: Vec<(Step, u32)>,
    /// The arcs of the current state.
    steps: Vec<Step>,
}

impl Unpacker {
    fn read_states<W: Stored>(&mut self, mapper: &Mapper<W>, weights: Vec<W>) -> Result<Fst<W>> {
        let states = self.numbers.number()? as usize;
        // A state takes three bits or more.
        if states > 8 * self.numbers.num_bytes() / 3 {
            return Err(self.numbers.damaged(format!("it claims {states} states")).into());
        }
        let mut builder = FstBuilder::with_capacity(states, weights.len());
        let mut weights = weights.into_iter();
        let mut discovered = 0;
        for state in 0..states as u32 {
            discovered = discovered.max(state);
            self.steps.clear();
            self.read_discovering()?;
            for step in &mut self.steps {
                discovered += 1;
                step.next = discovered;
                if discovered as usize >= states {
                    break;
                }
            }
            self.read_others()?;
            self.arcs_left -= self.steps.len();
            for &Step { next, code } in &self.steps {
                let Some((ilabel, olabel)) =
                    mapper.labels(Label(code as i32)).filter(|_| (next as usize) < states)
                else {
                    let problem = format!(
                        "an arc of state {state} has the code {code} and leads to state {next}, but there are {} codes and {states} states",
                        mapper.num_codes()
                    );
                    return Err(self.numbers.damaged(problem).into());
                };
                builder.push_arc(Arc::new(
                    ilabel,
                    olabel,
                    weights.next().unwrap_or_else(W::one),
                    State(next),
                ));
            }
            builder.end_state(<W as Semiring>::zero());
        }
        if weights.next().is_some() {
            return Err(self.numbers.damaged("there are more weights than arcs").into());
        }
        builder.finish_unchecked((states > 0).then_some(State(0)))
    }

    fn read_discovering(&mut self) -> Result<()> {
        for _ in 0..self.numbers.number()? {
            let (prefix, code) = (self.numbers.number()?, self.numbers.number()?);
            self.discovering.last_step(prefix).ok_or_else(|| self.unknown_phrase())?;
            self.discovering.expand(prefix, (code != 0).then_some(Step { next: 0, code }), &mut self.steps);
            self.check_size()?;
        }
        Ok(())
    }

    fn read_others(&mut self) -> Result<()> {
        let (count, has_rest) = (self.numbers.number()?, self.numbers.number()?);
        if has_rest > count.min(1) {
            return Err(self.numbers.damaged("a state's list of phrases makes no sense").into());
        }
        self.prefixes.clear();
        let mut prefix = 0_u32;
        for _ in 0..count {
            prefix = prefix.saturating_add(self.numbers.number()?);
            if prefix != 0 {
                let last = self.others.last_step(prefix).ok_or_else(|| self.unknown_phrase())?;
                self.prefixes.push((last, prefix));
            }
        }
        // The steps ascend, so a prefix belongs to the first last step that lies above its own.
        self.prefixes.sort_unstable_by(|a, b| b.cmp(a));
        let mut next = 0_u32;
        for _ in has_rest..count {
            next = next.saturating_add(self.numbers.number()?);
            let last = Step { next, code: self.numbers.number()? };
            let prefix = self.prefixes.pop_if(|(end, _)| *end < last).map_or(0, |(_, prefix)| prefix);
            self.others.expand(prefix, Some(last), &mut self.steps);
            self.check_size()?;
        }
        if self.prefixes.len() != has_rest as usize {
            return Err(self.unknown_phrase().into());
        }
        if let Some((_, rest)) = self.prefixes.pop() {
            self.others.expand(rest, None, &mut self.steps);
        }
        self.check_size()
    }

    fn read_finals<W: Stored>(&mut self, finals: &mut [W], weights: Option<Vec<W>>) -> Result<()> {
        let count = self.numbers.number()? as usize;
        if weights.as_ref().is_some_and(|weights| weights.len() != count) {
            return Err(self.numbers.damaged("the final states and their weights differ in number").into());
        }
        for at in 0..count {
            let state = self.numbers.number()?;
            let slot = (finals.get_mut(state as usize))
                .ok_or_else(|| self.numbers.damaged(format!("the final state {state} does not exist")))?;
            *slot = weights.as_ref().map_or(W::one(), |weights| weights[at]);
        }
        Ok(())
    }

    #[inline]
    fn check_size(&self) -> Result<()> {
        if self.steps.len() <= self.arcs_left {
            return Ok(());
        }
        Err(self
            .numbers
            .damaged(match self.is_weighted {
                true => "there are more arcs than weights".into(),
                false => format!(
                    "it holds more than {} arcs, the limit for its size",
                    most_arcs(self.numbers.num_bytes())
                ),
            })
            .into())
    }

    #[cold]
    fn unknown_phrase(&self) -> FormatError {
        self.numbers.damaged(
            "a run of arcs fits no earlier one (OpenFst writes such files when two arcs differ in weight alone)",
        )
    }
}

//! An operand that is given by a function: deterministic, unweighted, and without a list of its labels.

use std::cell::RefCell;

use foldhash::HashMap;

use super::expand::Composer;
use super::operand::{Access, Operand, Outline};
use super::stored::StoredOperand;
use super::{ComposeFilter, expand_all};
use crate::{Arc, Fst, Label, Result, Semiring, Side, State};

/// A transducer that starts in state 0.
pub(crate) trait Transitions {
    fn is_final(&self, state: State) -> bool;

    /// What it writes on reading `label`, and where it goes.
    fn step(&mut self, state: State, label: Label) -> Option<(Label, State)>;
}

/// Composes `first` with `second`, each of whose steps is computed once. The result is not trimmed.
pub(crate) fn compose_with_function<W: Semiring>(
    first: &Fst<W>,
    second: &RefCell<impl Transitions>,
) -> Result<Fst<W>> {
    let second = Function { transitions: second, known: RefCell::default() };
    expand_all(&mut Composer {
        first: StoredOperand::new(first, Side::Output, false),
        second,
        filter: ComposeFilter::Auto,
    })
}

type Steps = HashMap<(State, Label), Option<(Label, State)>>;

struct Function<'a, T> {
    transitions: &'a RefCell<T>,
    known: RefCell<Steps>,
}

impl<W: Semiring, T: Transitions> Operand<W> for Function<'_, T> {
    fn start(&self) -> Option<State> {
        Some(State(0))
    }

    fn open(&mut self, _: State) -> Result<Outline> {
        Ok(Outline { has_epsilon: false, needs_epsilon: false, access: Access::Search })
    }

    fn final_weight(&self, state: State) -> W {
        if self.transitions.borrow().is_final(state) { W::one() } else { W::zero() }
    }

    fn arcs(&self, _: State) -> &[Arc<W>] {
        &[]
    }

    #[inline]
    fn matches(&self, state: State, label: Label, mut found: impl FnMut(&Arc<W>)) {
        let step = *self
            .known
            .borrow_mut()
            .entry((state, label))
            .or_insert_with(|| self.transitions.borrow_mut().step(state, label));
        if let Some((olabel, next)) = step {
            found(&Arc::new(label, olabel, W::one(), next));
        }
    }
}

//! Seeded random machines.

use fastrand::Rng;
use fstkit::{Arc, Fst, FstBuilder, Label, Properties, Semiring, State, properties};

/// Labels run from 1 to this.
pub const ALPHABET: i32 = 3;

/// Calls `test` with `count` generators, or `FSTKIT_SEEDS` times as many, and names a seed that fails.
pub fn for_seeds(count: u64, mut test: impl FnMut(&mut Rng)) {
    struct Blame(u64);
    impl Drop for Blame {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("with seed {}", self.0);
            }
        }
    }
    let factor = std::env::var("FSTKIT_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    for seed in 0..count * factor {
        let _blame = Blame(seed);
        test(&mut Rng::with_seed(seed));
    }
}

/// What kind of machine to make. Any may be empty, or have dead states and negative weights, but
/// every sum over its paths converges.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub most_states: usize,
    pub acceptor: bool,
    pub cycles: bool,
    pub epsilons: bool,
    /// Whether a cycle may read nothing.
    pub epsilon_cycles: bool,
    /// Without weights, sums over cycles do not converge.
    pub weights: bool,
    /// No input label twice at a state.
    pub deterministic: bool,
}

impl Shape {
    pub const ANY: Self = Self {
        most_states: 7,
        acceptor: false,
        cycles: true,
        epsilons: true,
        epsilon_cycles: true,
        weights: true,
        deterministic: false,
    };
    pub const ACYCLIC: Self = Self { cycles: false, ..Self::ANY };
    /// Each input has finitely many paths.
    pub const FINITE: Self = Self { epsilon_cycles: false, ..Self::ANY };

    pub const fn acceptor(self) -> Self {
        Self { acceptor: true, ..self }
    }

    pub const fn deterministic(self) -> Self {
        Self { deterministic: true, ..self }
    }

    pub const fn unweighted(self) -> Self {
        Self { weights: false, ..self }
    }

    pub const fn epsilon_free(self) -> Self {
        Self { epsilons: false, ..self }
    }

    pub fn make<W: Semiring>(self, rng: &mut Rng) -> Fst<W> {
        if rng.u8(..40) == 0 {
            return Fst::empty();
        }
        let states = rng.usize(1..=self.most_states);
        // `ranks` orders the states where arcs must lead forward; it need not be their numbering.
        let mut ranks: Vec<usize> = (0..states).collect();
        if rng.bool() {
            rng.shuffle(&mut ranks);
        }
        // Differences of potentials make weights negative, and cancel around each cycle.
        let spread = if rng.bool() { 16 } else { 0 };
        let potentials: Vec<i32> = (0..states).map(|_| rng.i32(0..=spread)).collect();
        let weight =
            |eighths: i32| W::from_cost(if self.weights { f64::from(eighths) / 8.0 } else { 0.0 }).unwrap();
        let label = |rng: &mut Rng| Label(rng.i32(i32::from(!self.epsilons)..=ALPHABET));

        let mut builder = FstBuilder::default();
        for state in 0..states {
            let mut used = Vec::new();
            for _ in 0..rng.usize(0..=4).max(rng.usize(0..=2)) {
                let (ilabel, mut next) = (label(rng), rng.usize(..states));
                if !self.cycles || ilabel.is_epsilon() && !self.epsilon_cycles {
                    let Some(later) =
                        rng.choice((0..states).filter(|&s| ranks[s] > ranks[state]).collect::<Vec<_>>())
                    else {
                        continue;
                    };
                    next = later;
                }
                if !(self.deterministic && used.contains(&ilabel)) {
                    used.push(ilabel);
                    let olabel = if self.acceptor { ilabel } else { label(rng) };
                    let eighths = rng.i32(14..=40) + potentials[next] - potentials[state];
                    builder.push_arc(Arc::new(ilabel, olabel, weight(eighths), State::new(next)));
                }
            }
            let is_final = rng.u8(..3) == 0 || ranks[state] + 1 == states;
            builder.end_state(if is_final {
                weight(rng.i32(-4..=16).max(0) * rng.i32(-1..=2))
            } else {
                W::zero()
            });
        }
        let mut fst = builder.finish(ranks.iter().position(|&rank| rank == 0).map(State::new)).unwrap();
        // As from fstcompile, or from a tool that knows nothing about its result.
        fst.claims = if rng.bool() { properties::local(&fst) } else { Properties::empty() };
        fst
    }
}

/// An equivalent machine in which each state is there twice, so that there is something to merge.
pub fn doubled<W: Semiring>(fst: &Fst<W>, rng: &mut Rng) -> Fst<W> {
    let mut builder = FstBuilder::default();
    for state in fst.states().chain(fst.states()) {
        let either =
            |arc: &Arc<W>| arc.leading_to(State::new(arc.next.index() + rng.usize(..2) * fst.num_states()));
        builder.push_state(fst.final_weight(state).clone(), fst.arcs(state).iter().map(either));
    }
    builder.finish(fst.start()).unwrap()
}

/// An acyclic transducer with one output per input that is not deterministic: two copies of a
/// deterministic one, of which the second writes each label one arc later.
pub fn functional<W: Semiring>(rng: &mut Rng) -> Fst<W> {
    let mut base: Fst<W> = Shape::ACYCLIC.deterministic().make(rng);
    base.retain_arcs(|_, arc| !arc.ilabel.is_epsilon());
    let Some(start) = base.start() else { return base };
    let delayed =
        |state: State, owed: Label| State::new(base.num_states() * (1 + owed.0 as usize) + state.index());
    let mut list = fstkit::ArcList::default();
    for state in base.states() {
        list.set_final(state, base.final_weight(state).clone());
        list.set_final(delayed(state, Label::EPSILON), base.final_weight(state).clone());
        for arc in base.arcs(state) {
            list.add_arc(state, arc.clone());
            let late = |owed| {
                Arc::new(arc.ilabel, owed, arc.weight.times(&arc.weight), delayed(arc.next, arc.olabel))
            };
            (0..=ALPHABET).map(Label).for_each(|owed| list.add_arc(delayed(state, owed), late(owed)));
            if state == start {
                list.add_arc(state, late(Label::EPSILON));
            }
        }
    }
    list.finish(Some(start)).unwrap()
}

/// The same machine with its states and each state's arcs in another order.
pub fn shuffled<W: Semiring>(fst: &Fst<W>, rng: &mut Rng) -> Fst<W> {
    let mut numbers: Vec<State> = fst.states().collect();
    rng.shuffle(&mut numbers);
    let mut arcs: Vec<_> =
        fst.states().flat_map(|state| fst.arcs(state).iter().map(move |arc| (state, arc))).collect();
    rng.shuffle(&mut arcs);
    let mut list = fstkit::ArcList::default();
    arcs.into_iter().for_each(|(state, arc)| list.add_arc(numbers[state], arc.leading_to(numbers[arc.next])));
    fst.states().for_each(|state| list.set_final(numbers[state], fst.final_weight(state).clone()));
    list.finish(fst.start().map(|start| numbers[start])).unwrap()
}

//! Seeded random machines that fit a type of file, or have special labels.

use fastrand::Rng;
use fstkit::io::FstType;
use fstkit::{
    Arc, ArcList, Fst, FstBuilder, Label, Matcher, Semiring, Side, SpecialKind, SpecialLabel, State,
};

use super::random::{ALPHABET, Shape};

/// A label that random machines do not have otherwise.
pub const SPECIAL: Label = Label(ALPHABET + 1);

/// The types that can hold weights of `W`.
pub fn types_for<W>() -> impl Iterator<Item = FstType> {
    FstType::all().filter(|&fst_type| fst_type != FstType::Ngram || size_of::<W>() == 4)
}

pub fn fitting<W: Semiring>(fst_type: FstType, rng: &mut Rng) -> Fst<W> {
    let name = fst_type.to_string();
    if name == "ngram" {
        return backoff_model(rng);
    }
    if name.ends_with("string") {
        let weight = |rng: &mut Rng| if name.contains("weighted") { eighths(rng) } else { W::one() };
        let mut builder = FstBuilder::default();
        for next in 1..rng.u32(1..8) {
            let label = Label(rng.i32(0..=ALPHABET));
            builder.push_state(W::zero(), [Arc::new(label, label, weight(rng), State(next))]);
        }
        builder.end_state(weight(rng));
        return builder.finish(Some(State(0))).unwrap();
    }
    let shape =
        Shape { acceptor: name.contains("acceptor"), weights: !name.contains("unweighted"), ..Shape::ANY };
    let mut fst = shape.make(rng);
    for kind in [SpecialKind::Phi, SpecialKind::Rho, SpecialKind::Sigma] {
        if name.ends_with(kind.name()) {
            fst.matchers.input = Matcher::Special(SpecialLabel::new(kind, Label(2)));
        }
    }
    fst
}

fn eighths<W: Semiring>(rng: &mut Rng) -> W {
    W::from_cost(f64::from(rng.i32(16..=40)) / 8.0).unwrap()
}

/// A model of any order, with its states in any order. Histories start with 0 at a sentence's start.
pub fn backoff_model<W: Semiring>(rng: &mut Rng) -> Fst<W> {
    let mut histories: Vec<Vec<i32>> = vec![vec![], vec![0]];
    for _ in 0..rng.usize(..60) {
        let longer = [&rng.choice(&histories).unwrap()[..], &[rng.i32(1..=ALPHABET)]].concat();
        if !histories.contains(&longer) && histories.contains(&longer[1..].to_vec()) {
            histories.push(longer);
        }
    }
    rng.shuffle(&mut histories);
    let state = |words: &[i32]| histories.iter().position(|history| history == words).map(State::new);
    let mut builder = FstBuilder::default();
    for history in &histories {
        if let [_, shorter @ ..] = &history[..] {
            builder.push_arc(Arc::epsilon(eighths(rng), state(shorter).unwrap()));
        }
        for word in 1..=ALPHABET {
            let longer = [&history[..], &[word]].concat();
            if history.is_empty() || state(&longer).is_some() || rng.bool() {
                let next = (0..=longer.len()).find_map(|cut| state(&longer[cut..])).unwrap();
                builder.push_arc(Arc::new(Label(word), Label(word), eighths(rng), next));
            }
        }
        builder.end_state(if history.is_empty() || rng.bool() { eighths(rng) } else { W::zero() });
    }
    builder.finish(state(&[0])).unwrap()
}

/// Adds arcs with the special label on `side`. Phi arcs form no cycle but the loops that it allows.
pub fn with_special_arcs<W: Semiring>(
    fst: &Fst<W>,
    side: Side,
    special: SpecialLabel,
    rng: &mut Rng,
) -> Fst<W> {
    let (mut list, is_acceptor) = (ArcList::default(), fstkit::properties::is_acceptor(fst));
    let is_phi = special.kind == SpecialKind::Phi;
    for state in fst.states() {
        list.set_final(state, fst.final_weight(state).clone());
        let kept = fst.arcs(state).iter().filter(|arc| arc.label(side) != special.label);
        kept.for_each(|arc| list.add_arc(state, arc.clone()));
        let reach = if is_phi { state.index() + usize::from(special.phi_loop) } else { fst.num_states() };
        for _ in 0..rng.usize(..3).min(if is_phi { reach.min(1) } else { 2 }) {
            let mut arc =
                Arc::new(special.label, special.label, eighths(rng), State::new(rng.usize(..reach)));
            if !is_acceptor && rng.bool() {
                *arc.label_mut(side.other()) = Label(rng.i32(0..=ALPHABET));
            }
            list.add_arc(state, arc);
        }
    }
    let mut fst = list.finish(fst.start()).unwrap();
    fst.matchers[side] = Matcher::Special(special);
    fst
}

/// The operands in order, given the one whose `side` meets the other.
pub fn in_order<T>(side: Side, own: T, other: T) -> (T, T) {
    if side == Side::Output { (own, other) } else { (other, own) }
}

use fstkit::algo::{Beam, ShortestPathOptions, prune, shortest_paths};
use fstkit::{Fst, Tropical};

use crate::support::random::{Shape, for_seeds};
use crate::support::{brute, fst};

fn sorted(costs: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut costs: Vec<f64> = costs.into_iter().map(|cost| (cost * 8.0).round() / 8.0 + 0.0).collect();
    costs.sort_by(f64::total_cmp);
    costs
}

fn path_costs(fst: &Fst<Tropical>) -> Vec<f64> {
    sorted(brute::paths(fst).into_iter().map(|path| path.2))
}

#[test]
fn the_n_best_are_the_first_of_all_paths() {
    for_seeds(400, |rng| {
        let (input, count) = (Shape::ACYCLIC.make(rng), rng.usize(1..8));
        let width = rng.bool().then(|| Tropical(rng.u8(..6).into()));
        let options =
            ShortestPathOptions { count, beam: Beam { weight: width, states: None }, ..Default::default() };
        let result = shortest_paths(&input, &options).unwrap();
        let all = path_costs(&input);
        let expected = all
            .iter()
            .copied()
            .take(count)
            .filter(|&cost| width.is_none_or(|w| cost <= all[0] + f64::from(w.0)));
        assert_eq!(path_costs(&result), expected.collect::<Vec<_>>());
        assert!(brute::paths(&result).iter().all(|path| brute::paths(&input).contains(path)));
    });
}

#[test]
fn unique_paths_are_the_best_pairs_of_strings() {
    for_seeds(600, |rng| {
        let shape = Shape { acceptor: rng.bool(), ..Shape::ACYCLIC };
        let (input, count) = (shape.make::<Tropical>(rng), rng.usize(1..8));
        let result =
            shortest_paths(&input, &ShortestPathOptions { count, unique: true, ..Default::default() })
                .unwrap();
        let (all, found) = (brute::finite_relation(&input), brute::finite_relation(&result));
        assert_eq!(path_costs(&result), sorted(all.values().copied())[..count.min(all.len())]);
        assert_eq!(found.len(), count.min(all.len()));
        assert!(found.iter().all(|(pair, cost)| (all[pair] - cost).abs() < 1e-3));
    });
}

#[test]
fn cycles_give_as_many_paths_as_are_asked_for() {
    let input = fst::<Tropical>("0 0 1 1 1; 0 0 0 0; 0 1 2 2 -0.5; 1");
    let best = |unique| {
        path_costs(
            &shortest_paths(&input, &ShortestPathOptions { count: 3, unique, ..Default::default() }).unwrap(),
        )
    };
    assert_eq!(best(false), [-0.5; 3]);
    assert_eq!(best(true), [-0.5, 0.5, 1.5]);
}

#[test]
fn a_negative_cycle_on_no_successful_path_does_no_harm() {
    let input = fst::<Tropical>("0 1 1 1 2; 0 2 2 2; 2 2 3 3 -1; 1");
    assert_eq!(path_costs(&shortest_paths(&input, &Default::default()).unwrap()), [2.0]);
}

#[test]
fn pruning_keeps_every_path_within_the_beam_and_no_arc_outside_it() {
    for_seeds(400, |rng| {
        let (mut input, width) = (Shape::ACYCLIC.make::<Tropical>(rng), f64::from(rng.u8(..6)));
        input.all_arcs_mut().iter_mut().zip(1..).for_each(|(arc, id)| arc.olabel.0 = id);
        let result =
            prune(input.clone(), &Beam { weight: Some(Tropical(width as f32)), states: None }).unwrap();
        let mut good = brute::paths(&input);
        let best = good.iter().map(|path| path.2).fold(f64::INFINITY, f64::min);
        good.retain(|path| path.2 <= best + width);
        assert!(good.iter().all(|path| brute::paths(&result).contains(path)));
        assert!(
            result.all_arcs().iter().all(|arc| good.iter().any(|path| path.1.contains(&{ arc.olabel.0 })))
        );
    });
}

#[test]
fn a_beam_of_zero_keeps_the_best_path_despite_rounding() {
    for_seeds(200, |rng| {
        let text: String = (0..20).map(|s| format!("{s} {} 1 1 {};", s + 1, rng.f32() * 10.0)).collect();
        let result = prune(fst(&(text + "20")), &Beam { weight: Some(Tropical(0.0)), states: None }).unwrap();
        assert_eq!(brute::paths(&result).len(), 1);
    });
}

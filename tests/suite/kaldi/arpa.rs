use std::collections::BTreeSet;

use fastrand::Rng;
use fstkit::Tropical;

use crate::openfst::equal;
use crate::support::random::for_seeds;
use crate::support::sandbox::Sandbox;

/// A model in which some n-grams lack their history, their suffix, or any sense.
fn random_model(rng: &mut Rng) -> String {
    const WORDS: [&str; 7] = ["<s>", "</s>", "a", "b", "c", "d", "rare"];
    let highest = rng.usize(1..=4);
    let mut sections = vec![WORDS.map(|word| vec![word]).to_vec()];
    for order in 1..highest {
        let extend = |rng: &mut Rng| {
            let history = if rng.u8(..9) > 0 {
                rng.choice(&sections[order - 1]).unwrap().clone()
            } else {
                vec!["d"; order]
            };
            [history, vec![rng.choice(WORDS).unwrap()]].concat()
        };
        let mut ngrams: Vec<_> = (0..20).map(|_| extend(rng)).collect::<BTreeSet<_>>().into_iter().collect();
        if rng.bool() {
            rng.shuffle(&mut ngrams);
        }
        sections.push(ngrams);
    }
    let mut text = String::from("a preamble\n\\data\\\n");
    sections
        .iter()
        .zip(1..)
        .for_each(|(ngrams, order)| text += &format!("ngram {order} = {}\n", ngrams.len()));
    for (ngrams, order) in sections.iter().zip(1..) {
        text += &format!("\n\\{order}-grams:\n");
        for ngram in ngrams {
            let backoff = if order < highest && rng.bool() {
                format!("\t{:.4}", 0.3 - rng.f32())
            } else {
                String::new()
            };
            text += &format!("{:.5}\t{}{backoff}\n", -4.0 * rng.f32(), ngram.join(" "));
        }
    }
    text + "\n\\end\\\n"
}

#[test]
#[ignore = "needs the reference tools"]
fn arpa2fst() {
    let sandbox = Sandbox::new();
    sandbox.write("words", "<eps> 0\nd 1\nc 2\nb 3\na 4\n#0 5\n<s> 6\n</s> 7\n");
    for_seeds(15, |rng| {
        sandbox.write("lm", random_model(rng));
        for flags in [
            "",
            "--disambig-symbol=#0 --ilabel-sort=false",
            "--disambig-symbol=#0 --read-symbol-table=words --max-arpa-warnings=0",
            "--read-symbol-table=words --keep-symbols",
            "--write-symbol-table=written --bos-symbol=a --eos-symbol=b",
        ] {
            let [theirs, ours] = [Sandbox::theirs, Sandbox::ours].map(|run| {
                sandbox.write("written", "");
                run(&sandbox, &format!("arpa2fst {flags} lm G.fst")).success();
                (sandbox.read_fst::<Tropical>("G.fst"), sandbox.read("written"))
            });
            equal(&ours.0, &theirs.0);
            assert_eq!((fstkit::algo::first_difference(&ours.0, &theirs.0, 1e-6), ours.1), (None, theirs.1));
        }
    });
}

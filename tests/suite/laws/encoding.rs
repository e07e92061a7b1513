use std::io::Write;

use fastrand::Rng;
use fstkit::algo::{connect, first_difference};
use fstkit::compress::{compress, decompress};
use fstkit::encode::{Encoded, Mapper, decode, encode};
use fstkit::io::{ByteReader, ByteWriter};
use fstkit::{Arc, Fst, FstBuilder, Label, Semiring, State, Stored, Tropical, properties};

use crate::support::brute::assert_equivalent;
use crate::support::for_arc_types;
use crate::support::random::{Shape, for_seeds};

fn written(write: impl FnOnce(&mut ByteWriter) -> fstkit::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = ByteWriter::new(&mut bytes);
    write(&mut writer).unwrap();
    writer.flush().unwrap();
    drop(writer);
    bytes
}

/// `bytes` with a few of them changed.
pub fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len());
        bytes[at] = [0, 0x7f, 0xff, bytes[at] ^ 1 << rng.u8(..8)][rng.usize(..4)];
    }
    bytes
}

fn decodes<W: Stored>() {
    for_seeds(200, |rng| {
        let fst = Shape::ACYCLIC.make::<W>(rng);
        let encoded = Encoded { labels: rng.bool(), weights: rng.bool() };
        let mut mapper = Mapper::new(encoded);
        let codes = encode(fst.clone(), &mut mapper).unwrap();
        assert!(!encoded.labels || properties::is_acceptor(&codes));
        assert!(!encoded.weights || !properties::is_weighted(&codes));

        let mut mapper =
            Mapper::read(&mut ByteReader::new(&written(|writer| mapper.write(writer))[..])).unwrap();
        assert_eq!(first_difference(&encode(fst.clone(), &mut mapper).unwrap(), &codes, 0.0), None);
        let decoded = decode(codes, &mapper).unwrap();
        assert_equivalent(&decoded, &fst);
        if !fst.all_arcs().iter().any(Arc::is_epsilon) {
            assert_eq!(first_difference(&decoded, &connect(fst), 0.0), None);
        }
    });
}

#[test]
fn decoding_undoes_encoding() {
    for_arc_types!(decodes);
}

/// The final weight and the sorted arcs of each state, with the states numbered as `order` lists them.
fn listing<W: Semiring>(fst: &Fst<W>, order: &[State]) -> impl PartialEq + std::fmt::Debug + use<W> {
    let number = |state| order.iter().position(|&other| other == state).unwrap();
    let describe = |&state| {
        let arcs = fst.arcs(state).iter();
        let mut arcs: Vec<_> =
            arcs.map(|arc| (number(arc.next), arc.ilabel, arc.olabel, arc.weight.fingerprint())).collect();
        arcs.sort();
        (fst.final_weight(state).fingerprint(), arcs)
    };
    order.iter().map(describe).collect::<Vec<_>>()
}

fn breadth_first<W: Semiring>(fst: &Fst<W>) -> Vec<State> {
    let (mut order, mut turn) = (Vec::new(), 0);
    for root in fst.start().into_iter().chain(fst.states()) {
        order.extend((!order.contains(&root)).then_some(root));
        while let Some(&state) = order.get(turn) {
            for arc in fst.arcs(state) {
                order.extend((!order.contains(&arc.next)).then_some(arc.next));
            }
            turn += 1;
        }
    }
    order
}

fn decompresses<W: Stored>() {
    for_seeds(300, |rng| {
        let mut fst = Shape { most_states: 40, weights: rng.bool(), ..Shape::ANY }.make::<W>(rng);
        if rng.bool() {
            // Few kinds of arc make long phrases, and arcs that differ in weight alone.
            for arc in fst.all_arcs_mut() {
                *arc = Arc::new(Label(arc.ilabel.0 % 2), Label(-1), arc.weight, State(arc.next.0 % 2));
            }
        }
        let bytes = written(|writer| compress(writer, fst.clone()));
        let back = decompress::<W>(&mut ByteReader::new(&bytes[..])).unwrap();
        assert_eq!(listing(&back, &back.states().collect::<Vec<_>>()), listing(&fst, &breadth_first(&fst)));
    });
}

#[test]
fn decompressing_gives_the_machine_back_in_breadth_first_order() {
    for_arc_types!(decompresses);
}

#[test]
fn a_long_chain_and_a_wide_state_are_compressed() {
    const SIZE: usize = 300_000;
    let mut builder = FstBuilder::default();
    let arc = |label: usize, next| Arc::new(Label(label as i32), Label(1), Tropical::one(), State::new(next));
    builder.push_state(Tropical::zero(), (0..SIZE).map(|at| arc(at % 1000, at % 2)));
    (1..SIZE).for_each(|state| builder.push_state(Tropical::one(), [arc(1, (state + 1) % SIZE)]));
    let bytes = written(|writer| compress(writer, builder.finish(Some(State(0)))?));
    let back = decompress::<Tropical>(&mut ByteReader::new(&bytes[..])).unwrap();
    assert_eq!((back.num_states(), back.arcs(State(0)).len(), back.num_arcs()), (SIZE, SIZE, 2 * SIZE - 1));
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_sound_machine() {
    type Read<'a> = &'a dyn Fn(&[u8]) -> fstkit::Result<Fst<Tropical>>;
    for_seeds(100, |rng| {
        let fst = Shape { most_states: 20, weights: rng.bool(), ..Shape::ANY }.make::<Tropical>(rng);
        let mut mapper = Mapper::new(Encoded { labels: true, weights: true });
        let codes = encode(fst.clone(), &mut mapper).unwrap();
        let read_compressed = |bytes: &[u8]| decompress(&mut ByteReader::new(bytes));
        let read_mapper = |bytes: &[u8]| decode(codes.clone(), &Mapper::read(&mut ByteReader::new(bytes))?);
        let files: [(_, Read); 2] = [
            (written(|writer| compress(writer, fst)), &read_compressed),
            (written(|writer| mapper.write(writer)), &read_mapper),
        ];
        for (bytes, read) in files {
            assert!(read(&bytes[..rng.usize(..bytes.len())]).is_err());
            for fst in (0..50).filter_map(|_| read(&damaged(&bytes, rng)).ok()) {
                assert!(
                    fst.all_arcs()
                        .iter()
                        .all(|arc| arc.next.index() < fst.num_states() && arc.weight.is_valid())
                );
            }
        }
    });
}

use std::io::{Read, Write};

use fstkit::algo::{arc_sort, first_difference};
use fstkit::io::{self, ByteReader, ByteWriter, TextOptions, TextWriter, WriteOptions};
use fstkit::{Fst, Side, Stored, SymbolTable, Symbols, Tropical, properties};

use crate::support::random::{Shape, for_seeds};
use crate::support::sandbox::{Sandbox, bytes_of};
use crate::support::{brute, for_arc_types, fst};

const TYPES: [&str; 5] = ["vector", "const", "const8", "const16", "const64"];

/// A pipe at its worst.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, target: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(&mut target[..1])
    }
}

fn symbols() -> Symbols {
    let mut table = SymbolTable::new("names");
    for (symbol, key) in [(&b"<eps>"[..], 0), (b"\xff\xfe", 3), (b"one", 1), ("zwö".as_bytes(), 2)] {
        table.insert(symbol, key);
    }
    Symbols { input: Some(table.into()), output: None }
}

fn files_round_trip<W: Stored>() {
    for_seeds(50, |rng| {
        let input = Shape::ANY.make::<W>(rng).with_symbols(symbols());
        for name in TYPES {
            let bytes = bytes_of(&input, WriteOptions { fst_type: name.parse().unwrap(), align: rng.bool() });
            let back: Fst<W> = io::read(&mut ByteReader::new(Trickle(&bytes))).unwrap();
            assert_eq!(first_difference(&back, &input, 0.0), None);
            assert!(
                back.symbols.input.as_ref().unwrap().has_same_entries(input.symbols.input.as_ref().unwrap())
            );
            properties::verify(&back, properties::all(&back)).unwrap();
        }
    });
}

#[test]
fn binary_files_round_trip() {
    for_arc_types!(files_round_trip);
}

fn text_round_trips<W: Stored>() {
    for_seeds(100, |rng| {
        let input = Shape::ANY.make::<W>(rng);
        let options = TextOptions { symbols: symbols(), keep_state_numbering: true, ..Default::default() };
        let mut text = Vec::new();
        let mut writer = ByteWriter::new(&mut text);
        TextWriter::new(&input, &options).unwrap().write(&mut writer).unwrap();
        writer.flush().unwrap();
        drop(writer);
        let back: Fst<W> = io::read_text(&mut ByteReader::new(Trickle(&text)), &options).unwrap();
        assert_eq!(first_difference(&back, &input, 0.0), None);
        let renumbering = TextOptions { keep_state_numbering: false, ..options };
        brute::assert_equivalent(
            &io::read_text(&mut ByteReader::new(&text[..]), &renumbering).unwrap(),
            &input,
        );
    });
}

#[test]
fn text_round_trip() {
    for_arc_types!(text_round_trips);
}

#[test]
fn mapped_arcs_are_read_and_changed_like_any_others() {
    let text: String = (0..30_000).map(|s| format!("{s} {0} 2 1 0.5; {s} {0} 1 2;", s + 1)).collect();
    let (input, sandbox) = (fst::<Tropical>(&(text + "30000")).with_symbols(symbols()), Sandbox::new());
    let bytes = bytes_of(&input, WriteOptions { fst_type: "const".parse().unwrap(), align: false });
    sandbox.write("const.fst", &bytes);
    let mapped = sandbox.read_fst("const.fst");
    assert_eq!(first_difference(&mapped, &input, 0.0), None);
    assert_eq!(first_difference(&arc_sort(mapped, Side::Input), &arc_sort(input, Side::Input), 0.0), None);
    assert_eq!(sandbox.read("const.fst"), bytes);
}

#[test]
fn every_cut_off_file_is_refused() {
    let input = fst::<Tropical>("0 1 1 2 0.5; 1 0 3 0; 1").with_symbols(symbols());
    for name in TYPES {
        let bytes = bytes_of(&input, WriteOptions { fst_type: name.parse().unwrap(), align: true });
        for length in 1..bytes.len() {
            let message =
                io::read::<Tropical>(&mut ByteReader::new(&bytes[..length])).unwrap_err().to_string();
            assert!(message.contains(&format!("ends after {length} bytes")), "{message}");
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_is_a_sound_fst() {
    for_seeds(3000, |rng| {
        let options =
            WriteOptions { fst_type: rng.choice(TYPES).unwrap().parse().unwrap(), align: rng.bool() };
        let mut bytes = bytes_of(&Shape::ANY.make::<Tropical>(rng).with_symbols(symbols()), options);
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..bytes.len());
            bytes[at] = *rng.choice(&[0, 1, 0x7f, 0x80, 0xff]).unwrap();
        }
        if let Ok(fst) = io::read::<Tropical>(&mut ByteReader::new(&bytes[..])) {
            assert!(
                fst.all_arcs()
                    .iter()
                    .map(|arc| arc.next)
                    .chain(fst.start())
                    .all(|state| state.index() < fst.num_states())
            );
            assert!(fst.all_arcs().iter().all(|arc| !{ arc.weight.0 }.is_nan()));
        }
    });
}

//! Kaldi's tables of FSTs: archives (`ark:`) and scripts that list where entries are (`scp:`).

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use foldhash::HashMap;
use fstkit_format::{Lines, quote};

use crate::cli::{Context, FileName, Output, Result, bail, ensure, note};
use crate::io::{self, ByteReader, ByteWriter};
use crate::{Fst, Tropical};

pub type Entry = (Vec<u8>, Fst<Tropical>);

/// The words before the colon of a table's name, and the name after it.
struct Specifier<'a> {
    words: Vec<&'a str>,
    rest: &'a [u8],
}

impl<'a> Specifier<'a> {
    /// `None` for the name of a single file.
    fn parse(name: &'a FileName) -> Option<Self> {
        const WORDS: [&str; 15] =
            ["ark", "scp", "t", "b", "f", "nf", "p", "np", "o", "no", "s", "ns", "cs", "ncs", "bg"];
        let colon = name.as_bytes().iter().position(|&byte| byte == b':')?;
        let words: Vec<_> =
            str::from_utf8(&name.as_bytes()[..colon]).ok()?.split(',').map(str::trim).collect();
        let specifier = Self { words, rest: &name.as_bytes()[colon + 1..] };
        (specifier.words.iter().all(|word| WORDS.contains(word))
            && (specifier.has("ark") || specifier.has("scp")))
        .then_some(specifier)
    }

    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    /// Whether `word` is there, and comes after any `opposite`.
    fn prefers(&self, word: &str, opposite: &str) -> bool {
        self.words.iter().rfind(|&&own| own == word || own == opposite) == Some(&word)
    }
}

fn file_name(bytes: &[u8]) -> FileName {
    OsStr::from_bytes(bytes).into()
}

/// The lines `key name` of a script.
fn read_script(name: &FileName) -> Result<Vec<(Vec<u8>, FileName)>> {
    name.read_with(|reader| {
        let (mut lines, mut entries) = (Lines::new(reader)?, Vec::new());
        while let Some(line) = lines.next_line()? {
            let text = line.text.trim_ascii();
            match text.iter().position(u8::is_ascii_whitespace) {
                Some(end) => entries.push((text[..end].to_vec(), file_name(text[end..].trim_ascii()))),
                None if text.is_empty() => {}
                None => return Err(line.error("expected a key and a file name").into()),
            }
        }
        Ok(entries)
    })
}

/// One FST, or a table of them.
pub enum Source {
    Single(FileName),
    Table(TableReader),
}

impl Source {
    pub fn open(name: &FileName) -> Result<Self> {
        let Some(specifier) = Specifier::parse(name) else { return Ok(Self::Single(name.clone())) };
        let file = file_name(specifier.rest);
        let entries = match (specifier.has("ark"), specifier.has("scp")) {
            (true, false) => Entries::Archive(file.reader()?),
            (false, true) => Entries::Script(read_script(&file)?.into_iter()),
            _ => bail!("{name} cannot be read: a table to read is either ark: or scp:"),
        };
        Ok(Self::Table(TableReader {
            file,
            entries,
            is_permissive: specifier.prefers("p", "np"),
            passed: HashMap::default(),
        }))
    }
}

pub struct TableReader {
    file: FileName,
    entries: Entries,
    /// Pass over entries that cannot be read.
    is_permissive: bool,
    /// Entries that were met on the way to another key.
    passed: HashMap<Vec<u8>, Fst<Tropical>>,
}

enum Entries {
    Archive(ByteReader<'static>),
    Script(std::vec::IntoIter<(Vec<u8>, FileName)>),
}

impl TableReader {
    pub fn next_entry(&mut self) -> Result<Option<Entry>> {
        loop {
            let entry = match &mut self.entries {
                Entries::Archive(reader) => {
                    read_archive_entry(reader).with_context(|| self.file.cannot("read"))
                }
                Entries::Script(entries) => match entries.next() {
                    Some((key, name)) => {
                        read_listed(&name).with_context(|| entry_name(&key)).map(|fst| Some((key, fst)))
                    }
                    None => Ok(None),
                },
            };
            match entry {
                Err(error) if self.is_permissive => note(format_args!("skipped: {error:#}")),
                entry => return entry,
            }
            // After damage, nothing says where the next entry of an archive starts.
            if let Entries::Archive(_) = self.entries {
                self.entries = Entries::Script(Default::default());
            }
        }
    }

    /// Takes the entry with this key out of the table. Tables in the same order need no memory.
    pub fn take(&mut self, key: &[u8]) -> Result<Option<Fst<Tropical>>> {
        while !self.passed.contains_key(key)
            && let Some((other, fst)) = self.next_entry()?
        {
            self.passed.insert(other, fst);
        }
        Ok(self.passed.remove(key))
    }
}

fn entry_name(key: &[u8]) -> String {
    format!("the entry {}", quote(key))
}

fn read_listed(name: &FileName) -> Result<Fst<Tropical>> {
    name.read_with(io::read_table_entry)
}

fn read_archive_entry(reader: &mut ByteReader) -> Result<Option<Entry>> {
    let Some(key) = io::read_table_key(reader)? else { return Ok(None) };
    let fst = io::read_table_entry(reader).with_context(|| entry_name(&key))?;
    Ok(Some((key, fst)))
}

/// Where results go: one file, or a table.
pub struct Target<'a>(pub &'a FileName);

impl Target<'_> {
    pub fn write_single(self, fst: &Fst<Tropical>) -> Result<()> {
        ensure!(
            Specifier::parse(self.0).is_none(),
            "the output {} is a table, but the input is a single FST",
            self.0
        );
        self.0.write_fst(fst)
    }

    pub fn open_table(self) -> Result<TableWriter> {
        let specifier = Specifier::parse(self.0)
            .context("the input is a table, so the output must be one too, such as ark:-")?;
        let (archive, script) = match (specifier.has("ark"), specifier.has("scp")) {
            (true, false) => (Some(specifier.rest), None),
            (true, true) => {
                let comma = specifier
                    .rest
                    .iter()
                    .position(|&byte| byte == b',')
                    .context("ark,scp: needs two names with a comma between")?;
                (Some(&specifier.rest[..comma]), Some(&specifier.rest[comma + 1..]))
            }
            _ => (None, None),
        };
        let is_text = specifier.prefers("t", "b");
        let place = match archive.map(file_name) {
            Some(name) => {
                if !is_text {
                    name.refuse_terminal()?;
                }
                Place::Archive {
                    archive: Stream::create(&name)?,
                    script: script.map(|name| Stream::create(&file_name(name))).transpose()?,
                    name,
                }
            }
            None => Place::Listed(read_script(&file_name(specifier.rest))?.into_iter().collect()),
        };
        Ok(TableWriter {
            place,
            is_text,
            flushes: specifier.prefers("f", "nf"),
            is_permissive: specifier.has("p"),
            written: 0,
        })
    }
}

struct Stream {
    writer: ByteWriter<'static>,
    output: Output,
}

impl Stream {
    fn create(name: &FileName) -> Result<Box<Self>> {
        let output = Output::create(name)?;
        Ok(Box::new(Self { writer: ByteWriter::new(output.file.try_clone()?), output }))
    }

    fn write<T>(
        &mut self,
        flushes: bool,
        write: impl FnOnce(&mut ByteWriter) -> crate::Result<T>,
    ) -> Result<T> {
        let written = write(&mut self.writer)
            .and_then(|value| Ok(if flushes { self.writer.flush() } else { Ok(()) }.map(|()| value)?));
        written.with_context(|| self.output.cannot_write.clone())
    }
}

enum Place {
    Archive {
        name: FileName,
        archive: Box<Stream>,
        script: Option<Box<Stream>>,
    },
    /// Each key has its own file.
    Listed(HashMap<Vec<u8>, FileName>),
}

pub struct TableWriter {
    place: Place,
    is_text: bool,
    flushes: bool,
    is_permissive: bool,
    written: usize,
}

impl TableWriter {
    pub fn write(&mut self, key: &[u8], fst: &Fst<Tropical>) -> Result<()> {
        self.written += 1;
        let write_entry = |writer: &mut ByteWriter| io::write_table_entry(writer, fst, self.is_text);
        match &mut self.place {
            Place::Archive { name, archive, script } => {
                let offset = archive.write(self.flushes, |writer| {
                    writer.put(key).and_then(|()| writer.put(b" "))?;
                    let offset = writer.position();
                    write_entry(writer).map(|()| offset)
                })?;
                let line = || [key, b" ", name.as_bytes(), format!(":{offset}\n").as_bytes()].concat();
                script
                    .as_mut()
                    .map_or(Ok(()), |script| script.write(self.flushes, |writer| Ok(writer.put(&line())?)))
            }
            Place::Listed(names) => match names.get(key) {
                Some(name) => name.write_with(write_entry),
                None if self.is_permissive => Ok(()),
                None => bail!("the script of outputs has no line for {}", entry_name(key)),
            },
        }
    }

    /// Returns how many entries there were.
    pub fn finish(self) -> Result<usize> {
        if let Place::Archive { archive, script, .. } = self.place {
            let flushed = |mut stream: Box<Stream>| stream.write(true, |_| Ok(())).map(|()| stream.output);
            let outputs: Vec<_> = [archive].into_iter().chain(script).map(flushed).collect::<Result<_>>()?;
            outputs.into_iter().try_for_each(Output::commit)?;
        }
        Ok(self.written)
    }
}

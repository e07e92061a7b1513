//! A temporary folder in which to run our tools and the reference tools.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use fstkit::io::{ByteWriter, WriteOptions};
use fstkit::{Fst, Stored};
use predicates::str::contains;

/// Only there to end a hang; nothing should come near it.
const TIME_LIMIT: Duration = Duration::from_secs(300);

pub fn our_tools() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_fstcompile")).parent().unwrap()
}

/// The prefix in which OpenFst and Kaldi are installed.
pub fn peers() -> PathBuf {
    let prefix = PathBuf::from(
        std::env::var_os("FSTKIT_PEERS").expect("FSTKIT_PEERS names the reference tools' prefix"),
    );
    assert!(prefix.join("bin/fstcompile").exists(), "no OpenFst in {}", prefix.display());
    prefix
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write_fst<W: Stored>(&self, name: &str, fst: &Fst<W>) {
        self.write(name, bytes_of(fst, WriteOptions::default()));
    }

    pub fn read_fst<W: Stored>(&self, name: &str) -> Fst<W> {
        fstkit::io::read_file(self.path(name)).unwrap()
    }

    fn command(&self, folder: &Path, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(folder.join(words.next().unwrap()));
        command.args(words).current_dir(self.0.path()).timeout(TIME_LIMIT);
        command
    }

    /// Runs one of our tools; `line` is split at spaces.
    pub fn ours(&self, line: &str) -> Assert {
        self.command(our_tools(), line).assert().append_context("command", line.to_owned())
    }

    /// Runs a reference tool; `line` is split at spaces.
    pub fn theirs(&self, line: &str) -> Assert {
        let mut command = self.command(&peers().join("bin"), line);
        command
            .env("LD_LIBRARY_PATH", peers().join("lib/fst"))
            .assert()
            .append_context("reference", line.to_owned())
    }

    /// Runs a bash script with our tools first on `PATH`. `$REPOSITORY` is the checkout.
    pub fn shell(&self, script: &str) -> Assert {
        let path = format!("{}:{}", our_tools().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-euo", "pipefail", "-c", script]).current_dir(self.0.path()).timeout(TIME_LIMIT);
        command.env("PATH", path).env("REPOSITORY", env!("CARGO_MANIFEST_DIR")).env("LC_ALL", "C");
        command.assert().append_context("script", script.to_owned())
    }

    /// The script must succeed and print `expected`, in which a space stands for a tab too.
    #[track_caller]
    pub fn prints(&self, script: &str, expected: &str) {
        let printed = self.shell(script).success().get_output().stdout.clone();
        assert_eq!(String::from_utf8_lossy(&printed).replace('\t', " "), expected, "from {script}");
    }

    /// The script must end with status 1 and a message that holds each of `facts`.
    #[track_caller]
    pub fn refuses(&self, script: &str, facts: &[&str]) {
        facts.iter().fold(self.shell(script).code(1), |assert, &fact| assert.stderr(contains(fact)));
    }
}

pub fn bytes_of<W: Stored>(fst: &Fst<W>, options: WriteOptions) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = ByteWriter::new(&mut bytes);
    fstkit::io::write(&mut writer, fst, options).unwrap();
    writer.flush().unwrap();
    drop(writer);
    bytes
}

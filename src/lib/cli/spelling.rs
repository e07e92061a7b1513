//! OpenFst's way of writing flags, on top of clap.
//!
//! A flag is named as its field is, underscores included, and may have one dash or two. A boolean
//! is `--x`, `--x=true` or `--x=false`. An empty value means that an optional flag is not given.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use clap::{Arg, ArgAction, ArgMatches, Command};

pub(super) fn parse(
    command: Command,
    words: impl Iterator<Item = OsString>,
) -> Result<ArgMatches, clap::Error> {
    let command = command
        .mut_args(adapt)
        .version(concat!("(fstkit) ", env!("CARGO_PKG_VERSION")))
        .args_override_self(true)
        .allow_negative_numbers(true)
        .disable_help_flag(true)
        .next_help_heading(None)
        .arg(
            Arg::new("help")
                .long("help")
                .short('h')
                .alias("helpshort")
                .action(ArgAction::HelpShort)
                .help("Print help"),
        );
    let mut has_flags = true;
    let words: Vec<OsString> = words
        .filter_map(|word| {
            has_flags &= word != "--";
            if has_flags { respell(&command, word) } else { Some(word) }
        })
        .collect();
    command.try_get_matches_from(words)
}

fn adapt(arg: Arg) -> Arg {
    if arg.is_positional() {
        return arg;
    }
    let name = arg.get_id().to_string();
    let arg = arg.long(name);
    if !matches!(arg.get_action(), ArgAction::SetTrue) {
        return arg;
    }
    let arg = if arg.get_default_values().is_empty() {
        arg.default_value("false").hide_default_value(true)
    } else {
        arg
    };
    arg.action(ArgAction::Set)
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .value_name("BOOL")
        .value_parser(boolean)
}

fn boolean(text: &str) -> Result<bool, &'static str> {
    match text {
        "" | "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err("expected true or false"),
    }
}

/// The word as clap should see it, or `None` to leave it out.
fn respell(command: &Command, word: OsString) -> Option<OsString> {
    let bytes = word.as_bytes();
    let flag = bytes.strip_prefix(b"--").or_else(|| bytes.strip_prefix(b"-")).unwrap_or_default();
    if !flag.first().is_some_and(u8::is_ascii_alphabetic) || flag == b"h" || flag == b"V" {
        return Some(word);
    }
    let at = flag.iter().position(|&byte| byte == b'=').unwrap_or(flag.len());
    let (name, value) = flag.split_at(at);
    let arg = command.get_arguments().find(|arg| arg.get_long().is_some_and(|long| long.as_bytes() == name));
    if value == b"=" && arg.is_some_and(|arg| arg.get_default_values().is_empty()) {
        return None;
    }
    let is_integer =
        arg.and_then(Arg::get_value_names).is_some_and(|names| names[0] == "N" || names[0] == "LABEL");
    let decimal = value
        .strip_prefix(b"=0x")
        .filter(|_| is_integer)
        .and_then(|digits| Some(format!("={}", u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?)));
    Some(
        OsStr::from_bytes(&[&b"--"[..], name, decimal.as_ref().map_or(value, String::as_bytes)].concat())
            .into(),
    )
}

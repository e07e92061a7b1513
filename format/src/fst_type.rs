//! The kinds of FST file, and the sizes of their records.

use std::fmt;
use std::str::FromStr;

use crate::Properties;

/// How an FST is laid out in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FstType {
    /// Each state followed by its arcs.
    #[default]
    Vector,
    /// An array of states, then an array of arcs.
    Const(Width),
}

/// The size of the unsigned integers that index an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    U8 = 1,
    U16 = 2,
    U32 = 4,
    U64 = 8,
}

impl Width {
    const ALL: [Self; 4] = [Self::U32, Self::U8, Self::U16, Self::U64];

    pub fn bytes(self) -> usize {
        self as usize
    }

    pub fn max(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes())
    }

    /// The integer at the start of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> u64 {
        match self {
            Self::U8 => bytes[0].into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes(bytes[..4].try_into().expect("4 bytes")).into(),
            Self::U64 => u64::from_le_bytes(bytes[..8].try_into().expect("8 bytes")),
        }
    }

    /// Appends `value`, which the caller has checked against [`max`](Self::max).
    #[inline]
    pub fn push(self, bytes: &mut Vec<u8>, value: u64) {
        let end = bytes.len() + self.bytes();
        bytes.extend_from_slice(&value.to_le_bytes());
        bytes.truncate(end);
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::U8 => "8",
            Self::U16 => "16",
            Self::U32 => "",
            Self::U64 => "64",
        }
    }
}

impl FstType {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Vector].into_iter().chain(Width::ALL.map(Self::Const))
    }

    pub fn from_name(name: &[u8]) -> Option<Self> {
        Self::all().find(|fst_type| fst_type.to_string().as_bytes() == name)
    }

    pub(crate) fn version(self) -> i32 {
        2
    }

    pub(crate) fn oldest_version(self) -> i32 {
        if self.has_arrays() { 1 } else { self.version() }
    }

    /// Whether the body is made of arrays that can be aligned.
    pub(crate) fn has_arrays(self) -> bool {
        self != Self::Vector
    }

    /// The bits that describe the type rather than the machine.
    pub fn storage_properties(self) -> Properties {
        match self {
            Self::Vector => Properties::EXPANDED | Properties::MUTABLE,
            Self::Const(_) => Properties::EXPANDED,
        }
    }
}

impl fmt::Display for FstType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vector => f.write_str("vector"),
            Self::Const(width) => write!(f, "const{}", width.suffix()),
        }
    }
}

impl FromStr for FstType {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::from_name(name.as_bytes()).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|fst_type| fst_type.to_string()).collect();
            format!("the FST types are {}", names.join(", "))
        })
    }
}

/// The records of a `const` file, which are C structs with natural padding.
#[derive(Clone, Copy, Debug)]
pub struct ConstLayout {
    /// Where a state's four integers start: first arc, arcs, input epsilons, output epsilons.
    pub counts_at: usize,
    pub state_bytes: usize,
    pub arc_bytes: usize,
}

impl ConstLayout {
    pub fn new(width: Width, weight_bytes: usize) -> Self {
        let counts_at = weight_bytes.next_multiple_of(width.bytes());
        Self {
            counts_at,
            state_bytes: (counts_at + 4 * width.bytes()).next_multiple_of(weight_bytes),
            arc_bytes: (12 + weight_bytes).next_multiple_of(weight_bytes),
        }
    }
}

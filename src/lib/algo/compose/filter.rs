//! Which epsilon moves a pair of states may make.

use super::operand::Outline;

/// How composition treats epsilons on the labels that meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "snake_case"))]
pub enum ComposeFilter {
    /// As `sequence`
    #[default]
    Auto,
    /// The first operand's epsilons come before the second's
    Sequence,
    /// The second operand's epsilons come before the first's
    AltSequence,
    /// Epsilons are paired up where possible
    Match,
    /// Epsilons are never paired, and come in any order; right only if paths may repeat
    NoMatch,
    /// Epsilon is an ordinary label
    Null,
    /// Every way of taking epsilons; right only if paths may repeat
    Trivial,
}

/// The flag that each kind of move leads to, or `None` if it is barred. A match of two real labels
/// always leads to flag 0.
#[derive(Clone, Copy)]
pub(super) struct Moves {
    pub first_alone: Option<u8>,
    pub second_alone: Option<u8>,
    pub both_epsilon: Option<u8>,
}

impl ComposeFilter {
    #[inline]
    pub(super) fn moves(self, flag: u8, first: Outline, second: Outline) -> Moves {
        // After one side has moved alone, the other's epsilons are barred until a real match. The
        // flag records that, unless it has none; and if it has nothing else, the move is useless.
        let barring = |other: Outline, flag: u8| {
            (!other.needs_epsilon).then_some(if other.has_epsilon { flag } else { 0 })
        };
        let unflagged = (flag == 0).then_some(0);
        let (first_alone, second_alone, both_epsilon) = match (self, flag) {
            (Self::Auto | Self::Sequence, _) => (unflagged, barring(first, 1), None),
            (Self::AltSequence, _) => (barring(second, 1), unflagged, None),
            (Self::Match, 0) => {
                // Unlike the sequence filters, OpenFst's lets a move pass a state without arcs.
                let barring =
                    |other: Outline, flag| if other.has_epsilon { barring(other, flag) } else { Some(0) };
                (barring(second, 1), barring(first, 2), Some(0))
            }
            (Self::Match, 1) => (Some(1), None, None),
            (Self::Match, _) => (None, Some(2), None),
            (Self::NoMatch, _) => (Some(0), Some(0), None),
            (Self::Null, _) => (None, None, Some(0)),
            (Self::Trivial, _) => (Some(0), Some(0), Some(0)),
        };
        Moves {
            first_alone: first_alone.filter(|_| first.has_epsilon),
            second_alone: second_alone.filter(|_| second.has_epsilon),
            both_epsilon,
        }
    }
}

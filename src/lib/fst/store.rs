//! The arc array: owned, or mapped from a file until the first change.

use std::ops::Deref;
use std::ptr::NonNull;

use fstkit_format::MappedBytes;
use zerocopy::{FromBytes, Immutable};

use super::Arc;

#[derive(Clone)]
pub(crate) enum ArcStore<W> {
    Owned(Vec<Arc<W>>),
    Mapped(MappedArcs<W>),
}

/// The cast is made once and its pointer kept, since every access to a state goes through it.
#[derive(Clone)]
pub(crate) struct MappedArcs<W> {
    arcs: NonNull<[Arc<W>]>,
    _bytes: MappedBytes,
}

// SAFETY: the pointer stands for a shared slice of read-only memory that `_bytes` keeps mapped.
unsafe impl<W: Sync> Send for MappedArcs<W> {}
// SAFETY: as above.
unsafe impl<W: Sync> Sync for MappedArcs<W> {}

impl<W: Clone> ArcStore<W> {
    /// `bytes` must hold whole arcs of alignment 1.
    pub fn mapped(bytes: MappedBytes) -> Self
    where
        W: FromBytes + Immutable,
    {
        let arcs = <[Arc<W>]>::ref_from_bytes(&bytes).expect("whole, unaligned arcs").into();
        Self::Mapped(MappedArcs { arcs, _bytes: bytes })
    }

    pub fn to_mut(&mut self) -> &mut Vec<Arc<W>> {
        if let Self::Mapped(_) = self {
            *self = Self::Owned(self.to_vec());
        }
        match self {
            Self::Owned(arcs) => arcs,
            Self::Mapped(_) => unreachable!("copied above"),
        }
    }
}

impl<W> Deref for ArcStore<W> {
    type Target = [Arc<W>];

    #[inline]
    fn deref(&self) -> &[Arc<W>] {
        match self {
            Self::Owned(arcs) => arcs,
            // SAFETY: the pointer came from a checked cast of `_bytes`, whose mapping neither
            // moves nor ends while `self` lives.
            Self::Mapped(mapped) => unsafe { mapped.arcs.as_ref() },
        }
    }
}

//! OpenFst's semirings, whose weights are costs: ⊗ adds them, and infinity is no path.

use std::fmt;

use fstkit_format::number::{FloatFormat, parse_float};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::{Semiring, Stored};

macro_rules! cost_semiring {
    ($(#[$doc:meta])* $type:ident($float:ty, $integer:ty), $name:literal, selective: $selective:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C, packed)]
        pub struct $type(pub $float);

        impl Semiring for $type {
            const NAME: &'static str = $name;
            const SELECTIVE: bool = $selective;

            #[inline]
            fn zero() -> Self {
                Self(<$float>::INFINITY)
            }

            #[inline]
            fn one() -> Self {
                Self(0.0)
            }

            #[inline]
            fn plus(&self, other: &Self) -> Self {
                let (low, high) = if self.0 < other.0 { (*self, *other) } else { (*other, *self) };
                if $selective || high.is_zero() {
                    return low;
                }
                Self((low.cost() - f64::from(low.0 - high.0).exp().ln_1p()) as $float)
            }

            #[inline]
            fn times(&self, other: &Self) -> Self {
                Self(self.0 + other.0)
            }

            #[inline]
            fn cost(&self) -> f64 {
                f64::from(self.0)
            }

            #[inline]
            fn from_cost(cost: f64) -> Option<Self> {
                Some(Self(cost as $float))
            }

            #[inline]
            fn divide(&self, divisor: &Self) -> Option<Self> {
                Some(Self(self.0 - divisor.0))
            }

            fn star(&self) -> Option<Self> {
                if $selective {
                    (self.0 >= 0.0).then(Self::one)
                } else {
                    (self.0 > 0.0).then(|| Self((-(-self.cost()).exp_m1()).ln() as $float))
                }
            }

            #[inline]
            fn sum(terms: impl Iterator<Item = Self>) -> Self {
                if $selective {
                    terms.fold(Self::zero(), |sum, term| sum.plus(&term))
                } else {
                    Self(log_sum(terms.map(|term| term.cost())) as $float)
                }
            }

            #[inline]
            fn quantize(&self, delta: f32) -> Self {
                let delta = <$float>::from(delta);
                let steps = self.0 / delta + 0.5;
                // Baseline x86-64 has no instruction for `floor`. Larger floats are whole already.
                if steps.abs() < 1.0 / <$float>::EPSILON {
                    let truncated = steps as $integer as $float;
                    Self((truncated - if truncated > steps { 1.0 } else { 0.0 }) * delta)
                } else if steps.is_finite() {
                    Self(steps * delta)
                } else {
                    *self
                }
            }

            #[inline]
            fn is_close(&self, other: &Self, delta: f32) -> bool {
                let delta = <$float>::from(delta);
                self.0 <= other.0 + delta && other.0 <= self.0 + delta
            }

            #[inline]
            fn is_valid(&self) -> bool {
                !self.0.is_nan()
            }

            #[inline]
            fn fingerprint(&self) -> u64 {
                (self.0 + 0.0).to_bits().into()
            }

            #[inline]
            fn is_better(&self, other: &Self) -> bool {
                self.0 < other.0
            }
        }

        impl Stored for $type {
            #[inline]
            fn parse(text: &[u8]) -> Option<Self> {
                parse_float(text).and_then(Self::from_cost).filter(Self::is_valid)
            }

            #[inline]
            fn print(self, out: &mut Vec<u8>, format: FloatFormat) {
                format.push(out, self.cost());
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&FloatFormat::SHORT.to_string(self.cost()))
            }
        }
    };
}

cost_semiring! {
    /// Costs of which ⊕ takes the least: the arc type `standard`.
    Tropical(f32, i32), "standard", selective: true
}
cost_semiring! {
    /// Costs of which ⊕ adds the probabilities: the arc type `log`.
    Log(f32, i32), "log", selective: false
}
cost_semiring! {
    /// [`Log`] in double precision: the arc type `log64`.
    Log64(f64, i64), "log64", selective: false
}

/// −ln Σ exp(−cost), with the probabilities taken relative to the best so that none underflows.
#[inline]
fn log_sum(costs: impl Iterator<Item = f64>) -> f64 {
    let mut costs = costs.filter(|&cost| cost != f64::INFINITY);
    let mut best = costs.next().unwrap_or(f64::INFINITY);
    let mut others = 0.0;
    for cost in costs {
        if cost < best {
            others = (others + 1.0) * (cost - best).exp();
            best = cost;
        } else {
            others += (best - cost).exp();
        }
    }
    if others == 0.0 { best } else { best - f64::ln_1p(others) }
}

//! A binary heap of ids whose keys live elsewhere and may improve.

const ABSENT: u32 = u32::MAX;

/// Of ids with equal keys the newer tends to come first. Pruning numbers its states in the order
/// they leave the heap, so this rule is part of matching OpenFst.
#[derive(Default)]
pub(crate) struct IndexedHeap {
    ids: Vec<u32>,
    places: Vec<u32>,
}

impl IndexedHeap {
    pub fn contains(&self, id: u32) -> bool {
        self.places.get(id as usize).is_some_and(|&place| place != ABSENT)
    }

    /// Adds `id`, or moves it up after its key has improved. `precedes` is a strict order.
    #[inline]
    pub fn push(&mut self, id: u32, precedes: impl Fn(u32, u32) -> bool) {
        let mut place = if self.contains(id) {
            let place = self.places[id as usize] as usize;
            if place == 0 || !precedes(id, self.ids[(place - 1) / 2]) {
                return;
            }
            place
        } else {
            if id as usize >= self.places.len() {
                self.places.resize(id as usize + 1, ABSENT);
            }
            self.ids.push(id);
            self.ids.len() - 1
        };
        while place > 0 && !precedes(self.ids[(place - 1) / 2], id) {
            self.put(place, self.ids[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, id);
    }

    #[inline]
    pub fn pop(&mut self, precedes: impl Fn(u32, u32) -> bool) -> Option<u32> {
        let last = self.ids.pop()?;
        let first = self.ids.first().copied().unwrap_or(last);
        let mut place = 0;
        while place < self.ids.len() {
            let (mut best, mut best_id) = (place, last);
            for child in (2 * place + 1..2 * place + 3).take_while(|&child| child < self.ids.len()) {
                if precedes(self.ids[child], best_id) {
                    (best, best_id) = (child, self.ids[child]);
                }
            }
            self.put(place, best_id);
            if best == place {
                break;
            }
            place = best;
        }
        self.places[first as usize] = ABSENT;
        Some(first)
    }

    #[inline]
    fn put(&mut self, place: usize, id: u32) {
        self.ids[place] = id;
        self.places[id as usize] = place as u32;
    }
}

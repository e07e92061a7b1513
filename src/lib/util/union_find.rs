//! Disjoint sets of ids, with path halving.

pub(crate) struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    pub fn new(ids: usize) -> Self {
        Self { parents: (0..ids as u32).collect() }
    }

    /// The lowest id in the set of `id`.
    #[inline]
    pub fn find(&mut self, mut id: u32) -> u32 {
        while self.parents[id as usize] != id {
            self.parents[id as usize] = self.parents[self.parents[id as usize] as usize];
            id = self.parents[id as usize];
        }
        id
    }

    /// Joins two sets, and returns whether they were different ones.
    #[inline]
    pub fn union(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b) as usize] = a.min(b);
        a != b
    }
}

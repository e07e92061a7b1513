//! Partition refinement, for the states that hashing alone cannot settle.
//!
//! Each node has a *signature*: a sum of hashes, one for each pair of a symbol and a block that its
//! edges lead to. A block whose nodes differ in signature is split. The largest part keeps the
//! block's number, so a node is renumbered O(log n) times, and only then are the signatures of its
//! predecessors touched (Hopcroft's rule). Edges that share a source and a symbol are counted per
//! block, as by Paige and Tarjan, so the graph need not be deterministic.

use foldhash::HashMap;

use crate::util::{group, mix};

#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    pub source: u32,
    pub target: u32,
    pub symbol: u64,
    /// Whether the source has another edge with this symbol.
    pub has_twin: bool,
}

/// A range of `Partition::nodes`, with the nodes whose signature has changed at its front.
#[derive(Clone, Copy)]
struct Block {
    start: u32,
    touched_end: u32,
    end: u32,
}

struct Partition {
    nodes: Vec<u32>,
    places: Vec<u32>,
    block_of: Vec<u32>,
    blocks: Vec<Block>,
    touched: Vec<u32>,
}

/// The block of each node in the coarsest stable partition that keeps different signatures apart.
pub(super) fn refine(mut signatures: Vec<u64>, edges: Vec<Edge>) -> Vec<u32> {
    let count = signatures.len() as u32;
    let mut twins: HashMap<(u32, u64, u32), u32> = HashMap::default();
    for edge in edges.iter().filter(|edge| edge.has_twin) {
        *twins.entry((edge.source, edge.symbol, 0)).or_default() += 1;
    }
    let targets = edges.iter().map(|edge| edge.target as usize);
    let (offsets, incoming) =
        group(signatures.len(), targets.clone(), targets.zip(edges.iter().copied()), Edge::default());
    drop(edges);

    let mut partition = Partition {
        nodes: (0..count).collect(),
        places: (0..count).collect(),
        block_of: vec![0; signatures.len()],
        blocks: vec![Block { start: 0, touched_end: count, end: count }],
        touched: vec![0],
    };
    let mut moved = Vec::new();
    while let Some(old) = partition.touched.pop() {
        partition.split(old, &signatures, &mut moved);
        for node in moved.drain(..) {
            let new = partition.block_of[node as usize];
            for edge in &incoming[offsets[node as usize]..offsets[node as usize + 1]] {
                let (leaves, enters) =
                    if edge.has_twin { move_twin(&mut twins, edge, old, new) } else { (true, true) };
                let term = |applies: bool, block: u32| {
                    if applies { mix(edge.symbol, u64::from(block).wrapping_mul(edge.symbol | 1)) } else { 0 }
                };
                let signature = &mut signatures[edge.source as usize];
                *signature = signature.wrapping_sub(term(leaves, old)).wrapping_add(term(enters, new));
                partition.touch(edge.source);
            }
        }
    }
    partition.block_of
}

/// Whether `edge` was the last of its twins in the block `old`, and is the first in `new`.
fn move_twin(twins: &mut HashMap<(u32, u64, u32), u32>, edge: &Edge, old: u32, new: u32) -> (bool, bool) {
    let key = |block| (edge.source, edge.symbol, block);
    let left_behind = twins.remove(&key(old)).expect("every twin is counted") - 1;
    if left_behind > 0 {
        twins.insert(key(old), left_behind);
    }
    let arrived = twins.entry(key(new)).or_default();
    *arrived += 1;
    (left_behind == 0, *arrived == 1)
}

impl Partition {
    #[inline]
    fn touch(&mut self, node: u32) {
        let (number, place) = (self.block_of[node as usize], self.places[node as usize]);
        let block = &mut self.blocks[number as usize];
        if place < block.touched_end || block.end - block.start == 1 {
            return;
        }
        if block.touched_end == block.start {
            self.touched.push(number);
        }
        self.nodes.swap(place as usize, block.touched_end as usize);
        self.places[self.nodes[place as usize] as usize] = place;
        self.places[node as usize] = block.touched_end;
        block.touched_end += 1;
    }

    /// Splits a block by signature, and appends the nodes that get a new number to `moved`. The
    /// untouched nodes are one part: each touched one has an edge into a block that they lack.
    fn split(&mut self, number: u32, signatures: &[u64], moved: &mut Vec<u32>) {
        let Block { start, touched_end, end } = self.blocks[number as usize];
        let touched = &mut self.nodes[start as usize..touched_end as usize];
        touched.sort_unstable_by_key(|&node| signatures[node as usize]);
        touched.iter().zip(start..).for_each(|(&node, place)| self.places[node as usize] = place);

        let touched = &self.nodes[start as usize..touched_end as usize];
        let sizes =
            touched.chunk_by(|&a, &b| signatures[a as usize] == signatures[b as usize]).map(<[u32]>::len);
        let sizes = sizes.map(|size| size as u32).chain([end - touched_end]).filter(|&size| size > 0);
        let mut largest = sizes.clone().max();
        let mut start = start;
        for size in sizes {
            let part = Block { start, touched_end: start, end: start + size };
            if largest.take_if(|largest| *largest == size).is_some() {
                self.blocks[number as usize] = part;
            } else {
                for &node in &self.nodes[part.start as usize..part.end as usize] {
                    self.block_of[node as usize] = self.blocks.len() as u32;
                    moved.push(node);
                }
                self.blocks.push(part);
            }
            start = part.end;
        }
    }
}

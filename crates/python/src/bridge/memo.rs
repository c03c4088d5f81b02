//! The results of earlier calls, by their exact arguments.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// The cache is cleared when it exceeds this many words (128 MiB).
const CAPACITY: usize = 1 << 24;

#[derive(Default)]
pub struct CallCache {
    /// The hash of each call, and where its record starts.
    index: HashTable<(u32, u32)>,
    /// Records: the two lengths in one word, the call, and the result.
    records: Vec<u64>,
}

impl CallCache {
    pub fn get(&self, call: &[u64]) -> Option<&[u64]> {
        let record = |start: u32| {
            let (lengths, rest) =
                (self.records[start as usize], &self.records[start as usize + 1..]);
            let (call, rest) = rest.split_at((lengths >> 32) as usize);
            (call, &rest[..lengths as u32 as usize])
        };
        let hash = hash(call);
        let is_it = |&(other, start): &(u32, u32)| other == hash && record(start).0 == call;
        self.index.find(spread(hash), is_it).map(|&(_, start)| record(start).1)
    }

    pub fn insert(&mut self, call: &[u64], result: &[u64]) {
        if self.records.len() > CAPACITY {
            self.index.clear();
            self.records.clear();
        }
        let entry = (hash(call), self.records.len() as u32);
        self.index.insert_unique(spread(entry.0), entry, |&(hash, _)| spread(hash));
        self.records.push((call.len() as u64) << 32 | result.len() as u64);
        self.records.extend_from_slice(call);
        self.records.extend_from_slice(result);
    }
}

fn hash(call: &[u64]) -> u32 {
    FixedState::default().hash_one(call) as u32
}

/// Widens a hash to 64 bits, since the table uses both its high and its low bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

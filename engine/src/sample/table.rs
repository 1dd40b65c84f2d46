//! What visits have come to, for each pair of values and each fall of the coins that a run has met.

use crate::interner::table_bytes;
use crate::system::{Erased, Measure, Pick, Visited};
use conclave_model::host::Fork;
use rustc_hash::FxHashMap;

/// Marks a fork's number, where that of a local state might stand.
const FORK: u64 = 1 << 63;

#[derive(Clone, Copy)]
enum Entry {
    Visited(Visited),
    /// With the key of its way 0.
    Fork(Fork, u64),
}

pub(super) struct Table<'a> {
    pub(super) protocol: Box<dyn Erased + 'a>,
    measure: Measure,
    entries: FxHashMap<u64, Entry>,
    wiped: FxHashMap<u32, u32>,
    /// The memory held at the last visit that was not in the table.
    pub(super) bytes: usize,
}

impl<'a> Table<'a> {
    pub(super) fn new(protocol: Box<dyn Erased + 'a>, measure: Measure) -> Self {
        Self { protocol, measure, entries: FxHashMap::default(), wiped: FxHashMap::default(), bytes: 0 }
    }

    /// One visit, whose forks are decided by `choose` and added to the empty `picks`.
    #[inline(always)]
    pub(super) fn visit(
        &mut self,
        (local, shared): (u32, u32),
        picks: &mut Vec<Pick>,
        mut choose: impl FnMut(Fork) -> u32,
    ) -> Option<Visited> {
        let mut key = u64::from(local) << 32 | u64::from(shared);
        loop {
            match self.entries.get(&key) {
                Some(&Entry::Visited(visited)) => return Some(visited),
                Some(&Entry::Fork(fork, first)) => {
                    let way = choose(fork);
                    picks.push(Pick { fork, way });
                    key = first + u64::from(way);
                }
                None => return self.tabulate((local, shared), key, picks, &mut choose),
            }
        }
    }

    #[inline(never)]
    fn tabulate(
        &mut self,
        (local, shared): (u32, u32),
        mut key: u64,
        picks: &mut Vec<Pick>,
        choose: &mut dyn FnMut(Fork) -> u32,
    ) -> Option<Visited> {
        let (known, mut made) = (picks.len(), 0);
        let visited = self.protocol.visit(local, shared, self.measure, &mut |fork| {
            if made == picks.len() {
                picks.push(Pick { fork, way: choose(fork) });
            }
            made += 1;
            picks[made - 1].way % fork.ways()
        })?;
        for pick in &picks[known..] {
            let first = FORK | (self.entries.len() as u64) << 32;
            self.entries.insert(key, Entry::Fork(pick.fork, first));
            key = first + u64::from(pick.way);
        }
        self.entries.insert(key, Entry::Visited(visited));
        let entries = table_bytes(self.entries.len(), self.entries.capacity(), size_of::<(u64, Entry)>());
        self.bytes = entries + self.protocol.bytes() + 32 * self.wiped.len();
        Some(visited)
    }

    pub(super) fn wipe(&mut self, local: u32) -> Option<u32> {
        if let Some(&wiped) = self.wiped.get(&local) {
            return Some(wiped);
        }
        self.protocol.wipe(local).inspect(|&wiped| _ = self.wiped.insert(local, wiped))
    }

    /// Forgets all but these values, which get new numbers.
    pub(super) fn forget(&mut self, groups: &mut [[u32; 2]], shared: &mut u32) {
        self.protocol.forget(groups, shared);
        (self.entries, self.wiped, self.bytes) = Default::default();
    }
}

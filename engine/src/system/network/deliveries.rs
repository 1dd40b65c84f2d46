//! The actions in which one message arrives.

use super::states::{States, step};
use super::table::RECEIVE;
use crate::system::{Branch, Expansion, Measure, Move, Reductions, Stop};
use conclave_model::{Delivery, Network};

/// A lap of the ring ends early once it has copied this many words more than short queues take.
const LAP_WORDS: usize = 1 << 14;

/// A message in flight: its sender, and its place in that node's cell.
pub(super) type Letter = (usize, usize);

impl<N: Network> States<'_, N> {
    /// The messages that may arrive next, each with the number of equal ones that it stands for.
    pub(super) fn letters(&self, cells: &[u32]) -> Vec<(Letter, u32)> {
        let (is_fifo, mut letters) = (self.table.instance.delivery == Delivery::Fifo, Vec::new());
        for (node, &cell) in cells.iter().enumerate() {
            let mut place = 0;
            for alike in self.table.open(cell).1.chunk_by(|a, b| if is_fifo { a[0] == b[0] } else { a == b })
            {
                letters.push(((node, place), if is_fifo { 1 } else { alike.len() as u32 }));
                place += alike.len();
            }
            if self.one_order && place > 0 {
                break;
            }
        }
        letters
    }

    /// The lottery that the receiver of a letter plays.
    #[inline]
    pub(super) fn receive(&mut self, cells: &[u32], (from, place): Letter) -> Result<u32, Stop> {
        let (wiring, [port, message]) = (self.table.instance.wiring, self.table.open(cells[from]).1[place]);
        let (to, port) = wiring.across(from, port as usize);
        self.table.call(&[
            RECEIVE,
            wiring.ports(to) as u32,
            self.table.open(cells[to]).0,
            port as u32,
            message,
        ])
    }

    /// Delivers a letter, whose receiver comes to `leaf`. Gives the words copied.
    #[inline]
    fn deliver(&mut self, cells: &mut [u32], (from, place): Letter, leaf: u32) -> usize {
        let Self { table, scratch: words, .. } = self;
        let sender = table.cells.get(cells[from]);
        let (to, _) = table.instance.wiring.across(from, sender[1 + 2 * place] as usize);
        words.clear();
        words.extend(sender[..1 + 2 * place].iter().chain(&sender[3 + 2 * place..]));
        cells[from] = table.cell(words);
        let (copied, waiting, cell) =
            (words.len(), table.open(cells[to]).1, table.leaves[leaf as usize].cell);
        if waiting.is_empty() {
            cells[to] = cell;
            return copied;
        }
        let (local, sent) = table.open(cell);
        words.clear();
        words.extend([local].iter().chain(waiting.as_flattened()).chain(sent.as_flattened()));
        cells[to] = table.sorted_cell(words);
        copied + words.len()
    }

    /// Makes a move that begins with a letter and a leaf, and shows each delivery to `watch` first.
    ///
    /// Where one order stands for all and steps are not counted, the move goes on once round the ring, with every delivery that
    /// can go only one way. Gives what they all count, and the words copied.
    #[inline]
    pub(super) fn carry(
        &mut self,
        cells: &mut [u32],
        (letter, leaf): (Letter, u32),
        mut watch: impl FnMut(&Self, &[u32], Letter, u32),
    ) -> Result<(u64, usize), Stop> {
        watch(self, cells, letter, leaf);
        let mut count = u128::from(self.table.leaves[leaf as usize].branch.count);
        let (mut copied, n) = (self.deliver(cells, letter, leaf), cells.len());
        let laps = self.one_order && self.table.reductions.measure != Measure::Steps;
        for from in (letter.0..n).chain(0..letter.0).take(if laps { n } else { 0 }) {
            while copied < LAP_WORDS + 16 * n && !self.table.open(cells[from]).1.is_empty() {
                let leaf = match self.receive(cells, (from, 0)).map(|lottery| self.table.leaves_of(lottery)) {
                    Ok(leaves) if leaves.len() == 1 => leaves.start,
                    // A failure comes again when this letter is the first of a move.
                    Ok(_) | Err(Stop::Failed(..)) => break,
                    Err(stop) => return Err(stop),
                };
                watch(self, cells, (from, 0), leaf);
                count += u128::from(self.table.leaves[leaf as usize].branch.count);
                copied += self.deliver(cells, (from, 0), leaf);
            }
        }
        Ok((self.fits(count)?, copied))
    }

    /// The class of a waiting letter after another has arrived. There is no other where one order stands for all.
    pub(super) fn letter_after(
        &mut self,
        [before, after]: [&[u32]; 2],
        step: &Move,
        class: u32,
    ) -> Option<u32> {
        let (letters, mut cells) = (self.letters(before), before.to_vec());
        let [arriving, waiting] = [step.class, class].map(|class| letters[class as usize].0);
        let lottery = self.receive(before, arriving).ok()?;
        let leaf = self
            .table
            .leaves_of(lottery)
            .find(|&leaf| self.table.leaves[leaf as usize].number == step.branch)?;
        self.deliver(&mut cells, arriving, leaf);
        let sender = (waiting.0 + cells.len() - self.rotate(&mut cells)) % cells.len();
        let content = |cells: &[u32], (from, place): Letter| self.table.open(cells[from]).1[place];
        let is_it = |&(letter, _): &(Letter, u32)| {
            letter.0 == sender && content(after, letter) == content(before, waiting)
        };
        self.letters(after).iter().position(is_it).map(|class| class as u32)
    }

    /// Adds a class for each letter that may arrive next.
    pub(super) fn deliveries(&mut self, state: &[u32], into: &mut Expansion) -> Result<(), Stop> {
        for (class, (letter, alike)) in self.letters(&state[1..]).into_iter().enumerate() {
            into.form.counts.push(alike);
            let lottery = self.receive(&state[1..], letter);
            for leaf in
                self.table.leaves_of(lottery.map_err(|stop| stop.blaming(class, &self.table.tape.picks))?)
            {
                let cells = into.words.len() + 1;
                into.words.extend(state);
                let (count, copied) =
                    self.carry(&mut into.words[cells..], (letter, leaf), |_, _, _, _| {})?;
                self.rotate(&mut into.words[cells..]);
                let leaf = &self.table.leaves[leaf as usize];
                let branch = match leaf.branch.count == count {
                    true => leaf.number,
                    false => self.table.branches.number(Branch { count, ..leaf.branch.clone() }),
                };
                into.push(step(class, branch));
                self.check_room(into)?;
                into.work += copied as u64 / 16;
            }
        }
        // A scheduler could put a choice off until it has seen another node's coin.
        if self.one_order && self.table.forks == [true, true] {
            return Err(Stop::Without(Reductions { one_order: false, ..self.table.reductions }));
        }
        Ok(())
    }
}

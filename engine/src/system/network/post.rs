//! The messages in flight in a real run, where they arrive one at a time.

use std::collections::VecDeque;

struct Link<M> {
    number: u32,
    messages: VecDeque<M>,
    /// The places of its tickets.
    places: Vec<u32>,
}

/// A random scheduler draws among **tickets**: one for each FIFO link that holds a message, or one
/// for each message on unordered links.
pub(super) struct Post<M> {
    is_fifo: bool,
    /// For each link, 1 more than its index in `links`, or 0 while it has carried nothing.
    indexes: Vec<u32>,
    links: Vec<Link<M>>,
    /// An index in `links`, and one in that link's `places`.
    tickets: Vec<[u32; 2]>,
    pub(super) in_flight: usize,
}

impl<M> Post<M> {
    pub(super) fn new(links: usize, is_fifo: bool) -> Self {
        Self { is_fifo, indexes: vec![0; links], links: Vec::new(), tickets: Vec::new(), in_flight: 0 }
    }

    pub(super) fn clear(&mut self) {
        for [index, _] in self.tickets.drain(..) {
            self.links[index as usize].messages.clear();
            self.links[index as usize].places.clear();
        }
        self.in_flight = 0;
    }

    #[inline]
    pub(super) fn tickets(&self) -> usize {
        self.tickets.len()
    }

    /// The link that holds a ticket.
    #[inline]
    pub(super) fn holder(&self, ticket: usize) -> usize {
        self.links[self.tickets[ticket][0] as usize].number as usize
    }

    /// The first link after `last` that holds a message, going round.
    #[inline]
    pub(super) fn next_busy(&self, last: usize) -> Option<usize> {
        let is_busy = |index: u32| index > 0 && !self.links[index as usize - 1].messages.is_empty();
        (last + 1..self.indexes.len()).chain(0..=last).find(|&link| is_busy(self.indexes[link]))
    }

    #[inline]
    pub(super) fn send(&mut self, number: usize, message: M) {
        if self.indexes[number] == 0 {
            self.links.push(Link { number: number as u32, messages: VecDeque::new(), places: Vec::new() });
            self.indexes[number] = self.links.len() as u32;
        }
        let index = self.indexes[number] - 1;
        let link = &mut self.links[index as usize];
        if !self.is_fifo || link.messages.is_empty() {
            self.tickets.push([index, link.places.len() as u32]);
            link.places.push(self.tickets.len() as u32 - 1);
        }
        link.messages.push_back(message);
        self.in_flight += 1;
    }

    /// Takes a message from a link. If it has several that may come, `choose` picks among them.
    #[inline]
    pub(super) fn take(&mut self, number: usize, choose: impl FnOnce(u32) -> u32) -> Option<M> {
        let link = &mut self.links[self.indexes[number].checked_sub(1)? as usize];
        let message = match link.messages.len() {
            several @ 2.. if !self.is_fifo => {
                link.messages.swap_remove_back(choose(several as u32) as usize)?
            }
            _ => link.messages.pop_front()?,
        };
        self.in_flight -= 1;
        if !self.is_fifo || link.messages.is_empty() {
            let place = link.places.pop()?;
            self.tickets.swap_remove(place as usize);
            if let Some(&[index, ticket]) = self.tickets.get(place as usize) {
                self.links[index as usize].places[ticket as usize] = place;
            }
        }
        Some(message)
    }

    /// Each message in flight with its link, link by link.
    pub(super) fn letters(&self) -> impl Iterator<Item = (usize, &M)> {
        let first = self.tickets.iter().filter(|ticket| ticket[1] == 0);
        let mut busy: Vec<_> = first.map(|ticket| &self.links[ticket[0] as usize]).collect();
        busy.sort_unstable_by_key(|link| link.number);
        busy.into_iter().flat_map(|link| link.messages.iter().map(|message| (link.number as usize, message)))
    }
}

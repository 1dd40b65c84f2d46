//! One random run that counts equal processes, and so can leave out their idle visits.

use crate::schedule::Random;
use crate::system::{End, Move, Pick};

/// Who may move now. The others are asleep: their visits are known to be idle.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Awake {
    /// Their number, which is 0 once the run cannot go on.
    pub(super) members: u32,
    /// The first of their classes.
    pub(super) first: u32,
    /// The [`bit`](Self::bit) of each of their classes.
    pub(super) mask: u32,
    /// If they are one class whose visit is plain, and changes only the visitor's class: his next one.
    pub(super) mover: Option<u16>,
}

impl Awake {
    /// So many processes, in the classes of `mask`.
    #[inline]
    pub(super) fn of(members: u32, mask: u32) -> Self {
        Self { members, first: mask.trailing_zeros(), mask, mover: None }
    }

    /// The bit of `class`. All late classes share the last.
    #[inline]
    pub(super) fn bit(class: u32) -> u32 {
        1 << class.min(31)
    }
}

/// A run over shared memory, as classes of equal processes with their payloads erased.
pub(super) trait Classes {
    /// Who may move.
    fn awake(&self) -> Awake;
    /// Whether the members of `class` are among those.
    fn is_awake(&self, class: u32) -> bool;
    /// The class of a uniform draw among those who are awake, which must visit next.
    fn draw(&mut self, random: &mut Random) -> u32;
    /// Lets a member of `class` visit. Says how the classes change, if it is `followed` and any does.
    fn visit(&mut self, class: u32, random: &mut Random, followed: bool) -> Option<&Move>;
    /// Makes the plain visit that [`Awake::mover`] has announced.
    fn go_on(&mut self) {}
    /// The inputs, coins and choices of the last visit.
    fn picks(&self) -> &[Pick];
    /// Once nobody is awake, why. With `None` only the real run can tell, from the last visit on.
    fn end(&self) -> Option<End>;
    /// What has been counted, unless that is steps.
    fn count(&self) -> u64;
    /// A bit for each condition that looks at payloads, and so is not judged.
    fn unjudged(&self) -> u64;

    /// Draws and makes about `most` visits, and gives their number. Adds 1 to `visits[k]` for each that
    /// was drawn among k processes.
    fn leap(&mut self, random: &mut Random, visits: &mut [u64], most: u64) -> u64 {
        let mut made = 0;
        while made < most
            && let awake @ 1.. = self.awake().members
        {
            visits[awake as usize] += 1;
            let class = self.draw(random);
            self.visit(class, random, false);
            made += 1;
        }
        made
    }
}

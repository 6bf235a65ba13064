//! Links, and bold or other formatting, that overlap blocks.

use super::Tag;
use super::tree::{Open, Token, Tree};
use crate::Element;

/// Of one tag, no more than this many are opened again.
const MAX_ALIKE: usize = 3;

/// A formatting element whose end tag has not come. In the list, `None` marks the start of a cell.
pub struct Active {
    token: Token,
    pub at: usize,
}

impl Tree {
    /// The places in the list of those with this tag in the current cell, the latest first.
    fn active(&self, tag: Tag) -> impl Iterator<Item = (usize, &Active)> {
        let all = self.formatting.iter().enumerate().rev();
        let in_cell = all.map_while(|(place, active)| Some((place, active.as_ref()?)));
        in_cell.filter(move |(_, active)| active.token.tag == tag)
    }

    pub fn note_formatting(&mut self, token: Token) {
        let oldest = self.active(token.tag).nth(MAX_ALIKE - 1).map(|(place, _)| place);
        oldest.map(|place| self.formatting.remove(place));
        self.formatting.push(Some(Active { token, at: self.elements.len() - 1 }));
    }

    /// Opens copies of those that the end of a block has closed.
    pub fn reopen_formatting(&mut self) {
        let is_closed = |active: &&Option<Active>| {
            active.as_ref().is_some_and(|active| self.elements[active.at].end != 0)
        };
        let closed = self.formatting.iter().rev().take_while(is_closed).count();
        if closed > 0 {
            for Active { token, .. } in
                self.formatting.split_off(self.formatting.len() - closed).into_iter().flatten()
            {
                self.open(&token, false);
                self.formatting.push(Some(Active { token, at: self.elements.len() - 1 }));
            }
        }
    }

    /// False if no such element is waiting for its end tag.
    pub fn end_formatting(&mut self, tag: Tag) -> bool {
        let Some((place, at)) = self.active(tag).next().map(|(place, active)| (place, active.at))
        else {
            return false;
        };
        let depth = self.find(|open| open.at == at, Tag::bounds_scope);
        if depth.is_some() || self.elements[at].end != 0 {
            self.formatting.remove(place);
        }
        let Some(mut depth) = depth else { return true };
        while let Some(steps) = self.stack[depth..].iter().position(|open| open.tag.is_special()) {
            let moves = self.elements.len() - self.stack[depth + steps].at;
            // How far bold text reaches matters to no reader here.
            if tag != Tag::A || moves > self.moves_left {
                self.close_when_current(depth);
                return true;
            }
            self.moves_left -= moves;
            self.turn_inside_out(depth, depth + steps);
            depth += 1;
        }
        self.close_from(depth);
        true
    }

    /// `<a>x<div>y` becomes `<a>x</a><div><a>y`. The two are given by their depth in the stack.
    fn turn_inside_out(&mut self, link: usize, block: usize) {
        let (open, at) = (self.stack[link], self.stack[block].at);
        let (original, cut) = (self.elements[open.at].clone(), self.elements[at].text.start);
        for Open { at: ended, .. } in self.stack.drain(link..block) {
            (self.elements[ended].end, self.elements[ended].text.end) = (at, cut);
        }
        self.elements[at].parent = original.parent;
        for inner in &mut self.elements[at + 1..] {
            inner.parent = inner.parent.map(|parent| parent + 1);
            inner.end += usize::from(inner.end != 0);
        }
        let runs = self.runs.iter_mut().rev().map(|(_, holder)| holder);
        let open_ones = self.stack[link + 1..].iter_mut().map(|open| &mut open.at);
        let active = self.formatting.iter_mut().flatten().map(|active| &mut active.at);
        let moved = runs.take_while(|holder| **holder >= at).chain(open_ones);
        moved.chain(active.filter(|active| **active > at)).for_each(|index| *index += 1);
        self.elements.insert(at + 1, Element { parent: Some(at), text: cut..0, ..original });
        self.stack.insert(link + 1, Open { at: at + 1, ..open });
    }
}

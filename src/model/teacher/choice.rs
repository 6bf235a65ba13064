//! Which page to ask about next.

use super::Teacher;

/// Each question counts as answered when the next is chosen, so that they differ.
pub fn questions(
    teacher: &Teacher,
    is_skipped: impl Fn(usize) -> bool,
) -> impl Iterator<Item = usize> {
    let members = &teacher.members;
    let is_open = |page: &usize| members[*page].label.is_none() && !is_skipped(*page);
    let mut open: Vec<_> = (0..members.len()).filter(is_open).map(|page| (page, 2.0f32)).collect();
    let cover = move |open: &mut [(usize, f32)], asked: usize| {
        for (page, novelty) in open {
            *novelty = novelty.min(teacher.likeness.distance(*page, asked));
        }
    };
    teacher.lessons().into_iter().for_each(|asked| cover(&mut open, asked));
    std::iter::from_fn(move || {
        let worth = |&(page, novelty): &(usize, f32)| {
            let doubt = match teacher.score(page) {
                Some(score) => score.min(1.0 - score),
                None => members[page].hint.unwrap_or(1.0) * members[page].luck,
            };
            doubt * f64::from(novelty)
        };
        let best = (0..open.len()).max_by(|&a, &b| worth(&open[a]).total_cmp(&worth(&open[b])))?;
        let (page, _) = open.remove(best);
        cover(&mut open, page);
        Some(page)
    })
}

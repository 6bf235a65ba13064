//! Splits into training and test examples, which are given by their index.

use std::collections::{BTreeMap, BTreeSet};

use garimpo_base::seed::{self, Rng};
use garimpo_base::{Error, Result, counted};
use rand::seq::SliceRandom;

use super::Part;

/// A side this near its share of each class is good enough. Asking for more would make every
/// seed give the same split of a few sites.
const TOLERANCE: f64 = 0.01;
/// Trying every exchange of two groups is quadratic, and only needed when groups are few.
const MAX_GROUPS_TO_EXCHANGE: usize = 300;

/// One round of training and testing. Both lists rise.
#[derive(Debug, Clone, PartialEq)]
pub struct Fold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scheme {
    /// One fold that tests on this share of the examples.
    TestFraction(f64),
    /// This many folds, which test on each example once.
    Folds(usize),
}

impl Scheme {
    /// The share of each side; with a fraction, the test side is the first.
    fn shares(self, units: usize, unit: &str) -> Result<Vec<f64>> {
        let sides = match self {
            Self::TestFraction(fraction) if fraction > 0.0 && fraction < 1.0 => 2,
            Self::Folds(folds) if folds >= 2 => folds,
            Self::TestFraction(fraction) => {
                return Err(Error::input(format!(
                    "the test fraction must be between 0 and 1, such as 0.3, not {fraction}"
                )));
            }
            Self::Folds(_) => return Err(Error::input("a split needs 2 folds or more")),
        };
        if units < sides {
            let fewer = if units >= 2 { "ask for fewer folds, or " } else { "" };
            return Err(Error::input(format!(
                "too few {unit}s: only {units}, where this split needs {sides}; {fewer}add more"
            )));
        }
        Ok(match self {
            Self::TestFraction(fraction) => vec![fraction, 1.0 - fraction],
            Self::Folds(folds) => vec![1.0 / folds as f64; folds],
        })
    }

    /// The folds, from the side of each example that has one.
    fn folds(self, sides: &[Option<usize>]) -> Vec<Fold> {
        let count = match self {
            Self::TestFraction(_) => 1,
            Self::Folds(folds) => folds,
        };
        let fold = |number| {
            let kept = (0..sides.len()).filter(|&index| sides[index].is_some());
            let (test, train) = kept.partition(|&index| sides[index] == Some(number));
            Fold { train, test }
        };
        (0..count).map(fold).collect()
    }
}

/// A split that parts no group, with each side near its share of each class.
///
/// `groups` has each example's [`Entry::group`](super::Entry::group), or a number for it. With
/// `balance`, each side then drops examples of its larger class at random until the two are even.
pub fn by_site<G: Ord>(
    groups: &[G],
    labels: &[bool],
    scheme: Scheme,
    balance: bool,
    seed: u64,
) -> Result<Vec<Fold>> {
    check_classes(labels)?;
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (index, group) in groups.iter().enumerate() {
        members.entry(group).or_default().push(index);
    }
    let shares = scheme.shares(members.len(), "site").map_err(|error| {
        Error::input(format!(
            "{error} (sites of one group count as one, as do all pages with no site or URL)"
        ))
    })?;
    let mut rng = seed::rng(seed, "split by site");
    let members: Vec<_> = members.into_values().collect();
    let mut sides = deal(members, labels, &shares, "site", &mut rng)?;
    if balance {
        even_out(&mut sides, labels, shares.len(), &mut rng)?;
    }
    Ok(scheme.folds(&sides))
}

/// A split that ignores sites and keeps the classes' proportions. It is for data that has no sites,
/// and for showing how much such a split flatters.
pub fn stratified(labels: &[bool], scheme: Scheme, seed: u64) -> Result<Vec<Fold>> {
    check_classes(labels)?;
    let shares = scheme.shares(labels.len(), "example")?;
    let alone = (0..labels.len()).map(|index| vec![index]).collect();
    let mut rng = seed::rng(seed, "stratified split");
    Ok(scheme.folds(&deal(alone, labels, &shares, "example", &mut rng)?))
}

/// The folds that a `fold` or `split` column asks for, if there is one.
pub fn given(parts: &[Option<Part>]) -> Result<Option<Vec<Fold>>> {
    let kinds: BTreeSet<_> = parts.iter().flatten().copied().collect();
    let kinds = Vec::from_iter(kinds);
    let missing = parts.iter().filter(|part| part.is_none()).count();
    let refuse = |problem: String| {
        Err(Error::input(format!("{problem}; mend the column, or remake it with `toolkit split`")))
    };
    let (scheme, order) = match kinds[..] {
        [] => return Ok(None),
        _ if missing > 0 => {
            return refuse(format!("no fold or split is given for {}", counted(missing, "page")));
        }
        [only] => return refuse(format!("every page has the same fold or split, {only}")),
        [Part::Train, Part::Test] => (Scheme::TestFraction(0.5), vec![Part::Test, Part::Train]),
        [.., Part::Fold(_)] => (Scheme::Folds(kinds.len()), kinds),
        _ => return refuse("some pages have a fold number, and others train or test".into()),
    };
    let side = |part: &Option<Part>| order.iter().position(|kind| Some(*kind) == *part);
    Ok(Some(scheme.folds(&parts.iter().map(side).collect::<Vec<_>>())))
}

fn class_name(is_entity: bool) -> &'static str {
    if is_entity { "entity" } else { "non-entity" }
}

fn check_classes(labels: &[bool]) -> Result<()> {
    match [true, false].into_iter().find(|class| !labels.contains(class)) {
        None => Ok(()),
        Some(missing) => Err(Error::input(format!(
            "a split needs both classes, and this is a single class: add {} examples",
            class_name(missing)
        ))),
    }
}

/// Examples by class: others, then entities.
type Counts = [usize; 2];

/// Gives each example a side, and the same one to all the members of a group.
fn deal(
    mut groups: Vec<Vec<usize>>,
    labels: &[bool],
    shares: &[f64],
    unit: &str,
    rng: &mut Rng,
) -> Result<Vec<Option<usize>>> {
    groups.shuffle(rng);
    let count = |members: &Vec<usize>| {
        let entities = members.iter().filter(|&&index| labels[index]).count();
        [members.len() - entities, entities]
    };
    let sizes: Vec<Counts> = groups.iter().map(count).collect();
    for class in [true, false] {
        if sizes.iter().filter(|size| size[usize::from(class)] > 0).count() < 2 {
            return Err(Error::input(format!(
                "too few {unit}s: the {} class has only one, so it cannot be in both training \
                 and test; add more {unit}s with that class",
                class_name(class)
            )));
        }
    }
    let mut sides = vec![None; labels.len()];
    for (members, side) in groups.iter().zip(Dealer::new(&sizes, shares).settle()) {
        members.iter().for_each(|&index| sides[index] = Some(side));
    }
    Ok(sides)
}

/// Deals groups out greedily, then moves and exchanges them while that helps.
struct Dealer<'a> {
    sizes: &'a [Counts],
    shares: &'a [f64],
    totals: Counts,
    held: Vec<Counts>,
    side_of: Vec<usize>,
}

impl<'a> Dealer<'a> {
    fn new(sizes: &'a [Counts], shares: &'a [f64]) -> Self {
        let totals = [0, 1].map(|class| sizes.iter().map(|size| size[class]).sum());
        let held = vec![[0; 2]; shares.len()];
        let mut dealer = Self { sizes, shares, totals, held, side_of: Vec::new() };
        for &size in sizes {
            let change = |side: &usize| dealer.change(*side, size, [0; 2]);
            let best = (0..shares.len()).min_by(|a, b| change(a).total_cmp(&change(b)));
            let side = best.expect("there are two sides or more");
            dealer.held[side] = dealer.after(side, size, [0; 2]);
            dealer.side_of.push(side);
        }
        dealer
    }

    fn settle(mut self) -> Vec<usize> {
        let groups = self.sizes.len();
        let partners = if groups <= MAX_GROUPS_TO_EXCHANGE { groups } else { 0 };
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for group in 0..groups {
                if self.is_good_enough() {
                    return self.side_of;
                }
                improved |= (0..self.shares.len()).any(|side| self.try_move(group, side, None))
                    || (0..partners)
                        .any(|other| self.try_move(group, self.side_of[other], Some(other)));
            }
        }
        self.side_of
    }

    /// Moves `group` to the side `to`, and `other` back from it, if that lowers the cost.
    fn try_move(&mut self, group: usize, to: usize, other: Option<usize>) -> bool {
        let from = self.side_of[group];
        let (there, back) = (self.sizes[group], other.map_or([0; 2], |other| self.sizes[other]));
        if from == to || self.change(from, back, there) + self.change(to, there, back) > -1e-12 {
            return false;
        }
        self.held[from] = self.after(from, back, there);
        self.held[to] = self.after(to, there, back);
        self.side_of[group] = to;
        if let Some(other) = other {
            self.side_of[other] = from;
        }
        true
    }

    fn after(&self, side: usize, gained: Counts, lost: Counts) -> Counts {
        [0, 1].map(|class| self.held[side][class] + gained[class] - lost[class])
    }

    fn change(&self, side: usize, gained: Counts, lost: Counts) -> f64 {
        self.cost(side, self.after(side, gained, lost)) - self.cost(side, self.held[side])
    }

    fn gaps(&self, side: usize, held: Counts) -> [f64; 2] {
        [0, 1].map(|class| held[class] as f64 / self.totals[class] as f64 - self.shares[side])
    }

    /// A missing class outweighs any gap in shares, and an empty side outweighs two of those.
    fn cost(&self, side: usize, held: Counts) -> f64 {
        let missing = held.iter().filter(|count| **count == 0).count();
        (10 * missing * missing) as f64 + self.gaps(side, held).iter().map(|g| g * g).sum::<f64>()
    }

    fn is_good_enough(&self) -> bool {
        self.held.iter().enumerate().all(|(side, held)| {
            !held.contains(&0) && self.gaps(side, *held).iter().all(|gap| gap.abs() <= TOLERANCE)
        })
    }
}

fn even_out(
    sides: &mut [Option<usize>],
    labels: &[bool],
    count: usize,
    rng: &mut Rng,
) -> Result<()> {
    for side in 0..count {
        let members = (0..labels.len()).filter(|&index| sides[index] == Some(side));
        let (entities, others): (Vec<_>, Vec<_>) = members.partition(|&index| labels[index]);
        let keep = entities.len().min(others.len());
        if keep == 0 {
            return Err(Error::input(format!(
                "too few sites to balance {count} folds: one would have no {} page; \
                 ask for fewer folds, or add more sites",
                class_name(entities.is_empty())
            )));
        }
        for mut class in [entities, others] {
            class.shuffle(rng);
            class[keep..].iter().for_each(|&index| sides[index] = None);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;

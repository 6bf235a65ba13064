//! Information gain as Weka computes it: a numeric feature is first cut by Fayyad and Irani's MDL rule.

use rayon::prelude::*;

use super::{Matrix, Row};

/// Examples of each class: others, then entities.
type Counts = [f64; 2];

/// Each column's gain about the label, in bits.
pub fn information_gain(x: &Matrix, y: &[bool]) -> Vec<f64> {
    let entities = y.iter().filter(|label| **label).count() as f64;
    let all = [y.len() as f64 - entities, entities];
    let columns = x.transpose();
    let gain = |column| {
        let intervals = intervals(&counts_by_value(columns.row(column), y, all));
        let left: f64 = intervals.iter().map(|&counts| size(counts) * entropy(counts)).sum();
        if intervals.len() > 1 { entropy(all) - left / size(all) } else { 0.0 }
    };
    (0..x.column_count()).into_par_iter().map(gain).collect()
}

/// The columns from the highest gain to the lowest; ties keep their order.
pub fn rank(gains: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..gains.len()).collect();
    order.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    order
}

/// The examples at each distinct value of a column, in rising order of value.
fn counts_by_value(column: &Row, y: &[bool], all: Counts) -> Vec<Counts> {
    let one = |row: u32| if y[row as usize] { [0.0, 1.0] } else { [1.0, 0.0] };
    let mut values: Vec<_> = column.iter().map(|&(row, value)| (value, one(row))).collect();
    if values.len() < y.len() {
        values.push((0.0, minus(all, total(values.iter().map(|value| value.1)))));
    }
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    values.chunk_by(|a, b| a.0 == b.0).map(|same| total(same.iter().map(|each| each.1))).collect()
}

/// Cuts in two, again and again, while a cut saves more bits than it costs.
fn intervals(values: &[Counts]) -> Vec<Counts> {
    let (mut open, mut done) = (vec![values], Vec::new());
    while let Some(values) = open.pop() {
        match accepted_cut(values) {
            Some(cut) => open.extend([&values[cut..], &values[..cut]]),
            None => done.push(total(values.iter().copied())),
        }
    }
    done
}

fn accepted_cut(values: &[Counts]) -> Option<usize> {
    let all = total(values.iter().copied());
    let mut below = [0.0; 2];
    let cuts = (1..values.len()).map(|cut| {
        below = total([below, values[cut - 1]]);
        let above = minus(all, below);
        ((size(below) * entropy(below) + size(above) * entropy(above)) / size(all), cut, below)
    });
    let (left, cut, below) = cuts.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let classes = |counts: Counts| counts.iter().filter(|count| **count > 0.0).count() as f64;
    let spelled = |counts: Counts| classes(counts) * entropy(counts);
    let table = (3f64.powf(classes(all)) - 2.0).log2()
        - (spelled(all) - spelled(below) - spelled(minus(all, below)));
    // Weka's information gain charges for the cuts that could be made, not for the examples.
    let choice = ((values.len() - 1) as f64).log2();
    let gain = entropy(all) - left;
    (gain > 0.0 && gain > (choice + table) / size(all)).then_some(cut)
}

fn total(each: impl IntoIterator<Item = Counts>) -> Counts {
    each.into_iter().fold([0.0; 2], |sum, counts| [sum[0] + counts[0], sum[1] + counts[1]])
}

fn minus(all: Counts, part: Counts) -> Counts {
    [all[0] - part[0], all[1] - part[1]]
}

fn size(counts: Counts) -> f64 {
    counts[0] + counts[1]
}

fn entropy(counts: Counts) -> f64 {
    let shares = counts.into_iter().filter(|count| *count > 0.0).map(|count| count / size(counts));
    shares.map(|share| -share * share.log2()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gain_follows_the_cuts_that_pay_for_themselves() {
        // Entities are the middle half. Column 0 needs two cuts; column 1 is noise; column 2 is
        // set on half of the entities and nowhere else.
        let y: Vec<_> = (0..80).map(|row| (20..60).contains(&row)).collect();
        let row = |r: i32| [(0, (r - 30) as f32), (1, (r % 7) as f32), (2, f32::from(r / 20 == 1))];
        let gains = information_gain(&Matrix::from_rows(3, (0..80).map(row)), &y);
        assert_eq!(gains[..2], [1.0, 0.0]);
        assert!((gains[2] - 0.311_278).abs() < 1e-6, "{gains:?}");
        assert_eq!(rank(&gains), [0, 2, 1]);
    }
}

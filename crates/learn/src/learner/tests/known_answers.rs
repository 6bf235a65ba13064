//! Cases worked out on paper, or by Weka.

use super::*;
use crate::learner::calibration::{Platt, sigmoid};

fn by_both_solvers(data: &Data, settings: Settings) -> [Scorer; 2] {
    [Solver::Linfa, Solver::Sparse].map(|solver| data.fit(&with_solver(&settings, solver)))
}

/// Three in four rows are positive where the feature is 1, and one in four where it is 0.
fn three_to_one() -> Data {
    Data::new((0..8).map(|row| ([f32::from(row < 4)], [0, 1, 2, 4].contains(&row))))
}

#[test]
fn naive_bayes_counts_with_laplace_smoothing() {
    let data = Data::new([([2.0, 1.0], true), ([0.0, 3.0], false), ([1.0, 1.0], false)]);
    // The shares are 3/5 and 2/5 in the positive class, and 2/7 and 5/7 in the other.
    let odds = 0.5 * (0.6f64 / (2.0 / 7.0)).powi(2) * (0.4 / (5.0 / 7.0));
    for scorer in by_both_solvers(&data, Settings::new(Learner::NaiveBayes)) {
        assert_near(scorer.log_odds(&sparse(&[2.0, 1.0])), odds.ln(), 1e-6);
        let [long, longer] = [1e4, 2e4].map(|count| scorer.probability(&sparse(&[count, 0.0])));
        assert!(0.999 < long && long < longer && longer < 1.0, "long pages stay in order");
    }
}

#[test]
fn gaussian_nb_adds_a_least_variance() {
    let data = Data::new([([1.0], true), ([3.0], true), ([0.0], false), ([0.0], false)]);
    // The values are 1.5 apart on average, so each variance gains (1.5 / 6)² = 1/16.
    let (yes, no) = (17.0 / 16.0, 1.0 / 16.0);
    let expected = -0.5 * f64::ln(yes / no) - 0.5 / yes + 0.5 / no;
    for scorer in by_both_solvers(&data, Settings::new(Learner::GaussianNb)) {
        assert_near(scorer.log_odds(&sparse(&[1.0])), expected, 1e-9);
    }
}

#[test]
fn logistic_with_next_to_no_ridge_gives_the_frequencies() {
    for scorer in by_both_solvers(&three_to_one(), Settings::new(Learner::Logistic).like_weka()) {
        assert_near(scorer.probability(&sparse(&[1.0])), 0.75, 1e-4);
        assert_near(scorer.probability(&[]), 0.25, 1e-4);
    }
}

#[test]
fn logistic_ridge_is_one_over_c() {
    // The loss is 2 ln(1 + e^-w) + w² / 2, which is least where w = 2 / (1 + e^w).
    let data = Data::new([([1.0], true), ([-1.0], false)]);
    for scorer in by_both_solvers(&data, Settings::new(Learner::Logistic)) {
        assert_near(scorer.log_odds(&sparse(&[1.0])), 0.674_832, 1e-4);
    }
}

#[test]
fn a_round_of_simple_logistic_is_one_least_squares_line() {
    // At probability 0.5 the responses are ±2, so their means are 1 and -1.
    let settings = Settings { rounds: Some(1), ..Settings::new(Learner::SimpleLogistic) };
    let scorer = three_to_one().fit(&settings);
    assert_near(scorer.log_odds(&sparse(&[1.0])), 1.0, 1e-6);
    assert_near(scorer.log_odds(&[]), -1.0, 1e-6);
}

#[test]
fn svm_puts_the_margin_on_the_nearest_rows() {
    // Two rows leave nothing to calibrate on, so the log-odds are the margin itself.
    let data = Data::new([([101.0], false), ([103.0], true)]);
    for scorer in by_both_solvers(&data, Settings::new(Learner::Svm)) {
        assert_near(scorer.log_odds(&sparse(&[101.0])), -1.0, 5e-3);
        assert_near(scorer.log_odds(&sparse(&[104.0])), 2.0, 5e-3);
    }
}

#[test]
fn svm_is_not_sure_of_what_it_only_memorised() {
    // Each row has a word of its own, which parts the training set and says nothing of new rows.
    // The last column is the only real evidence, and is right three times in four.
    let data = Data::new((0..80).map(|row| {
        let mut values = vec![0.0; 81];
        values[row] = 3.0;
        values[80] = f32::from((row % 2 == 0) == (row % 8 < 6));
        (values, row % 2 == 0)
    }));
    let scorer = data.fit(&Settings::new(Learner::Svm));
    assert_near(scorer.probability(&[(80, 1.0)]), 0.75, 0.08);
}

#[test]
fn trees_smooth_their_leaves_and_place_their_thresholds() {
    let data = Data::new([-2.0, 0.0, 1.0, 5.0, 6.0].map(|value| ([value], value > 2.0)));
    let at = |scorer: &Scorer, value| scorer.probability(&sparse(&[value]));
    for cart in by_both_solvers(&data, Settings::new(Learner::Cart)) {
        assert_near(at(&cart, 3.0), 1.0 / 5.0, 1e-6);
        assert_near(at(&cart, 3.1), 3.0 / 4.0, 1e-6);
    }
    let c45 = data.fit(&Settings::new(Learner::C45));
    assert_near(at(&c45, 1.0), 1.0 / 5.0, 1e-6);
    assert_near(at(&c45, 1.1), 3.0 / 4.0, 1e-6);
}

/// Whole numbers from Knuth's linear congruential generator, so that any language can remake them.
fn dice(mut state: u64) -> Data {
    let mut roll = |sides: u64| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((state >> 33) % sides) as i32
    };
    Data::new((0..400).map(|_| {
        let v = [roll(9) - 3, roll(4), roll(2), roll(20), roll(3), roll(6)];
        (v.map(|value| value as f32), v[0] + 2 * v[1] * v[2] + v[3] / 5 - v[4] + roll(7) > 7)
    }))
}

#[test]
fn c45_grows_and_prunes_as_j48_does() {
    let c45 = Settings::new(Learner::C45);
    let variants = [
        c45.clone(),
        Settings { prune: Some(false), ..c45.clone() },
        Settings { confidence: Some(0.05), min_leaf: Some(5), ..c45 },
    ];
    // Leaves and correct rows from Weka 3.6.14: J48, J48 -U, and J48 -C 0.05 -M 5.
    // Without subtree raising (-S), the first would be (32, 368).
    let weka = [
        (1, [(32, 369), (42, 374), (8, 333)]),
        (2, [(28, 361), (41, 369), (12, 336)]),
        (3, [(35, 370), (42, 374), (12, 342)]),
    ];
    for (state, expected) in weka {
        let data = dice(state);
        let found = variants.each_ref().map(|settings| {
            let tree = data.fit(settings);
            (tree.leaves().unwrap(), data.correct(&tree))
        });
        assert_eq!(found, expected, "data set {state}");
    }
}

#[test]
fn forest_learns_what_no_line_can() {
    let grid = |offset: f32| {
        Data::new((0..400u16).map(|cell| {
            let [a, b] = [cell % 20, cell / 20].map(|step| f32::from(step) - 9.5 + offset);
            ([a, b], a * b > 0.0)
        }))
    };
    let forest = grid(0.0).fit(&Settings::new(Learner::Forest));
    assert!(grid(0.2).correct(&forest) >= 390);
}

#[test]
fn platt_recovers_a_known_curve_and_never_reverses() {
    // Each score has a row of each class, weighted by the curve's own probability.
    let scores: Vec<f64> = (0..40).map(|row| f64::from(row / 2) / 4.0 - 2.0).collect();
    let y: Vec<bool> = (0..40).map(|row| row % 2 == 0).collect();
    let share = |row: usize| sigmoid((2.0 * scores[row] - 1.0) * if y[row] { 1.0 } else { -1.0 });
    let weights: Vec<f64> = (0..40).map(|row| 1e6 * share(row)).collect();
    let platt = Platt::fit(&scores, &y, Some(&weights), true);
    assert_near(platt.slope, 2.0, 1e-3);
    assert_near(platt.offset, -1.0, 1e-3);
    assert_eq!(Platt::fit(&[1.0, -1.0], &[false, true], None, true), Platt::IDENTITY);
}

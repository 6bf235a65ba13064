//! What must hold on any data, tried on seeded random sets.

use super::*;
use crate::learner::folds::inner_folds;

#[test]
fn every_learner_predicts_new_rows() {
    let all = Data::random(1, 600);
    let (train, test): (Vec<usize>, Vec<usize>) = (0..600).partition(|&row| row < 300);
    let test = Data { x: all.x.select_rows(&test), y: all.y[300..].to_vec() };
    for settings in every_learner() {
        let scorer = all.training().with_rows(&train, |part| fit(&settings, part)).unwrap();
        let correct = test.correct(&scorer);
        assert!(correct >= 220, "{}: {correct} of 300", settings.learner);
    }
}

#[test]
fn the_solvers_agree() {
    // docs/learners.md states these tolerances, on a probability.
    let tolerances = [
        (Learner::NaiveBayes, 1e-6),
        (Learner::GaussianNb, 1e-6),
        (Learner::Cart, 0.0),
        (Learner::Logistic, 1e-3),
        (Learner::Svm, 1e-2),
    ];
    for seed in 0..6 {
        let data = Data::random(seed, 200);
        for (learner, tolerance) in tolerances {
            for settings in [Settings::new(learner), Settings::new(learner).like_weka()] {
                let linfa = data.fit(&with_solver(&settings, Solver::Linfa));
                let sparse = data.fit(&with_solver(&settings, Solver::Sparse));
                assert_eq!((linfa.solver(), sparse.solver()), (Solver::Linfa, Solver::Sparse));
                let gap = data.gap(&linfa, &sparse);
                assert!(gap <= tolerance, "seed {seed}, {settings:?}: {gap}");
            }
        }
    }
}

#[test]
fn the_svm_solvers_agree_on_features_of_unlike_scale() {
    let mut rng = seed::rng(0, "unlike scale");
    let data = Data::new((0..60).map(|_| {
        let [small, large, noise] = [(); 3].map(|()| rng.gen_range(0.0..1.0f32));
        ([small, 100.0 * large], small + large + noise > 1.5)
    }));
    let [linfa, sparse] = [Solver::Linfa, Solver::Sparse]
        .map(|solver| data.fit(&with_solver(&Settings::new(Learner::Svm), solver)));
    assert_near(data.gap(&linfa, &sparse), 0.0, 1e-2);
}

#[test]
fn the_svm_solvers_agree_at_any_cost() {
    let data = Data::random(7, 80);
    // One group leaves the margins uncalibrated, so that their own size is compared.
    let training = Training { groups: Some(&[0; 80]), ..data.training() };
    for cost in [1e-6, 1e-3, 0.1, 10.0] {
        let settings = Settings { cost: Some(cost), ..Settings::new(Learner::Svm) };
        let [linfa, sparse] = [Solver::Linfa, Solver::Sparse]
            .map(|solver| fit(&with_solver(&settings, solver), &training).unwrap());
        assert_near(data.gap(&linfa, &sparse), 0.0, 1e-2);
    }
}

#[test]
fn auto_uses_linfa_on_small_sets_only() {
    let small = Data::random(0, 100);
    let large = Data { x: Matrix::from_rows(30_000, small.x.rows()), y: small.y.clone() };
    for learner in [Learner::GaussianNb, Learner::Cart, Learner::Logistic, Learner::Svm] {
        let best_features = (learner == Learner::Cart).then_some(5000);
        let settings = Settings { best_features, ..Settings::new(learner) };
        assert_eq!(small.fit(&settings).solver(), Solver::Linfa, "{learner}");
        assert_eq!(large.fit(&settings).solver(), Solver::Sparse, "{learner}");
    }
}

#[test]
fn a_fit_repeats_on_any_number_of_threads() {
    let data = Data::random(2, 150);
    // Copies of each column, far enough apart to be given to different threads.
    let copies = |row: &[(u32, f32)]| {
        let shifted = |by: u32| row.iter().map(move |cell| (cell.0 + by, cell.1));
        [0, 1100, 2200].into_iter().flat_map(shifted).collect::<Vec<_>>()
    };
    let wide = Data { x: Matrix::from_rows(2300, data.x.rows().map(copies)), y: data.y.clone() };
    for settings in every_learner() {
        let [one, four] = [1, 4].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| (data.fit(&settings), wide.fit(&settings)))
        });
        assert!(one == four, "{}", settings.learner);
    }
}

#[test]
fn a_weight_counts_as_that_many_rows() {
    let data = Data::random(3, 120);
    let weights: Vec<f64> = (0..120).map(|row| f64::from(row % 3)).collect();
    let copies: Vec<usize> = (0..120).flat_map(|row| std::iter::repeat_n(row, row % 3)).collect();
    // One group leaves no inner folds, which would differ between the two sets.
    let plain = Training { groups: Some(&[0; 120]), ..data.training() };
    for settings in Learner::ALL.map(Settings::new) {
        let weighted = fit(&settings, &Training { weights: Some(&weights), ..plain }).unwrap();
        let copied = plain.with_rows(&copies, |copied| fit(&settings, copied)).unwrap();
        let gap = data.gap(&weighted, &copied);
        assert!(gap < 5e-3, "{}: {gap}", settings.learner);
    }
}

#[test]
fn forest_follows_the_weights() {
    let data = Data::new((0..200).map(|row| ([1.0], row % 2 == 0)));
    let weights: Vec<f64> = data.y.iter().map(|&label| if label { 0.04 } else { 0.01 }).collect();
    let training = Training { weights: Some(&weights), ..data.training() };
    let forest = fit(&Settings::new(Learner::Forest), &training).unwrap();
    assert_near(forest.probability(&[(0, 1.0)]), 0.8, 0.02);
}

#[test]
fn contributions_add_up_to_the_log_odds() {
    let data = Data::random(4, 150);
    for settings in every_learner() {
        let scorer = data.fit(&settings);
        let rest = |row| {
            let terms = scorer.contributions(row);
            assert!(terms.is_sorted_by(|a, b| a.1.abs() >= b.1.abs()));
            scorer.log_odds(row) - terms.iter().map(|term| term.1).sum::<f64>()
        };
        data.x.rows().for_each(|row| assert_near(rest(row), rest(data.x.row(0)), 1e-6));
    }
}

#[test]
fn a_scorer_survives_its_file() {
    let data = Data::random(5, 100);
    for settings in every_learner() {
        let scorer = data.fit(&settings);
        let text = serde_json::to_string(&(&settings, &scorer)).unwrap();
        let read: (Settings, Scorer) = serde_json::from_str(&text).unwrap();
        assert!(read == (settings, scorer));
    }
}

#[test]
fn inner_folds_never_part_a_group_or_train_on_one_class() {
    let mut rng = seed::rng(0, "fold tests");
    for seed in 0..200 {
        let (rows, group_count) = (rng.gen_range(0..60), rng.gen_range(1..15));
        let groups: Vec<usize> = (0..rows).map(|_| 7 * rng.gen_range(0..group_count)).collect();
        let y: Vec<bool> =
            groups.iter().map(|group| (group % 2 == 0) ^ rng.gen_bool(0.1)).collect();
        let mut tested = vec![false; rows];
        for fold in inner_folds(&y, Some(&groups), 5, seed) {
            assert_eq!(fold.train.len() + fold.test.len(), rows);
            assert!(
                [true, false].iter().all(|label| fold.train.iter().any(|&row| y[row] == *label))
            );
            for row in fold.test {
                assert!(fold.train.iter().all(|&other| groups[other] != groups[row]));
                assert!(!std::mem::replace(&mut tested[row], true));
            }
        }
    }
}

#[test]
fn inner_folds_are_stratified() {
    let y: Vec<bool> = (0..50).map(|row| row < 10).collect();
    let folds = inner_folds(&y, None, 5, 0);
    let shape = |test: &[usize]| (test.len(), test.iter().filter(|&&row| y[row]).count());
    assert_eq!(folds.iter().map(|fold| shape(&fold.test)).collect::<Vec<_>>(), [(10, 2); 5]);
}

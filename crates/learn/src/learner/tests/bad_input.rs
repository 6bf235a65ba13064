//! Degenerate data, wrong settings and damaged scorers.

use rand::seq::SliceRandom;
use serde_json::json;

use super::*;

fn refusal(settings: &Settings, training: &Training) -> String {
    fit(settings, training).expect_err("the fit should be refused").to_string()
}

#[test]
fn data_that_cannot_be_learnt_is_refused_with_its_cause() {
    let pair = Data::new([([1.0], true), ([2.0], false)]);
    let none = Data::new::<[f32; 0]>([]);
    let missing = Data::new([([1.0], true), ([f32::NAN], false)]);
    let cases = [
        (none.training(), "no training examples"),
        (missing.training(), "feature 1 of training example 2 is NaN"),
        (Training { y: &[true, true], ..pair.training() }, "every training example is positive"),
        (Training { y: &[true], ..pair.training() }, "2 examples but 1 labels"),
        (Training { weights: Some(&[0.0, 1.0]), ..pair.training() }, "is negative"),
        (Training { weights: Some(&[1.0, -1.0]), ..pair.training() }, "has weight -1"),
    ];
    for settings in every_learner() {
        for (training, cause) in &cases {
            let message = refusal(&settings, training);
            assert!(message.contains(cause), "{message}");
        }
    }
}

#[test]
fn with_nothing_to_go_on_the_majority_wins() {
    for columns in [&[][..], &[0.0], &[7.0, -3.0]] {
        let data = Data::new((0..40).map(|row| (columns, row % 4 > 0)));
        for settings in every_learner().flat_map(|s| [s.clone(), s.like_weka()]) {
            let probability = data.fit(&settings).probability(&sparse(columns));
            assert!((0.6..0.9).contains(&probability), "{settings:?}: {probability}");
        }
    }
}

#[test]
fn tiny_sets_of_awkward_values_give_a_probability_or_an_error() {
    let mut rng = seed::rng(0, "awkward values");
    let ordinary = [0.0, 0.0, 1.0, 1.0, -1.0, 0.5, 300.0];
    let extreme = [0.0, 1.0, 1e-44, 1e-20, 9e5, -1e20, f32::MAX, f32::MIN, 1.000_000_1];
    for case in 0..120 {
        let values: &[f32] = if case % 2 == 0 { &ordinary } else { &extreme };
        let columns = rng.gen_range(0..4);
        let data = Data::new((0..rng.gen_range(2..9)).map(|row| {
            let cells: Vec<f32> = (0..columns).map(|_| *values.choose(&mut rng).unwrap()).collect();
            (cells, row == 0 || (row > 1 && rng.gen_bool(0.5)))
        }));
        for settings in every_learner() {
            let solver = *[Solver::Auto, Solver::Linfa, Solver::Sparse].choose(&mut rng).unwrap();
            let settings = if rng.gen_bool(0.5) { settings.like_weka() } else { settings };
            match fit(&with_solver(&settings, solver), &data.training()) {
                Ok(scorer) => data.x.rows().for_each(|row| {
                    let probability = scorer.probability(row);
                    assert!(probability > 0.0 && probability < 1.0, "case {case}, {settings:?}");
                    assert!(scorer.contributions(row).iter().all(|term| term.1.is_finite()));
                }),
                Err(error) => assert!(case % 2 == 1 || solver == Solver::Linfa, "{case}: {error}"),
            }
        }
    }
}

#[test]
fn a_tree_that_would_be_as_deep_as_the_set_is_long_stays_on_the_stack() {
    let data = Data::new((0..3000u16).map(|row| ([f32::from(row)], row % 2 == 0)));
    let settings = Settings { min_leaf: Some(1), ..Settings::new(Learner::Cart) };
    assert_eq!(data.fit(&with_solver(&settings, Solver::Sparse)).leaves(), Some(1001));
}

#[test]
fn wrong_settings_are_named() {
    let data = Data::random(0, 20);
    let cases = [
        (json!({"learner": "j48"}), "use one of naive-bayes, gaussian-nb, c45"),
        (json!({"learner": "svm", "colour": 1}), "unknown field `colour`"),
        (
            json!({"learner": "svm", "ridge": 1}),
            "svm has no setting `ridge`; its settings are cost",
        ),
        (json!({"learner": "c45", "confidence": 0.9}), "must be from 0.000001 to 0.5"),
        (json!({"learner": "forest", "trees": 0}), "`trees` of forest is 0"),
    ];
    for (given, expected) in cases {
        let message = match serde_json::from_value(given) {
            Ok(settings) => refusal(&settings, &data.training()),
            Err(error) => error.to_string(),
        };
        assert!(message.contains(expected), "{message}");
    }
    let linfa = with_solver(&Settings::new(Learner::Logistic), Solver::Linfa);
    let weighted = Training { weights: Some(&[2.0; 20]), ..data.training() };
    assert!(refusal(&linfa, &weighted).contains("takes no example weights"));
}

#[test]
fn a_damaged_scorer_is_refused_and_is_harmless_meanwhile() {
    let read = |form| serde_json::from_value::<Scorer>(json!({"solver": "sparse", "form": form}));
    let leaf = json!([0.5, 0, 0.0, 0]);
    read(json!({"trees": [[[0.5, 1, 0.0, 2], leaf, leaf]]})).unwrap().validate(2).unwrap();
    let damaged = [
        json!({"trees": []}),
        json!({"trees": [[]]}),
        json!({"trees": [[[0.5, 1, 0.0, 2], leaf]]}),
        json!({"trees": [[[0.5, 1, 0.0, 1], leaf, leaf]]}),
        json!({"trees": [[[0.5, 1, 0.0, u32::MAX], leaf, leaf]]}),
        json!({"trees": [[[0.5, 2, 0.0, 2], leaf, leaf]]}),
        json!({"trees": [[leaf, leaf]]}),
        json!({"trees": [[[7.0, 0, 0.0, 0]]]}),
        json!({"linear": {"bias": 0.0, "weights": [1.0]}}),
        json!({"linear": {"bias": 0.0, "weights": [1e39, -1e39]}}),
        json!({"quadratic": {"bias": 0.0, "coefficients": [[1e308, 1e308], [0.0, -1e308]]}}),
    ];
    for form in damaged {
        let scorer = read(form.clone()).unwrap();
        assert!(scorer.validate(2).is_err(), "{form}");
        let row = [(0, 9.0), (1, 9.0), (5, 1.0)];
        assert!((0.0..=1.0).contains(&scorer.probability(&row)), "{form}");
        assert!(scorer.contributions(&row).len() <= row.len());
    }
}

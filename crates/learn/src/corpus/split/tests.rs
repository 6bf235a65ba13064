use rand::Rng as _;

use super::*;

/// Groups of very uneven sizes, many of them of one class.
fn corpus(seed: u64, groups: usize) -> (Vec<usize>, Vec<bool>) {
    let mut rng = seed::rng(seed, "test");
    let mut pages = Vec::new();
    for group in 0..groups {
        let (share, size) = (*[0.0, 0.5, 1.0].choose(&mut rng).unwrap(), 1 << rng.gen_range(0..5));
        pages.extend((0..size).map(|_| (group, rng.gen_bool(share))));
    }
    pages.shuffle(&mut rng);
    pages.into_iter().unzip()
}

fn entities(side: &[usize], labels: &[bool]) -> usize {
    side.iter().filter(|&&index| labels[index]).count()
}

#[test]
fn no_group_is_parted_and_only_the_impossible_is_refused() {
    for seed in 0..400 {
        let (count, folds) = (2 + seed as usize % 11, 2 + seed as usize % 4);
        let (groups, labels) = corpus(seed, count);
        let of = |side: &[usize]| side.iter().map(|&index| groups[index]).collect::<BTreeSet<_>>();
        let all = Vec::from_iter(0..labels.len());
        let (ones, zeros): (Vec<_>, Vec<_>) = all.iter().partition(|&&index| labels[index]);
        let has_classes = of(&ones).len() >= 2 && of(&zeros).len() >= 2;
        for (scheme, sides) in [(Scheme::TestFraction(0.1), 2), (Scheme::Folds(folds), folds)] {
            let split = by_site(&groups, &labels, scheme, false, seed);
            assert_eq!(split.is_ok(), has_classes && count >= sides, "seed {seed}");
            for Fold { train, test } in split.iter().flatten() {
                assert!(!test.is_empty() && of(train).is_disjoint(&of(test)), "seed {seed}");
                assert_eq!(train.len() + test.len(), labels.len());
                assert!((1..train.len()).contains(&entities(train, &labels)), "seed {seed}");
            }
            if let (Scheme::Folds(_), Ok(split)) = (scheme, split) {
                let mut tested: Vec<_> = split.into_iter().flat_map(|fold| fold.test).collect();
                tested.sort_unstable();
                assert_eq!(tested, all);
            }
        }
    }
}

#[test]
fn sides_get_their_share_and_balance_makes_them_even() {
    for seed in 0..30 {
        let (groups, labels) = corpus(seed, 80);
        let split = |balance| by_site(&groups, &labels, Scheme::TestFraction(0.4), balance, seed);
        let share = split(false).unwrap()[0].test.len() as f64 / labels.len() as f64;
        assert!((share - 0.4).abs() <= TOLERANCE, "seed {seed}: {share}");
        let Fold { train, test } = &split(true).unwrap()[0];
        assert_eq!(
            [train, test].map(|side| 2 * entities(side, &labels)),
            [train.len(), test.len()]
        );
    }
}

#[test]
fn stratified_folds_keep_the_proportions() {
    let labels: Vec<_> = (0..200).map(|index| index < 50).collect();
    for fold in stratified(&labels, Scheme::Folds(10), 3).unwrap() {
        assert_eq!((fold.test.len(), entities(&fold.test, &labels)), (20, 5));
    }
}

#[test]
fn given_parts_are_obeyed_or_refused() {
    let (train, test, fold) = (Some(Part::Train), Some(Part::Test), |n| Some(Part::Fold(n)));
    let sides = given(&[test, train, train]).unwrap().unwrap();
    assert_eq!(sides, [Fold { train: vec![1, 2], test: vec![0] }]);
    assert_eq!(given(&[fold(7), fold(2), fold(7)]).unwrap().unwrap()[1].test, [0, 2]);
    assert_eq!(given(&[None, None]).unwrap(), None);
    for parts in [[train, None], [train, train], [fold(0), test]] {
        assert!(given(&parts).is_err());
    }
}

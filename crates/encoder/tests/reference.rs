use garimpo_encoder::Encoder;
use serde_json::{Value, from_value};

#[test]
#[ignore = "downloads two models from the hub"]
fn vectors_agree_with_sentence_transformers() {
    let reference: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    let texts: Vec<String> = from_value(reference["texts"].clone()).unwrap();
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    for (name, vectors) in reference["vectors"].as_object().unwrap() {
        let encoder = Encoder::open(name, &Default::default()).unwrap();
        let own = encoder.encode(&Vec::from_iter(texts.iter().map(String::as_str))).unwrap();
        for (own, theirs) in own.iter().zip(from_value::<Vec<Vec<f32>>>(vectors.clone()).unwrap()) {
            let cosine = dot(own, &theirs) / (dot(own, own) * dot(&theirs, &theirs)).sqrt();
            println!("{name}: {cosine:.6}");
            assert!(cosine > 0.999);
        }
    }
}

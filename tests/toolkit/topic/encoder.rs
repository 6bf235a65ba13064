//! With a tiny generated model, in which each word stands for one of three subjects.

use serde_json::json;

use super::{BREAD, STARS, article, lines, urls};
use crate::mock::{Mock, Reply};
use crate::support::Folder;

const SUBJECTS: [&str; 3] = [
    "estrelas planetas luneta telescope galaxy nebula stars comet quasar",
    "farinha forno baker flour dough loaf bread rye",
    "[UNK]",
];
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// A BERT with no layers. Each `strength` gives other weights.
fn write_model(folder: &Folder, name: &str, strength: f32) {
    let words = SUBJECTS
        .iter()
        .enumerate()
        .flat_map(|(subject, words)| words.split(' ').map(move |word| (word, subject)));
    let words = Vec::from_iter(words);
    let vector =
        |subject: usize| (0..8).map(move |at| f32::from(subject < 2 && at == subject) * strength);
    let tensors: [(&str, Vec<usize>, Vec<f32>); 5] = [
        (
            "word_embeddings.weight",
            vec![words.len(), 8],
            words.iter().flat_map(|word| vector(word.1)).collect(),
        ),
        ("position_embeddings.weight", vec![64, 8], vec![0.0; 512]),
        ("token_type_embeddings.weight", vec![1, 8], vec![0.0; 8]),
        ("LayerNorm.weight", vec![8], vec![1.0; 8]),
        ("LayerNorm.bias", vec![8], vec![0.0; 8]),
    ];
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, shape, values) in tensors {
        let start = data.len();
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        header[format!("embeddings.{name}")] =
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string();
    let vocabulary = serde_json::Map::from_iter(
        (0..).zip(&words).map(|(id, word)| (word.0.to_owned(), json!(id))),
    );
    let config = json!({
        "model_type": "bert", "vocab_size": words.len(), "hidden_size": 8, "num_hidden_layers": 0,
        "num_attention_heads": 1, "intermediate_size": 8, "hidden_act": "gelu", "hidden_dropout_prob": 0.0,
        "max_position_embeddings": 64, "type_vocab_size": 1, "initializer_range": 0.0, "layer_norm_eps": 1e-12,
        "pad_token_id": 0,
    });
    let tokenizer = json!({
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    });
    let weights = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat();
    for (file, content) in
        FILES.iter().zip([config.to_string().into(), tokenizer.to_string().into(), weights])
    {
        folder.write(&format!("{name}/{file}"), content);
    }
}

/// Examples in Portuguese, and an English site whose middle three links lead to the stars.
fn setting() -> (Folder, Mock) {
    let folder = Folder::new();
    folder.write(
        "estrelas.txt",
        "Com uma luneta, o astrônomo observa as estrelas e os planetas do céu.",
    );
    write_model(&folder, "tiny", 1.0);
    let site = Mock::start(|hit| {
        let link = |at: usize| {
            (
                format!("/{at}"),
                format!("{} {at}", ["rye", "loaf", "quasar", "flour", "dough"][at / 3]),
            )
        };
        let links = Vec::from_iter((0..15).map(link));
        let links = Vec::from_iter(links.iter().map(|(href, anchor)| (href, &**anchor)));
        Reply::html(match hit.target[1..].parse() {
            Ok(6..9) => article(&hit.target, STARS, &links[..0]),
            Ok::<usize, _>(_) => article(&hit.target, BREAD, &links[..0]),
            Err(_) => article("home", "Welcome to our pages", &links),
        })
    });
    (folder, site)
}

#[test]
fn examples_in_another_language_find_their_pages_and_the_crawl_keeps_its_encoder() {
    let (folder, site) = setting();
    let crawl = |flags: &str| format!("crawl {} --like estrelas.txt --delay 0 {flags}", site.url);
    let stars = |urls: &[String]| {
        urls.iter().filter(|url| ["/6", "/7", "/8"].iter().any(|end| url.ends_with(end))).count()
    };
    folder.run(&crawl("--max-total 4 --out plain"));
    folder.run(&crawl("--max-total 4 --encoder tiny --out out"));
    let found = |out: &str| stars(&urls(&folder, &format!("{out}/pages.jsonl")));
    assert!(found("plain") < 3 && found("out") == 3, "{} {}", found("plain"), found("out"));

    write_model(&folder, "other", 2.0);
    for flags in ["--encoder other --out out", "--out out"] {
        folder.refuses(&crawl(flags), &["different crawl", "it used --encoder tiny"]);
    }
    folder.refuses(&crawl("--encoder tiny --out plain"), &["it used no --encoder"]);
    std::fs::rename(folder.path("tiny"), folder.path("moved")).unwrap();
    folder.run(&crawl("--encoder moved --out out"));
    let ranked = urls(&folder, "out/documents.jsonl");
    assert_eq!((ranked.len(), stars(&ranked[..3])), (16, 3));
    assert!(lines(&folder, "out/documents.jsonl")[2]["similarity"].as_f64().unwrap() > 0.4);
}

#[test]
fn clusters_follow_meaning_where_no_word_is_shared() {
    let (folder, _) = setting();
    for (subject, words) in SUBJECTS[..2].iter().enumerate() {
        words
            .split(' ')
            .for_each(|word| folder.write(&format!("texts/{subject}-{word}.txt"), word));
    }
    folder.run("cluster texts --clusters 2 --language other --encoder tiny --out out");
    for line in folder.read("out/clusters.csv").lines().skip(1) {
        assert_eq!(line.contains("/0-"), line.contains(".txt,1,"), "{line}");
    }
}

#[test]
fn a_named_model_is_downloaded_once_into_the_hub_s_cache() {
    let (folder, site) = setting();
    let files = FILES.map(|file| {
        (
            format!("/lab/tiny/resolve/main/{file}"),
            std::fs::read(folder.path("tiny").join(file)).unwrap(),
        )
    });
    let hub = Mock::start(move |hit| match files.iter().find(|(path, _)| *path == hit.target) {
        Some(_) if hit.method == "HEAD" => Reply::status(200).with("X-Repo-Commit", "abc"),
        Some((_, body)) => Reply::new(200, "application/octet-stream", body.clone()),
        None => Reply::status(404),
    });
    let run = |name: &str, offline: &str| {
        let line = format!(
            "crawl {} --like estrelas.txt --delay 0 --max-total 2 --encoder {name} --out out",
            site.url
        );
        let mut command = folder.command(&line);
        command
            .env("HF_ENDPOINT", &hub.url)
            .env("HF_HOME", folder.path("home"))
            .env("HF_TOKEN", "secret");
        let output =
            command.env("HF_HUB_OFFLINE", offline).env_remove("HF_HUB_CACHE").output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(matches!(run("lab/tiny", "1"), (2, said) if said.contains("HF_HUB_OFFLINE")));
    assert!(
        matches!(run("./missing", "0"), (2, said) if said.contains("neither a folder"))
            && hub.hits().is_empty()
    );
    assert!(matches!(run("lab/typo", "0"), (2, said) if said.contains("check the name")));
    assert_eq!(run("lab/tiny", "0").0, 0);
    assert!(folder.path("home/hub/models--lab--tiny/snapshots/abc/model.safetensors").exists());
    let requests = hub.hits();
    assert_eq!(requests[0].header("authorization"), Some("Bearer secret"));
    assert_eq!((run("lab/tiny", "0").0, hub.hits().len()), (0, requests.len()));
}

#[test]
fn a_model_that_cannot_be_run_as_it_was_trained_is_refused() {
    let (folder, _) = setting();
    folder.write("texts/a.txt", STARS);
    let refuses = |words: &[&str]| folder.refuses("cluster texts --encoder tiny --out out", words);
    folder.write("tiny/model.safetensors", "cut");
    refuses(&["model.safetensors", "get the model again"]);
    folder.write("tiny/modules.json", r#"[{"type": "sentence_transformers.models.Dense"}]"#);
    refuses(&["Dense"]);
    std::fs::rename(folder.path("tiny/model.safetensors"), folder.path("tiny/pytorch_model.bin"))
        .unwrap();
    refuses(&["can hold code"]);
}

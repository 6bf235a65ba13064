//! Models from the Hugging Face hub, in the cache that its other clients use.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use garimpo_base::{Error, Event, Progress, Result};
use hf_hub::Cache;
use hf_hub::api::tokio::{self as api, ApiBuilder, ApiError};

use crate::files::{CONFIG, OPTIONAL, SUGGESTION, TOKENIZER, WEIGHTS};

/// The folder of a model's files. A name with no owner is sentence-transformers'.
pub fn folder_of(name: &str, progress: &Progress) -> Result<PathBuf> {
    let is_word = |part: &str| {
        part.starts_with(|sign: char| sign.is_ascii_alphanumeric())
            && part.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign))
    };
    let (owner, model) = name.split_once('/').unwrap_or(("sentence-transformers", name));
    if !is_word(owner) || !is_word(model) {
        return Err(Error::input(format!(
            "{name} is neither a folder nor a model's name, such as {SUGGESTION}"
        )));
    }
    let name = format!("{owner}/{model}");
    let cache =
        variable("HF_HUB_CACHE").map_or_else(Cache::from_env, |path| Cache::new(path.into()));
    let cached = |file| cache.model(name.clone()).get(file);
    let weights = match cached(WEIGHTS).filter(|_| cached(TOKENIZER).and(cached(CONFIG)).is_some())
    {
        Some(weights) => weights,
        None if variable("HF_HUB_OFFLINE")
            .is_some_and(|value| !["0", "false"].contains(&&*value.to_lowercase())) =>
        {
            return Err(Error::input(format!(
                "{name} is not in the cache, and HF_HUB_OFFLINE is set; unset it, or give a folder"
            )));
        }
        None => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime
                .map_err(|error| Error::Failed(format!("cannot start a download: {error}")))?;
            let downloaded =
                runtime.block_on(progress.unless_cancelled(download(&name, &cache, progress)))?;
            downloaded.map_err(|(file, error)| explain(&name, file, &error))?
        }
    };
    Ok(weights.with_file_name(""))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The weights come last, so a cache that has them has the rest. The error names its file.
async fn download(
    name: &str,
    cache: &Cache,
    progress: &Progress,
) -> Result<PathBuf, (&'static str, ApiError)> {
    let mut builder = ApiBuilder::from_cache(cache.clone()).with_progress(false);
    if let Some(endpoint) = variable("HF_ENDPOINT") {
        builder = builder.with_endpoint(endpoint.trim_end_matches('/').to_owned());
    }
    let token = variable("HF_TOKEN").or_else(|| cache.token());
    let model =
        builder.with_token(token).build().map_err(|error| (CONFIG, error))?.model(name.to_owned());
    for file in [CONFIG, TOKENIZER].into_iter().chain(OPTIONAL) {
        match model.get(file).await {
            Err(error) if !OPTIONAL.contains(&file) || status(&error) != Some(404) => {
                return Err((file, error));
            }
            _ => {}
        }
    }
    let meter = Meter { progress: progress.clone(), done: Arc::default(), total: 0 };
    model.download_with_progress(WEIGHTS, meter).await.map_err(|error| (WEIGHTS, error))
}

fn status(error: &ApiError) -> Option<u16> {
    let ApiError::RequestError(error) = error else { return None };
    error.status().map(|status| status.as_u16())
}

fn explain(name: &str, file: &str, error: &ApiError) -> Error {
    match status(error) {
        Some(401 | 403 | 404) => Error::input(format!(
            "there is no folder {name}, and the hub gives no {file} for a model of that name; check the name, \
             set HF_TOKEN if the model is private, or use {SUGGESTION}"
        )),
        _ => Error::Failed(format!(
            "cannot download {file} of {name} ({error}); try again, or give a folder that holds the model"
        )),
    }
}

#[derive(Clone)]
struct Meter {
    progress: Progress,
    done: Arc<AtomicUsize>,
    total: usize,
}

impl api::Progress for Meter {
    async fn init(&mut self, bytes: usize, _: &str) {
        self.total = bytes;
    }

    async fn update(&mut self, bytes: usize) {
        let done = self.done.fetch_add(bytes, Ordering::Relaxed) + bytes;
        let stage = "downloading the encoder, in MB";
        self.progress.tell(&Event::Step { stage, done: done >> 20, total: self.total >> 20 });
    }

    async fn finish(&mut self) {}
}

//! Models from the Hugging Face hub, in the cache that its other clients use.

use std::env;
use std::path::PathBuf;

use garimpo_base::{Error, Event, Progress, Result, files};
use hf_hub::Cache;
use hf_hub::api::tokio::{Api, ApiBuilder, ApiError};

use crate::files::{CONFIG, OPTIONAL, SUGGESTION, TOKENIZER, WEIGHTS};

const COMMIT: &str = "x-repo-commit";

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
            runtime.block_on(progress.unless_cancelled(download(&name, &cache, progress)))??
        }
    };
    Ok(weights.with_file_name(""))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Gives the path of the weights. They come last, so a cache that has them has the rest.
///
/// hf-hub's own download needs headers that mirrors give only in answer to HEAD.
async fn download(name: &str, cache: &Cache, progress: &Progress) -> Result<PathBuf> {
    let mut builder = ApiBuilder::from_cache(cache.clone());
    if let Some(endpoint) = variable("HF_ENDPOINT") {
        builder = builder.with_endpoint(endpoint.trim_end_matches('/').to_owned());
    }
    let of_config = |error| explain(name, CONFIG, &error);
    let api = builder
        .with_token(variable("HF_TOKEN").or_else(|| cache.token()))
        .build()
        .map_err(of_config)?;
    let (remote, local) = (api.model(name.to_owned()), cache.model(name.to_owned()));
    let commit = commit_of(&api, &remote.url(CONFIG)).await.map_err(of_config)?;
    let folder = local.pointer_path(&commit);
    for file in [CONFIG, TOKENIZER].into_iter().chain(OPTIONAL).chain([WEIGHTS]) {
        match fetch(&api, &remote.url(file), progress).await {
            Ok(body) => files::write(&folder.join(file), body)?,
            Err(error) if OPTIONAL.contains(&file) && status(&error) == Some(404) => {}
            Err(error) => return Err(explain(name, file, &error)),
        }
    }
    local.create_ref(&commit).map_err(|error| {
        Error::in_file(cache.path(), format!("cannot be written ({error}); set HF_HOME"))
    })?;
    Ok(folder.join(WEIGHTS))
}

async fn commit_of(api: &Api, url: &str) -> Result<String, ApiError> {
    let response = api.client().head(url).send().await?.error_for_status()?;
    let commit = response.headers().get(COMMIT).and_then(|value| value.to_str().ok());
    // It becomes a folder's name.
    let commit = commit.filter(|commit| commit.bytes().all(|byte| byte.is_ascii_hexdigit()));
    commit
        .map(str::to_owned)
        .ok_or_else(|| std::io::Error::other(format!("the answer has no {COMMIT}")).into())
}

async fn fetch(api: &Api, url: &str, progress: &Progress) -> Result<Vec<u8>, ApiError> {
    let (mut response, mut body) =
        (api.client().get(url).send().await?.error_for_status()?, Vec::new());
    let total = (response.content_length().unwrap_or(0) >> 20) as usize;
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        progress.tell(&Event::Step {
            stage: "downloading the encoder, in MB",
            done: body.len() >> 20,
            total,
        });
    }
    Ok(body)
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

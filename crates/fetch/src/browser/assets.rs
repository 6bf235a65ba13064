use std::sync::Mutex;

use garimpo_base::lock;
use rustc_hash::FxHashMap;
use url::Url;

use crate::Response;

const MAX_ASSETS_BYTES: usize = 64 << 20;

/// Scripts and style sheets, which most pages of a site share.
#[derive(Default)]
pub struct Assets(Mutex<(FxHashMap<Url, Response>, usize)>);

impl Assets {
    pub fn get(&self, url: &Url) -> Option<Response> {
        lock(&self.0).0.get(url).cloned()
    }

    pub fn keep(&self, url: &Url, mut response: Response) {
        response.headers.retain(|(name, _)| name != "set-cookie");
        let (responses, bytes) = &mut *lock(&self.0);
        if *bytes > MAX_ASSETS_BYTES {
            (*responses, *bytes) = Default::default();
        }
        *bytes += response.body.len() + url.as_str().len() + 1024;
        responses.insert(url.clone(), response);
    }
}

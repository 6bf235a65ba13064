//! Gives each site a [`Visit`] over the same connections and caps.

use std::sync::Arc;

use garimpo_base::Result;
use url::Url;

use super::shared::Shared;
use super::{Settings, Visit, Zone};

#[derive(Clone)]
pub struct Client(Arc<Shared>);

impl Client {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self(Arc::new(Shared::new(settings)?)))
    }

    pub fn visit(&self, start: &Url) -> Visit {
        Visit::new(self.0.clone(), start, None)
    }

    /// A site that the user did not name. It gets none of their headers, and must lie within `zone`.
    pub fn visit_linked(&self, url: &Url, zone: Zone) -> Visit {
        Visit::new(self.0.clone(), url, Some(zone))
    }
}

#[cfg(all(test, not(feature = "browser")))]
mod tests {
    use garimpo_base::Error;

    use super::*;
    use crate::{Failure, Response};

    #[test]
    fn rendering_is_refused_without_the_feature() {
        let refusal = Client::new(&Settings { render: true, ..Settings::default() }).err();
        assert!(matches!(refusal, Some(Error::MissingFeature { feature: "browser" })));
    }

    #[tokio::test]
    async fn a_page_fails_to_render_without_the_feature() {
        let url = Url::parse("http://a.test/").unwrap();
        let visit = Client::new(&Settings::default()).unwrap().visit(&url);
        let page = Response { status: 200, headers: Vec::new(), body: Vec::new() };
        assert!(matches!(visit.render(&url, &page, 1, &|_| true).await, Err(Failure::Browser(_))));
    }
}

//! The crawl's object store: the model, checkpoints and results. A put replaces an object whatever
//! it held, so no worker uses a name twice.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use async_nats::jetstream::object_store::{self, GetErrorKind, ObjectMetadata, ObjectStore};
use futures_util::StreamExt;
use garimpo_base::{Error, Result};
use garimpo_crawl::Truth;
use garimpo_learn::model::Model;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::timeout;

use super::Server;
use super::blocking::blocking;
use super::server::PATIENCE;

const TRUTH: &str = "truth";
const CHUNK_BYTES: usize = 128 << 10;
const COMPRESSION_LEVEL: i32 = 1;

pub struct Objects {
    server: Server,
    bucket: ObjectStore,
}

impl Objects {
    pub async fn create(
        server: &Server,
        name: &str,
        num_replicas: usize,
        max_bytes: i64,
    ) -> Result<Self> {
        let config = object_store::Config {
            bucket: name.to_owned(),
            num_replicas,
            max_bytes,
            ..Default::default()
        };
        let bucket = server.jetstream.create_object_store(config).await;
        let bucket = bucket.map_err(|error| server.failed("make the object store", error))?;
        Ok(Self { server: server.clone(), bucket })
    }

    pub async fn open(server: &Server, name: &str) -> Result<Self> {
        let bucket = server.jetstream.get_object_store(name).await;
        let bucket = bucket.map_err(|error| server.failed("open the object store", error))?;
        Ok(Self { server: server.clone(), bucket })
    }

    pub async fn put_model(&self, model: &Model) -> Result<()> {
        self.put(&format!("model/{}", model.digest()), &model.to_bytes()[..]).await
    }

    pub async fn model(&self, digest: &str) -> Result<Model> {
        let (name, mut bytes) = (format!("model/{digest}"), Vec::new());
        self.get(&name, &mut bytes).await?;
        Model::from_bytes(&bytes).map_err(|problem| self.damaged(&name, problem))
    }

    /// The one object that a later submit replaces. Only `collect` reads it.
    pub async fn put_truth(&self, truth: &Truth) -> Result<()> {
        self.put(TRUTH, &serde_json::to_vec(truth).expect("plain data")[..]).await
    }

    pub async fn truth(&self) -> Result<Option<Truth>> {
        if self.bucket.get(TRUTH).await.is_err_and(|error| error.kind() == GetErrorKind::NotFound) {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        self.get(TRUTH, &mut bytes).await?;
        serde_json::from_slice(&bytes).map_err(|_| self.damaged(TRUTH, "cannot be read"))
    }

    pub async fn upload(&self, name: &str, path: &Path) -> Result<()> {
        let path = path.to_owned();
        let packed = blocking(move || {
            let pack = || {
                let mut packed = tempfile::tempfile()?;
                zstd::stream::copy_encode(File::open(&path)?, &packed, COMPRESSION_LEVEL)?;
                packed.rewind().map(|()| packed)
            };
            pack().map_err(no_room)
        });
        self.put(name, tokio::fs::File::from_std(packed.await?)).await
    }

    /// Fails with [`Error::Input`] if the object is missing or damaged, which no retry will mend.
    pub async fn download(&self, name: &str, path: &Path) -> Result<()> {
        let mut packed = tempfile::tempfile().map_err(no_room)?;
        self.get(name, &mut packed).await?;
        let path = path.to_owned();
        blocking(move || {
            let mut unpack = || {
                packed.rewind()?;
                zstd::stream::copy_decode(&packed, File::create(&path)?)
            };
            unpack().map_err(no_room)
        })
        .await
    }

    /// Deletes as many as it can. `collect` sweeps up the rest.
    pub async fn discard(&self, names: impl Iterator<Item = String>) {
        for name in names {
            if !self.server.is_connected() || self.bucket.delete(&name).await.is_err() {
                return;
            }
        }
    }

    pub async fn names(&self) -> Result<Vec<String>> {
        let failed = |error: &dyn Display| self.server.failed("list the objects", error);
        let mut list = self.bucket.list().await.map_err(|error| failed(&error))?;
        let mut names = Vec::new();
        while let Some(info) = timeout(PATIENCE, list.next()).await.map_err(|late| failed(&late))? {
            names.push(info.map_err(|error| failed(&error))?.name);
        }
        Ok(names)
    }

    async fn put(&self, name: &str, mut content: impl AsyncRead + Unpin) -> Result<()> {
        let chunk_size = Some(CHUNK_BYTES.min(self.server.max_payload() / 2));
        let metadata = ObjectMetadata { name: name.to_owned(), chunk_size, ..Default::default() };
        let stored = self.bucket.put(metadata, &mut content).await;
        let to = "store an object; if the crawl's room is used up, see --max-bytes";
        stored.map(drop).map_err(|error| self.server.failed(to, error))
    }

    async fn get(&self, name: &str, to: &mut impl Write) -> Result<()> {
        let failed = |error: &(dyn Display + Sync)| self.server.failed("read an object", error);
        let mut object = self.bucket.get(name).await.map_err(|error| match error.kind() {
            GetErrorKind::NotFound => self.damaged(name, "is missing"),
            _ => failed(&error),
        })?;
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            match timeout(PATIENCE, object.read(&mut chunk)).await.map_err(|late| failed(&late))? {
                Ok(0) => return Ok(()),
                Ok(length) => to.write_all(&chunk[..length]).map_err(no_room)?,
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    return Err(self.damaged(name, "does not match its digest"));
                }
                Err(error) => return Err(failed(&error)),
            }
        }
    }

    fn damaged(&self, name: &str, problem: impl Display) -> Error {
        Error::input(format!("{}: the object {name} {problem}", self.server))
    }
}

pub fn no_room(error: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Failed(format!(
        "cannot keep a site's files in {} ({error}); free some space, or set TMPDIR",
        folder.display()
    ))
}

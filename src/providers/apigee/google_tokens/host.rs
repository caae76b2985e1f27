//! What `reqsign` leaves to the program: requests and files.

use std::path::PathBuf;

use bytes::Bytes;
use reqsign_core::{Error, FileRead, HttpSend, Result};
use tokio::sync::{mpsc, oneshot};

use crate::files;
use crate::http::{Client, Failure};

type Exchange = (http::Request<Bytes>, oneshot::Sender<Bytes>);

/// The crate wants a sender that any thread may hold, and our client lives on one, so a channel joins them.
#[derive(Debug)]
pub struct Sender(mpsc::UnboundedSender<Exchange>);

pub struct Requests(mpsc::UnboundedReceiver<Exchange>);

impl HttpSend for Sender {
    async fn http_send(&self, request: http::Request<Bytes>) -> Result<http::Response<Bytes>> {
        let (reply, answer) = oneshot::channel();
        self.0.send((request, reply)).ok();
        let body = answer.await;
        body.map(http::Response::new)
            .map_err(|_| Error::unexpected("a request was given up"))
    }
}

impl Requests {
    pub fn channel() -> (Sender, Self) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Sender(sender), Self(receiver))
    }

    /// Sends each request, to `url` if there is one.
    pub async fn relay_until_failure(mut self, client: &Client<'_>, url: Option<&str>) -> Failure {
        while let Some((mut request, reply)) = self.0.recv().await {
            match url.map(str::parse) {
                Some(Ok(url)) => *request.uri_mut() = url,
                Some(Err(_)) => return Failure::new("the endpoint for the login is no valid URL"),
                None => {}
            }
            match client.relay_login(&request).await {
                Ok(answer) => _ = reply.send(Bytes::copy_from_slice(answer.bytes())),
                Err(failure) => return failure,
            }
        }
        Failure::new("the login ended without a token")
    }
}

/// Relative paths start from this folder.
#[derive(Debug)]
pub struct Files(pub PathBuf);

impl FileRead for Files {
    async fn file_read(&self, written: &str) -> Result<Vec<u8>> {
        // A pipe or a device might never end.
        let path = Some(self.0.join(written)).filter(|path| path.is_file());
        let text = path.and_then(|path| files::read(&path).ok());
        text.map(String::into_bytes).ok_or_else(|| {
            Error::config_invalid("the file that `credential_source` names cannot be read")
        })
    }
}

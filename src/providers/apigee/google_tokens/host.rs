//! What `reqsign` leaves to the program: requests, files and cryptography.

use std::path::PathBuf;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use jsonwebtoken::{Algorithm, EncodingKey};
use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{Error, FileRead, HttpSend, Result};
use sha1::Sha1;
use sha2::{Digest, Sha256};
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

/// Over the libraries that TLS already needs. RSA signs a service account's assertion, and the rest AWS's identity.
#[derive(Debug)]
pub struct Crypto;

impl CryptoProvider for Crypto {
    fn sha1(&self, input: &[u8]) -> Result<[u8; 20]> {
        Ok(Sha1::digest(input).into())
    }

    fn sha256(&self, input: &[u8]) -> Result<[u8; 32]> {
        Ok(Sha256::digest(input).into())
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> Result<[u8; 20]> {
        keyed_hash(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key, input)
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> Result<[u8; 32]> {
        keyed_hash(hmac::HMAC_SHA256, key, input)
    }

    fn rsa_pkcs1v15_sha256_sign(&self, pem: &[u8], message: &[u8]) -> Result<Vec<u8>> {
        let signature = EncodingKey::from_rsa_pem(pem)
            .and_then(|key| jsonwebtoken::crypto::sign(message, &key, Algorithm::RS256))
            .ok();
        signature
            .and_then(|encoded| BASE64_URL_SAFE_NO_PAD.decode(encoded).ok())
            .ok_or_else(|| Error::credential_invalid("the key file holds no valid private key"))
    }
}

fn keyed_hash<const N: usize>(
    algorithm: hmac::Algorithm,
    key: &[u8],
    input: &[u8],
) -> Result<[u8; N]> {
    let tag = hmac::sign(&hmac::Key::new(algorithm, key), input);
    <[u8; N]>::try_from(tag.as_ref()).map_err(|_| Error::unexpected("a hash has the wrong length"))
}

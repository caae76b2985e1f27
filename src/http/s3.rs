//! Signs reads of a service that speaks the S3 protocol.

use reqsign_aws_v4::{Credential, EMPTY_STRING_SHA256, RequestSigner};
use reqsign_core::{Context, SignRequest};
use secrecy::{ExposeSecret, SecretString};

use super::{Crypto, Failure, Request};

pub struct S3Keys {
    pub id: SecretString,
    pub secret: SecretString,
    pub region: &'static str,
}

impl S3Keys {
    /// With Signature Version 4, for a GET. The signature lasts 15 minutes, and so outlives any retry.
    pub async fn sign(&self, mut request: Request) -> Result<Request, Failure> {
        // A library's own message might quote a key.
        let unsigned = || Failure::new("the request cannot be signed; check the access keys");
        let (mut head, ()) = http::Request::get(request.url()?.as_str())
            .header("x-amz-content-sha256", EMPTY_STRING_SHA256)
            .body(())
            .map_err(|_| unsigned())?
            .into_parts();
        let credential = Credential {
            access_key_id: self.id.expose_secret().trim().into(),
            secret_access_key: self.secret.expose_secret().trim().into(),
            ..Credential::default()
        };
        let context = Context::new().with_crypto(Crypto);
        RequestSigner::new("s3", self.region)
            .sign_request(&context, &mut head, Some(&credential), None)
            .await
            .map_err(|_| unsigned())?;
        // The client sets it from the URL, in the way that the HTTP version wants.
        head.headers.remove(http::header::HOST);
        request.signature = Some(head.headers.into());
        Ok(request)
    }
}

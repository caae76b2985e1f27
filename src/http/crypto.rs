//! The cryptography that `reqsign` leaves to the program.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{Algorithm, EncodingKey};
use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{Error, Result};
use sha1::{Digest, Sha1};
use sha2::Sha256;

/// Over the libraries that TLS already needs.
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

//! JSON, Base64 and hashes.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::Digest;

use crate::model::Value;

pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let [argument] = arguments else { return None };
    if name == "jsonencode" {
        return json(argument).map(Value::from);
    }
    let text = argument.scalar()?;
    match name {
        "jsondecode" => serde_json::from_str(text).ok(),
        "base64encode" => Some(base64(text.as_bytes())),
        "base64decode" => String::from_utf8(STANDARD.decode(text).ok()?)
            .ok()
            .map(Value::from),
        _ => hash(name, text.as_bytes()),
    }
}

/// As Go writes it, with what is special in HTML escaped.
pub fn json(value: &Value) -> Option<String> {
    let escape = |text: String, c: char| text.replace(c, &format!("\\u{:04x}", u32::from(c)));
    Some(
        ['<', '>', '&', '\u{2028}', '\u{2029}']
            .into_iter()
            .fold(serde_json::to_string(value).ok()?, escape),
    )
}

pub fn base64(bytes: &[u8]) -> Value {
    STANDARD.encode(bytes).into()
}

/// `name` is that of a hash function, such as `md5` or `base64sha256`.
pub fn hash(name: &str, contents: impl Read) -> Option<Value> {
    let digest = match name {
        "md5" => digest::<md5::Md5>(contents),
        "sha1" => digest::<sha1::Sha1>(contents),
        "sha256" | "base64sha256" => digest::<sha2::Sha256>(contents),
        "sha512" | "base64sha512" => digest::<sha2::Sha512>(contents),
        _ => None,
    }?;
    Some(if name.starts_with("base64") {
        base64(&digest)
    } else {
        hex::encode(digest).into()
    })
}

fn digest<D: Digest>(mut contents: impl Read) -> Option<Vec<u8>> {
    let (mut hasher, mut buffer) = (D::new(), [0; 8192]);
    loop {
        match contents.read(&mut buffer).ok()? {
            0 => return Some(hasher.finalize().to_vec()),
            length => hasher.update(buffer.get(..length)?),
        }
    }
}

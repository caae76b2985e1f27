//! Why a read gave nothing to rely on.

use reqwest::StatusCode;

/// The most characters of an API's own words that a reason repeats.
const LONGEST_MESSAGE: usize = 200;

/// A reason fit to be shown. It names no path, so that one cause reads the same for every resource.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Failure {
    reason: String,
    status: Option<u16>,
    code: Option<String>,
}

/// An error in the API's own shape, which a proxy or a stray web server would not produce.
#[derive(Debug)]
pub struct ApiError {
    pub code: String,
    pub message: String,
}

impl Failure {
    pub fn new(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            status: None,
            code: None,
        }
    }

    /// For a well-formed answer without a part that it must have.
    pub fn lacking(part: &str) -> Self {
        Self::new(format!(
            "the API's answer lacks `{part}`; check the endpoint"
        ))
    }

    pub(super) fn refused(
        status: StatusCode,
        api_error: Option<ApiError>,
        secrets: &[&str],
    ) -> Self {
        let said = api_error
            .as_ref()
            .map(|api_error| quotable(&api_error.message, secrets));
        let said = said
            .filter(|said| !said.is_empty())
            .map(|said| format!(" ({said})"))
            .unwrap_or_default();
        let advice = match status.as_u16() {
            300..=399 => {
                "; a redirect to another origin is not followed, so set the endpoint itself"
            }
            401 => "; check the credentials",
            403 => "; check what the credentials may read",
            _ => "",
        };
        let name = format!(
            "{} {}",
            status.as_str(),
            status.canonical_reason().unwrap_or_default()
        );
        Self {
            reason: format!("the API answered {}{said}{advice}", name.trim_end()),
            status: Some(status.as_u16()),
            code: api_error.map(|api_error| api_error.code),
        }
    }

    /// The status with which the API refused this very request.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// The API's own name for its refusal, if the answer had the API's error shape.
    pub fn code(&self) -> Option<&str> {
        self.code.as_deref()
    }
}

fn quotable(message: &str, secrets: &[&str]) -> String {
    let secrets = secrets.iter().filter(|secret| !secret.is_empty());
    let masked = secrets.fold(message.to_owned(), |message, secret| {
        message.replace(secret, "***")
    });
    masked
        .trim()
        .chars()
        .take(LONGEST_MESSAGE)
        .map(|next| if next.is_control() { ' ' } else { next })
        .collect()
}

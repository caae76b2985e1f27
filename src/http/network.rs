//! What all the accounts of a run share: connections, trust, limits and the deadline.

use std::cell::OnceCell;
use std::error::Error as _;
use std::path::Path;
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Certificate, ClientBuilder};
use tokio::time::{Instant, timeout_at};

use super::progress::Progress;
use super::{Endpoint, Failure};
use crate::error::{Error, Result};
use crate::files;

const MOST_REDIRECTS: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For an API to give its first proper answer, retries included.
    pub first_answer: Duration,
    /// For one try of one request.
    pub request: Duration,
    /// Before the first retry. Each further one waits twice as long.
    pub backoff: Duration,
    pub retries: usize,
    /// The longest that an API may ask to be waited for.
    pub longest_wait: Duration,
    /// Of one answer, after decompression.
    pub answer_bytes: usize,
    /// Requests under way at once, for each account.
    pub concurrency: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            first_answer: Duration::from_secs(12),
            request: Duration::from_secs(30),
            backoff: Duration::from_millis(200),
            retries: 4,
            longest_wait: Duration::from_secs(120),
            answer_bytes: 32 << 20,
            concurrency: 24,
        }
    }
}

type Pool = OnceCell<Result<reqwest::Client, Failure>>;

pub struct Network {
    pub(super) limits: Limits,
    pub(super) progress: Progress,
    deadline: Option<Instant>,
    extra_roots: Vec<Certificate>,
    plain: Pool,
    verified: Pool,
    unverified: Pool,
}

impl Network {
    pub fn new(limits: Limits, timeout: Option<Duration>, ca_cert: Option<&Path>) -> Result<Self> {
        Ok(Self {
            limits,
            extra_roots: ca_cert.map(read_roots).transpose()?.unwrap_or_default(),
            deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            progress: Progress::new(),
            plain: Pool::new(),
            verified: Pool::new(),
            unverified: Pool::new(),
        })
    }

    pub fn requests(&self) -> usize {
        self.progress.requests()
    }

    /// Built on first use: loading the system's roots is slow, and fails on a machine that has none.
    pub(super) fn pool(
        &self,
        endpoint: &Endpoint,
        insecure: bool,
    ) -> Result<&reqwest::Client, Failure> {
        let roots = || self.extra_roots.iter().cloned();
        let pool = if endpoint.url().scheme() == "http" {
            self.plain
                .get_or_init(|| build(builder().tls_certs_only(roots())))
        } else if insecure {
            self.unverified
                .get_or_init(|| build(builder().tls_danger_accept_invalid_certs(true)))
        } else {
            self.verified
                .get_or_init(|| build(builder().tls_certs_merge(roots())))
        };
        pool.as_ref().map_err(Failure::clone)
    }

    pub(super) async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let late = || {
            Err(Failure::new(
                "the run's time was up before the API had answered; raise --timeout",
            ))
        };
        match self.deadline {
            None => work.await,
            Some(deadline) if deadline <= Instant::now() => late(),
            Some(deadline) => timeout_at(deadline, work).await.unwrap_or_else(|_| late()),
        }
    }

    /// Refuses a wait that is not worth beginning.
    pub(super) fn afford(&self, wait: Duration, cause: &Failure) -> Result<(), Failure> {
        let seconds = wait.as_secs_f64().ceil();
        if wait > self.limits.longest_wait {
            Err(Failure::new(format!(
                "{cause}, and asks for a wait of {seconds} s; try again later"
            )))
        } else if self
            .deadline
            .is_some_and(|deadline| Instant::now() + wait > deadline)
        {
            Err(Failure::new(format!(
                "{cause}, and a wait of {seconds} s would pass --timeout"
            )))
        } else {
            Ok(())
        }
    }
}

fn builder() -> ClientBuilder {
    let same_origin = Policy::custom(|attempt| match attempt.previous() {
        [first, rest @ ..]
            if rest.len() < MOST_REDIRECTS && first.origin() == attempt.url().origin() =>
        {
            attempt.follow()
        }
        _ => attempt.stop(),
    });
    let agent = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
    let builder = ClientBuilder::new()
        .user_agent(agent)
        .redirect(same_origin)
        .referer(false);
    // Unit tests must stay on loopback, whatever proxy the developer's shell names.
    if cfg!(test) {
        builder.no_proxy()
    } else {
        builder
    }
}

fn build(builder: ClientBuilder) -> Result<reqwest::Client, Failure> {
    builder.build().map_err(|error| {
        Failure::new(format!(
            "TLS cannot be set up: {}; install root certificates or pass --ca-cert",
            root_cause(error)
        ))
    })
}

/// The innermost message, which says what happened and holds no URL.
pub(super) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let innermost = std::iter::successors(error.source(), |&cause| cause.source()).last();
    innermost.map_or_else(|| error.to_string(), ToString::to_string)
}

fn read_roots(path: &Path) -> Result<Vec<Certificate>> {
    let roots = Certificate::from_pem_bundle(files::read(path)?.as_bytes()).unwrap_or_default();
    // Only building a client looks inside the certificates.
    if roots.is_empty() || builder().tls_certs_only(roots.clone()).build().is_err() {
        let help = "give --ca-cert a PEM file, with a line -----BEGIN CERTIFICATE-----";
        return Err(Error::new(
            files::display(path),
            "holds no valid certificate",
            help,
        ));
    }
    Ok(roots)
}

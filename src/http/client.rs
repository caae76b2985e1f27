//! One account's reads, with its session, retries and limits.

use std::cmp::Reverse;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::ACCEPT;
use reqwest::{Method, RequestBuilder, StatusCode};
use secrecy::ExposeSecret;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::{Instant, sleep, timeout};

use super::breaker::{Breaker, unanswered};
use super::network::root_cause;
use super::throttle::Throttle;
use super::{Answer, ApiError, Credential, Endpoint, Failure, Login, Network, Payload, Request};

/// A session also ends by itself, so the run does not wait long for its logout.
const LOGOUT_PATIENCE: Duration = Duration::from_secs(2);

/// How one API spells what every API says.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// The media type to ask for.
    pub accept: &'static str,
    /// Reads a refusal that has the API's own error shape.
    pub api_error: fn(&Answer) -> Option<ApiError>,
    /// How long a 429 without `Retry-After` asks to wait.
    pub rate_limit_reset: fn(&Answer) -> Option<Duration>,
}

pub struct Connection {
    pub endpoint: Endpoint,
    pub dialect: Dialect,
    /// Accept any TLS certificate.
    pub insecure: bool,
    /// Zero is no limit.
    pub requests_per_second: f64,
}

impl Connection {
    pub fn new(endpoint: Endpoint, dialect: Dialect) -> Self {
        Self {
            endpoint,
            dialect,
            insecure: false,
            requests_per_second: 0.0,
        }
    }
}

pub struct Client<'a> {
    pub(super) network: &'a Network,
    connection: Connection,
    login: Option<Login>,
    /// Locked for the length of a new login, so that requests which find it expired share one.
    session: Mutex<Session>,
    slots: Semaphore,
    throttle: Throttle,
    breaker: Breaker,
}

#[derive(Clone, Default)]
struct Session {
    credential: Option<Credential>,
    renewals: usize,
}

/// All that goes into one request.
struct Call<'a> {
    method: Method,
    request: &'a Request,
    credential: Option<&'a Credential>,
    payload: &'a Payload,
}

impl<'a> Client<'a> {
    pub fn new(network: &'a Network, connection: Connection) -> Self {
        Self {
            network,
            login: None,
            session: Mutex::default(),
            slots: Semaphore::new(network.limits.concurrency),
            throttle: Throttle::new(connection.requests_per_second),
            breaker: Breaker::default(),
            connection,
        }
    }

    /// A request for the path `segments` below the endpoint.
    pub fn at(&self, segments: impl IntoIterator<Item = impl AsRef<str>>) -> Request {
        self.connection.endpoint.at(segments)
    }

    /// Sends `credential` with every read from now on.
    pub fn authorize(&mut self, credential: Credential) {
        self.session.get_mut().credential = Some(credential);
    }

    /// Opens a session, and opens another whenever a read finds that it has expired.
    pub async fn log_in(&mut self, login: Login) -> Result<(), Failure> {
        let credential = self.watched(self.open_session(&login)).await?;
        self.authorize(credential);
        self.login = Some(login);
        Ok(())
    }

    /// Ends the session that [`Self::log_in`] opened. One that the user supplied is left alone.
    pub async fn log_out(self, request: &Request) {
        if self.login.is_some() && self.confine(request).is_ok() {
            let session = self.session.lock().await;
            let credential = session.credential.as_ref();
            let call = Call {
                method: Method::DELETE,
                request,
                credential,
                payload: &Payload::Empty,
            };
            if let Ok(prepared) = self.prepare(&call) {
                self.exchange(&call, prepared, LOGOUT_PATIENCE).await.ok();
            }
        }
    }

    /// A 2xx answer. Of any other, [`Failure::status`] and [`Failure::code`] tell what the API said.
    pub async fn get(&self, request: &Request) -> Result<Answer, Failure> {
        self.confine(request)?;
        // Callers hold thousands of these futures at once, so the large part exists only while it has a slot.
        let _slot = self.slots.acquire().await;
        Box::pin(self.watched(self.read(request))).await
    }

    fn confine(&self, request: &Request) -> Result<(), Failure> {
        let same = request.endpoint.url().origin() == self.connection.endpoint.url().origin();
        if same {
            Ok(())
        } else {
            Err(Failure::new(
                "the object lies at another origin than the endpoint",
            ))
        }
    }

    async fn watched<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        tokio::select! {
            biased;
            failure = self.breaker.silence(self.network.limits.first_answer) => Err(failure),
            result = self.network.in_time(work) => result,
        }
    }

    async fn read(&self, request: &Request) -> Result<Answer, Failure> {
        let read_in = async |session: &Session| {
            let credential = session.credential.as_ref();
            self.persist(&Call {
                method: Method::GET,
                request,
                credential,
                payload: &Payload::Empty,
            })
            .await
        };
        let unauthorized = |failure: &Failure| failure.status() == Some(401);
        let session = self.session.lock().await.clone();
        let result = match (read_in(&session).await, &self.login) {
            (Err(failure), Some(login)) if unauthorized(&failure) => {
                read_in(&self.renew(login, &session).await?).await
            }
            (result, _) => result,
        };
        result.map_err(|failure| {
            if unauthorized(&failure) {
                self.breaker.strike(failure)
            } else {
                failure
            }
        })
    }

    async fn renew(&self, login: &Login, expired: &Session) -> Result<Session, Failure> {
        let mut session = self.session.lock().await;
        if session.renewals == expired.renewals {
            let credential = self
                .open_session(login)
                .await
                .map_err(|failure| self.breaker.trip(&failure))?;
            *session = Session {
                credential: Some(credential),
                renewals: expired.renewals + 1,
            };
        }
        Ok(session.clone())
    }

    async fn open_session(&self, login: &Login) -> Result<Credential, Failure> {
        let Login {
            request,
            credential,
            payload,
            session,
        } = login;
        session(
            &self
                .persist(&Call {
                    method: Method::POST,
                    request,
                    credential: credential.as_ref(),
                    payload,
                })
                .await?,
        )
    }

    /// Tries until the API deals with the call, or the retries run out.
    async fn persist(&self, call: &Call<'_>) -> Result<Answer, Failure> {
        let limits = self.network.limits;
        let backoff = ExponentialBuilder::new()
            .with_min_delay(limits.backoff)
            .with_max_times(limits.retries);
        let (mut delays, mut answers) = (backoff.build(), self.breaker.answers());
        loop {
            self.breaker.check()?;
            let prepared = self.prepare(call)?;
            self.throttle.turn().await;
            self.breaker.check()?;
            let (failure, asked) = match self.exchange(call, prepared, limits.request).await {
                Ok(answer) if is_passing(answer.status) => {
                    (self.refusal(call, &answer), self.asked_wait(&answer))
                }
                Ok(answer) => return self.settle(call, answer),
                Err(AttemptError::Passing(failure)) => (failure, None),
                Err(AttemptError::Lasting(failure)) => return Err(self.breaker.strike(failure)),
            };
            self.breaker.note_trouble(&failure);
            let limited = failure.status() == Some(429);
            // While other requests get through, this one is only queuing for its share of the rate.
            if limited && answers != self.breaker.answers() {
                (delays, answers) = (backoff.build(), self.breaker.answers());
            }
            let Some(delay) = delays.next() else {
                return Err(self.breaker.strike(failure));
            };
            let wait = delay.max(asked.unwrap_or_default());
            let affordable = self.network.afford(wait, &failure);
            if limited {
                affordable.map_err(|failure| self.breaker.trip(&failure))?;
                self.breaker.note_life();
                self.throttle.pause(wait);
                self.network.progress.announce_wait(wait);
            } else {
                affordable.map_err(|failure| self.breaker.strike(failure))?;
            }
            sleep(wait).await;
        }
    }

    fn settle(&self, call: &Call, answer: Answer) -> Result<Answer, Failure> {
        // A login may be served by another host, and so says nothing of the API's health.
        if call.method == Method::GET && answer.status != StatusCode::UNAUTHORIZED {
            self.breaker.note_answer();
        }
        if answer.status.is_success() {
            Ok(answer)
        } else {
            Err(self.refusal(call, &answer))
        }
    }

    fn asked_wait(&self, answer: &Answer) -> Option<Duration> {
        let limited = answer.status == StatusCode::TOO_MANY_REQUESTS;
        answer
            .retry_after()
            .or_else(|| (self.connection.dialect.rate_limit_reset)(answer).filter(|_| limited))
    }

    fn refusal(&self, call: &Call, answer: &Answer) -> Failure {
        let held = call
            .credential
            .iter()
            .flat_map(|credential| &credential.secrets)
            .chain(&call.request.secrets);
        let sent = call
            .payload
            .fields()
            .filter(|(name, _)| *name != "grant_type")
            .map(|(_, value)| value);
        let mut secrets: Vec<_> = held.map(ExposeSecret::expose_secret).chain(sent).collect();
        // A secret that holds a shorter one must be masked first.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Failure::refused(
            answer.status,
            (self.connection.dialect.api_error)(answer),
            &secrets,
        )
    }

    fn prepare(&self, call: &Call) -> Result<RequestBuilder, Failure> {
        let pool = self
            .network
            .pool(&call.request.endpoint, self.connection.insecure)?;
        let accept = call
            .request
            .accept
            .as_deref()
            .unwrap_or(self.connection.dialect.accept);
        let prepared = call.payload.attach(
            pool.request(call.method.clone(), call.request.url()?)
                .header(ACCEPT, accept)
                .headers(*call.request.signature.clone().unwrap_or_default()),
        );
        Ok(call
            .credential
            .into_iter()
            .fold(prepared, |prepared, credential| credential.sign(prepared)))
    }

    /// One try, counted and logged.
    async fn exchange(
        &self,
        call: &Call<'_>,
        prepared: RequestBuilder,
        patience: Duration,
    ) -> Result<Answer, AttemptError> {
        self.network.progress.count_request();
        let mut line = LogLine {
            call,
            started: Instant::now(),
            status: None,
        };
        let answer = timeout(
            patience,
            receive(prepared, self.network.limits.answer_bytes),
        )
        .await;
        let answer = answer.map_err(|_| AttemptError::Lasting(unanswered(patience)))??;
        line.status = Some(answer.status);
        Ok(answer)
    }
}

/// Written when dropped, so that a try which is given up has its line too.
struct LogLine<'a> {
    call: &'a Call<'a>,
    started: Instant,
    status: Option<StatusCode>,
}

impl Drop for LogLine<'_> {
    fn drop(&mut self) {
        let status = self
            .status
            .as_ref()
            .map_or("unanswered", StatusCode::as_str);
        tracing::info!(
            "{} {} {status} {} ms",
            self.call.method,
            self.call.request,
            self.started.elapsed().as_millis()
        );
    }
}

/// A try that brought no complete answer.
pub(super) enum AttemptError {
    /// Another try may go better.
    Passing(Failure),
    Lasting(Failure),
}

impl From<reqwest::Error> for AttemptError {
    fn from(error: reqwest::Error) -> Self {
        if !error.is_connect() {
            return Self::Passing(Failure::new(
                "the connection broke before the API's answer was complete",
            ));
        }
        let cause = root_cause(error);
        if cause.contains("certificate") {
            Self::Lasting(Failure::new(format!(
                "TLS failed: {cause}; for a private authority, pass --ca-cert"
            )))
        } else {
            Self::Passing(Failure::new(format!(
                "the API cannot be reached: {cause}; check the endpoint and any proxy"
            )))
        }
    }
}

pub(super) fn is_passing(status: StatusCode) -> bool {
    status.is_server_error()
        || [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(&status)
}

pub(super) async fn receive(
    prepared: RequestBuilder,
    most_bytes: usize,
) -> Result<Answer, AttemptError> {
    let mut response = prepared.send().await?;
    let announced = response.content_length().unwrap_or_default();
    let mut body = Vec::with_capacity(most_bytes.min(announced as usize));
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > most_bytes {
            let reason = format!(
                "the API's answer is larger than the limit of {} MiB",
                most_bytes >> 20
            );
            return Err(AttemptError::Lasting(Failure::new(reason)));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Answer {
        status: response.status(),
        headers: std::mem::take(response.headers_mut()),
        body,
    })
}

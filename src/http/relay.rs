//! Sends the requests of a login that a library conducts, with the run's trust, proxy, limits and log.

use backon::{BackoffBuilder, ExponentialBuilder};
use bytes::Bytes;
use reqwest::StatusCode;
use tokio::time::{Instant, sleep, timeout};

use super::breaker::unanswered;
use super::client::{AttemptError, is_passing, receive};
use super::{Answer, Client, Endpoint, Failure, Network};

impl Client<'_> {
    /// A 2xx answer. Which parts of the request are secret is not known, so a failure quotes nothing of the answer.
    pub async fn relay_login(&self, request: &http::Request<Bytes>) -> Result<Answer, Failure> {
        let endpoint = Endpoint::parse(&request.uri().to_string())
            .ok_or_else(|| Failure::new("the credentials name no http or https URL for the login"))?
            .root();
        let patience = self.network.limits.first_answer;
        let attempts = async {
            timeout(patience, self.network.persist_login(&endpoint, request))
                .await
                .unwrap_or_else(|_| Err(unanswered(patience)))
        };
        self.network
            .in_time(attempts)
            .await
            .map_err(|failure| Failure::new(format!("the login at {endpoint} failed: {failure}")))
    }
}

impl Network {
    async fn persist_login(
        &self,
        endpoint: &Endpoint,
        request: &http::Request<Bytes>,
    ) -> Result<Answer, Failure> {
        let mut delays = ExponentialBuilder::new()
            .with_min_delay(self.limits.backoff)
            .with_max_times(self.limits.retries)
            .build();
        loop {
            match self.try_login(endpoint, request).await {
                Ok(answer) => return Ok(answer),
                Err(AttemptError::Lasting(failure)) => return Err(failure),
                Err(AttemptError::Passing(failure)) => sleep(delays.next().ok_or(failure)?).await,
            }
        }
    }

    async fn try_login(
        &self,
        endpoint: &Endpoint,
        request: &http::Request<Bytes>,
    ) -> Result<Answer, AttemptError> {
        let prepared = self
            .pool(endpoint, false)
            .map_err(AttemptError::Lasting)?
            .request(request.method().clone(), request.uri().to_string())
            .headers(request.headers().clone())
            .body(request.body().clone());
        self.progress.count_request();
        let started = Instant::now();
        let answer = receive(prepared, self.limits.answer_bytes).await;
        let status = answer
            .as_ref()
            .map_or("unanswered", |answer| answer.status.as_str());
        let elapsed = started.elapsed().as_millis();
        // The path and the query may hold a token.
        tracing::info!("{} {endpoint}/*** {status} {elapsed} ms", request.method());

        let answer = answer?;
        let refusal = || Failure::refused(answer.status, None, &[]);
        if answer.status.is_success() {
            Ok(answer)
        } else if is_passing(answer.status) {
            Err(AttemptError::Passing(refusal()))
        } else if answer.status == StatusCode::BAD_REQUEST {
            // That is how OAuth refuses a grant.
            let reason = format!("{}; check the credentials", refusal());
            Err(AttemptError::Lasting(Failure::new(reason)))
        } else {
            Err(AttemptError::Lasting(refusal()))
        }
    }
}

//! A loopback server that stands in for an API.

use serde_json::Value;
use tokio::runtime::Runtime;
use wiremock::matchers::{method, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

pub struct Api {
    server: MockServer,
    runtime: Runtime,
}

impl Api {
    pub fn start() -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        Self {
            server: runtime.block_on(MockServer::builder().start()),
            runtime,
        }
    }

    pub fn url(&self) -> String {
        self.server.uri()
    }

    pub fn mount(&self, mock: Mock) -> &Self {
        self.runtime.block_on(mock.mount(&self.server));
        self
    }

    /// Answers a GET of `at`, whatever its query.
    pub fn serve(&self, at: &str, body: Value) -> &Self {
        self.answer(at, 200, body)
    }

    pub fn answer(&self, at: &str, status: u16, body: Value) -> &Self {
        self.mount(
            Mock::given(method("GET"))
                .and(path(at))
                .respond_with(ResponseTemplate::new(status).set_body_json(body)),
        )
    }

    /// `METHOD /path` of each request so far, sorted.
    pub fn requests(&self) -> Vec<String> {
        let requests = self
            .runtime
            .block_on(self.server.received_requests())
            .unwrap();
        let mut lines: Vec<_> = requests
            .iter()
            .map(|it| format!("{} {}", it.method, it.url.path()))
            .collect();
        lines.sort();
        lines
    }
}

//! Downloading the eight layers, and nothing else of the published file, by HTTP range requests.

use std::{
    env,
    io::{self, Read},
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use ring::digest::{SHA256, digest};
use ureq::{
    Agent, Body, Proxy,
    http::StatusCode,
    tls::{RootCerts, TlsConfig},
};

use super::{
    OfflineCause, Weights, WeightsError,
    safetensors::{self, Source},
};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const PUBLISHED_FILE: &str = "timm/vgg16.tv_in1k/resolve/main/model.safetensors";
/// The published weights' [`checksum`].
const PUBLISHED_CHECKSUM: &str = "cc29005b0d0c6ca2d3e0c4ad94bac6099472cfd0a56db564bc47a7d7b856e71a";
/// How many bytes are read between two reports of progress.
const STEP: usize = 1 << 16;

/// The SHA-256 of the tensors' bytes, in hexadecimal. It does not depend on the layout of the file they came from.
pub(super) fn checksum(weights: &Weights) -> String {
    let hash = digest(&SHA256, &safetensors::tensor_data(weights));
    hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Where the weights come from, and how.
pub(super) struct Hub {
    pub url: String,
    pub checksum: String,
    pub offline: bool,
    pub proxy: Option<Proxy>,
    /// The longest silence. A slow download may take any time in all.
    pub timeout: Duration,
}

impl Hub {
    pub fn from_environment() -> Self {
        let endpoint = env::var("HF_ENDPOINT").unwrap_or_default();
        let offline = env::var("HF_HUB_OFFLINE").unwrap_or_default();
        Self { proxy: Proxy::try_from_env(), ..Self::new(&endpoint, &offline) }
    }

    /// Takes the values of `HF_ENDPOINT` and `HF_HUB_OFFLINE`, which are empty if not set.
    pub fn new(endpoint: &str, offline: &str) -> Self {
        let endpoint = if endpoint.is_empty() { DEFAULT_ENDPOINT } else { endpoint.trim_end_matches('/') };
        Self {
            url: format!("{endpoint}/{PUBLISHED_FILE}"),
            checksum: PUBLISHED_CHECKSUM.to_owned(),
            offline: ["1", "on", "yes", "true"].iter().any(|yes| offline.eq_ignore_ascii_case(yes)),
            proxy: None,
            timeout: Duration::from_secs(20),
        }
    }

    pub fn download(&self, progress: &mut dyn FnMut(u64, u64), stop: &AtomicBool) -> Result<Weights, WeightsError> {
        let url = self.url.clone();
        if self.offline {
            return Err(WeightsError::Offline { url, cause: OfflineCause::Forbidden });
        }
        let mut file = RemoteFile { url: &self.url, agent: self.agent(), received: 0, progress, stop };
        let weights = safetensors::read(&mut file)?;
        let found = checksum(&weights);
        if found != self.checksum {
            return Err(WeightsError::WrongChecksum { url, found, expected: self.checksum.clone() });
        }
        Ok(weights)
    }

    fn agent(&self) -> Agent {
        // The default provider is a large C library. This one lacks only post-quantum key exchange, which a public file
        // with a pinned checksum does not need.
        #[allow(deprecated)]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider))
            .build();
        Agent::config_builder()
            .tls_config(tls)
            .proxy(self.proxy.clone())
            .user_agent(concat!("scumble/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_resolve(Some(self.timeout))
            .timeout_connect(Some(self.timeout))
            .timeout_per_read(Some(self.timeout))
            .timeout_per_write(Some(self.timeout))
            .build()
            .new_agent()
    }
}

struct RemoteFile<'a> {
    url: &'a str,
    agent: Agent,
    /// In bytes, over all requests.
    received: u64,
    progress: &'a mut dyn FnMut(u64, u64),
    stop: &'a AtomicBool,
}

impl RemoteFile<'_> {
    /// Asks for a range, and checks that the answer is that range before any of it is read.
    fn request(&self, range: &Range<u64>) -> Result<Body, WeightsError> {
        let first_to_last = format!("{}-{}", range.start, range.end - 1);
        let request = self.agent.get(self.url).header("Range", format!("bytes={first_to_last}"));
        let response = request.call().map_err(|cause| self.connection_failed(cause.into_io()))?;
        let status = response.status();
        if !status.is_success() {
            return Err(WeightsError::Refused { url: self.name(), status: status.as_u16() });
        }
        let sent = response.headers().get("Content-Range").and_then(|value| value.to_str().ok()).unwrap_or_default();
        if status != StatusCode::PARTIAL_CONTENT || !sent.starts_with(&format!("bytes {first_to_last}/")) {
            return Err(WeightsError::RangeIgnored { url: self.name() });
        }
        Ok(response.into_body())
    }

    fn check_stop(&self) -> Result<(), WeightsError> {
        if self.stop.load(Ordering::Relaxed) { Err(WeightsError::Stopped) } else { Ok(()) }
    }

    fn connection_failed(&self, cause: io::Error) -> WeightsError {
        WeightsError::Offline { url: self.name(), cause: OfflineCause::Connection(cause) }
    }
}

impl Source for RemoteFile<'_> {
    fn name(&self) -> String {
        self.url.to_owned()
    }

    fn read(&mut self, range: Range<u64>) -> Result<Vec<u8>, WeightsError> {
        self.check_stop()?;
        let mut body = self.request(&range)?.into_reader();
        let mut bytes = vec![0; (range.end - range.start) as usize];
        let total = safetensors::tensor_bytes();
        for step in bytes.chunks_mut(STEP) {
            self.check_stop()?;
            body.read_exact(step).map_err(|cause| self.connection_failed(cause))?;
            self.received += step.len() as u64;
            // The header's few kilobytes are not in the total, since their number is not known at the start.
            (self.progress)(self.received.min(total), total);
        }
        Ok(bytes)
    }
}

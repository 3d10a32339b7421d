use std::{
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use tempfile::TempDir;

use super::{
    WEIGHTS,
    server::{Behaviour, Server},
};
use crate::{
    OfflineCause, Weights, WeightsError,
    weights::{cache::read_or_download, download::Hub},
};

/// The path of a cached file, in a folder that does not exist yet.
fn empty_cache() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scumble").join("weights.safetensors");
    (folder, path)
}

fn get(cache: &Path, hub: &Hub) -> Result<Weights, WeightsError> {
    read_or_download(Some(cache), hub, &mut |_, _| {}, &AtomicBool::new(false))
}

/// Why a download fails. It must leave nothing in the cache.
fn failure(hub: &Hub) -> WeightsError {
    let (folder, cache) = empty_cache();
    let error = get(&cache, hub).unwrap_err();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    error
}

#[test]
fn the_weights_are_downloaded_once_in_a_few_requests() {
    let server = Server::start(Behaviour::Serve);
    let (_folder, cache) = empty_cache();
    assert_eq!(get(&cache, &server.hub()).unwrap(), *WEIGHTS);
    assert_eq!(get(&cache, &server.hub()).unwrap(), *WEIGHTS);
    // Two for the header, and one for each run of tensors.
    assert_eq!(server.requests(), 4);
    assert!(fs::read(&cache).unwrap() == WEIGHTS.to_bytes());
}

#[test]
fn progress_rises_to_its_total() {
    let hub = Server::start(Behaviour::Serve).hub();
    let mut reports = Vec::new();
    read_or_download(None, &hub, &mut |done, total| reports.push([done, total]), &AtomicBool::new(false)).unwrap();
    assert!(reports.len() > 100 && reports.is_sorted());
    assert_eq!(reports.last(), Some(&[11_662_592; 2]));
}

#[test]
fn the_range_survives_a_redirect_to_another_server() {
    let (_folder, cache) = empty_cache();
    assert_eq!(get(&cache, &Server::start(Behaviour::Redirect).hub()).unwrap(), *WEIGHTS);
}

#[test]
fn a_corrupt_cache_is_replaced() {
    let hub = Server::start(Behaviour::Serve).hub();
    let (_folder, cache) = empty_cache();
    fs::create_dir(cache.parent().unwrap()).unwrap();
    let intact = WEIGHTS.to_bytes();
    let mut one_bit_off = intact.clone();
    one_bit_off[1_000_000] ^= 1;
    for corrupt in [&one_bit_off, &intact[..5000]] {
        fs::write(&cache, corrupt).unwrap();
        assert_eq!(get(&cache, &hub).unwrap(), *WEIGHTS);
        assert!(fs::read(&cache).unwrap() == intact);
    }
}

#[test]
fn a_cache_that_cannot_be_written_does_not_lose_the_download() {
    let (_folder, cache) = empty_cache();
    fs::write(cache.parent().unwrap(), "a file where the folder should be").unwrap();
    assert_eq!(get(&cache, &Server::start(Behaviour::Serve).hub()).unwrap(), *WEIGHTS);
}

#[test]
fn downloads_at_the_same_time_leave_one_whole_file() {
    let hub = Server::start(Behaviour::Serve).hub();
    let (_folder, cache) = empty_cache();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(get(&cache, &hub).unwrap(), *WEIGHTS));
        }
    });
    assert_eq!(fs::read_dir(cache.parent().unwrap()).unwrap().count(), 1);
    assert_eq!(Weights::read(&cache).unwrap(), *WEIGHTS);
}

#[test]
fn other_weights_are_refused() {
    let hub = Hub { checksum: "0".repeat(64), ..Server::start(Behaviour::Serve).hub() };
    assert!(matches!(failure(&hub), WeightsError::WrongChecksum { .. }));
}

#[test]
fn a_server_must_send_the_range() {
    for behaviour in [Behaviour::IgnoreRange, Behaviour::SendAnotherRange] {
        assert!(matches!(failure(&Server::start(behaviour).hub()), WeightsError::RangeIgnored { .. }));
    }
    assert!(matches!(failure(&Server::start(Behaviour::NotFound).hub()), WeightsError::Refused { status: 404, .. }));
}

#[test]
fn a_broken_or_silent_connection_counts_as_offline() {
    for behaviour in [Behaviour::HangUp, Behaviour::BreakOff, Behaviour::NeverAnswer, Behaviour::Stall] {
        let hub = Hub { timeout: Duration::from_millis(200), ..Server::start(behaviour).hub() };
        let error = failure(&hub);
        assert!(error.to_string().starts_with(&format!("cannot download {}: ", hub.url)), "{error}");
        assert!(matches!(error, WeightsError::Offline { cause: OfflineCause::Connection(_), .. }), "{error}");
    }
}

#[test]
fn offline_mode_reads_the_cache_and_asks_for_nothing() {
    let server = Server::start(Behaviour::Serve);
    let hub = Hub { offline: true, ..server.hub() };
    assert!(matches!(failure(&hub), WeightsError::Offline { cause: OfflineCause::Forbidden, .. }));

    let (folder, _) = empty_cache();
    let cache = folder.path().join("weights.safetensors");
    fs::write(&cache, WEIGHTS.to_bytes()).unwrap();
    assert_eq!(get(&cache, &hub).unwrap(), *WEIGHTS);
    assert_eq!(server.requests(), 0);
}

#[test]
fn a_download_can_be_stopped() {
    let hub = Server::start(Behaviour::Serve).hub();
    let (_folder, cache) = empty_cache();
    let stop = AtomicBool::new(false);
    let mut progress = |done, total| stop.store(done > total / 2, Ordering::Relaxed);
    assert!(matches!(read_or_download(Some(&cache), &hub, &mut progress, &stop), Err(WeightsError::Stopped)));
    assert!(!cache.exists());
}

#[test]
fn the_variables_mean_what_they_do_to_the_hubs_own_clients() {
    let file = "timm/vgg16.tv_in1k/resolve/main/model.safetensors";
    assert_eq!(Hub::new("", "").url, format!("https://huggingface.co/{file}"));
    assert_eq!(Hub::new("https://mirror.example/hub/", "").url, format!("https://mirror.example/hub/{file}"));
    assert!(["1", "ON", "yes", "True"].iter().all(|value| Hub::new("", value).offline));
    assert!(["", "0", "false"].iter().all(|value| !Hub::new("", value).offline));
}

#[test]
#[ignore = "downloads 12 MB"]
fn the_published_weights_have_the_pinned_checksum() {
    let (_folder, cache) = empty_cache();
    let weights = get(&cache, &Hub::from_environment()).unwrap();
    assert_eq!(Weights::read(&cache).unwrap(), weights);
}

//! The thread that draws: the newest request's main picture first, and thumbnails in the time that is left.

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, TryRecvError},
    },
    time::{Duration, Instant},
};

use eframe::egui::TextureHandle;
use scumble_graph::{Graph, NodeId, Purpose};
use scumble_model::Frame;
use scumble_runtime::offscreen::{Gpu, GpuError};

use super::{
    Fault,
    painter::Painter,
    request::Request,
    textures::TextureCache,
    thumbnails::{self, Thumbnails},
};
use crate::editor::job::JobContext;

/// What thumbnails get between requests that keep coming.
const THUMBNAIL_TIME: Duration = Duration::from_millis(6);

/// What goes back to the window. What couldn't be drawn has no picture.
pub(super) enum Drawn {
    Main { graph: Arc<Graph>, picture: Option<TextureHandle>, faults: Vec<Fault>, compiled_pipelines: usize },
    Sketch { graph: Arc<Graph>, picture: TextureHandle },
    Thumbnail { node: NodeId, picture: Option<TextureHandle> },
}

/// Runs until there can be no more requests.
pub(super) fn run(job: &JobContext<Drawn>, requests: &Receiver<Request>) {
    let mut worker = Worker {
        job,
        painter: Gpu::new().map(Painter::new),
        textures: TextureCache::default(),
        thumbnails: Thumbnails::default(),
    };
    let mut previous: Option<Request> = None;
    let mut next = requests.recv().ok();
    while let Some(oldest) = next {
        let request = requests.try_iter().last().unwrap_or(oldest);
        if previous.is_none_or(|previous| !previous.has_same_main_picture(&request)) {
            worker.draw_main(&request);
        }
        worker.prepare_thumbnails(&request);
        next = worker.draw_thumbnails_until_next(&request, requests);
        previous = Some(request);
    }
}

struct Worker<'a> {
    job: &'a JobContext<Drawn>,
    /// Without a device there are still thumbnails.
    painter: Result<Painter, GpuError>,
    textures: TextureCache,
    thumbnails: Thumbnails,
}

impl Worker<'_> {
    fn draw_main(&mut self, request: &Request) {
        let painted = self.paint(request);
        let mut faults = self.textures.faults(request);
        let mut picture = None;
        match painted {
            Ok(frame) => picture = Some(self.job.texture(&frame)),
            Err(fault) => faults.push(fault),
        }
        let compiled_pipelines = self.painter.as_ref().map_or(0, Painter::compiled_pipelines);
        self.job.send(Drawn::Main { graph: request.graph.clone(), picture, faults, compiled_pipelines });
    }

    fn paint(&mut self, request: &Request) -> Result<Frame, Fault> {
        let painter =
            self.painter.as_mut().map_err(|error| Fault { subgraph: None, node: None, message: error.to_string() })?;
        let show_sketch = |frame| {
            self.job.send(Drawn::Sketch { graph: request.graph.clone(), picture: self.job.texture(&frame) });
        };
        Ok(painter.paint(request, &mut self.textures, &show_sketch)?)
    }

    fn prepare_thumbnails(&mut self, request: &Request) {
        let needs_scene = request.graph.purpose() == Purpose::Screen
            && (self.thumbnails.scene.is_none() || self.thumbnails.subject != request.subject);
        if needs_scene && let Ok(painter) = &mut self.painter {
            self.thumbnails.scene = painter.paint_bare_scene(request, thumbnails::SIZE).ok().map(Arc::new);
            self.thumbnails.subject.clone_from(&request.subject);
        }
        self.thumbnails.update_fingerprints(request, &mut self.textures);
    }

    /// Gives the next request, and waits for it if every thumbnail is done first. None means that the window has gone.
    fn draw_thumbnails_until_next(&mut self, request: &Request, requests: &Receiver<Request>) -> Option<Request> {
        let began = Instant::now();
        while let Some(node) = self.thumbnails.next_stale(request) {
            let frame = self.thumbnails.draw(node, request, &mut self.textures);
            let picture = frame.map(|frame| self.job.texture(&frame));
            self.job.send(Drawn::Thumbnail { node, picture });
            if began.elapsed() > THUMBNAIL_TIME {
                match requests.try_recv() {
                    Ok(next) => return Some(next),
                    Err(TryRecvError::Disconnected) => return None,
                    Err(TryRecvError::Empty) => {}
                }
            }
        }
        requests.recv().ok()
    }
}

//! The thread that draws: the newest order's main picture first, and thumbnails in the time that is left.

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, TryRecvError},
    },
    time::{Duration, Instant},
};

use eframe::egui::{Context, TextureHandle};
use scumble_graph::{Graph, NodeId, Purpose};
use scumble_runtime::offscreen::Gpu;

use super::{
    Order,
    painter::{Fault, Painter},
    pictures::Pictures,
    thumbnails::{self, Thumbnails},
};
use crate::editor::job::texture;

/// What thumbnails get between orders that keep coming.
const SLICE: Duration = Duration::from_millis(6);

pub(super) enum Drawn {
    Main { order: Order, picture: Option<TextureHandle>, faults: Vec<Fault>, compiled: usize },
    Sketch(Arc<Graph>, TextureHandle),
    Thumbnail(NodeId, Option<TextureHandle>),
}

/// Runs until there can be no more orders.
pub(super) fn work(context: &Context, orders: &Receiver<Order>, send: &dyn Fn(Drawn)) {
    let mut painter = Gpu::new().map(Painter::new).map_err(|error| error.to_string());
    let (mut pictures, mut thumbnails, mut last) = (Pictures::default(), Thumbnails::default(), None::<Order>);
    let mut next = orders.recv().ok();
    while let Some(order) = next.take().map(|first| orders.try_iter().last().unwrap_or(first)) {
        if last.replace(order.clone()).is_none_or(|last| !last.has_same_picture(&order)) {
            let meanwhile = |frame| send(Drawn::Sketch(order.graph.clone(), texture(context, &frame)));
            let painted = painter
                .as_mut()
                .map_err(|cause| (None, cause.clone()))
                .and_then(|it| it.paint(&order, &mut pictures, &meanwhile));
            let mut faults = pictures.faults(&order.graph, &order.file);
            let picture = painted.map_err(|fault| faults.push(fault)).ok().map(|frame| texture(context, &frame));
            send(Drawn::Main {
                order: order.clone(),
                picture,
                faults,
                compiled: painter.as_ref().map_or(0, Painter::compiled),
            });
        }
        if let (Purpose::Screen, None, Ok(painter)) = (order.graph.purpose(), &thumbnails.scene, &mut painter) {
            thumbnails.scene = painter.scene(None, thumbnails::SIZE).ok().map(Arc::new);
        }
        thumbnails.follow(&order, &mut pictures);
        let began = Instant::now();
        while let Some((node, frame)) = thumbnails.next(&order, &mut pictures) {
            send(Drawn::Thumbnail(node, frame.map(|frame| texture(context, &frame))));
            match (began.elapsed() > SLICE).then(|| orders.try_recv()) {
                None | Some(Err(TryRecvError::Empty)) => {}
                Some(Err(TryRecvError::Disconnected)) => return,
                Some(Ok(order)) => {
                    next = Some(order);
                    break;
                }
            }
        }
        next = next.or_else(|| orders.recv().ok());
    }
}

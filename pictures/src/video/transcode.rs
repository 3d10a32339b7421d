//! The work on one video, from choosing how to write it to checking what was written.

use super::{
    Event, Notice, VideoError, alpha,
    check::{self, Expected},
    decode::Decoder,
    encode::Plan,
    encoding::Encoding,
    output::Output,
    probe::Video,
    timing,
};
use crate::{Frame, overlap::overlap};

/// Decodes, changes and encodes every frame, and checks the file. Gives the number of frames.
pub fn transcode<E: From<VideoError>>(
    video: &Video,
    output: &Output,
    mut change: impl FnMut(&mut Frame) -> Result<(), E>,
    report: &mut impl FnMut(Event),
) -> Result<usize, E> {
    if video.is_hdr() {
        report(Event::Notice(Notice::Hdr));
    }
    let uses_alpha = video.may_have_alpha && !alpha::is_unused(output.tools, video)?;
    let encoding = choose_encoding(video, output, uses_alpha)?;
    let plan = Plan::new(output, video, encoding, &mut |notice| report(Event::Notice(notice)))?;

    let (decoder, frames) = Decoder::start(output.tools, video)?;
    let mut frames = frames.peekable();
    let Some(first_time) = frames.peek().map(|first| first.time) else {
        return Err(decoder.explain_no_frames().into());
    };
    let (encoder, mut sink) = plan.start(output, video, first_time)?;

    let mut done = 0;
    let mut has_flattened = false;
    let ending = overlap::<_, _, E>(
        frames,
        |mut timed| {
            report(Event::Progress { done, total: video.frames.max(done + 1) });
            done += 1;
            let frame = &mut timed.frame;
            if video.may_have_alpha && !uses_alpha {
                alpha::discard(frame);
            } else if uses_alpha {
                frame.replace_hidden_colour();
            }
            change(frame)?;
            if uses_alpha && !plan.encoding.keeps_alpha && !frame.is_opaque() {
                if !has_flattened {
                    report(Event::Notice(Notice::Flattened));
                }
                has_flattened = true;
                alpha::flatten(frame);
            }
            Ok(timed)
        },
        move |timed| sink.send(&timed),
    )?;
    // An encoder may end first, by failing or because its options told it to. The decoder is then killed unheard.
    if ending.is_continue()
        && let Some(complaints) = decoder.finish()?
    {
        report(Event::Notice(Notice::Damaged(complaints)));
    }

    let expected = Expected {
        account: encoder.finish()?,
        frames_sent: timing::keeps_every_frame(output, video).then_some(done),
        tracks: if output.user.selects_a_part() { 0 } else { plan.sound.tracks },
    };
    let written = check::check(output, &expected)?;
    for tag in check::lost_tags(output, video, &written)? {
        report(Event::Notice(Notice::TagLost(tag)));
    }
    Ok(done)
}

/// An encoding with alpha if there is one and the video needs it.
fn choose_encoding(video: &Video, output: &Output, uses_alpha: bool) -> Result<Encoding, VideoError> {
    if uses_alpha
        && let Some(encoding) = Encoding::transparent(output, video)
        && alpha::is_transparent(output.tools, video)?
    {
        return Ok(encoding);
    }
    Ok(Encoding::opaque(output, video))
}

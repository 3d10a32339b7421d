//! Options that say when the output's frames are shown, and how often.

use super::{animation::Plays, formats::Kind, options::UserOptions, output::Output, probe::Video};

/// The unit of time for frames that the caller's filters have moved. MPEG-4 allows none much finer.
const FINE_TIME_BASE: &str = "1/60000";

/// The most that ffmpeg takes as a count of loops, or as a GIF's delay.
const LARGEST_COUNT: u64 = u16::MAX as u64;

pub fn options(output: &Output, video: &Video) -> String {
    [frame_times(output, video), final_pause(output, video).unwrap_or_default(), loops(output, video)].join(" ")
}

/// Whether each frame that is sent must become one frame of the file.
pub fn keeps_every_frame(output: &Output, video: &Video) -> bool {
    match output.format.kind {
        Kind::ConstantRate => false,
        Kind::Gif if is_too_fast_for_gif(video) => false,
        Kind::Faithful | Kind::Gif | Kind::Apng => output.user.is_empty(),
    }
}

/// A filter that gives the frames one rate: the caller's, or an animation's where the format must have one. Left to
/// `-r`, ffmpeg 5.1 would cut the last frame short.
pub fn rate_filter(output: &Output, video: &Video) -> Option<String> {
    if let Some(rate) = asked_constant_rate(output.user) {
        return Some(format!("fps={rate}"));
    }
    let is_constant = output.format.kind == Kind::ConstantRate && !output.user.filters_retime();
    (is_constant && video.animation.is_some()).then(|| format!("fps={}", video.rate))
}

/// With a mode of the caller's own, `-r` may be only a limit.
fn asked_constant_rate(user: &UserOptions) -> Option<&str> {
    user.value("r").filter(|_| user.value("fps_mode").or(user.value("vsync")).is_none())
}

/// Browsers show a GIF's frame for a tenth of a second if its delay is less than a fiftieth.
fn is_too_fast_for_gif(video: &Video) -> bool {
    video.rate > 50.0
}

fn frame_times(output: &Output, video: &Video) -> String {
    let user = output.user;
    if asked_constant_rate(user).is_some() {
        return "-fps_mode cfr".into();
    }
    if user.sets_timing() {
        return String::new();
    }
    let time_base = match output.format.kind {
        Kind::ConstantRate if user.filters_retime() => return "-fps_mode cfr".into(),
        Kind::ConstantRate => return format!("-fps_mode cfr -r {}", video.rate),
        Kind::Gif if is_too_fast_for_gif(video) => return "-fps_mode vfr -enc_time_base:v 1/50".into(),
        Kind::Gif => "1/100",
        _ if user.filters_retime() => FINE_TIME_BASE,
        _ => &video.time_base,
    };
    format!("-fps_mode passthrough -enc_time_base:v {time_base}")
}

/// ffmpeg works out a frame's duration from the next one's time, which would lose the pause at an animation's end.
fn final_pause(output: &Output, video: &Video) -> Option<String> {
    let user = output.user;
    if user.sets_timing() || user.filters_retime() || user.selects_a_part() {
        return None;
    }
    let Some(animation) = &video.animation else {
        return (output.format.kind == Kind::Gif && is_too_fast_for_gif(video)).then(|| "-final_delay 2".into());
    };
    let (last_delay, earlier_delays) = animation.delays.split_last()?;
    let seconds = *last_delay as f64 / 1e9;
    match output.format.kind {
        Kind::Gif => Some(format!("-final_delay {}", ((seconds * 100.0).round() as u64).min(LARGEST_COUNT))),
        Kind::Apng => Some(format!("-final_delay {seconds}")),
        // Without B-frames, the last packet is the last frame. Its duration is given as a share of its time, since
        // ffmpeg 5.1 tells the filter the wrong unit.
        Kind::Faithful if !earlier_delays.is_empty() => {
            let last = earlier_delays.len();
            let share = *last_delay as f64 / earlier_delays.iter().sum::<u64>().max(1) as f64;
            Some(format!(r"-bf 0 -bsf:v setts=pts=PTS:dts=DTS:duration=if(eq(N\,{last})\,PTS*{share}\,DURATION)"))
        }
        // A lone frame's delay is the rate. At a constant rate, `rate_filter` repeats the frame.
        Kind::Faithful | Kind::ConstantRate => None,
    }
}

/// An animation that is made from another kind of video loops for ever.
fn loops(output: &Output, video: &Video) -> String {
    let plays = video.animation.as_ref().map_or(Plays::Forever, |animation| animation.plays);
    match (output.format.kind, plays) {
        (Kind::Gif, Plays::Forever) => "-loop 0".into(),
        (Kind::Gif, Plays::Times(1)) => "-loop -1".into(),
        (Kind::Gif, Plays::Times(times)) => format!("-loop {}", u64::from(times - 1).min(LARGEST_COUNT)),
        (Kind::Apng, Plays::Forever) => "-plays 0".into(),
        (Kind::Apng, Plays::Times(times)) => format!("-plays {}", u64::from(times).min(LARGEST_COUNT)),
        (Kind::Faithful | Kind::ConstantRate, _) => String::new(),
    }
}

//! The caller's own options for the encoder, read far enough that ours can make way for them.

use super::VideoError;

/// Options that would take the place of the filters that turn frames into the output's colours, or add an input.
const REFUSED: [&str; 8] =
    ["filter_complex", "filter_complex_script", "filter_script", "lavfi", "/filter", "/filter_complex", "/vf", "i"];

/// The options of ffmpeg 5.1 and later that take no value. Each may also have `no` before it.
const SWITCHES: &str = "accurate_seek an auto_conversion_filters autorotate autoscale benchmark benchmark_all bitexact \
    copy_unknown copyinkf copyts debug_ts display_hflip display_vflip dn dump find_stream_info fix_sub_duration \
    fix_sub_duration_heartbeat force_fps hex hide_banner ignore_unknown n print_graphs psnr qphist re recast_media report \
    shortest sn start_at_zero stats stdin vn vstats xerror y";

/// Options that may leave out a part of the video, or one of its streams.
const SELECTING: [&str; 10] = ["frames", "frames:a", "fs", "map", "shortest", "ss", "t", "to", "vn", "vframes"];

/// Options that choose when frames are shown.
const TIMING: [&str; 4] = ["fps_mode", "fpsmax", "r", "vsync"];

/// Parts of the names of filters that add, drop or move frames.
const RETIMING_FILTERS: [&str; 11] = [
    "decimate",
    "fps",
    "framerate",
    "framestep",
    "loop",
    "minterpolate",
    "reverse",
    "select",
    "setpts",
    "tpad",
    "trim",
];

/// Parts of the names of filters that make interlaced frames progressive.
const DEINTERLACING_FILTERS: [&str; 9] =
    ["bwdif", "deint", "estdif", "fieldmatch", "nnedi", "=prog", "pullup", "w3fdif", "yadif"];

/// Options that choose the picture's quality.
const RATE_CONTROL: [&str; 4] = ["b", "crf", "q", "qp"];

/// Options that change the sound, and so can't apply to a copy of it.
const CHANGING_SOUND: [&str; 8] = ["ac", "ac:a", "ar", "ar:a", "b:a", "ch_layout", "filter:a", "q:a"];

/// What the caller asked of the encoder.
#[derive(Default)]
pub struct UserOptions {
    /// All but the picture's filters.
    settings: Vec<Setting>,
    /// The picture's filters, as a graph with one input and one output.
    pub filters: Option<String>,
    /// What a `format` at the end of the filters asked for.
    filtered_format: Option<String>,
}

/// An option with its value.
struct Setting {
    /// As it was given.
    flag: String,
    /// See [`usual_name`].
    name: String,
    value: Option<String>,
}

impl UserOptions {
    pub fn parse(words: &[String]) -> Result<Self, VideoError> {
        let mut options = Self::default();
        let mut chains = Vec::new();
        let mut words = words.iter().peekable();
        while let Some(flag) = words.next() {
            // ffmpeg would take such a word for another file to write, and overwrite it.
            if !is_flag(flag) {
                return Err(VideoError::StrayWord(flag.clone()));
            }
            let name = usual_name(flag);
            let value = words.next_if(|word| !is_flag(word) && !is_switch(&name)).cloned();
            if REFUSED.contains(&name.as_str()) && !value.as_deref().is_some_and(reads_only_sound) {
                return Err(VideoError::RefusedOption(flag.clone()));
            }
            match value {
                Some(chain) if name == "filter" => chains.push(chain),
                value => options.settings.push(Setting { flag: flag.clone(), name, value }),
            }
        }
        options.set_filters(&chains.join(","));
        Ok(options)
    }

    /// Our own conversion comes after the filters, and would undo a last `format`. So that is taken as `-pix_fmt`.
    fn set_filters(&mut self, graph: &str) {
        let (earlier, last) = graph.rsplit_once(',').unwrap_or(("", graph));
        let format = last.trim().strip_prefix("format=").map(|value| value.trim_start_matches("pix_fmts="));
        let format = format.filter(|name| name.chars().all(|letter| letter.is_ascii_alphanumeric()));
        let graph = if format.is_some() { earlier } else { graph };
        self.filtered_format = format.map(String::from);
        self.filters = Some(graph.trim().to_owned()).filter(|graph| !graph.is_empty());
    }

    /// The words to pass on. The picture's filters are not among them.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.settings.iter().flat_map(|setting| [&setting.flag].into_iter().chain(&setting.value))
    }

    /// Every part of a value that could be the name of a file that ffmpeg reads, as in `movie=logo.png`.
    pub fn possible_paths(&self) -> impl Iterator<Item = &str> {
        let values = self.settings.iter().filter_map(|setting| setting.value.as_deref()).chain(self.filters.as_deref());
        values.flat_map(|value| value.split(['=', ',', ';', ':', '[', ']', '\'']).chain([value]))
    }

    /// The value of the option with this [`usual_name`]. As in ffmpeg, the last one counts.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.settings.iter().rfind(|setting| setting.name == name)?.value.as_deref()
    }

    pub fn pixel_format(&self) -> Option<&str> {
        self.value("pix_fmt").or(self.filtered_format.as_deref())
    }

    pub fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.filters.is_none()
    }

    pub fn selects_a_part(&self) -> bool {
        self.has_any(&SELECTING)
    }

    pub fn sets_timing(&self) -> bool {
        self.has_any(&TIMING)
    }

    /// Deinterlacing counts, since it may make a frame of each field.
    pub fn filters_retime(&self) -> bool {
        self.filters_mention(&RETIMING_FILTERS) || self.filters_deinterlace()
    }

    pub fn filters_deinterlace(&self) -> bool {
        self.filters_mention(&DEINTERLACING_FILTERS)
    }

    pub fn may_resize(&self) -> bool {
        self.has_any(&["s"]) || self.filters_mention(&["crop", "pad", "scale"])
    }

    pub fn filters_make_a_palette(&self) -> bool {
        self.filters_mention(&["paletteuse"])
    }

    pub fn sets_quality(&self) -> bool {
        self.has_any(&RATE_CONTROL)
    }

    pub fn changes_sound(&self) -> bool {
        self.has_any(&CHANGING_SOUND)
    }

    pub fn drops_sound(&self) -> bool {
        self.has_any(&["an"])
    }

    fn has_any(&self, names: &[&str]) -> bool {
        self.settings.iter().any(|setting| names.contains(&setting.name.as_str()))
    }

    fn filters_mention(&self, names: &[&str]) -> bool {
        self.filters.as_ref().is_some_and(|graph| names.iter().any(|name| graph.contains(name)))
    }
}

/// Whether a word names an option. A value such as `-1` doesn't.
fn is_flag(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|name| name.starts_with(|first: char| first.is_alphabetic() || first == '/'))
}

fn is_switch(name: &str) -> bool {
    let name = name.split(':').next().unwrap_or(name);
    SWITCHES.split_whitespace().any(|switch| name == switch || name.strip_prefix("no") == Some(switch))
}

/// Whether a filter graph reads the original's sound and no picture, and so leaves ours alone.
fn reads_only_sound(graph: &str) -> bool {
    graph.contains("[1:a") && !graph.contains("[0") && !graph.contains("[1:v")
}

/// One name for all of an option's spellings, with no dash, and with no stream specifier if it is for the picture:
/// `-vcodec` and `-c:v:0` are `c`, and `-acodec` is `c:a`.
fn usual_name(flag: &str) -> String {
    let (name, streams) = flag[1..].split_once(':').unwrap_or((&flag[1..], "v"));
    let name = match name {
        "codec" | "vcodec" => "c",
        "acodec" => "c:a",
        "vf" => "filter",
        "af" => "filter:a",
        "vb" => "b",
        "ab" => "b:a",
        "qscale" => "q",
        "aq" => "q:a",
        "aframes" => "frames:a",
        "vprofile" => "profile",
        other => other,
    };
    if matches!(streams, "v" | "V" | "v:0" | "0") { name.into() } else { format!("{name}:{streams}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> UserOptions {
        UserOptions::parse(&line.split(' ').map(String::from).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn every_spelling_of_a_filter_is_taken_out_and_the_rest_is_passed_on() {
        let options = parse("-vf hflip -loop -1 -filter:v:0 vflip,format=yuv444p -af volume=2 -flags -global_header");
        assert_eq!(options.filters.as_deref(), Some("hflip,vflip"));
        assert_eq!(options.pixel_format(), Some("yuv444p"));
        let passed_on: Vec<_> = options.words().collect();
        assert_eq!(passed_on, ["-loop", "-1", "-af", "volume=2", "-flags", "-global_header"]);
        assert!(options.changes_sound());
    }

    #[test]
    fn the_last_codec_of_each_kind_counts() {
        let options = parse("-c:v ffv1 -acodec flac -vcodec png -c:s srt");
        assert_eq!(options.value("c"), Some("png"));
        assert_eq!(options.value("c:a"), Some("flac"));
    }
}

//! What the caller is told while a video is filtered.

use std::fmt;

/// What [`filter`](super::filter) tells its caller as it goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Another frame is about to be changed.
    Progress {
        /// Frames that have been changed.
        done: usize,
        /// An estimate of all the frames, and always more than `done`.
        total: usize,
    },
    /// The result will differ from the input in more than its colours.
    Notice(Notice),
}

/// Something that a user would want to know of the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// The input is HDR, and its frames are handed over without tone mapping.
    Hdr,
    /// The output's format holds no sound.
    SoundLeftOut,
    /// The output's format can't hold the sound as it is.
    SoundEncodedAgain,
    /// The output's codec has fewer channels than a track.
    SoundMixedDown {
        /// Among the input's tracks of sound, counting from 1.
        track: usize,
        /// Channels in the input.
        from: usize,
        /// Channels in the output.
        to: usize,
    },
    /// A track is left out, since ffmpeg gets no sound from it.
    UndecodableTrack {
        /// Among the input's tracks of sound, counting from 1.
        track: usize,
        /// Its codec's name or tag.
        codec: String,
    },
    /// The output's format holds only one track of sound.
    LaterTracksLeftOut,
    /// Subtitles are copied only into a file with the input's extension.
    SubtitlesLeftOut,
    /// The input is transparent and the output's codec has no alpha, so frames are laid over white.
    Flattened,
    /// The output's codec needs an even size, so the last column or row is repeated.
    Padded {
        /// The output's width.
        width: usize,
        /// The output's height.
        height: usize,
    },
    /// The input is an animation that loops, and the output's format can't.
    LoopsLost,
    /// The output doesn't record something that the input does.
    TagLost(Tag),
    /// Frames may be missing, since the decoder made these complaints.
    Damaged(String),
}

/// Something that a player must be told in order to show a video as it was meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tag {
    /// Which red, green and blue its colours are made of.
    Primaries,
    /// How its values stand for light.
    Transfer,
    /// The shape of its pixels.
    PixelAspect,
    /// That it is interlaced, and which field comes first.
    FieldOrder,
}

impl fmt::Display for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Primaries => "the colour primaries",
            Self::Transfer => "the transfer curve",
            Self::PixelAspect => "the pixel aspect ratio",
            Self::FieldOrder => "that the video is interlaced",
        })
    }
}

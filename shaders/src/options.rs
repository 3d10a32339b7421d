//! What can be built into a baked look.

/// What to build into a look's shaders. Each costs bytes, and none is there by default. `docs/hosting.md` has the
/// bindings that each adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The host gives a [scale](scumble_model::Controls::scale).
    pub scale: bool,
    /// The host gives the [marks' offset](scumble_model::Controls::marks_offset).
    pub marks: bool,
    /// The host gives a mask, which multiplies the strength.
    pub mask: bool,
    /// The host gives a picture that a strength of 0 shows, such as another look's result.
    pub fade: bool,
    /// The frame is linear light.
    pub linear: bool,
    /// The frame is linear light, and what lies above 1 is kept.
    pub hdr: bool,
    /// `effect.wgsl` multiplies in 16-bit floats, as far as the style [bears](scumble_model::Notes::half_precision) them.
    /// The host's device must then have the feature `shader-f16`.
    pub f16: bool,
    /// A fragment pass may draw into several targets at once.
    pub mrt: bool,
}

impl BakeOptions {
    /// All that changes what a look reads and writes. The others change only how it runs.
    pub(crate) const SURROUND: Self =
        Self { scale: true, marks: true, mask: true, fade: true, linear: true, hdr: true, f16: false, mrt: false };

    /// Nothing.
    pub(crate) const NONE: Self = Self {
        scale: false,
        marks: false,
        mask: false,
        fade: false,
        linear: false,
        hdr: false,
        f16: false,
        mrt: false,
    };

    /// What a look in an engine always has.
    pub(crate) const STEERING: Self = Self { scale: true, marks: true, mask: true, ..Self::NONE };

    /// The names of those that are set, as `scumble bake --with` takes them.
    pub fn names(self) -> Vec<&'static str> {
        let all = [
            (self.scale, "scale"),
            (self.marks, "marks"),
            (self.mask, "mask"),
            (self.fade, "fade"),
            (self.linear, "linear"),
            (self.hdr, "hdr"),
            (self.f16, "f16"),
            (self.mrt, "mrt"),
        ];
        all.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect()
    }

    /// Those that are set in both.
    pub(crate) fn within(self, offered: Self) -> Self {
        Self {
            scale: self.scale && offered.scale,
            marks: self.marks && offered.marks,
            mask: self.mask && offered.mask,
            fade: self.fade && offered.fade,
            linear: self.linear && offered.linear,
            hdr: self.hdr && offered.hdr,
            f16: self.f16 && offered.f16,
            mrt: self.mrt && offered.mrt,
        }
    }

    /// Whether the network reads and writes the frame as it is.
    pub(crate) fn is_plain(self) -> bool {
        self.within(Self::SURROUND) == Self::default()
    }

    /// Whether the host gives the uniform `cnn_view`.
    pub(crate) fn has_view(self) -> bool {
        self.scale || self.marks
    }

    pub(crate) fn is_linear(self) -> bool {
        self.linear || self.hdr
    }
}

//! Why two pictures could not be aligned.

/// Why two pictures of different sizes could not be aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AlignError {
    /// A picture has too few rows or columns to match.
    #[error("a picture of {}x{} is too small or too narrow to align", size[0], size[1])]
    TooSmall {
        /// Its width and height.
        size: [usize; 2],
    },
    /// One picture is many times as wide or as tall as the other.
    #[error("the sizes {}x{} and {}x{} are too far apart to align", before[0], before[1], after[0], after[1])]
    SizesFarApart {
        /// The before's width and height.
        before: [usize; 2],
        /// The after's width and height.
        after: [usize; 2],
    },
    /// The before is flat or hidden.
    #[error("the before has no visible edges to align by")]
    FeaturelessBefore,
    /// The after is flat or hidden.
    #[error("the after has no visible edges to align by")]
    FeaturelessAfter,
    /// No alignment matches better than chance.
    #[error("no shift, crop or resize makes the edges of the two pictures match")]
    Unrelated,
}

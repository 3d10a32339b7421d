//! `scumble graph bake`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::{Args, ValueEnum};
use scumble_graph::Maps;
use scumble_model::Frame;
use scumble_pictures::{codecs, files::Inputs};

use crate::options::{self, finite};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Bits {
    #[value(name = "8")]
    Eight,
    #[value(name = "16")]
    Sixteen,
}

/// Draw a material's maps: albedo, normal, roughness, metalness and emissive, or an unlit graph's colour
#[derive(Args)]
#[command(after_help = "Example:\n  scumble graph bake data/graphs/cobbles.json --out cobbles --size 2048 --bits 16")]
pub struct Bake {
    /// The graph
    file: PathBuf,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The size of each map, or one number for a square
    #[arg(long, value_name = "WxH", default_value = "1024", value_parser = map_size)]
    size: [usize; 2],
    /// The bits of each channel
    #[arg(long, default_value = "8")]
    bits: Bits,
    /// What Time nodes give
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = finite, allow_negative_numbers = true)]
    time: f32,
}

fn map_size(text: &str) -> Result<[usize; 2]> {
    match text.parse::<usize>() {
        Ok(side) => options::size(&format!("{side}x{side}")),
        Err(_) => options::size(text),
    }
    .map_err(|error| anyhow!("{error}, or one number for a square"))
}

impl Bake {
    pub fn run(self) -> Result<()> {
        let mut inputs = Inputs::default();
        let graph = super::load(&self.file, &mut inputs)?;
        let material = Maps::new(&graph).with_context(|| self.file.display().to_string())?;
        let Maps { maps, textures, frozen } = &material;
        let paths: Vec<PathBuf> = maps.iter().map(|map| self.out.join(map.file_name())).collect();
        options::check_outputs(&inputs, &paths)?;
        if !frozen.is_empty() {
            note!("warning: maps can't follow {}, so they show the graph as on a flat preview", frozen.join(" or "));
        }
        for name in material.others_in(&self.out) {
            note!("warning: {} is no map of this graph, and stays as it is", self.out.join(name).display());
        }

        let pictures =
            textures.iter().map(|texture| super::read_texture(&self.file, texture)).collect::<Result<Vec<_>>>()?;
        let pictures: Vec<&Frame> = pictures.iter().collect();
        let mut batch = inputs.batch();
        for (map, path) in maps.iter().zip(&paths) {
            codecs::add(&mut batch, path, &map.draw(self.size, self.time, &pictures, self.bits == Bits::Sixteen))?;
        }
        batch.commit()?;
        for path in paths {
            say!("{}", path.display());
        }
        Ok(())
    }
}

//! Saving a picture, as SVG or PNG by the name of its file.

use std::path::Path;

use anyhow::Context;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Resolvers, Tree};

use crate::cli::exit::Usage;
use crate::cli::output::Output;

/// The pixels along the longer side of a PNG. Between these, there are two to each of the SVG's.
const SIDES: [f32; 2] = [768.0, 4096.0];

pub fn save(svg: &str, path: &Path) -> anyhow::Result<()> {
    let bytes = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "svg" => svg.into(),
        Some(extension) if extension == "png" => png(svg)?,
        _ => return Err(Usage(format!("{}: expected a .svg or .png file", path.display())).into()),
    };
    Output::claim("the picture", path, &mut Vec::new())?.write(|file| file.write_all(&bytes))
}

fn png(svg: &str) -> anyhow::Result<Vec<u8>> {
    let tree = Tree::from_str(svg, &Options::default(), &Resolvers::default())
        .context("the picture is not valid SVG")?;
    let sides = [tree.size().width(), tree.size().height()];
    let longer = sides[0].max(sides[1]);
    let scale = (2.0 * longer).clamp(SIDES[0], SIDES[1]) / longer;
    let [width, height] = sides.map(|side| (side * scale).round() as u32);
    let mut pixels = Pixmap::new(width, height).context("the picture has no area")?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    Ok(pixels.encode_png()?)
}

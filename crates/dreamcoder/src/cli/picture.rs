//! Saving a picture, as SVG or PNG by the name of its file.

use std::path::Path;

use anyhow::Context;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Resolvers, Tree};

use crate::cli::exit::Usage;
use crate::cli::output::{OutputFile, Writing, begins_with_mark};

/// Bounds on a PNG's longer side, in pixels. Within them, the SVG is scaled by 2.
const SIDES: [f32; 2] = [768.0, 4096.0];

/// Embedded in every picture, so that a command can recognize the files that it may replace.
const MARK: &str = "made by dreamcoder";

pub struct PictureFile {
    output: OutputFile,
    is_png: bool,
}

impl PictureFile {
    pub fn claim(option: &str, path: &Path, writing: Writing) -> Result<Self, Usage> {
        let is_png = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "svg" || extension == "png" => extension == "png",
            _ => return Err(Usage(format!("{}: expected a .svg or .png file", path.display()))),
        };
        let output = OutputFile::claim(option, path, &mut Vec::new())?;
        output
            .protect(writing, &format!("a picture {MARK}"), |path| begins_with_mark(path, MARK))?;
        Ok(Self { output, is_png })
    }

    pub fn is_new(&self) -> bool {
        !self.output.has_content()
    }

    pub fn save(&self, svg: &str) -> anyhow::Result<()> {
        let marked = || svg.replacen("<svg", &format!("<svg data-origin=\"{MARK}\""), 1);
        let bytes = if self.is_png { png(svg)? } else { marked().into() };
        self.output.write(|file| file.write_all(&bytes))
    }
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
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_text_chunk("Comment".into(), MARK.into())?;
    encoder.write_header()?.write_image_data(&pixels.take_demultiplied())?;
    Ok(bytes)
}

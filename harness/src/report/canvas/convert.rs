//! PNG and PDF from a picture's SVG.

use super::undrawable;
use crate::Result;
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{Options, Tree, fontdb};
use std::sync::{Arc, LazyLock};

const PIXELS_PER_INCH: f32 = 96.0;
const INCHES_PER_METRE: f32 = 39.37;
/// A picture with at most this many pixels may go on a journal's page, which needs over 300 dots an inch.
const PRINTABLE: u32 = 720 * 500;

fn tree(svg: &str) -> Result<Tree> {
    static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
        let mut fonts = fontdb::Database::new();
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
        Arc::new(fonts)
    });
    Tree::from_str(svg, &Options { fontdb: FONTS.clone(), ..Options::default() }).map_err(undrawable)
}

/// The picture at twice its size, or four times if it is small, with its true size recorded.
pub(crate) fn png(svg: &str) -> Result<Vec<u8>> {
    let tree = tree(svg)?;
    let size = tree.size().to_int_size();
    let zoom = if size.width() * size.height() <= PRINTABLE { 4 } else { 2 };
    let mut image = Pixmap::new(zoom * size.width(), zoom * size.height())
        .ok_or_else(|| undrawable("it is too large"))?;
    image.fill(Color::WHITE);
    resvg::render(&tree, Transform::from_scale(zoom as f32, zoom as f32), &mut image.as_mut());
    let colours: Vec<[u8; 3]> = image.pixels().iter().map(|at| [at.red(), at.green(), at.blue()]).collect();

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    let density = (zoom as f32 * PIXELS_PER_INCH * INCHES_PER_METRE).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: density,
        yppu: density,
        unit: png::Unit::Meter,
    }));
    encoder.set_color(png::ColorType::Rgb);
    // Drawings are mostly flat colour, which needs no filter. This takes half the default's time.
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::NoFilter);
    let written =
        encoder.write_header().and_then(|mut writer| writer.write_image_data(colours.as_flattened()));
    written.map(|()| bytes).map_err(undrawable)
}

/// One page of the picture's size, with the font embedded.
pub(super) fn pdf(svg: &str) -> Result<Vec<u8>> {
    let page = svg2pdf::PageOptions { dpi: PIXELS_PER_INCH };
    svg2pdf::to_pdf(&tree(svg)?, svg2pdf::ConversionOptions::default(), page).map_err(undrawable)
}

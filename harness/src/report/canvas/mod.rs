//! Draws a picture once, as SVG or PNG, with a font that is built in.

mod axis;
mod raster;

pub(crate) use axis::{Axis, Scale};

use crate::error::usage;
use crate::{Error, Result};
use plotters::coord::Shift;
use plotters::prelude::*;
use std::{path::Path, sync::Once};

/// The name of the one font. Its licence is `LICENSE-DejaVu`.
pub(crate) const FONT: &str = "DejaVu Sans";

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub(crate) const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(240, 228, 66),
];

/// The result of drawing on a backend.
pub(crate) type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// Something that can be drawn.
pub(crate) trait Picture {
    /// Its width and height at scale 1.
    fn size(&self) -> (u32, u32);

    /// Draws on a white `area`, with every length multiplied by `scale`.
    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, scale: u32) -> Drawn<B>;
}

/// The one font, at this size.
pub(crate) fn font(size: u32) -> FontDesc<'static> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        let registered = plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular());
        assert!(registered.is_ok(), "the built-in font is valid");
    });
    (FONT, size).into_font()
}

/// The width that is enough for `text` in the font of this size.
pub(crate) fn text_width(text: &str, size: u32) -> u32 {
    font(size).box_size(text).map_or(0, |(width, _)| width)
}

/// The picture as SVG.
pub(crate) fn svg(picture: &impl Picture) -> Result<String> {
    let mut text = String::new();
    paint(picture, SVGBackend::with_string(&mut text, picture.size()), 1)?;
    // Attributes that only repeat SVG's defaults are a quarter of the file.
    Ok(text
        .replace(" opacity=\"1\"", "")
        .replace(" stroke-width=\"1\"", "")
        .replace(&format!("font-family=\"{FONT}\""), &format!("font-family=\"{FONT},Verdana,sans-serif\"")))
}

/// The picture as PNG, at twice its size.
pub(crate) fn png(picture: &impl Picture) -> Result<Vec<u8>> {
    let (width, height) = (2 * picture.size().0, 2 * picture.size().1);
    let mut pixels = vec![0; 3 * width as usize * height as usize];
    paint(picture, raster::Raster::new(&mut pixels, (width, height)), 2)?;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    // Drawings are mostly flat colour, which needs no filter. This takes half the default's time.
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::NoFilter);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels)).map_err(undrawable)?;
    Ok(bytes)
}

/// Refuses a file name that ends in neither `.svg` nor `.png`. Returns whether it is SVG.
pub(crate) fn check_name(path: &Path) -> Result<bool> {
    match path.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "svg" || ending == "png" => Ok(ending == "svg"),
        _ => Err(usage!("cannot draw {}: the name must end in .svg or .png.", path.display())),
    }
}

/// Writes the picture in the format that the file's name ends in.
pub(crate) fn save(picture: &impl Picture, path: &Path) -> Result<()> {
    let bytes = if check_name(path)? { svg(picture)?.into_bytes() } else { png(picture)? };
    crate::output::write(path, &bytes)
}

fn paint<B: DrawingBackend>(picture: &impl Picture, backend: B, scale: u32) -> Result<()> {
    // Pictures may ask for the font by its name, so it must be registered by now.
    font(1);
    let area = backend.into_drawing_area();
    area.fill(&WHITE)
        .and_then(|()| picture.draw(&area, scale))
        .and_then(|()| area.present())
        .map_err(undrawable)
}

fn undrawable(cause: impl std::fmt::Display) -> Error {
    usage!("cannot draw the picture: {cause}")
}

//! Draws a picture once, as SVG, from which its PNG and PDF are made. The one font is built in.

mod axis;
mod convert;
mod markup;

pub(crate) use axis::Axis;
pub use axis::Scale;
pub(crate) use convert::png;

use crate::usage;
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

/// What pictures are drawn on.
pub(crate) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// The result of drawing.
pub(crate) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Something that can be drawn.
pub(crate) trait Picture {
    /// The area's units in a pixel. Coordinates are whole, so slanted lines need several to look straight.
    const GRAIN: u32 = 1;

    /// What a screen reader says in its place.
    fn title(&self) -> String;

    /// Its width and height in pixels, of which an inch has 96.
    fn size(&self) -> (u32, u32);

    /// Draws on a white `area`.
    fn draw(&self, area: &Area) -> Drawn;
}

/// The kinds of file that a picture can be saved as.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Svg,
    Png,
    Pdf,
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
pub(crate) fn svg<P: Picture>(picture: &P) -> Result<String> {
    // Pictures may ask for the font by its name, so it must be registered by now.
    font(1);
    let (mut drawing, (width, height)) = (String::new(), picture.size());
    let units = (width * P::GRAIN, height * P::GRAIN);
    let area = SVGBackend::with_string(&mut drawing, units).into_drawing_area();
    area.fill(&WHITE).and_then(|()| picture.draw(&area)).and_then(|()| area.present()).map_err(undrawable)?;
    drop(area);
    Ok(markup::document(&drawing, &picture.title(), (width, height), units))
}

/// The format that a file's name ends in. Any other name is refused.
pub(crate) fn check_name(path: &Path) -> Result<Format> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => Ok(Format::Svg),
        Some("png") => Ok(Format::Png),
        Some("pdf") => Ok(Format::Pdf),
        _ => Err(usage!("cannot draw {}: the name must end in .svg, .png or .pdf.", path.display())),
    }
}

/// Writes the picture in the format that the file's name ends in.
pub(crate) fn save(picture: &impl Picture, path: &Path) -> Result<()> {
    let svg = svg(picture)?;
    let bytes = match check_name(path)? {
        Format::Svg => svg.into_bytes(),
        Format::Png => png(&svg)?,
        Format::Pdf => convert::pdf(&svg)?,
    };
    crate::output::write(path, &bytes)
}

fn undrawable(cause: impl std::fmt::Display) -> Error {
    usage!("cannot draw the picture: {cause}")
}

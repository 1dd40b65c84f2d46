//! A figure's size on paper.

use crate::Result;
use crate::usage;

/// The pixels in each unit, of which an inch has 96. The point is TeX's, as `\the\columnwidth` prints it.
const UNITS: [(&str, f64); 5] =
    [("mm", 96.0 / 25.4), ("cm", 96.0 / 2.54), ("in", 96.0), ("pt", 96.0 / 72.27), ("px", 1.0)];
const NAMED: [(&str, &str); 2] = [("column", "85mm"), ("page", "175mm")];
/// The least and most pixels. Below them, the axes' labels leave no room for a curve.
const WIDTHS: (f64, f64) = (188.0, 3780.0);
const HEIGHTS: (f64, f64) = (113.0, 3780.0);

/// The width and height in pixels.
pub(super) fn size(width: Option<&str>, height: Option<&str>) -> Result<(u32, u32)> {
    let width = pixels("--width", width.unwrap_or("column"), WIDTHS)?;
    let usual = (width * 7 / 10).min(pixels("--height", "column", HEIGHTS)?);
    Ok((width, height.map_or(Ok(usual), |height| pixels("--height", height, HEIGHTS))?))
}

fn pixels(flag: &str, typed: &str, (least, most): (f64, f64)) -> Result<u32> {
    let text = typed.trim().to_lowercase();
    let text = NAMED.iter().find(|(name, _)| *name == text).map_or(&*text, |named| named.1);
    let in_unit =
        |(unit, size): &(&str, f64)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size);
    let millimetres = |pixels: f64| (pixels / UNITS[0].1).round();
    match UNITS.iter().find_map(in_unit) {
        Some(pixels) if (least..=most).contains(&pixels) => Ok(pixels.round() as u32),
        Some(_) => Err(usage!(
            "{flag} {typed} is out of range. Use {}mm to {}mm.",
            millimetres(least),
            millimetres(most)
        )),
        None => Err(usage!(
            "{flag} {typed} is not a length. Use `column`, `page`, or one like 85mm, 3.5in or 240pt."
        )),
    }
}

//! Plotters' SVG, given a title and rid of repetition, which is most of its bytes.

use super::FONT;
use maud::{PreEscaped, html};

/// The `drawing`, whose coordinates span `units`, as a document of `size` pixels.
pub(super) fn document(drawing: &str, title: &str, size: (u32, u32), units: (u32, u32)) -> String {
    // A user's text cannot be mistaken for these attributes, since its quotes are escaped.
    let drawing =
        [" opacity=\"1\"", " stroke-width=\"1\"", " stroke=\"none\"", &format!(" font-family=\"{FONT}\"")]
            .iter()
            .fold(drawing.to_owned(), |text, needless| text.replace(needless, ""));
    let elements: Vec<&str> = drawing.lines().skip(1).filter(|&line| line != "</svg>").collect();
    let same_stroke = |a: &&str, b: &&str| polyline(a).zip(polyline(b)).is_some_and(|(a, b)| a.0 == b.0);
    let body: String = elements.chunk_by(same_stroke).map(|run| merged(run) + "\n").collect();
    let document = html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" width=(size.0) height=(size.1)
            viewBox={ "0 0 " (units.0) " " (units.1) } font-family={ (FONT) ",Verdana,sans-serif" } {
            title { (title) } "\n" (PreEscaped(body))
        }
        "\n"
    };
    document
        .into_string()
        .replace(|c: char| c.is_control() && c != '\n' || "\u{fffe}\u{ffff}".contains(c), "")
}

/// A polyline's attributes and its points.
fn polyline(element: &str) -> Option<(&str, &str)> {
    element.strip_prefix("<polyline")?.strip_suffix(" \"/>")?.split_once(" points=\"")
}

/// One element for a run of polylines that look alike, such as the dashes of a line.
fn merged(run: &[&str]) -> String {
    let Some((attributes, _)) = polyline(run[0]) else { return with_short_font_size(run[0]) };
    let strokes: Vec<&str> = run.iter().filter_map(|element| Some(polyline(element)?.1)).collect();
    format!("<path{attributes} d=\"M{}\"/>", strokes.join("M"))
}

fn with_short_font_size(element: &str) -> String {
    let shortened = || {
        let (before, rest) = element.split_once("font-size=\"")?;
        let (size, after) = rest.split_once('"')?;
        Some(format!("{before}font-size=\"{:.1}\"{after}", size.parse::<f64>().ok()?))
    };
    shortened().unwrap_or_else(|| element.into())
}

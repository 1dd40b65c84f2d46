//! Plotters' SVG, given a title and rid of repetition, which is most of its bytes.

use super::FONT;
use maud::{PreEscaped, html};

/// The attributes that say how an element looks, as opposed to where it is.
const LOOKS: [&str; 6] = ["fill", "stroke", "stroke-width", "opacity", "font-size", "text-anchor"];
/// Those that only repeat a default.
const NEEDLESS: [(&str, &str); 5] =
    [("opacity", "1"), ("stroke-width", "1"), ("stroke", "none"), ("fill", "#000000"), ("font-family", FONT)];

/// One of plotters' elements, which never nest.
struct Element<'a> {
    name: &'a str,
    look: String,
    place: Vec<(&'a str, &'a str)>,
    text: &'a str,
}

/// The `drawing`, whose coordinates span `units`, as a document of `size` pixels.
pub(super) fn document(drawing: &str, title: &str, size: (u32, u32), units: (u32, u32)) -> String {
    // A user's text cannot be mistaken for markup, since plotters has escaped it.
    let mut elements: Vec<Element> = drawing.split('<').skip(2).filter_map(Element::read).collect();
    // Nothing should cover a text anyway, and so the shapes between texts come together.
    elements.sort_by_key(|element| element.name == "text");
    let is_alike = |a: &Element, b: &Element| (a.name, &a.look) == (b.name, &b.look);
    let body: String = elements.chunk_by(is_alike).map(|run| merged(run) + "\n").collect();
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

impl<'a> Element<'a> {
    /// The element in what follows a `<`. A closing tag is none.
    fn read(markup: &'a str) -> Option<Self> {
        let (tag, text) = markup.split_once('>')?;
        let (name, attributes) = tag.split_once(' ')?;
        let mut element = Self { name, look: String::new(), place: Vec::new(), text };
        let mut parts = attributes.split('"');
        while let (Some(name), Some(value)) = (parts.next(), parts.next()) {
            match (name.trim_matches([' ', '=']), value.trim()) {
                attribute if NEEDLESS.contains(&attribute) => {}
                ("font-size", size) => {
                    element.look += &format!(" font-size=\"{:.1}\"", size.parse::<f64>().ok()?)
                }
                (name, value) if LOOKS.contains(&name) => element.look += &format!(" {name}=\"{value}\""),
                attribute => element.place.push(attribute),
            }
        }
        Some(element)
    }

    /// Its outline as part of a path, unless it is a circle or a text.
    fn outline(&self) -> Option<String> {
        match (self.name, &self.place[..]) {
            ("polyline" | "polygon", [(_, points)]) => Some(format!("M{points}")),
            ("line", [(_, x), (_, y), (_, to_x), (_, to_y)]) => Some(format!("M{x},{y} {to_x},{to_y}")),
            ("rect", [(_, x), (_, y), (_, width), (_, height)]) => {
                Some(format!("M{x},{y}h{width}v{height}H{x}z"))
            }
            _ => None,
        }
    }

    fn written(&self, look: &str) -> String {
        let place: String = self.place.iter().map(|(name, value)| format!(" {name}=\"{value}\"")).collect();
        let end = if self.name == "text" { format!(">{}</text>", self.text) } else { "/>".into() };
        format!("<{}{look}{place}{end}", self.name)
    }
}

/// One path or one group for a run of elements that look alike, such as the dashes of a line.
fn merged(run: &[Element]) -> String {
    let look = &run[0].look;
    match (run.iter().map(Element::outline).collect::<Option<String>>(), run) {
        (Some(outline), _) => format!("<path{look} d=\"{outline}\"/>"),
        (None, [only]) => only.written(look),
        (None, _) => {
            format!("<g{look}>{}</g>", run.iter().map(|element| element.written("")).collect::<String>())
        }
    }
}

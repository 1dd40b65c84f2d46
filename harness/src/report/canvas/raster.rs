//! A bitmap backend with smooth lines and evenly set text.
//!
//! Plotters' own leaves thick lines jagged, drops each glyph's bearing and sets text higher and
//! larger than its SVG does.

use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont};
use plotters::prelude::BitMapBackend;
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};
use rustc_hash::FxHashMap;

/// Plotters' font sizes are this many ems.
const SIZE_PER_EM: f32 = 1.24;

/// The levels between a bare pixel and a covered one.
const SHADES: f32 = 6.0;

type Failure = <BitMapBackend<'static> as DrawingBackend>::ErrorType;
type Done = Result<(), DrawingErrorKind<Failure>>;

/// The pixels that a glyph covers, from its origin, and how much of each.
type Ink = Vec<(i32, i32, f32)>;

pub(super) struct Raster<'a> {
    bitmap: BitMapBackend<'a>,
    font: FontRef<'static>,
    /// By letter and the bits of its size.
    glyphs: FxHashMap<(char, u32), Ink>,
}

impl<'a> Raster<'a> {
    pub(super) fn new(pixels: &'a mut [u8], size: (u32, u32)) -> Self {
        let font = FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid");
        Self { bitmap: BitMapBackend::with_buffer(pixels, size), font, glyphs: FxHashMap::default() }
    }
}

/// Paints the `share` of a pixel that a shape covers.
fn shade(bitmap: &mut BitMapBackend, at: BackendCoord, colour: BackendColor, share: f32) -> Done {
    // A few levels look as smooth as many, and compress far better.
    let share = (share * SHADES).round() / SHADES;
    if share <= 0.0 {
        return Ok(());
    }
    bitmap.draw_pixel(at, BackendColor { alpha: colour.alpha * f64::from(share.min(1.0)), ..colour })
}

fn ink(font: &PxScaleFont<&FontRef>, letter: char) -> Ink {
    let mut ink = Ink::new();
    if let Some(outline) = font.outline_glyph(font.scaled_glyph(letter)) {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, share| ink.push((x as i32 + corner.x as i32, y as i32 + corner.y as i32, share)));
    }
    ink.retain(|pixel| pixel.2 > 0.01);
    ink
}

impl DrawingBackend for Raster<'_> {
    type ErrorType = Failure;

    fn get_size(&self) -> (u32, u32) {
        self.bitmap.get_size()
    }

    fn ensure_prepared(&mut self) -> Done {
        self.bitmap.ensure_prepared()
    }

    fn present(&mut self) -> Done {
        self.bitmap.present()
    }

    fn draw_pixel(&mut self, at: BackendCoord, colour: BackendColor) -> Done {
        self.bitmap.draw_pixel(at, colour)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
        fill: bool,
    ) -> Done {
        self.bitmap.draw_rect(from, to, style, fill)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Done {
        // Polygons are filled with such lines, which must not be smoothed.
        if style.stroke_width() == 1 && (from.0 == to.0 || from.1 == to.1) {
            return self.bitmap.draw_line(from, to, style);
        }
        // Walk along the longer direction, and shade each pixel by its distance from the line.
        let steep = (to.1 - from.1).abs() > (to.0 - from.0).abs();
        let turned = |(x, y): BackendCoord| if steep { (y, x) } else { (x, y) };
        let (from, to) = (turned(from).min(turned(to)), turned(from).max(turned(to)));
        let (dx, dy) = ((to.0 - from.0) as f32, (to.1 - from.1) as f32);
        let radius = style.stroke_width() as f32 / 2.0;
        // An even width lies between pixels. Otherwise a level line would be blurred on both sides.
        let shift = if style.stroke_width().is_multiple_of(2) { 0.5 } else { 0.0 };
        let reach = (1.5 * radius) as i32 + 2;
        for x in -reach..=to.0 - from.0 + reach {
            let middle = ((x as f32).clamp(0.0, dx) * dy / dx.max(1.0)) as i32;
            for y in middle - reach..=middle + reach {
                let (across, down) = (x as f32 + shift, y as f32 + shift);
                let along = ((across * dx + down * dy) / (dx * dx + dy * dy).max(1.0)).clamp(0.0, 1.0);
                let distance = ((across - along * dx).powi(2) + (down - along * dy).powi(2)).sqrt();
                let at = turned((from.0 + x, from.1 + y));
                shade(&mut self.bitmap, at, style.color(), radius + 0.5 - distance)?;
            }
        }
        Ok(())
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Done {
        let path: Vec<BackendCoord> = path.into_iter().collect();
        path.windows(2).try_for_each(|ends| self.draw_line(ends[0], ends[1], style))
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        fill: bool,
    ) -> Done {
        let reach = (radius + style.stroke_width()) as i32 + 1;
        for (x, y) in (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| (x, y))) {
            let inside = radius as f32 - ((x as f32 + 0.5).powi(2) + (y as f32 + 0.5).powi(2)).sqrt();
            let depth = if fill { inside } else { style.stroke_width() as f32 / 2.0 - inside.abs() };
            shade(&mut self.bitmap, (centre.0 + x, centre.1 + y), style.color(), depth + 0.5)?;
        }
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Done {
        let em = style.size() as f32 / SIZE_PER_EM;
        let font =
            self.font.as_scaled(em * self.font.height_unscaled() / self.font.units_per_em().unwrap_or(1.0));
        let advance = |letter| font.h_advance(font.glyph_id(letter));
        let width: f32 = text.chars().map(advance).sum();
        let mut left = match style.anchor().h_pos {
            HPos::Left => 0.0,
            HPos::Center => -width / 2.0,
            HPos::Right => -width,
        };
        // These are the offsets that the SVG backend writes.
        let baseline = match style.anchor().v_pos {
            VPos::Top => 0.76 * em,
            VPos::Center => 0.27 * em,
            VPos::Bottom => -0.27 * em,
        };
        for letter in text.chars() {
            for &(x, y, share) in
                &*self.glyphs.entry((letter, em.to_bits())).or_insert_with(|| ink(&font, letter))
            {
                let (x, y) =
                    style.transform().transform(x + left.round() as i32, y + baseline.round() as i32);
                shade(&mut self.bitmap, (at.0 + x, at.1 + y), style.color(), share)?;
            }
            left += advance(letter);
        }
        Ok(())
    }
}

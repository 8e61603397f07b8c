//! Shapes and text. Nothing has an id or a class, so any number of pictures can share a page.

use std::f64::consts::TAU;

use quick_xml::escape::escape;

use crate::words::shortened;

/// Paul Tol's "muted" scheme, which all common kinds of colour blindness can tell apart.
pub const PALETTE: [&str; 9] = [
    "#332288", "#cc6677", "#44aa99", "#ddcc77", "#88ccee", "#882255", "#117733", "#aa4499",
    "#999933",
];
pub const INK: &str = "#1f2430";
pub const GREY: &str = "#5c6370";
pub const PALE: &str = "#dddddd";
pub const MARGIN: f64 = 20.0;
/// A character's width, about, over its font's size.
const CHARACTER: f64 = 0.56;

pub type Point = [f64; 2];

/// Beyond the palette, colours repeat, so a colour never stands without its number.
pub fn colour(number: usize) -> &'static str {
    PALETTE[number % PALETTE.len()]
}

/// Black or white, whichever reads better on a colour `#rrggbb`.
pub fn ink_on(fill: &str) -> &'static str {
    let [_, red, green, blue] =
        u32::from_str_radix(&fill[1..], 16).unwrap_or(0).to_be_bytes().map(u32::from);
    if 30 * red + 59 * green + 11 * blue > 13_000 { INK } else { "#ffffff" }
}

pub fn text_width(text: &str, size: f64) -> f64 {
    // East Asian scripts are about twice as wide.
    text.chars().map(|letter| if letter >= '\u{2e80}' { 1.0 } else { CHARACTER }).sum::<f64>()
        * size
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Svg {
    body: String,
    title: String,
    width: f64,
    /// Where the caption ends.
    pub top: f64,
}

fn clean(text: &str) -> String {
    escape(shortened(text, 400)).into_owned()
}

impl Svg {
    pub fn new(width: f64, title: &str, caption: &str) -> Self {
        let mut svg = Self { body: String::new(), title: clean(title), width, top: MARGIN + 10.0 };
        svg.body += r#"<g font-weight="600">"#;
        svg.text([MARGIN, svg.top], Anchor::Start, 18.0, INK, title);
        svg.body += "</g>";
        svg.top += 26.0;
        let mut lines = vec![String::new()];
        for word in caption.split(' ') {
            let line = lines.last_mut().expect("there is a line");
            match text_width(line, 12.0) + text_width(word, 12.0) < width - 2.0 * MARGIN {
                true => *line += &format!("{word} "),
                false => lines.push(format!("{word} ")),
            }
        }
        for line in lines {
            svg.text([MARGIN, svg.top], Anchor::Start, 13.0, GREY, &line);
            svg.top += 18.0;
        }
        svg
    }

    /// Centred on its height.
    pub fn text(&mut self, [x, y]: Point, anchor: Anchor, size: f64, fill: &str, text: &str) {
        let (anchor, y) = (["start", "middle", "end"][anchor as usize], y + 0.35 * size);
        self.body += &format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" font-size="{size:.1}" fill="{fill}">{}</text>"#,
            clean(text)
        );
    }

    /// Text with a white edge, which stays readable over lines.
    pub fn label(&mut self, at: Point, size: f64, text: &str) {
        self.body +=
            r##"<g stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke">"##;
        self.text(at, Anchor::Middle, size, INK, text);
        self.body += "</g>";
    }

    /// Whatever `draw` adds shows `tip` under the pointer.
    pub fn with_tip(&mut self, tip: &str, draw: impl FnOnce(&mut Self)) {
        self.body += &format!("<g><title>{}</title>", clean(tip));
        draw(self);
        self.body += "</g>";
    }

    pub fn circle(&mut self, [x, y]: Point, radius: f64, fill: &str) {
        self.body += &format!(
            r##"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{fill}" stroke="#fff"/>"##
        );
    }

    pub fn polygon(&mut self, corners: &[Point], fill: &str, opacity: f64) {
        self.body += &format!(
            r##"<path d="M{}Z" fill="{fill}" fill-opacity="{opacity}" stroke="#fff"/>"##,
            path(corners)
        );
    }

    pub fn rectangle(&mut self, [x, y]: Point, [width, height]: Point, fill: &str) {
        self.body += &format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{fill}"/>"#
        );
    }

    /// `style` is any further attributes.
    pub fn line(&mut self, points: &[Point], stroke: &str, width: f64, style: &str) {
        self.body += &format!(
            r#"<path d="M{}" fill="none" stroke="{stroke}" stroke-width="{width:.1}" stroke-linecap="round" {style}/>"#,
            path(points)
        );
    }

    /// A link between two circles, bent so that it does not hide behind those between.
    pub fn link(&mut self, [a, b]: [Point; 2], share_of_heaviest: f64, widest: f64) {
        let bend = [
            a[0].midpoint(b[0]) + 0.12 * (b[1] - a[1]),
            a[1].midpoint(b[1]) - 0.12 * (b[0] - a[0]),
        ];
        let (width, opacity) =
            (0.6 + widest * share_of_heaviest, 0.18 + 0.4 * share_of_heaviest.sqrt());
        self.body += &format!(
            r#"<path d="M{}Q{}" fill="none" stroke="{GREY}" stroke-width="{width:.1}" stroke-opacity="{opacity:.2}"/>"#,
            path(&[a]),
            path(&[bend, b])
        );
    }

    /// `slices` are shares that add up to 1, and their colours.
    pub fn pie(&mut self, centre: Point, radius: f64, slices: &[(f64, &str)]) {
        let rim = |turn: f64| {
            [centre[0] + radius * (TAU * turn).sin(), centre[1] - radius * (TAU * turn).cos()]
        };
        let mut done = 0.0;
        for &(share, fill) in slices.iter().filter(|slice| slice.0 > 0.004) {
            if share > 0.996 {
                return self.circle(centre, radius, fill);
            }
            self.body += &format!(
                r##"<path d="M{}A{radius:.1} {radius:.1} 0 {} 1 {}Z" fill="{fill}" stroke="#fff" stroke-width=".5"/>"##,
                path(&[centre, rim(done)]),
                u8::from(share > 0.5),
                path(&[rim(done + share)])
            );
            done += share;
        }
    }

    /// A swatch and a text on each line. Returns where the last line ends.
    pub fn legend<'a>(
        &mut self,
        [x, mut y]: Point,
        entries: impl IntoIterator<Item = (&'a str, String)>,
    ) -> f64 {
        for (fill, text) in entries {
            self.rectangle([x, y], [13.0; 2], fill);
            let room = self.width - x - 24.0;
            let mut fitting = (1..=80).rev().map(|length| shortened(&text, length));
            let shown = fitting.find(|short| text_width(short, 12.0) <= room).unwrap_or_default();
            self.with_tip(&text, |svg| {
                svg.text([x + 20.0, y + 6.5], Anchor::Start, 12.5, INK, &shown)
            });
            y += 21.0;
        }
        y
    }

    pub fn finish(self, bottom: f64) -> String {
        let (Self { body, title, width, .. }, height) = (&self, (bottom + MARGIN).ceil());
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height}" viewBox="0 0 {width:.0} {height}" role="img" aria-label="{title}" font-family="system-ui, Helvetica, Arial, sans-serif"><rect width="100%" height="100%" fill="#fff"/>{body}</svg>"##
        )
    }
}

fn path(points: &[Point]) -> String {
    Vec::from_iter(points.iter().map(|[x, y]| format!("{x:.1} {y:.1}"))).join(" ")
}

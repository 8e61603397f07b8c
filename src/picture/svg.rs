//! Shapes and text. Nothing has an id or a class, so any number of pictures can share a page.

use std::f64::consts::TAU;

use quick_xml::escape::escape;

use super::Figure;
use crate::words::shortened;

pub const INK: &str = "#1f2430";
pub const GREY: &str = "#5c6370";
pub const PALE: &str = "#dddddd";
pub const MARGIN: f64 = 20.0;
/// A character's width, about, over its font's size.
const CHARACTER: f64 = 0.57;

pub type Point = [f64; 2];

/// Black or white, whichever reads better on a colour `#rrggbb`.
pub fn ink_on(fill: &str) -> &'static str {
    let [_, red, green, blue] =
        u32::from_str_radix(&fill[1..], 16).unwrap_or(0).to_be_bytes().map(u32::from);
    if 30 * red + 59 * green + 11 * blue > 13_000 { INK } else { "#ffffff" }
}

pub fn text_width(text: &str, size: f64) -> f64 {
    // East Asian scripts are about twice as wide.
    let width = |letter: char| match letter {
        '\u{2e80}'.. | '…' => 1.0,
        _ if letter.is_uppercase() => 1.2 * CHARACTER,
        _ => CHARACTER,
    };
    text.chars().map(width).sum::<f64>() * size
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// What a reader of the report selects by pressing a shape.
#[derive(Clone, Copy)]
pub enum Pick {
    Nothing,
    /// By its number.
    Cluster(u32),
    Unit {
        unit: usize,
        cluster: u32,
    },
}

impl Pick {
    fn attributes(self) -> String {
        match self {
            Self::Nothing => String::new(),
            Self::Cluster(cluster) => format!(r#"data-cluster="{cluster}""#),
            Self::Unit { unit, cluster } => {
                format!(r#"data-unit="{unit}" data-cluster="{cluster}""#)
            }
        }
    }
}

pub struct Svg {
    body: String,
    width: f64,
}

fn clean(text: &str) -> String {
    escape(shortened(text, 400)).into_owned()
}

impl Svg {
    pub fn new(width: f64) -> Self {
        Self { body: String::new(), width }
    }

    pub fn group(&mut self, attributes: &str, draw: impl FnOnce(&mut Self)) {
        self.body += &format!("<g {attributes}>");
        draw(self);
        self.body += "</g>";
    }

    /// Another picture's `drawing`, by its top left.
    pub fn embed(&mut self, [x, y]: Point, drawing: &str) {
        self.group(&format!(r#"transform="translate({x} {y})""#), |svg| svg.body += drawing);
    }

    /// Centred on its height.
    pub fn text(&mut self, [x, y]: Point, anchor: Anchor, size: f64, fill: &str, text: &str) {
        let (anchor, y) = (["start", "middle", "end"][anchor as usize], y + 0.35 * size);
        self.body += &format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" font-size="{size:.1}" fill="{fill}">{}</text>"#,
            clean(text)
        );
    }

    /// Text with a white edge, which stays readable over lines. In the report, other text yields to it.
    pub fn label(&mut self, pick: Pick, at: Point, size: f64, text: &str) {
        let edge = r##"data-label="" stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke""##;
        self.group(&format!("{edge} {}", pick.attributes()), |svg| {
            svg.text(at, Anchor::Middle, size, INK, text)
        });
    }

    /// Whatever `draw` adds shows `tip` under the pointer.
    pub fn with_tip(&mut self, pick: Pick, tip: &str, draw: impl FnOnce(&mut Self)) {
        self.group(&pick.attributes(), |svg| {
            svg.body += &format!("<title>{}</title>", clean(tip));
            draw(svg);
        });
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

    /// A band of this height, whose upper edge runs between two points.
    pub fn band(&mut self, [from, to]: [Point; 2], height: f64, fill: &str) {
        let curve = |a: Point, b: Point| {
            let middle = a[0].midpoint(b[0]);
            format!("{}C{}", path(&[a]), path(&[[middle, a[1]], [middle, b[1]], b]))
        };
        let lower = curve([to[0], to[1] + height], [from[0], from[1] + height]);
        self.body += &format!(
            r#"<path d="M{}L{lower}Z" fill="{fill}" fill-opacity=".55"/>"#,
            curve(from, to)
        );
    }

    pub fn finish(self, height: f64, title: &str, caption: &str) -> Figure {
        let (Self { body, width }, height, label) = (self, height.ceil(), clean(title));
        let drawing = format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height}" viewBox="0 0 {width:.0} {height}" role="img" aria-label="{label}" font-family="system-ui, Helvetica, Arial, sans-serif"><rect width="100%" height="100%" fill="#fff"/>{body}</svg>"##
        );
        Figure {
            title: title.to_owned(),
            caption: caption.to_owned(),
            drawing,
            size: [width, height],
            legend: Vec::new(),
        }
    }
}

fn path(points: &[Point]) -> String {
    Vec::from_iter(points.iter().map(|[x, y]| format!("{x:.1} {y:.1}"))).join(" ")
}

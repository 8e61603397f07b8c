//! A drawing with its title, caption and legend. A page sets those as text that can wrap, and a file
//! of its own draws them.

use serde::Serialize;

use super::svg::{Anchor, GREY, INK, MARGIN, Svg, text_width};
use crate::words::{shortened, shortened_apart};

const LEAST_WIDTH: f64 = 600.0;
const LEGEND_WIDTH: f64 = 400.0;
const LONGEST_KEY: usize = 48;

#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    pub title: String,
    pub caption: String,
    /// An `svg` element.
    pub drawing: String,
    pub size: [f64; 2],
    pub legend: Vec<Key>,
}

/// One entry of a legend.
#[derive(Clone, Debug, Serialize)]
pub struct Key {
    pub colour: Option<String>,
    pub text: String,
    /// The number of the cluster that it stands for.
    pub cluster: Option<u32>,
}

impl Key {
    pub fn of_value(colour: &str, text: impl Into<String>) -> Self {
        Self { colour: Some(colour.to_owned()), text: text.into(), cluster: None }
    }
}

impl Figure {
    pub fn with_legend(self, mut legend: Vec<Key>) -> Self {
        let texts =
            shortened_apart(&Vec::from_iter(legend.iter().map(|key| &*key.text)), LONGEST_KEY);
        legend.iter_mut().zip(texts).for_each(|(key, text)| key.text = text);
        Self { legend, ..self }
    }

    /// All of it, for a file.
    pub fn svg(&self) -> String {
        let width = self.size[0] + if self.legend.is_empty() { 0.0 } else { LEGEND_WIDTH };
        let width = width.max(LEAST_WIDTH) + 2.0 * MARGIN;
        let mut svg = Svg::new(width);
        svg.group(r#"font-weight="600""#, |svg| {
            svg.text([MARGIN, 30.0], Anchor::Start, 18.0, INK, &self.title)
        });
        let mut lines = vec![String::new()];
        for word in self.caption.split(' ') {
            let line = lines.last_mut().expect("there is a line");
            match text_width(line, 12.0) + text_width(word, 12.0) < width - 2.0 * MARGIN {
                true => *line += &format!("{word} "),
                false => lines.push(format!("{word} ")),
            }
        }
        let mut top = 56.0;
        for line in lines {
            svg.text([MARGIN, top], Anchor::Start, 13.0, GREY, &line);
            top += 18.0;
        }
        svg.embed([MARGIN, top], &self.drawing);
        let [x, mut y] = [self.size[0] + 2.0 * MARGIN, top + 6.0];
        for Key { colour, text, cluster } in &self.legend {
            colour.iter().for_each(|colour| svg.rectangle([x, y], [13.0; 2], colour));
            let text = cluster.map_or(text.clone(), |number| format!("#{number}  {text}"));
            let mut fitting = (1..=80).rev().map(|length| shortened(&text, length));
            let shown = fitting.find(|short| text_width(short, 12.0) <= width - x - 24.0);
            svg.text([x + 20.0, y + 6.5], Anchor::Start, 12.5, INK, &shown.unwrap_or_default());
            y += 21.0;
        }
        svg.finish(y.max(top + self.size[1]) + MARGIN, &self.title, "").drawing
    }
}

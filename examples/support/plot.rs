//! Line and scatter plots as SVG files.

use std::ops::Range;
use std::path::Path;

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use super::Result;

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const FONT: &str = "sans-serif";

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// Points joined by a line.
    Line,
    /// Translucent points.
    Dots,
    /// A grey line to compare with.
    Reference,
}

struct Series {
    name: String,
    mark: Mark,
    points: Vec<(f64, f64)>,
}

/// An axis's label and scale.
pub struct Axis {
    label: String,
    is_log: bool,
}

impl Axis {
    pub fn linear(label: &str) -> Self {
        Self { label: label.into(), is_log: false }
    }

    pub fn log(label: &str) -> Self {
        Self { label: label.into(), is_log: true }
    }

    fn shows(&self, value: f64) -> bool {
        value.is_finite() && (!self.is_log || value > 0.0)
    }

    /// The range of `values`, with a margin.
    fn range(&self, values: impl Iterator<Item = f64>) -> Range<f64> {
        let scaled = values.map(|value| if self.is_log { value.ln() } else { value });
        let ends = scaled.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let margin = if high > low { 0.04 * (high - low) } else { 1.0 };
        let (low, high) = (low - margin, high + margin);
        if self.is_log { low.exp()..high.exp() } else { low..high }
    }
}

/// A plot with a legend to its right, where it hides no data.
pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
}

impl Plot {
    pub fn new(title: &str, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new() }
    }

    /// Adds a series. Points that the axes cannot show are left out.
    pub fn add(
        &mut self,
        name: &str,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> &mut Self {
        let shown = points.into_iter().filter(|&(x, y)| self.x.shows(x) && self.y.shows(y));
        self.series.push(Series { name: name.into(), mark, points: shown.collect() });
        self
    }

    /// Writes the plot, making its folder if need be.
    pub fn save(&self, path: &Path) -> Result<()> {
        path.parent().map(std::fs::create_dir_all).transpose()?;
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (x, y) = (self.x.range(points().map(|p| p.0)), self.y.range(points().map(|p| p.1)));
        match (self.x.is_log, self.y.is_log) {
            (false, false) => self.draw(path, x, y),
            (false, true) => self.draw(path, x, y.log_scale()),
            (true, false) => self.draw(path, x.log_scale(), y),
            (true, true) => self.draw(path, x.log_scale(), y.log_scale()),
        }?;
        println!("wrote {}", path.display());
        Ok(())
    }

    fn draw<X, Y>(&self, path: &Path, x: X, y: Y) -> Result<()>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
        Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let page = SVGBackend::new(path, (820, 440)).into_drawing_area();
        page.fill(&WHITE)?;
        let (area, legend) = page.split_horizontally(600);
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, (FONT, 20))
            .margin(12)
            .x_label_area_size(45)
            .y_label_area_size(70)
            .build_cartesian_2d(x, y)?;
        // Going through f32 drops the rounding noise of a computed tick.
        let tick =
            |&value: &f64| (if value.abs() < 1e-12 { 0.0 } else { value as f32 }).to_string();
        chart
            .configure_mesh()
            .x_desc(&self.x.label)
            .y_desc(&self.y.label)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .label_style((FONT, 16))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .draw()?;
        let mut colours = COLOURS.into_iter().cycle();
        for (row, Series { name, mark, points }) in (0..).zip(&self.series) {
            let own_colour = (*mark != Mark::Reference).then(|| colours.next()).flatten();
            let colour = own_colour.unwrap_or(RGBColor(140, 140, 140));
            if *mark != Mark::Dots {
                chart.draw_series(LineSeries::new(points.clone(), colour.stroke_width(2)))?;
            }
            if *mark != Mark::Reference {
                let fill = colour.mix(if *mark == Mark::Dots { 0.4 } else { 1.0 }).filled();
                chart.draw_series(points.iter().map(|&point| Circle::new(point, 3, fill)))?;
            }
            let top = 50 + 22 * row;
            legend.draw(&Circle::new((8, top + 5), 5, colour.filled()))?;
            legend.draw(&Text::new(name.as_str(), (20, top), (FONT, 16)))?;
        }
        Ok(page.present()?)
    }
}

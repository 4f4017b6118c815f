//! Draws each program's speed relative to the baseline, as bars in SVG.

use crate::measure::Column;
use crate::report::{Report, WALL};

const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const WIDTH: usize = 800;
const LEFT: usize = 190;
const LONGEST_BAR: f64 = 540.0;
const TOP: usize = 64;
const BAR: usize = 13;
const GAP: usize = 9;

pub fn draw(report: &Report) -> String {
    let pairs: Vec<(Column, Column)> = report
        .columns
        .iter()
        .filter_map(|&column| Some((column, report.against(column)?)))
        .collect();
    let mut groups: Vec<(&str, Vec<Option<f64>>)> = Vec::new();
    for program in &report.programs {
        groups
            .push((&program.name, pairs.iter().map(|&(a, b)| program.ratio(WALL, a, b)).collect()));
    }
    let means = pairs.iter().map(|&(a, b)| report.mean(WALL, a, b).map(|mean| mean.ratio));
    groups.push(("geometric mean", means.collect()));

    let largest =
        groups.iter().flat_map(|group| group.1.iter().flatten()).fold(1.0, |a, &b| b.max(a));
    let unit = LONGEST_BAR / largest;
    let pitch = BAR * pairs.len().max(1) + GAP;
    let height = TOP + pitch * groups.len() + GAP;
    let colour = |series: usize| COLOURS[series % COLOURS.len()];
    let title = format!("Speed relative to {} (wall time; longer is faster)", report.baseline);
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="11">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        format!(r#"<text x="{LEFT}" y="22" font-size="15">{title}</text>"#),
    ];
    for (series, (column, _)) in pairs.iter().enumerate() {
        let x = LEFT + series * (WIDTH - LEFT) / pairs.len().max(6);
        parts.push(bar(x, 35, BAR as f64, colour(series), &column.to_string()));
    }
    let parity = LEFT as f64 + unit;
    parts.push(format!(
        r##"<path d="M{parity:.1} {}V{height}" stroke="#999" stroke-dasharray="3"/>"##,
        TOP - GAP
    ));
    for (index, (name, ratios)) in groups.iter().enumerate() {
        let top = TOP + index * pitch;
        let (x, y, name) = (LEFT - 8, top + (pitch - GAP) / 2 + 4, escape(name));
        parts.push(format!(r#"<text x="{x}" y="{y}" text-anchor="end">{name}</text>"#));
        for (series, ratio) in ratios.iter().enumerate() {
            let label = ratio.map_or("no result".to_owned(), |ratio| format!("{ratio:.2}x"));
            parts.push(bar(
                LEFT,
                top + series * BAR,
                ratio.unwrap_or(0.0) * unit,
                colour(series),
                &label,
            ));
        }
    }
    parts.join("\n") + "\n</svg>\n"
}

fn bar(x: usize, y: usize, length: f64, colour: &str, label: &str) -> String {
    let (label_x, label_y, height) = (x as f64 + length + 4.0, y + BAR - 3, BAR - 1);
    format!(
        r#"<rect x="{x}" y="{y}" width="{length:.1}" height="{height}" fill="{colour}"/><text x="{label_x:.1}" y="{label_y}">{label}</text>"#
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(char::is_control, " ")
}

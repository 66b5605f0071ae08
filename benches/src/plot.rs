//! Tick times against crowd size, on logarithmic axes.

use std::fmt::Write;

use crate::ticks::{ALLOWANCE, Run};

const COLOURS: [&str; 3] = ["#1f6fb5", "#2e8b3d", "#c2491d"];

fn x(count: usize) -> f64 {
    70.0 + 250.0 * ((count as f64).log10() - 2.0)
}

fn y(milliseconds: f64) -> f64 {
    340.0 - 75.0 * (milliseconds.log10() + 2.0)
}

/// An SVG picture.
pub fn draw(runs: &[Run]) -> String {
    let mut svg = String::from(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 390" font-family="sans-serif" font-size="13">
<rect width="680" height="390" fill="white"/>
<text x="70" y="22" font-size="15">The AI tick: median (solid) and 99th percentile (dashed)</text>
<text x="290" y="382">characters</text>
"##,
    );
    for time in [0.01, 0.1, 1.0, ALLOWANCE, 10.0, 100.0] {
        let (y, colour) = (y(time), if time == ALLOWANCE { "#444" } else { "#ddd" });
        _ = writeln!(
            svg,
            r#"<path d="M70 {y:.0}H570" stroke="{colour}"/><text x="64" y="{y:.0}" dy="4" text-anchor="end">{time} ms</text>"#
        );
    }
    for count in [100, 1000, 10_000] {
        let x = x(count);
        _ = writeln!(
            svg,
            r##"<path d="M{x:.0} 40V340" stroke="#ddd"/><text x="{x:.0}" y="360" text-anchor="middle">{count}</text>"##
        );
    }
    for (row, (crowds, colour)) in runs.chunk_by(|a, b| a.kind == b.kind).zip(COLOURS).enumerate() {
        for (dashes, time) in
            [("none", (|run| run.median) as fn(&Run) -> f64), ("5 4", |run| run.high)]
        {
            let points: String = crowds
                .iter()
                .map(|run| format!("{:.1},{:.1} ", x(run.count), y(time(run))))
                .collect();
            _ = writeln!(
                svg,
                r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/>"#
            );
        }
        _ = writeln!(
            svg,
            r#"<text x="590" y="{}" fill="{colour}">{:?}</text>"#,
            100 + 20 * row,
            crowds[0].kind
        );
    }
    svg + "</svg>\n"
}

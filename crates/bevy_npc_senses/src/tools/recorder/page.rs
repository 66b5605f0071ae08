//! Puts the recording into its page.

use super::{chunk::json, frame::Floor};

/// `page.js` starts the others, so it is last.
const SCRIPTS: [&str; 7] = [
    include_str!("elements.js"),
    include_str!("map.js"),
    include_str!("layers.js"),
    include_str!("route.js"),
    include_str!("diagram.js"),
    include_str!("brain.js"),
    include_str!("page.js"),
];

pub(super) fn render<'a>(
    chunks: impl Iterator<Item = &'a str>,
    floor: &Floor,
    left_out: usize,
    audit: &str,
) -> String {
    let (chunks, floor) = (chunks.collect::<Vec<_>>().join(","), json(floor));
    // In JSON a `<` can only be inside a string. With none left, no name can end the script
    // element or open a comment in it, and the page's script sets names only as text.
    let data =
        format!(r#"{{"leftOut":{left_out},"audit":{audit},"floor":{floor},"chunks":[{chunks}]}}"#)
            .replace('<', "\\u003c");
    format!(
        "{}<script id=\"recording\" type=\"application/json\">{data}</script>\n<script>\n{}</script>\n",
        include_str!("page.html"),
        SCRIPTS.concat(),
    )
}

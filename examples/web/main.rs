//! The four demos in one program, so that a browser downloads Bevy once. `scripts/web` builds it.

use bevy::app::AppExit;

#[cfg(target_family = "wasm")]
fn main() -> AppExit {
    use npc_senses_demos::{
        cover::CoverDemo, kit, sheep::SheepDemo, stealth::Stealth, town::TownDemo,
    };

    let query = web_sys::window().and_then(|window| window.location().search().ok());
    match query.unwrap_or_default().split('&').next() {
        Some("?sheep") => kit::run::<SheepDemo>(),
        Some("?cover") => kit::run::<CoverDemo>(),
        Some("?town") => kit::run::<TownDemo>(),
        _ => kit::run::<Stealth>(),
    }
}

#[cfg(not(target_family = "wasm"))]
fn main() -> AppExit {
    eprintln!("This example runs in a browser. Build it with scripts/web.");
    AppExit::error()
}

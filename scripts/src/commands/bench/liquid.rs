//! `bench liquid`: flow beside Luanti, and then a flood, floating bodies and a dry world in headless Godot.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, figure, median, print_frame_times};
use super::luanti::Luanti;
use crate::{files, layout};

const SETTLE_RUNS: usize = 7;

pub fn run() -> Result<Value> {
    let mut report = super::kernel("quarry-world", "liquid")?;
    match Luanti::install()? {
        Some(luanti) => {
            let folder = layout::output("bench").join("liquid");
            files::reset(&folder)?;
            let peer = luanti.run("liquid", include_str!("liquid.lua"), &folder)?;
            let ratio = figure(&peer["usec"]) / figure(&report["usec"]);
            println!(
                "Luanti {} takes {:.3} us for each of {} cells, which is {ratio:.1} times the flow's.\n\
                 That includes light, which its server stores, and no meshes.",
                peer["version"].as_str().unwrap_or_default(),
                figure(&peer["usec"]),
                figure(&peer["cells"]),
            );
            report["luanti"] = peer;
            report["ratio"] = ratio.into();
        }
        None => println!("Luanti is timed on Debian only"),
    }

    let engine = Engine::new("liquid_bench")?;
    println!("\nHeadless at 60 fps with Jolt, a view of 256 m and one worker.");
    let flood = engine.run(&["--case=flood"])?;
    println!(
        "A flood changes {:.0} cells in a step, at {:.2} steps a second",
        figure(&flood["cells_per_step"]),
        figure(&flood["steps_per_second"])
    );
    print_frame_times(&flood["own"], &flood["whole"]);
    let bodies = engine.run(&["--case=bodies"])?;
    println!("200 bodies float, with a tick in each frame");
    print_frame_times(&bodies["own"], &bodies["whole"]);

    let turns = (0..SETTLE_RUNS).map(|_| Ok((engine.run(&["--case=dry"])?, engine.run(&[])?)));
    let (with, without): (Vec<_>, Vec<_>) = turns.collect::<Result<_>>()?;
    let [with, without] = [with, without].map(|reports| median(&reports, "settle_seconds"));
    println!("A dry world settles in {with:.2} s with a liquid type, and {without:.2} s with none");
    report["flood"] = flood;
    report["bodies"] = bodies;
    report["dry"] = json!({"settle_seconds": with, "settle_seconds_without": without});
    Ok(report)
}

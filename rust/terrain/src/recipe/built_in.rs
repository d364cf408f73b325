//! The built-in recipes, and each stage's defaults.

use super::*;

fn names(names: &str) -> Vec<String> {
    names.split(' ').map(String::from).collect()
}

impl Default for Recipe {
    fn default() -> Self {
        let ore = |name: &str, frequency, [length, radius, max_height]: [f32; 3]| {
            let type_name = name.into();
            let usual = SeamSettings::default();
            Stage::Seams(SeamSettings { type_name, frequency, length, radius, max_height, ..usual })
        };
        let conifers = ScatterSettings {
            feature: Feature::Conifer,
            leaf_type: "needles".into(),
            ground_types: names("grass snow"),
            size: 15.0,
            coverage: 0.45,
            patch_size: 150.0,
            min_height: 34.0,
            max_height: 104.0,
            ..Default::default()
        };
        let boulders = ScatterSettings {
            feature: Feature::Boulder,
            type_name: "stone".into(),
            leaf_type: String::new(),
            size: 7.0,
            spacing: 26.0,
            coverage: 0.4,
            patch_size: 110.0,
            max_height: 90.0,
            ..Default::default()
        };
        let stages = vec![
            Stage::Terrain(Default::default()),
            Stage::Caves(Default::default()),
            Stage::Seams(Default::default()),
            ore("iron_ore", 0.8, [14.0, 1.6, 16.0]),
            ore("gold_ore", 0.5, [10.0, 1.3, -48.0]),
            Stage::Scatter(boulders),
            Stage::Scatter(ScatterSettings { max_height: 40.0, ..Default::default() }),
            Stage::Scatter(conifers),
        ];
        Self { stages }
    }
}

impl Recipe {
    /// Returns a recipe with stone in each cell below `height`, and air above.
    pub fn flat(height: i32) -> Self {
        Self { stages: vec![Stage::Terrain(TerrainSettings::flat(height))] }
    }

    /// Returns a recipe that makes no ground, and names no type. It has caves, since a recipe needs a stage.
    pub fn empty() -> Self {
        Self { stages: vec![Stage::Caves(Default::default())] }
    }
}

impl TerrainSettings {
    /// Returns level ground of rock alone, in each cell below `height`.
    pub fn flat(height: i32) -> Self {
        Self {
            base_height: height as f32,
            hill_height: 0.0,
            mountain_height: 0.0,
            cliff_height: 0.0,
            terrace_strength: 0.0,
            overhang: 0.0,
            topsoil_type: String::new(),
            subsoil_type: String::new(),
            weathered_type: String::new(),
            sand_type: String::new(),
            snow_type: String::new(),
            strata: Vec::new(),
            ..Default::default()
        }
    }
}

impl Default for TerrainSettings {
    fn default() -> Self {
        let strata = [
            ("basalt", -160.0, 88.0, 14.0),
            ("slate", -54.0, 12.0, 24.0),
            ("limestone", -24.0, 7.0, 16.0),
            ("sandstone", 4.0, 10.0, 12.0),
            ("clay", 9.0, 2.5, 6.0),
            ("limestone", 17.0, 3.5, 8.0),
            ("clay", 23.0, 2.5, 7.0),
            ("sandstone", 27.0, 4.0, 10.0),
            ("slate", 42.0, 3.5, 9.0),
            ("limestone", 47.0, 3.0, 8.0),
            ("sandstone", 60.0, 5.0, 12.0),
            ("slate", 80.0, 4.0, 10.0),
        ];
        let strata = strata.map(|(name, height, thickness, thickness_variation)| Stratum {
            type_name: name.into(),
            height,
            thickness,
            thickness_variation,
        });
        Self {
            base_height: 6.0,
            hill_height: 36.0,
            hill_size: 190.0,
            mountain_height: 110.0,
            mountain_size: 340.0,
            cliff_height: 22.0,
            warp: 48.0,
            terrace_strength: 0.6,
            terrace_height: 18.0,
            overhang: 8.0,
            erosion: 0.0,
            height_map: None,
            height_map_height: 64.0,
            height_map_scale: 1.0,
            splat_map: Vec::new(),
            splat_types: Vec::new(),
            rock_type: "stone".into(),
            topsoil_type: "grass".into(),
            subsoil_type: "dirt".into(),
            weathered_type: "gravel".into(),
            sand_type: "sand".into(),
            snow_type: "snow".into(),
            soil_depth: 4.0,
            weathered_depth: 2.0,
            sand_height: -2.0,
            snow_height: 96.0,
            strata: strata.into(),
            strata_warp: 12.0,
        }
    }
}

impl Default for Stratum {
    fn default() -> Self {
        Self {
            type_name: "sandstone".into(),
            height: 0.0,
            thickness: 6.0,
            thickness_variation: 12.0,
        }
    }
}

impl Default for CaveSettings {
    fn default() -> Self {
        Self {
            tunnel_radius: 3.5,
            tunnel_spacing: 80.0,
            cavern_amount: 0.35,
            cavern_size: 72.0,
            cavern_ceiling: -28.0,
            floor_height: -256.0,
        }
    }
}

impl Default for SeamSettings {
    fn default() -> Self {
        Self {
            type_name: "coal_ore".into(),
            host_types: names("stone sandstone limestone slate basalt"),
            frequency: 1.0,
            length: 22.0,
            radius: 2.0,
            min_height: -4096.0,
            max_height: 96.0,
            biomes: Vec::new(),
        }
    }
}

impl Default for ScatterSettings {
    fn default() -> Self {
        Self {
            feature: Feature::Tree,
            name: StageName::default(),
            model: None,
            prefab: None,
            type_name: "log".into(),
            leaf_type: "leaves".into(),
            ground_types: names("grass"),
            size: 11.0,
            spacing: 8.0,
            coverage: 0.3,
            patch_size: 190.0,
            min_height: 0.0,
            max_height: 96.0,
            biomes: Vec::new(),
            max_slope: 90.0,
            on_seabed: false,
            foundation_type: String::new(),
            depth: 0.0,
            avoid_overlap: false,
            near_stage: String::new(),
            near_distance: 40.0,
        }
    }
}

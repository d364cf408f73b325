//! Matching the script stages of a saved recipe with the scripts that a game has today.

use super::{Recipe, Script, Stage};

/// Whether a saved script stage and an offered script are the same, from the surest rule to the weakest.
const RULES: [fn(&Script, &Script) -> bool; 3] = [
    |saved, offered| saved.identity() == offered.identity(),
    // An update has given a name to a stage that had none.
    |saved, offered| saved.identity() == saved.path && has_path_of(saved, offered),
    // Format 1 matched by position, so its scripts may have moved.
    |saved, _| saved.resource_name.is_none(),
];

fn has_path_of(saved: &Script, offered: &Script) -> bool {
    !saved.path.is_empty() && saved.path == offered.path
}

impl Recipe {
    /// Returns, for each script stage in order, the index of the offered script that is the same
    /// stage. Stages of one identity are paired in order.
    pub fn match_scripts(&self, offered: &[Script]) -> Vec<Option<usize>> {
        let saved = Vec::from_iter(self.scripts());
        let mut matches = vec![None; saved.len()];
        for rule in RULES {
            for (index, stage) in saved.iter().enumerate() {
                let fits = |it: &usize| rule(stage, &offered[*it]) && !matches.contains(&Some(*it));
                matches[index] = matches[index].or_else(|| (0..offered.len()).find(fits));
            }
        }
        matches
    }

    /// Returns a copy of the recipe with each script replaced by its match, or else by a stand-in.
    pub(crate) fn with_matching_scripts(
        &self,
        offered: &[Script],
        stand_in: fn(&Script) -> Script,
    ) -> Self {
        let mut matches = self.match_scripts(offered).into_iter();
        let stages = self.stages.iter().map(|stage| match stage {
            Stage::Script(saved) => Stage::Script(match matches.next().flatten() {
                Some(index) => offered[index].clone(),
                None => stand_in(saved),
            }),
            other => other.clone(),
        });
        Self { stages: stages.collect() }
    }

    /// Returns a copy of the recipe in which the scripts that distant terrain does without are idle.
    pub(crate) fn for_distant_terrain(&self) -> Self {
        let stages = self.stages.iter().map(|stage| match stage {
            Stage::Script(script) if !script.traits.affects_distant_terrain => {
                Stage::Script(script.idle())
            }
            other => other.clone(),
        });
        Self { stages: stages.collect() }
    }

    /// Returns whether another recipe has the same stages, if scripts are compared by identity alone.
    pub fn has_stages_of(&self, other: &Self) -> bool {
        let scripts = Vec::from_iter(other.scripts().cloned());
        self.with_matching_scripts(&scripts, Script::failing) == *other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Parses `name@path`. With no `@` it is a path, as format 1 stored it.
    fn script(text: &str) -> Script {
        let (name, path) = text.split_once('@').map_or((None, text), |(a, b)| (Some(a.into()), b));
        Script { resource_name: name, ..Script::new(path.into(), |_| None) }
    }

    fn matches(saved: &[&str], offered: &[&str]) -> Vec<Option<usize>> {
        let stages = saved.iter().map(|it| Stage::Script(script(it))).collect();
        Recipe { stages }.match_scripts(&Vec::from_iter(offered.iter().map(|it| script(it))))
    }

    #[test]
    fn a_stage_is_found_by_its_name_or_else_its_path() {
        assert_eq!(matches(&["ore@a"], &["new@a", "ore@moved"]), [Some(1)]);
        assert_eq!(matches(&["@a", "@b"], &["@c", "@b", "@a"]), [Some(2), Some(1)]);
        assert_eq!(matches(&["@a", "@a"], &["@a", "@b", "@a"]), [Some(0), Some(2)]);
        assert_eq!(matches(&["@a"], &["@b", "named@a"]), [Some(1)]);
    }

    #[test]
    fn another_stage_never_takes_the_place_of_one_that_is_gone() {
        assert_eq!(matches(&["ore@a", "@b", "@"], &["new@a", "@c", "x@"]), [None; 3]);
    }

    #[test]
    fn a_stage_from_format_1_falls_back_on_its_position() {
        assert_eq!(matches(&["a", "b"], &["@moved", "@a"]), [Some(1), Some(0)]);
        assert_eq!(matches(&["a"], &["@new", "named@a"]), [Some(1)]);
    }
}

//! A client's world, which its server defines. It has no files, and no edit of it ever reaches one.

use glam::Vec3Swizzles;
use quarry_storage::Header;
use quarry_terrain::Recipe;
use quarry_voxel::HORIZONTAL_LIMIT;

use super::{
    DEFAULT_HEIGHTS, Definition, DefinitionError, HasPlaceholder, LostTypes, Session, Transition,
    TypeList,
};
use crate::geometry::Staged;
use crate::map::KnownCells;

impl<M: Staged, A: HasPlaceholder> Session<M, A> {
    /// Brings the world in line with a server's header and the game's types, or with no header makes it empty. A
    /// world that is no client's yet always restarts. Its files must have been released. After an error nothing has changed.
    pub fn follow_server(
        &mut self,
        header: Option<&Header>,
        types: &TypeList<A>,
        transition: Transition,
    ) -> Result<(), DefinitionError> {
        let empty = Definition {
            recipe: Recipe::empty(),
            has_bedrock: false,
            ..Definition::built_in(0, DEFAULT_HEIGHTS)
        };
        let definition = header.map_or(empty, |header| Definition {
            seed: header.blueprint.seed as i64,
            recipe: header.blueprint.recipe.clone(),
            recipe_id: None,
            heights: Definition::heights_of(header),
            has_bedrock: header.blueprint.has_bedrock,
            saved: Some(header.blueprint.clone()),
        });
        let size =
            header.map(|it| it.bounds.size().xz() % (2 * HORIZONTAL_LIMIT)).unwrap_or_default();
        let sent = header.into_iter().flat_map(|it| it.types.types());
        let types = types.merged(sent.map(|info| (info.clone(), None)))?;
        match &mut self.open {
            Some(open) if transition == Transition::Adapt && open.world.map().is_remote() => {
                open.adapt(definition, &types, size, LostTypes::KeepAll)?;
            }
            _ => {
                self.restart(definition, types, size)?;
                self.world_mut()
                    .into_iter()
                    .for_each(|it| it.map_mut().await_cells(KnownCells::new(0..0, true)));
            }
        }
        self.size_stage_cache();
        Ok(())
    }
}

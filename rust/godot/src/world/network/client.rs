//! A `VoxelWorld` as a client: the server's definition, its own edits, and what the server sends.

use std::time::{Duration, Instant};

use godot::global::Error;
use quarry_net::{ClientEvent, EditError, Summary};
use quarry_storage::Header;
use quarry_voxel::{Change, Edit, Style};
use quarry_world::{Debris, Transition};

use crate::api_error::{ApiError, ApiResult};
use crate::world::{STYLES, VoxelWorld};

/// Packets that are left after this long wait for the next frame.
const RECEIVING_TIME: Duration = Duration::from_millis(2);

/// What a client's synchronizer is to emit.
pub enum ClientSignal {
    Joined,
    Failed(String),
    Refused(Summary),
}

impl VoxelWorld {
    /// Returns the packets for the server, and the synchronizer's signals.
    pub fn update_client(&mut self) -> (Vec<Vec<u8>>, Vec<ClientSignal>) {
        let start = Instant::now();
        self.refresh_session();
        self.configure_foliage();
        self.session.invalidate_reader();
        let now = self.network.now();
        let Some(client) = &mut self.network.client else { return Default::default() };
        let mut signals = Vec::new();
        for event in client.update(self.session.world(), now, &|| start.elapsed() < RECEIVING_TIME)
        {
            match event {
                ClientEvent::Defined(header, style) => self.take_definition(header, style),
                ClientEvent::Joined => signals.push(ClientSignal::Joined),
                ClientEvent::Failed(reason) => signals.push(ClientSignal::Failed(reason)),
                ClientEvent::Refused(summary) => signals.push(ClientSignal::Refused(summary)),
                ClientEvent::Changed(change) => {
                    self.signal_queue.push_changes(change.cells, change.liquids)
                }
                ClientEvent::Piece(id, pose, chunks) => {
                    let (debris, counts) = Debris::from_chunks(chunks, self.session.world().map());
                    self.debris_pool.add_remote(id, pose, debris, counts);
                }
                ClientEvent::Moved(id, pose) => self.debris_pool.move_remote(id, pose),
            }
        }
        self.timing.edits += start.elapsed();
        (self.network.client.iter_mut().flat_map(|it| it.take_packets()).collect(), signals)
    }

    /// Starts the server's world.
    fn take_definition(&mut self, header: Box<Header>, style: Style) {
        let outcome = self.session.state.follow_server(
            Some(&header),
            &self.catalog_watch.types,
            Transition::Restart,
        );
        if let Err(error) = outcome {
            return self
                .network
                .client
                .iter_mut()
                .for_each(|client| client.decline(&error.to_string()));
        }
        self.show_shape(
            &header,
            glam::Vec3Swizzles::xz(header.bounds.size()) % (2 * quarry_voxel::HORIZONTAL_LIMIT),
        );
        self.style = STYLES.iter().position(|&it| it == style).unwrap_or_default() as i64;
        self.network.header = Some(header);
        self.debris_pool.forget_remote();
        self.session.invalidate();
        self.refresh_session();
        // The first report of its anchor, and the chunks that it waits for before it joins, follow from these.
        self.refresh_interests();
        self.network.client.iter_mut().for_each(|client| client.begin(self.session.world()));
    }

    /// Brings a client's world in line with the game's catalog.
    pub(in crate::world) fn follow_server(&mut self) -> ApiResult<Transition> {
        let header = self.network.header.as_deref();
        let outcome =
            self.session.state.follow_server(header, &self.catalog_watch.types, Transition::Adapt);
        outcome.map(|()| Transition::Adapt).map_err(ApiError::invalid)
    }

    /// Makes a client's edit at once, and asks the server for it. `argument` names what to blame if it is too large.
    pub(in crate::world) fn predict(&mut self, edit: Edit, argument: &str) -> ApiResult<Change> {
        self.refresh_session_if_stale();
        let client = self.network.client.as_mut().ok_or(EditError::NotJoined);
        client.and_then(|it| it.edit(edit, self.session.world())).map_err(|error| match error {
            EditError::TooLarge(error) => ApiError::too_large(argument, error),
            EditError::NotJoined => {
                ApiError { code: Error::ERR_UNAVAILABLE, message: error.to_string() }
            }
            EditError::Busy => ApiError { code: Error::ERR_BUSY, message: error.to_string() },
            EditError::UnknownType(_) | EditError::TooLargeToSend => ApiError::invalid(error),
        })
    }
}

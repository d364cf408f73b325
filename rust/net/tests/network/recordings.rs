//! A saved world and the packets of a session, as one build wrote them and another must read them.
//!
//! The recordings in `tests/fixtures/recordings/` freeze the save format and the protocol. `cargo xtask test platforms`
//! has each platform write its own, and read those of the others.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use glam::IVec3;
use quarry_net::PeerId;
use quarry_storage::Files;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, Catalog, Cell, CellBox, Chunk, Edit, Kind, Liquid, Orientation, TypeInfo};
use quarry_world::World;
use serde::{Deserialize, Serialize};

use crate::rig::{Rig, Triangles, Wire, block, carve, generator, sphere};

const SAVE: &str = "world.quarry";
const PACKETS: &str = "packets.bin";
const USER_DATA: (&str, &[u8]) = ("inventory", b"rope and 12 nails");
/// The chunks that the session edits.
const EDITED: CellBox = CellBox { min: IVec3::new(-1, -2, -1), max: IVec3::new(1, 1, 1) };
/// The client edits after this many seconds, and the server after twice as many.
const PHASE_SECONDS: f64 = 2.0;

/// Each packet with the time that it arrives.
type Stream = Vec<(Duration, Vec<u8>)>;

#[derive(Serialize, Deserialize)]
struct Packets {
    /// All that a client which edits has sent.
    from_builder: Stream,
    /// All that a client which only watches has been sent.
    to_watcher: Stream,
}

/// Returns the default types, and water.
fn catalog() -> Catalog {
    let mut types = Catalog::default().types().to_vec();
    types.push(TypeInfo {
        name: "water".into(),
        kind: Kind::Liquid,
        collidable: false,
        ..TypeInfo::default()
    });
    Catalog::new(types).unwrap()
}

/// A server with a builder and a watcher.
struct Session {
    rig: Rig,
    builder: PeerId,
    watcher: PeerId,
}

impl Session {
    /// Returns a server that has been edited before its clients connect.
    fn new() -> Self {
        let mut rig = Rig::new(generator(&Recipe::default(), &catalog()));
        rig.world.apply(&carve([0.5, -30.0, 0.5], 9.3)).unwrap();
        let [builder, watcher] = [(); 2].map(|()| rig.connect([0.0; 3]));
        Self { rig, builder, watcher }
    }

    /// Plays the session. The builder and the server edit only if they are told to.
    fn play(&mut self, builder_edits: bool, server_edits: bool) {
        let Self { rig, builder, .. } = self;
        let [brick, water] = ["brick", "water"].map(|name| rig.type_id(name));
        rig.run(PHASE_SECONDS);
        let requests = [
            sphere([-12.2, -30.0, 3.0], 4.4, AIR, 0.6),
            block([2, -30, 2], brick),
            Edit::SetCell {
                at: IVec3::new(3, -30, 2),
                cell: Cell::full(brick),
                orientation: Orientation::new(17).unwrap(),
            },
            Edit::Strike { at: IVec3::new(2, -30, 2), power: 0.1 },
        ];
        for edit in requests.into_iter().filter(|_| builder_edits) {
            rig.player(*builder).edit(edit).unwrap();
        }
        rig.run(PHASE_SECONDS);
        let edits = [
            sphere([10.0, 5.0, -8.0], 5.5, brick, 1.0),
            Edit::SetLiquid { at: IVec3::new(0, -36, 0), liquid: Liquid::source(water) },
            Edit::SetData { at: IVec3::new(3, -30, 2), data: Some(b"a chest".as_slice().into()) },
        ];
        for edit in edits.iter().filter(|_| server_edits) {
            rig.world.apply(edit).unwrap();
        }
        rig.run(4.0 * PHASE_SECONDS);
    }

    fn played() -> Self {
        let mut session = Self::new();
        session.rig.players.values_mut().for_each(|it| {
            it.up.recording = Some(Stream::new());
            it.down.recording = Some(Stream::new());
        });
        session.play(true, true);
        session.rig.assert_agree();
        session
    }
}

fn cells(world: &mut World<Triangles>) -> Vec<Chunk> {
    EDITED.iter().map(|at| world.map_mut().chunk(at).clone()).collect()
}

fn write(folder: &Path) {
    let Session { mut rig, builder, watcher } = Session::played();
    rig.world.open(Files::open(Some(&folder.join(SAVE)), None));
    rig.world.game_data_mut().set(USER_DATA.0, Some(USER_DATA.1)).unwrap();
    rig.world.flush().unwrap();
    let packets = Packets {
        from_builder: rig.player(builder).up.recording.take().unwrap(),
        to_watcher: rig.player(watcher).down.recording.take().unwrap(),
    };
    fs::write(folder.join(PACKETS), postcard::to_stdvec(&packets).unwrap()).unwrap();
}

/// Asserts that the save, and each stream of packets, give the cells that playing the session here gives.
fn read(folder: &Path) {
    let expected = cells(&mut Session::played().rig.world);
    assert!(expected != cells(&mut Session::new().rig.world));

    let disk = tempfile::tempdir().unwrap();
    fs::copy(folder.join(SAVE), disk.path().join(SAVE)).unwrap();
    let files = Files::open(Some(&disk.path().join(SAVE)), None);
    assert_eq!(files.error(), None);
    let header = files.header().unwrap();
    let saved =
        Generator::from_blueprint(header.blueprint, &header.types, header.bounds, Level::new());
    let mut world = World::without_view(saved.unwrap());
    world.open(files);
    assert!(cells(&mut world) == expected, "the save of {folder:?} differs");
    assert_eq!(world.game_data().get(USER_DATA.0).map(|it| &**it), Some(USER_DATA.1));

    let packets: Packets = postcard::from_bytes(&fs::read(folder.join(PACKETS)).unwrap()).unwrap();
    let mut session = Session::new();
    session.rig.player(session.builder).up = Wire::replaying(packets.from_builder);
    session.play(false, true);
    assert!(cells(&mut session.rig.world) == expected, "the requests of {folder:?} differ");

    let mut session = Session::new();
    session.rig.player(session.watcher).down = Wire::replaying(packets.to_watcher);
    session.play(false, false);
    let watcher = session.rig.player(session.watcher);
    assert_eq!(watcher.failure, None);
    assert!(cells(watcher.world()) == expected, "the updates of {folder:?} differ");
}

/// Reads the recording in each folder of a folder, and returns how many there are.
fn read_all(recordings: &Path) -> usize {
    fs::read_dir(recordings).unwrap().map(|entry| read(&entry.unwrap().path())).count()
}

fn named_folder() -> PathBuf {
    env::var_os("QUARRY_RECORDINGS").expect("QUARRY_RECORDINGS names a folder").into()
}

#[test]
fn a_new_recording_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path());
    read(folder.path());
}

#[test]
fn the_frozen_recordings_read_the_same() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/recordings");
    assert!(read_all(&fixtures) > 0);
}

#[test]
#[ignore = "`test platforms` runs it"]
fn write_into_the_named_folder() {
    write(&named_folder());
}

#[test]
#[ignore = "`test platforms` runs it"]
fn read_each_in_the_named_folder() {
    assert!(read_all(&named_folder()) > 1);
}

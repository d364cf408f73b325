//! A server and its clients, joined by wires that delay packets and lose some.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use glam::{DAffine3, DQuat, DVec3, IVec3};
use quarry_mesh::MeshView;
use quarry_net::{
    Client, ClientEvent, EditError, PeerId, Piece, PieceCells, Pose, Server, Settings, Summary,
};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{
    AIR, Brush, Catalog, Cell, CellBox, Change, Chunk, Edit, Orientation, Shape, Stroke, TypeId,
};
use quarry_world::{
    Debris, Event, Frame, HasPlaceholder, Interest, Session, SimulationStep, Staged, Transition,
    TypeList, World,
};

pub const FRAME: Duration = Duration::from_micros(16_667);
pub const SETTINGS: Settings = Settings {
    allows_edits: true,
    max_edit_size: 32,
    max_edits_per_second: 120,
    max_bytes_per_second: 500_000.0,
    shares_seed: true,
    view_distance: 64,
    far_distance: 2048,
    simulation_distance: 32.0,
};

/// How many triangles a mesh has.
pub struct Triangles(pub usize);

impl Staged for Triangles {
    fn stage(mesh: MeshView) -> Self {
        Self(mesh.surfaces().map(|it| it.triangles).sum())
    }
}

#[derive(Clone, PartialEq)]
pub struct NoAppearance;

impl HasPlaceholder for NoAppearance {
    fn placeholder() -> Self {
        Self
    }
}

/// One direction of a reliable connection. A packet that is lost is sent again, and holds up those behind it.
#[derive(Default)]
pub struct Wire {
    packets: VecDeque<(Duration, Vec<u8>)>,
    pub bytes: usize,
    /// The most bytes that have been on their way at once.
    pub most_in_flight: usize,
    pub is_cut: bool,
    /// Each packet that has been sent, with the time that it arrives, if they are being recorded.
    pub recording: Option<Vec<(Duration, Vec<u8>)>>,
}

impl Wire {
    /// Returns a wire that delivers a recording, and nothing else.
    pub fn replaying(recording: Vec<(Duration, Vec<u8>)>) -> Self {
        Self { packets: recording.into(), is_cut: true, ..Self::default() }
    }

    fn send(&mut self, packet: Vec<u8>, arrival: Duration) {
        assert!(packet.len() <= 16 << 10);
        self.bytes += packet.len();
        self.recording.iter_mut().for_each(|it| it.push((arrival, packet.clone())));
        self.packets.extend((!self.is_cut).then_some((arrival, packet)));
        self.most_in_flight =
            self.most_in_flight.max(self.packets.iter().map(|it| it.1.len()).sum());
    }

    fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.packets.pop_front_if(|it| it.0 <= now).map(|it| it.1)
    }
}

pub struct Player {
    pub client: Client,
    session: Session<Triangles, NoAppearance>,
    types: TypeList<NoAppearance>,
    pub position: DVec3,
    pub view: f64,
    pub far: f64,
    /// Whether it meshes what it sees.
    pub has_view: bool,
    pub up: Wire,
    pub down: Wire,
    pub joins: usize,
    pub failure: Option<String>,
    pub refused: Vec<Summary>,
    /// How many times the server has changed its cells.
    pub corrections: usize,
    /// The server's pieces, each with its pose and its number of cells.
    pub pieces: BTreeMap<u32, (Pose, u64)>,
    /// Each chunk as it was when it got a mesh or a collider.
    pub used: Vec<(IVec3, Chunk)>,
}

pub struct Rig {
    pub server: Server,
    pub world: World<Triangles>,
    pub players: BTreeMap<PeerId, Player>,
    pub pieces: Vec<Piece>,
    /// How long a packet takes one way, and the share of packets that are lost.
    pub delay: Duration,
    pub loss: f64,
    /// The share of packets that have a byte changed. Those of joining are spared.
    pub damage: f64,
    /// By client and type, the cells that its edits have really removed.
    pub yields: BTreeMap<(PeerId, TypeId), u64>,
    pub filter: fn(PeerId, &Summary) -> bool,
    pub random: fastrand::Rng,
    pub now: Duration,
    last_id: PeerId,
}

pub fn generator(recipe: &Recipe, catalog: &Catalog) -> Generator {
    Generator::new(recipe, catalog, 11, CellBox::world(-64, 64), Level::new()).unwrap()
}

pub fn sphere(center: impl Into<DVec3>, radius: f64, type_id: TypeId, strength: f64) -> Edit {
    let shape = Shape::sphere(DAffine3::IDENTITY, center.into(), radius);
    Edit::Brush(Brush::new(shape, Stroke::Fill(type_id), strength))
}

pub fn carve(center: impl Into<DVec3>, radius: f64) -> Edit {
    sphere(center, radius, AIR, 1.0)
}

pub fn block(at: impl Into<IVec3>, type_id: TypeId) -> Edit {
    Edit::SetCell { at: at.into(), cell: Cell::full(type_id), orientation: Orientation::UPRIGHT }
}

impl Player {
    pub fn world(&mut self) -> &mut World<Triangles> {
        self.session.world_mut().unwrap()
    }

    pub fn edit(&mut self, edit: Edit) -> Result<Change, EditError> {
        self.client.edit(edit, self.session.world_mut().unwrap())
    }

    pub fn cell(&mut self, at: impl Into<IVec3>) -> Cell {
        self.world().map_mut().cell(at.into())
    }

    pub fn type_id(&mut self, name: &str) -> TypeId {
        self.world().map().generator().catalog().find(name).unwrap()
    }

    fn frame(&mut self, now: Duration) {
        while let Some(packet) = self.down.receive(now) {
            self.client.receive(&packet);
        }
        let world = self.session.world_mut().unwrap();
        let radius = self.view.min(self.client.max_view());
        world.set_interests(&[Interest::Anchor { center: self.position, radius }]);
        match world.view_mut() {
            Some(view) if self.has_view => {
                view.set_distances(0.0, self.far.min(self.client.max_far()))
            }
            Some(_) => world.drop_view(),
            None => {}
        }
        for event in self.client.update(world, now, &|| true) {
            self.act_on(event);
        }
        let mut used = Vec::new();
        run_frame(self.world(), now, &mut |event| match event {
            Event::Meshes(octant, _) => used.push(octant.at),
            Event::Collider(chunk, ..) => used.push(chunk),
            _ => {}
        });
        for at in used {
            let cells = self.world().map_mut().chunk(at).clone();
            self.used.push((at, cells));
        }
    }

    fn act_on(&mut self, event: ClientEvent) {
        match event {
            ClientEvent::Defined(header, style) => {
                self.session
                    .follow_server(Some(&header), &self.types, Transition::Restart)
                    .unwrap();
                self.world().set_style(style);
                self.pieces.clear();
                self.client.begin(self.session.world_mut().unwrap());
            }
            ClientEvent::Joined => self.joins += 1,
            ClientEvent::Failed(reason) => self.failure = Some(reason),
            ClientEvent::Changed(_) => self.corrections += 1,
            ClientEvent::Refused(summary) => self.refused.push(summary),
            ClientEvent::Piece(id, pose, chunks) => {
                let (debris, counts) = Debris::<Triangles>::from_chunks(chunks, self.world().map());
                assert!(debris.meshes.iter().any(|(_, it)| it.0 > 0));
                self.pieces.insert(id, (pose, counts.values().sum()));
            }
            ClientEvent::Moved(id, Some(pose)) => self.pieces.get_mut(&id).unwrap().0 = pose,
            ClientEvent::Moved(id, None) => _ = self.pieces.remove(&id).unwrap(),
        }
    }
}

fn run_frame(
    world: &mut World<Triangles>,
    now: Duration,
    on_event: &mut dyn FnMut(Event<Triangles>),
) {
    world.update(Frame { clock: &|| now, budget: Duration::from_millis(2), on_event });
    while world.run_next_job() {}
}

impl Rig {
    pub fn new(generator: Generator) -> Self {
        Self {
            server: Server::new(SETTINGS),
            world: World::without_view(generator),
            players: BTreeMap::new(),
            pieces: Vec::new(),
            delay: Duration::from_millis(75),
            loss: 0.0,
            damage: 0.0,
            yields: BTreeMap::new(),
            filter: |_, _| true,
            random: fastrand::Rng::with_seed(1),
            now: Duration::ZERO,
            last_id: 1,
        }
    }

    /// Returns a server of stone below y = 0.
    pub fn flat() -> Self {
        Self::new(generator(&Recipe::flat(0), &Catalog::default()))
    }

    pub fn type_id(&self, name: &str) -> TypeId {
        self.world.map().generator().catalog().find(name).unwrap()
    }

    /// Connects a client with the server's catalog.
    pub fn connect(&mut self, position: impl Into<DVec3>) -> PeerId {
        self.connect_with(position, self.world.map().generator().catalog().clone())
    }

    pub fn connect_with(&mut self, position: impl Into<DVec3>, catalog: Catalog) -> PeerId {
        let types =
            TypeList { appearances: Rc::from(vec![NoAppearance; catalog.types().len()]), catalog };
        let mut session = Session::default();
        session.follow_server(None, &types, Transition::Restart).unwrap();
        self.last_id += 1;
        let (up, down, joins, failure, refused, corrections, pieces, used, far, has_view) =
            Default::default();
        let player = Player {
            client: Client::new(7),
            session,
            types,
            position: position.into(),
            view: 40.0,
            far,
            has_view,
            up,
            down,
            joins,
            failure,
            refused,
            corrections,
            pieces,
            used,
        };
        self.players.insert(self.last_id, player);
        self.last_id
    }

    /// Connects a client, and waits until it has joined and all is quiet.
    pub fn join(&mut self, position: impl Into<DVec3>) -> PeerId {
        let id = self.connect(position);
        self.until(|rig| rig.players[&id].client.is_joined());
        self.settle();
        id
    }

    /// Gives a client a new connection, under another id. It keeps its world meanwhile.
    pub fn reconnect(&mut self, id: PeerId) -> PeerId {
        let (up, down) = Default::default();
        let player =
            Player { client: Client::new(7), up, down, ..self.players.remove(&id).unwrap() };
        self.last_id += 1;
        self.players.insert(self.last_id, player);
        self.last_id
    }

    pub fn player(&mut self, id: PeerId) -> &mut Player {
        self.players.get_mut(&id).unwrap()
    }

    fn arrival(&mut self) -> Duration {
        let losses = (0..).take_while(|_| self.random.f64() < self.loss).count() as u32;
        self.now + self.delay * (1 + 2 * losses)
    }

    /// Changes a byte of a packet now and then. Compressed messages are damaged within.
    fn damaged(&mut self, id: PeerId, packet: Vec<u8>) -> Vec<u8> {
        if self.random.f64() >= self.damage
            || !self.players.get(&id).is_some_and(|it| it.client.is_joined())
        {
            return packet;
        }
        let start = packet.iter().skip(1).take_while(|&&it| it >= 128).count() + 2;
        let is_compressed = packet[0] == 6;
        let mut bytes =
            if is_compressed { zstd::decode_all(&packet[start..]).unwrap() } else { packet };
        let at = self.random.usize(..bytes.len());
        bytes[at] = [self.random.u8(..), bytes[at] ^ 1][self.random.usize(..2)];
        if is_compressed { crate::hostile::messages(&bytes) } else { bytes }
    }

    pub fn frame(&mut self) {
        self.now += FRAME;
        self.serve();
        for id in Vec::from_iter(self.players.keys().copied()) {
            let now = self.now;
            self.player(id).frame(now);
            for packet in self.player(id).client.take_packets() {
                let (arrival, packet) = (self.arrival(), self.damaged(id, packet));
                self.player(id).up.send(packet, arrival);
            }
        }
    }

    fn serve(&mut self) {
        for (&id, player) in &mut self.players {
            while let Some(packet) = player.up.receive(self.now) {
                self.server.receive(id, &packet, self.now);
            }
        }
        while let Some(request) = self.server.next_request(self.world.map()) {
            match (self.filter)(request.peer, &request.summary)
                .then(|| self.world.apply(&request.edit))
            {
                Some(Ok(change)) => change.removed.iter().for_each(|(&id, count)| {
                    *self.yields.entry((request.peer, id)).or_default() += count
                }),
                _ => self.server.refuse(&request),
            }
        }
        // A test may send packets as peers with higher ids.
        self.server.retain_peers(|id| id > self.last_id || self.players.contains_key(&id));
        self.server.update(&mut self.world, &self.pieces, self.now);
        for (id, packet) in self.server.take_packets() {
            let (arrival, packet) = (self.arrival(), self.damaged(id, packet));
            self.players.entry(id).and_modify(|it| it.down.send(packet, arrival));
        }
        let distance = self.server.settings.simulation_distance;
        self.world.simulate(SimulationStep {
            seconds: FRAME.as_secs_f64(),
            distance,
            tick_interval: 0.0,
        });
        run_frame(&mut self.world, self.now, &mut |event| match event {
            Event::Detached(_, Some(debris)) => self.pieces.push(Piece {
                id: self.pieces.last().map_or(0, |it| it.id + 1),
                pose: Pose::new(debris.bounds.min.as_dvec3(), DQuat::IDENTITY),
                cells: PieceCells::new(debris.chunks).unwrap(),
            }),
            Event::Failed(message) => panic!("{message}"),
            _ => {}
        });
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds * 60.0) as u32).for_each(|_| self.frame());
    }

    /// Runs frames until something holds, and returns how long that took.
    pub fn until(&mut self, holds: impl Fn(&mut Self) -> bool) -> Duration {
        let start = self.now;
        while !holds(self) {
            assert!(self.now - start < Duration::from_secs(120), "it never held");
            self.frame();
        }
        self.now - start
    }

    /// Runs until the server's world has settled, and for a second it has sent nothing.
    pub fn settle(&mut self) {
        let sent = |rig: &Self| rig.players.values().map(|it| it.down.bytes).sum::<usize>();
        for _ in 0..120 {
            let before = sent(self);
            self.run(1.2);
            let is_quiet = self
                .players
                .values()
                .all(|it| it.down.packets.is_empty() && it.client.pending_edits() == 0);
            if before == sent(self) && is_quiet && self.world.is_settled() {
                return;
            }
        }
        panic!("it never settled");
    }

    /// Returns those of some chunks that a client has otherwise than the server, with types matched by name.
    pub fn differences(
        &mut self,
        id: PeerId,
        chunks: impl IntoIterator<Item = IVec3>,
    ) -> Vec<IVec3> {
        let map = self.players.get_mut(&id).unwrap().world().map_mut();
        let ids = quarry_storage::ids_by_name(
            self.world.map().generator().catalog(),
            map.generator().catalog(),
        );
        let differs = |at: &IVec3| {
            self.world.map_mut().chunk(*at).retyped(|id| ids[usize::from(id)]) != *map.chunk(*at)
        };
        chunks.into_iter().filter(differs).collect()
    }

    /// Asserts that every client has the server's cells wherever either has edited, and around the origin.
    pub fn assert_agree(&mut self) {
        for id in Vec::from_iter(self.players.keys().copied()) {
            let edited =
                [self.world.map().edited_chunks(), self.player(id).world().map().edited_chunks()];
            let near = CellBox::new(IVec3::NEG_ONE, IVec3::ONE).iter();
            let chunks = BTreeSet::from_iter(
                edited.into_iter().flatten().flatten().chain(near).map(|it| it.to_array()),
            );
            assert_eq!(self.player(id).failure, None);
            assert_eq!(
                self.differences(id, chunks.into_iter().map(IVec3::from)),
                [],
                "client {id}"
            );
        }
    }
}

//! Writes `.vox` files, for tests, benchmarks and the demo's models.
use std::iter::once;

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

pub fn ints(numbers: impl IntoIterator<Item = i32>) -> Vec<u8> {
    numbers.into_iter().flat_map(i32::to_le_bytes).collect()
}

pub fn dictionary(pairs: Pairs) -> Vec<u8> {
    let texts = pairs.iter().flat_map(|&(key, value)| [key, value]);
    let texts = texts.map(|text| [ints([text.len() as i32]), text.into()].concat());
    once(ints([pairs.len() as i32])).chain(texts).flatten().collect()
}

/// A `.vox` file being written: the children of its `MAIN` chunk.
#[derive(Clone, Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn chunk(&mut self, id: &str, parts: &[Vec<u8>]) -> &mut Self {
        let content = parts.concat();
        self.0.extend([id.into(), ints([content.len() as i32, 0]), content].concat());
        self
    }

    /// Adds a model. Each cell is its x, y, z and index.
    pub fn model(&mut self, size: [i32; 3], cells: &[[u8; 4]]) -> &mut Self {
        self.chunk("SIZE", &[ints(size)])
            .chunk("XYZI", &[ints([cells.len() as i32]), cells.concat()])
    }

    /// Adds the palette's colours, from index 1 on.
    pub fn colors(&mut self, colors: &[[u8; 3]]) -> &mut Self {
        let all = colors.iter().chain([[0; 3]].iter().cycle()).take(256);
        self.chunk("RGBA", &[all.flat_map(|&[r, g, b]| [r, g, b, 255]).collect()])
    }

    pub fn material(&mut self, index: i32, pairs: Pairs) -> &mut Self {
        self.chunk("MATL", &[ints([index]), dictionary(pairs)])
    }

    pub fn transform(
        &mut self,
        [id, child, layer]: [i32; 3],
        own: Pairs,
        keys: &[Pairs],
    ) -> &mut Self {
        let links = ints([child, -1, layer, keys.len() as i32]);
        let keys = keys.iter();
        self.chunk(
            "nTRN",
            &[ints([id]), dictionary(own), links, keys.flat_map(|it| dictionary(it)).collect()],
        )
    }

    pub fn group(&mut self, id: i32, children: &[i32]) -> &mut Self {
        self.chunk("nGRP", &[ints([id, 0, children.len() as i32]), ints(children.iter().copied())])
    }

    /// Adds a shape node. Each key is a model, and the frame that it starts at.
    pub fn shape(&mut self, id: i32, keys: &[(i32, i32)]) -> &mut Self {
        let key = |&(model, frame): &(i32, i32)| {
            [ints([model]), dictionary(&[("_f", &frame.to_string())])].concat()
        };
        self.chunk("nSHP", &[ints([id, 0, keys.len() as i32]), keys.iter().flat_map(key).collect()])
    }

    /// Adds a whole graph of instances in one group. Each is a model, its rotation's byte and its
    /// translation.
    pub fn scene(&mut self, instances: &[(i32, u8, [i32; 3])]) -> &mut Self {
        let ids: Vec<_> = (1..=instances.len() as i32).map(|at| 2 * at).collect();
        self.transform([0, 1, -1], &[], &[&[]]).group(1, &ids);
        for (id, (model, rotation, [x, y, z])) in ids.into_iter().zip(instances) {
            let rotation = rotation.to_string();
            let shift = format!("{x} {y} {z}");
            let key = [("_r", &*rotation), ("_t", &*shift)];
            self.transform([id, id + 1, -1], &[], &[&key]).shape(id + 1, &[(*model, 0)]);
        }
        self
    }

    pub fn finish(&self, version: i32) -> Vec<u8> {
        [
            b"VOX ".into(),
            ints([version]),
            b"MAIN".into(),
            ints([0, self.0.len() as i32]),
            self.0.clone(),
        ]
        .concat()
    }
}

//! Decoding the files that terrain tools export height maps as.

use std::io::Cursor;

use exr::prelude::{MetaData, ReadChannels, ReadLayers};
use png::{BitDepth, Transformations};

use crate::{Raster, Samples};

/// How far apart the channels of a grey pixel may be, out of 1. Exporters dither each one alone.
const GREY_TOLERANCE: f32 = 2.5 / 255.0;

/// Why a file is no height map. Each message completes a sentence that starts with the file's name.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum HeightFileError {
    /// The file's extension is of no format that is read.
    #[error(
        "is not a .png, .exr, .raw, .r8, .r16 or .r32 file. Export the height map as one of those"
    )]
    UnknownFormat,
    /// The decoder refuses the file.
    #[error("cannot be read as {0}: {1}")]
    Damaged(&'static str, String),
    /// The image is too large.
    #[error("is {0} x {1} pixels, and the limit is {limit} a side", limit = Raster::MAX_SIDE)]
    TooLarge(usize, usize),
    /// The image's channels differ, so it is unclear which has the heights.
    #[error("is in colour, so its heights are ambiguous. Export it in greyscale")]
    Colored,
    /// The image is of one grey, and its alpha varies.
    #[error("varies only in its alpha. Export the heights in greyscale")]
    OnlyAlpha,
    /// An EXR image has several channels, and none with a name for grey or red.
    #[error("has the channels {0}, so its heights are ambiguous. Export only one, or R, G and B")]
    UnclearChannels(String),
    /// A file with no header is not a square of samples.
    #[error(
        "has {0} bytes, which is no square of {1}. A raw file must be square, with no header. Export a 16-bit PNG"
    )]
    NotSquare(usize, &'static str),
    /// A file with no header fits two depths.
    #[error("may be {0} pixels a side at 8 bits, or {half} at 32. Rename it to .r8 or .r32 to say which", half = .0 / 2)]
    AmbiguousDepth(usize),
    /// A value makes no sense as a height.
    #[error("{0}")]
    BadValue(String),
}

type Decoded = Result<Raster, HeightFileError>;

/// Decodes a height map, by its file's extension. Whole numbers become fractions of their largest value,
/// and floats are kept as they are.
pub fn decode_height_file(extension: &str, bytes: &[u8]) -> Decoded {
    let side = bytes.len().isqrt();
    let is_square_of_bytes = side * side == bytes.len() && side > 0;
    let map = match &*extension.to_ascii_lowercase() {
        "png" => decode_png(bytes)?,
        "exr" => decode_exr(bytes)?,
        "raw" if is_square_of_bytes && side.is_multiple_of(2) => {
            return Err(HeightFileError::AmbiguousDepth(side));
        }
        "raw" if is_square_of_bytes => raw_bytes(bytes)?,
        "r8" => raw_bytes(bytes)?,
        "raw" | "r16" => raw_words(bytes)?,
        "r32" => {
            let side = square_side(bytes, 4, "32-bit samples")?;
            Raster::new(
                side,
                Samples::Floats(
                    bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect(),
                ),
            )
        }
        _ => return Err(HeightFileError::UnknownFormat),
    };
    map.check().map(|()| map).map_err(HeightFileError::BadValue)
}

fn check_size(width: usize, height: usize) -> Result<(), HeightFileError> {
    if width.max(height) > Raster::MAX_SIDE {
        Err(HeightFileError::TooLarge(width, height))
    } else {
        Ok(())
    }
}

/// Returns whether a pixel is grey, or has only red, as a single channel does once it is saved as RGB.
fn is_one_channel([red, green, blue]: [f32; 3]) -> bool {
    let tolerance = GREY_TOLERANCE * red.abs().max(1.0);
    let is_colored = (red - green).abs() > tolerance || (red - blue).abs() > tolerance;
    !is_colored || green == 0.0 && blue == 0.0
}

fn decode_png(bytes: &[u8]) -> Decoded {
    let damaged = |error: png::DecodingError| HeightFileError::Damaged("a PNG", error.to_string());
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    check_size(width as usize, height as usize)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;

    let depth = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let channels = frame.color_type.samples();
    // Repeating an 8-bit sample scales it to 16.
    let sample = |pixel: &[u8], channel: usize| {
        u16::from_be_bytes([pixel[channel * depth], pixel[(channel + 1) * depth - 1]])
    };
    let pixels = || pixels[..frame.buffer_size()].chunks_exact(channels * depth);
    let color =
        |pixel| [0, 1, 2].map(|channel| f32::from(sample(pixel, channel)) / f32::from(u16::MAX));
    if channels >= 3 && !pixels().map(color).all(is_one_channel) {
        return Err(HeightFileError::Colored);
    }
    let varies = |channel| {
        pixels().zip(pixels().skip(1)).any(|(a, b)| sample(a, channel) != sample(b, channel))
    };
    if channels.is_multiple_of(2) && !varies(0) && varies(channels - 1) {
        return Err(HeightFileError::OnlyAlpha);
    }
    Ok(Raster::new(
        frame.width as usize,
        Samples::Words(pixels().map(|pixel| sample(pixel, 0)).collect()),
    ))
}

fn decode_exr(bytes: &[u8]) -> Decoded {
    let damaged = |error: exr::error::Error| HeightFileError::Damaged("an EXR", error.to_string());
    // The decoder allocates by the header, so that is checked first.
    for header in MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
        let (tile_width, tile_height) = header.max_block_pixel_size().into();
        check_size(tile_width, tile_height)?;
        if header.channels.list.len() > 4 {
            return Err(unclear_channels(header.channels.list.iter().map(|it| &it.name)));
        }
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let image = reader
        .first_valid_layer()
        .all_attributes()
        .non_parallel()
        .from_buffered(Cursor::new(bytes));
    let layer = image.map_err(damaged)?.layer_data;
    let channels = &layer.channel_data.list;
    // A channel's name may start with its layer's.
    let named = |name: &str| {
        channels.iter().find(|it| it.name.to_string().rsplit('.').next() == Some(name))
    };
    let only = channels.first().filter(|_| channels.len() == 1);
    let heights = only.or_else(|| named("R")).or_else(|| named("Y"));
    let heights = heights.ok_or_else(|| unclear_channels(channels.iter().map(|it| &it.name)))?;
    let heights = Vec::from_iter(heights.sample_data.values_as_f32());
    if let (Some(green), Some(blue)) = (named("G"), named("B")) {
        let others = green.sample_data.values_as_f32().zip(blue.sample_data.values_as_f32());
        if !heights
            .iter()
            .zip(others)
            .all(|(&red, (green, blue))| is_one_channel([red, green, blue]))
        {
            return Err(HeightFileError::Colored);
        }
    }
    Ok(Raster::new(layer.size.width(), Samples::Floats(heights)))
}

fn unclear_channels<'a>(names: impl Iterator<Item = &'a exr::prelude::Text>) -> HeightFileError {
    HeightFileError::UnclearChannels(
        Vec::from_iter(names.take(8).map(|it| it.to_string())).join(", "),
    )
}

fn square_side(
    bytes: &[u8],
    depth: usize,
    samples: &'static str,
) -> Result<usize, HeightFileError> {
    let side = (bytes.len() / depth).isqrt();
    if side == 0 || side * side * depth != bytes.len() {
        return Err(HeightFileError::NotSquare(bytes.len(), samples));
    }
    check_size(side, side).map(|()| side)
}

fn raw_bytes(bytes: &[u8]) -> Decoded {
    Ok(Raster::new(square_side(bytes, 1, "8-bit samples")?, Samples::Bytes(bytes.to_vec())))
}

/// Decodes 16-bit samples. Terrain tools offer both byte orders and the file does not say which it has,
/// but land is smooth, and in the wrong order it is noise.
fn raw_words(bytes: &[u8]) -> Decoded {
    let side = square_side(bytes, 2, "16-bit samples")?;
    let pairs = bytes.as_chunks::<2>().0;
    let roughness = |read: fn([u8; 2]) -> u16| -> u64 {
        pairs.array_windows().map(|&[a, b]| u64::from(read(a).abs_diff(read(b)))).sum()
    };
    // Heights in steps of 256 would look smoother still if they were read as steps of 1.
    let uses_first_byte = pairs.iter().any(|pair| pair[0] != pairs[0][0]);
    let is_big_endian =
        uses_first_byte && 2 * roughness(u16::from_be_bytes) < roughness(u16::from_le_bytes);
    let read = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    Ok(Raster::new(side, Samples::Words(pairs.iter().map(|&pair| read(pair)).collect())))
}

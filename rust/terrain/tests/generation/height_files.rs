//! Height map files, as the usual encoders write them.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage, f16};
use png::{BitDepth, ColorType};
use quarry_terrain::{HeightFileError, decode_height_file};

fn png(color: ColorType, depth: BitDepth, width: u32, row: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(vec![255, 255, 255, 51, 51, 51]);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

/// Encodes one row of an EXR image, from each channel's name and samples.
fn exr(channels: &[(&str, FlatSamples)]) -> Vec<u8> {
    let width = channels[0].1.len();
    let channels = channels.iter().map(|(name, samples)| AnyChannel::new(*name, samples.clone()));
    let mut bytes = Cursor::new(Vec::new());
    let image = Image::from_channels((width, 1), AnyChannels::sort(channels.collect()));
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn values(extension: &str, bytes: &[u8]) -> Result<Vec<f32>, HeightFileError> {
    decode_height_file(extension, bytes).map(|map| map.values().collect())
}

#[test]
fn every_kind_of_grey_png_keeps_its_precision() {
    use BitDepth::*;
    use ColorType::*;
    let fine = 257.0 / 65_535.0;
    let finer = 258.0 / 65_535.0;
    for (color, depth, row, expected) in [
        (Grayscale, Sixteen, &[1, 1, 1, 2][..], [fine, finer]),
        (Rgb, Sixteen, &[1, 1, 1, 1, 1, 1, 1, 2, 1, 2, 1, 2], [fine, finer]),
        (GrayscaleAlpha, Sixteen, &[1, 1, 0, 0, 1, 2, 9, 9], [fine, finer]),
        (Grayscale, Eight, &[51, 255], [0.2, 1.0]),
        (Grayscale, Four, &[0x3f], [0.2, 1.0]),
        (Indexed, Eight, &[1, 0], [0.2, 1.0]),
        (Rgba, Eight, &[51, 52, 50, 255, 255, 255, 255, 255], [0.2, 1.0]),
        (Rgb, Eight, &[51, 0, 0, 255, 0, 0], [0.2, 1.0]),
    ] {
        assert_eq!(values("PNG", &png(color, depth, 2, row)), Ok(expected.into()), "{color:?}");
    }
}

#[test]
fn an_exr_keeps_any_range_whatever_its_channel_is_called() {
    let metres = vec![-412.5, 2048.0];
    let floats = FlatSamples::F32(metres.clone());
    let halves = FlatSamples::F16(metres.iter().map(|&it| f16::from_f32(it)).collect());
    let opaque = FlatSamples::F32(vec![1.0; 2]);
    for channels in [
        vec![("Z", floats.clone())],
        vec![("Y", halves), ("A", opaque)],
        ["terrain.R", "terrain.G", "terrain.B"].map(|name| (name, floats.clone())).into(),
    ] {
        assert_eq!(values("exr", &exr(&channels)), Ok(metres.clone()));
    }
}

#[test]
fn a_raw_file_is_read_in_either_byte_order() {
    let words = Vec::from_iter((0..81).map(|at| 9000 + 37 * (at % 9) + 101 * (at / 9)));
    let expected = Vec::from_iter(words.iter().map(|&it| f32::from(it) / 65_535.0));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes = Vec::from_iter(words.iter().copied().flat_map(order));
        assert_eq!(values("raw", &bytes), Ok(expected.clone()));
    }
    assert_eq!(values("raw", &[51; 9]), Ok(vec![0.2; 9]));
    assert_eq!(values("r32", &(-7.5f32).to_le_bytes()), Ok(vec![-7.5]));
}

#[test]
fn an_ambiguous_file_is_refused_with_its_cause() {
    let floats = |a, b| FlatSamples::F32(vec![a, b]);
    let rgb = |row| png(ColorType::Rgb, BitDepth::Eight, 1, row);
    for (extension, bytes, cause) in [
        ("png", rgb(&[90, 200, 10]), "is in colour"),
        ("png", png(ColorType::GrayscaleAlpha, BitDepth::Eight, 2, &[0, 1, 0, 9]), "its alpha"),
        ("png", png(ColorType::Grayscale, BitDepth::Eight, 9000, &[0; 9000]), "is 9000 x 1"),
        ("exr", rgb(&[0; 3]), "cannot be read as an EXR"),
        ("exr", exr(&[("U", floats(0.0, 1.0)), ("V", floats(0.0, 1.0))]), "channels U, V"),
        ("exr", exr(&[("Y", floats(0.0, f32::NAN))]), "NaN"),
        ("raw", vec![0; 16], "4 pixels a side at 8 bits, or 2 at 32"),
        ("r16", vec![0; 12], "no square of 16-bit samples"),
        ("tiff", vec![0; 8], "is not a .png"),
    ] {
        let message = values(extension, &bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_damaged_file_gives_an_error_or_finite_heights() {
    let mut rng = fastrand::Rng::with_seed(22);
    let samples = FlatSamples::F32((0..64).map(|it| it as f32).collect());
    let files = [
        ("png", png(ColorType::Grayscale, BitDepth::Sixteen, 32, &[7; 64])),
        ("exr", exr(&[("Y", samples)])),
    ];
    for (extension, whole) in files {
        for _ in 0..2000 {
            let mut bytes =
                whole[..rng.usize(whole.len() / 2..2 * whole.len()).min(whole.len())].to_vec();
            let index = rng.usize(..bytes.len());
            bytes[index] = rng.u8(..);
            assert!(values(extension, &bytes).into_iter().flatten().all(f32::is_finite));
        }
    }
}

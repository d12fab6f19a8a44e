"""Writes tests/data/images/variants: one picture, as other libraries store it in the ordinary variants of each format.

Needs numpy, pillow, tifffile, imagecodecs and OpenEXR. test_variants.c says what each file must give.
"""

import struct
from pathlib import Path

import imagecodecs
import numpy as np
import OpenEXR
import tifffile
from PIL import Image, PngImagePlugin

FOLDER = Path(__file__).parent.parent / "data/images/variants"
QUARTERS = np.array(
    [[[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]], [[0.1, 0.1, 0.8], [0.5, 0.5, 0.5]]]
)
RGB = QUARTERS.repeat(8, axis=0).repeat(16, axis=1)
GREY = RGB[..., 0]
HALF = np.full_like(GREY, 0.5)
RGBA, PREMULTIPLIED = np.dstack([RGB, HALF]), np.dstack([RGB / 2, HALF])
ADOBE_RGB, SRGB = imagecodecs.cms_profile("adobergb"), imagecodecs.cms_profile("srgb")


def codes(values, bits=8):
    return np.round(values * (2**bits - 1)).astype(
        np.uint8 if bits <= 8 else np.uint16 if bits <= 16 else np.uint32
    )


def tiff(name, pixels, photometric="rgb", compression="zlib", **options):
    tifffile.imwrite(
        FOLDER / name,
        pixels,
        photometric=photometric,
        compression=compression,
        metadata=None,
        **options,
    )


def write_tiffs():
    tiff("lzw.tif", codes(RGB), compression="lzw", predictor=True)
    tiff(
        "packbits_big_endian16.tif",
        codes(RGB, 16),
        compression="packbits",
        byteorder=">",
    )
    tiff(
        "tiled_planar16.tif",
        codes(RGB, 16).transpose(2, 0, 1),
        planarconfig="separate",
        tile=(32, 16),
        bigtiff=True,
    )
    tiff(
        "strips12.tif",
        codes(GREY, 12),
        "minisblack",
        None,
        bitspersample=12,
        rowsperstrip=5,
    )
    tiff("whole32.tif", codes(RGB, 32))
    for kind in "f2", "f4", "f8":
        tiff(f"float_{kind}.tif", RGB.astype(kind), predictor=kind == "f4")
    tiff("white_is_zero.tif", codes(1 - GREY), "miniswhite")
    tiff(
        "grey_alpha.tif",
        codes(np.dstack([GREY, HALF])),
        "minisblack",
        extrasamples=["unassalpha"],
    )
    tiff("straight.tif", codes(RGBA), extrasamples=["unassalpha"])
    tiff("associated16.tif", codes(PREMULTIPLIED, 16), extrasamples=["assocalpha"])
    tiff("cmyk.tif", codes(np.dstack([1 - RGB, 0 * GREY])), "separated")
    tiff("jpeg.tif", codes(RGB), compression="jpeg", compressionargs={"level": 100})
    tiff("pages.tif", np.stack([codes(RGB), codes(1 - RGB)]))
    tiff("adobe.tif", codes(RGB), iccprofile=ADOBE_RGB)
    turned = RGB.transpose(1, 0, 2)
    stored = [
        RGB[:, ::-1],
        RGB[::-1, ::-1],
        RGB[::-1],
        turned,
        turned[::-1],
        turned[::-1, ::-1],
        turned[:, ::-1],
    ]
    for orientation, pixels in enumerate(stored, 2):
        tiff(
            f"orientation{orientation}.tif",
            codes(pixels),
            extratags=[(274, "H", 1, orientation)],
        )


def write_with_pillow():
    picture = Image.fromarray(codes(RGB))
    picture.quantize(4).save(FOLDER / "palette.tif")
    picture.convert("YCbCr").save(FOLDER / "ycbcr.tif", compression="tiff_lzw")
    picture.convert("CMYK").save(FOLDER / "cmyk.jpg", quality=100)
    picture.save(
        FOLDER / "progressive.jpg",
        quality=100,
        progressive=True,
        subsampling=0,
        icc_profile=SRGB,
    )
    exif = Image.Exif()
    exif[274] = 6
    for suffix in "png", "jpg", "webp":
        options = {"quality": 100, "subsampling": 0, "lossless": True}
        picture.save(FOLDER / f"exif.{suffix}", exif=exif, **options)
        picture.save(FOLDER / f"adobe.{suffix}", icc_profile=ADOBE_RGB, **options)
    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", (100000).to_bytes(4, "big"))
    picture.save(FOLDER / "gamma1.png", pnginfo=linear)


def write_deep_codes():
    for name, pixels in (
        ("rgb16.png", RGB),
        ("grey_alpha16.png", np.dstack([GREY, HALF])),
    ):
        (FOLDER / name).write_bytes(imagecodecs.png_encode(codes(pixels, 16)))
    (FOLDER / "lossless12.jpg").write_bytes(
        imagecodecs.jpeg8_encode(codes(RGB, 12), lossless=True, bitspersample=12)
    )


def write_by_specification():
    """Variants that none of the libraries writes."""
    height, width = GREY.shape
    tga = (
        struct.pack("<2xB9xHHBB", 2, width, height, 32, 0x28)
        + codes(PREMULTIPLIED[..., [2, 1, 0, 3]]).tobytes()
    )
    area = struct.pack("<H492xB", 495, 4)
    (FOLDER / "premultiplied.tga").write_bytes(
        tga + area + struct.pack("<I4x", len(tga)) + b"TRUEVISION-XFILE.\0"
    )

    def dds(name, dxgi_format, layers, pixels):
        header = struct.pack(
            "<4sI4xII56xII4s40xII4xI4x",
            b"DDS ",
            124,
            height,
            width,
            32,
            4,
            b"DX10",
            dxgi_format,
            3,
            layers,
        )
        (FOLDER / name).write_bytes(header + pixels.tobytes() * layers)

    dds("rgba16.dds", 11, 1, codes(RGBA, 16))
    dds("array_r16.dds", 56, 2, codes(GREY, 16))
    key, pixels = b"KTXorientation\0ru\0", codes(RGB, 16).tobytes()
    header = struct.pack(
        "<12sIIII8xII12xII16x",
        b"\xabKTX 20\xbb\r\n\x1a\n",
        84,
        2,
        width,
        height,
        1,
        1,
        104,
        24,
    )
    level = struct.pack("<QQQ", 128, len(pixels), len(pixels))
    (FOLDER / "up16.ktx2").write_bytes(
        header + level + struct.pack("<I20s", len(key), key) + pixels
    )


def write_exrs():
    def planes(names, pixels):
        return {
            name: np.ascontiguousarray(pixels[..., i], "f4")
            for i, name in enumerate(names)
        }

    def exr(name, channels, **header):
        OpenEXR.File(header, channels).write(str(FOLDER / name))

    exr("lower_case.exr", planes("rgb", RGB))
    exr("premultiplied.exr", planes("RGBA", PREMULTIPLIED))
    exr("lone_channel.exr", planes(["height"], RGB))
    exr(
        "layers.exr",
        planes(["View.Combined." + c for c in "RGB"], RGB)
        | planes(["Albedo." + c for c in "RGB"], 1 - RGB),
    )
    overscan = np.pad(RGB, ((2, 1), (3, 4), (0, 0)))
    exr(
        "overscan.exr",
        planes("RGB", overscan),
        dataWindow=((-3, -2), (35, 16)),
        displayWindow=((0, 0), (31, 15)),
    )
    # The matrices of IEC 61966-2-1 and ITU-R BT.2087.
    to_xyz = np.array(
        [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
    )
    to_rec2020 = np.array(
        [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    )
    exr(
        "xyz.exr",
        planes("RGB", RGB @ to_xyz.T),
        chromaticities=(1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1 / 3, 1 / 3),
    )
    rec2020 = (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329)
    exr("rec2020.exr", planes("RGB", RGB @ to_rec2020.T), chromaticities=rec2020)

    def hdr(name, header, pixels):
        rgbe = np.dstack(
            [np.round(pixels * 256), np.full(pixels.shape[:2], 128)]
        ).astype(np.uint8)
        (FOLDER / name).write_bytes(f"#?RADIANCE\n{header}\n".encode() + rgbe.tobytes())

    hdr("xyz.hdr", "FORMAT=32-bit_rle_xyze\n\n-Y 16 +X 32", RGB @ to_xyz.T)
    hdr("columns.hdr", "EXPOSURE=2\n\n+X 32 +Y 16", RGB[::-1].transpose(1, 0, 2))


if __name__ == "__main__":
    write_tiffs()
    write_with_pillow()
    write_deep_codes()
    write_by_specification()
    write_exrs()

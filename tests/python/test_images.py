"""Image files, against bytes that are laid out here by each format's specification."""

import struct
import zlib

import cv2
import numpy as np
import pytest

import boresight

RANDOM = np.random.default_rng(5)


def noise(shape, dtype=np.uint8):
    return RANDOM.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def png(width, height, bits, colour, rows, **chunks):
    def chunk(name, body):
        return (
            struct.pack(">I", len(body)) + name + body + zlib.crc32(name + body).to_bytes(4, "big")
        )

    header = struct.pack(">IIBBBBB", width, height, bits, colour, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    parts = {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(k.encode(), v) for k, v in parts.items())


def bmp(width, height, depth, body, palette=b"", compression=0):
    info = struct.pack("<IiiHHI12xI4x", 40, width, height, 1, depth, compression, len(palette) // 4)
    return b"BM" + struct.pack("<I4xI", 0, 54 + len(palette)) + info + palette + body


@pytest.mark.parametrize(
    ("extension", "channels", "dtype"),
    [("png", c, t) for c in ((), (3,)) for t in (np.uint8, np.uint16)]
    + [(e, c, t) for e, c in (("pgm", ()), ("PPM", (3,))) for t in (np.uint8, np.uint16)]
    + [("bmp", (), np.uint8), ("bmp", (3,), np.uint8)],
)
def test_lossless_formats_keep_every_value_of_any_view(tmp_path, extension, channels, dtype):
    whole = noise((14, 22, *channels), dtype)
    for image in (
        whole[:, :21],
        whole[::-2],
        whole[:, ::2],
        whole.astype(whole.dtype.newbyteorder()),
    ):
        boresight.write_image(tmp_path / f"a.{extension}", image)
        read = boresight.read_image(tmp_path / f"a.{extension}")
        assert read.dtype == dtype
        assert np.array_equal(read, image)


@pytest.mark.parametrize(
    ("content", "pixels"),
    [
        (png(2, 1, 16, 0, [b"\x01\x02\xff\x00"], gAMA=struct.pack(">I", 100000)), [[258, 65280]]),
        (png(3, 1, 1, 0, [b"\xa0"]), [[255, 0, 255]]),
        (png(1, 1, 8, 4, [b"\x07\x00"]), [[7]]),
        (png(1, 1, 8, 3, [b"\x01"], PLTE=b"\0\0\0\1\2\3", tRNS=b"\0\0"), [[[1, 2, 3]]]),
        (b"P2\r\n# a comment\r\n2 1\r\n4095\r\n17 4095\r\n", [[17, 4095]]),
        (b"P5 2 1 255\n\n ", [[10, 32]]),
        (b"P5 1 1 65535\n\x01\x02", [[258]]),
        (bmp(1, 2, 24, b"\1\2\3\0\4\5\6\0"), [[[6, 5, 4]], [[3, 2, 1]]]),
        (bmp(1, -2, 32, b"\1\2\3\0\4\5\6\0"), [[[3, 2, 1]], [[6, 5, 4]]]),
        (bmp(2, 1, 4, b"\x10\0\0\0", b"\5\5\5\0\7\7\7\0"), [[7, 5]]),
    ],
)
def test_the_content_decides_how_a_file_is_read(tmp_path, content, pixels):
    (tmp_path / "misnamed.jpg").write_bytes(content)
    assert boresight.read_image(tmp_path / "misnamed.jpg").tolist() == pixels


def test_a_jpeg_keeps_the_orientation_of_the_sensor(tmp_path):
    y, x = np.mgrid[:24, :40]
    image = np.dstack([5 * x, 9 * y, 0 * x + 30]).astype(np.uint8)
    path = tmp_path / "a.jpg"
    boresight.write_image(path, image)
    turned = b"Exif\0\0MM\0*" + struct.pack(">IHHHIH6x", 8, 1, 0x112, 3, 1, 6)
    plain = path.read_bytes()
    path.write_bytes(
        plain[:2] + b"\xff\xe1" + struct.pack(">H", len(turned) + 2) + turned + plain[2:]
    )
    assert np.abs(boresight.read_image(path).astype(int) - image).mean() < 2


def test_a_jpeg_of_endless_scans_is_refused(tmp_path):
    flags = [cv2.IMWRITE_JPEG_PROGRESSIVE, 1]
    whole = cv2.imencode(".jpg", noise((16, 16)), flags)[1].tobytes()
    path = tmp_path / "a.jpg"
    path.write_bytes(whole)
    assert np.array_equal(boresight.read_image(path), cv2.imread(path, cv2.IMREAD_UNCHANGED))

    start = whole.index(b"\xff\xda")
    first_scan = bytearray(whole[start : whole.index(b"\xff\xc4", start)])
    first_scan[9] = 0  # With all its bits, so that it may be repeated.
    path.write_bytes(whole[:start] + 200 * first_scan + b"\xff\xd9")
    with pytest.raises(ValueError, match="over 100 scans"):
        boresight.read_image(path)


@pytest.mark.parametrize("extension", ["png", "jpg", "pgm", "bmp"])
def test_a_file_cut_short_anywhere_is_refused(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    boresight.write_image(path, noise((40, 40)))
    whole = path.read_bytes()
    for size in range(0, len(whole) - 30, 41):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"a\.\w+: .*(empty|cut short)"):
            boresight.read_image(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (png(16000, 16000, 16, 2, [b""]), "promises more pixels"),
        (b"P5 100000 100000 255\n", "the limits are"),
        (bmp(-5, 1, 24, b""), "the limits are"),
        (bmp(1, 1, 8, b"\0\0\0\0", compression=1), "compressed"),
        (b"II*\0 a TIFF", "convert it to PNG"),
    ],
)
def test_unusable_files_name_the_cause(tmp_path, content, cause):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        boresight.read_image(tmp_path / "a.png")


def test_no_bits_are_lost_in_writing(tmp_path):
    with pytest.raises(ValueError, match="jpeg cannot hold 1 channel of 16 bits"):
        boresight.write_image(tmp_path / "a.jpg", noise((4, 4), np.uint16))
    with pytest.raises(TypeError, match="uint8 or uint16, not float64"):
        boresight.write_image(tmp_path / "a.png", np.zeros((4, 4)))
    assert not list(tmp_path.iterdir())

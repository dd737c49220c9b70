"""What becomes of a rig file that a command writes over."""

from pathlib import Path

import pytest
import yaml

SAMPLE = Path(__file__).parents[1] / "samples/rig_format_1.yaml"


@pytest.fixture
def rig(boresight):
    """The sample as boresight writes it."""
    boresight.json("convert", SAMPLE, "rig.yaml")
    return boresight.folder / "rig.yaml"


@pytest.mark.parametrize(
    ("sensor", "key", "words"),
    [
        ("left", "mount", "the mount of left"),
        ("left", "clock", "the clock of left"),
        ("left", "shutter", "the shutter of left"),
        ("left", "topic", "the topic of left"),
        ("imu", "noise", "the noise of imu"),
    ],
)
def test_a_rig_is_kept_if_any_part_would_be_lost(boresight, rig, sensor, key, words):
    before = rig.read_text()
    poorer = yaml.safe_load(before)
    del poorer["sensors"][sensor][key]
    (boresight.folder / "poorer.yaml").write_text(yaml.dump(poorer))
    assert words in boresight.run("convert", "poorer.yaml", rig).stdout
    assert Path(f"{rig}.old.yaml").read_text() == before


def test_comments_and_unreadable_rigs_are_kept_and_no_copy_is_replaced(boresight, rig):
    plain = rig.read_text()
    olders = [
        plain.replace("sensors:", "sensors:  # On robot 7."),
        plain.replace("format: 1", "format: 2"),
    ]
    for older in [*olders, plain]:
        rig.write_text(older)
        boresight.json("convert", SAMPLE, rig)
    copies = sorted(boresight.folder.glob("*.old*"))
    assert [copy.read_text() for copy in copies] == olders


def test_an_export_replaces_an_export_but_keeps_a_rig(boresight, rig):
    for _ in range(2):
        boresight.json("convert", SAMPLE, rig, "--to", "kalibr")
    assert len(list(boresight.folder.glob("*.old*"))) == 1


def test_kalibr_gets_its_imu_file(boresight, rig):
    command = "convert", rig, "imu.yaml", "--to", "kalibr", "--sensor", "imu"
    assert "lacks its rate" in boresight.json(*command, status="bad_input")["reason"]
    rig.write_text(
        rig.read_text().replace("kind: imu", "kind: imu\n    rate_hz: 200\n    topic: /i")
    )
    boresight.json(*command)
    imu = yaml.safe_load(rig.read_text())["sensors"]["imu"]
    expected = {"rostopic": imu["topic"], "update_rate": imu["rate_hz"], **imu["noise"]}
    assert yaml.safe_load((boresight.folder / "imu.yaml").read_text()) == expected


def test_kalibr_is_said_to_lack_only_what_it_lacks(boresight, rig):
    whole = yaml.safe_load(rig.read_text())
    sensors = whole["sensors"]
    sensors["right"]["clock"] = {"reference": "left", "time_offset_s": 0.001}

    def left_out():
        rig.write_text(yaml.dump(whole))
        return boresight.json("convert", rig, "chain.yaml", "--to", "kalibr")["left_out"]

    assert "the mounts of other sensors" in left_out()
    sensors["left"]["mount"]["parent"] = "imu"
    del sensors["imu"]["mount"]
    assert "mounts" not in left_out()
    assert "time offsets" not in left_out()
    assert (boresight.folder / "chain.yaml").read_text().count("timeshift_cam_imu") == 2

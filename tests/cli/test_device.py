import pytest


@pytest.mark.parametrize("command", ["register", "align"])
def test_a_missing_gpu_is_named(boresight, simulate, command):
    source, target, _ = simulate("register")
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    result = boresight.json(
        command, source, target, "--device", "cuda", status="bad_input", env=hidden
    )
    assert any(cause in result["reason"] for cause in ("without CUDA", "driver", "no CUDA device"))
    assert "target_from_source" not in result
    assert "cuda is experimental" in " ".join(boresight.run(command, "--help").stdout.split())

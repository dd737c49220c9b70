"""`track`: its errors on 21 scenarios and a real robot, and its frames beside OpenCV and Ceres.

The scenarios and their scoring are the scripts in tools/, beside the real data. They share no code
with boresight. The filter was tuned on seeds 100 to 109.
"""

import dataclasses
import importlib
import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from harness import boresight, data, duration, print_table, run
from numpy.typing import NDArray

sys.dont_write_bytecode = True
sys.path.append(str(data("../tools")))
scenes: Any = importlib.import_module("armor_scenes")
baselines: Any = importlib.import_module("armor_baselines")

SEEDS = (1, 2, 3)
AHEAD_S = 0.2
METHODS = ("vehicle", "frame", "window", "ippe")
Table = NDArray[Any]


def track(folder: Path, output: Path, *options: object) -> Table:
    inputs = (folder / "corners.csv", "--camera", folder / "camera.yaml")
    result = boresight("track", *inputs, "-o", output, *options)
    if result["status"] != "ok":
        sys.exit(f"{folder}: {result['reason']}")
    names = output.read_text().partition("\n")[0].split(",")
    return np.loadtxt(output, dtype=[(name, float) for name in names], delimiter=",", skiprows=1)


def positions(rows: Table) -> Table:
    return np.column_stack([rows[axis] for axis in "xyz"])


def score(rows: Table, truth: Table) -> dict[str, float]:
    figures: dict[str, float] = baselines.score(
        baselines.Estimate(positions(rows), rows["yaw"]), truth
    )
    scored = baselines.scored_rows(truth)
    covered = np.abs(scenes.wrap(rows["yaw"] - truth[:, 4])) <= 2 * rows["yaw_sigma"]
    return figures | {"rows": scored.sum(), "covered_percent": 100 * covered[scored].mean()}


def error_ahead_mm(rows: Table, truth: Table, everything: Table) -> float:
    """Against the same plate's true position then, whether or not it is in view."""
    then = {(round(row[0], 3), row[9]): row[1:4] for row in everything}
    keys = [(round(row[0] + AHEAD_S, 3), row[9]) for row in truth]
    expected = np.array([then.get(key, np.full(3, np.nan)) for key in keys])
    squares = ((positions(rows) - expected) ** 2).sum(axis=1)[baselines.scored_rows(truth)]
    return float(1e3 * np.sqrt(np.nanmean(squares)))


def truth_of(scene: Any) -> Table:
    return np.column_stack([scene.t, scene.truth])


def every_plate(scenario: str, seed: int, noise: Any) -> Table:
    """The same scene's truth, with the plates that face away too."""
    widest, scenes.MAX_VIEW = scenes.MAX_VIEW, np.inf
    truth = truth_of(scenes.generate(scenario, seed, noise))
    scenes.MAX_VIEW = widest
    return truth


def score_scenarios(
    work: Path, noise: Any, methods: Iterable[str]
) -> dict[str, list[dict[str, Any]]]:
    runs: dict[str, list[dict[str, Any]]] = {method: [] for method in methods}
    for seed in SEEDS:
        for scenario in scenes.SCENARIOS:
            scene = scenes.generate(scenario, seed, noise)
            scenes.write(scene, work)
            for method, scores in runs.items():
                rows = track(work, work / "out.csv", "--method", method)
                scores.append(score(rows, truth_of(scene)) | {"scenario": scenario})
            rows = track(work, work / "out.csv", "--ahead", AHEAD_S)
            everything = every_plate(scenario, seed, noise)
            runs["vehicle"][-1]["ahead_mm"] = error_ahead_mm(rows, truth_of(scene), everything)
    return runs


def geometric_mean(scores: list[dict[str, Any]], key: str) -> float:
    return float(np.exp(np.mean([np.log(figures[key]) for figures in scores])))


def share(scores: list[dict[str, Any]], key: str) -> float:
    return float(np.average([f[key] for f in scores], weights=[f["rows"] for f in scores]))


def show_accuracy(work: Path) -> None:
    plain = score_scenarios(work, scenes.Noise(), METHODS)
    rough = score_scenarios(work, scenes.ROUGH, METHODS)
    robot = data("pose/robot_spin")
    truth = np.loadtxt(robot / "truth.csv", delimiter=",", skiprows=1)
    real = {m: score(track(robot, work / "out.csv", "--method", m), truth) for m in METHODS}

    def lag_ms(method: str) -> float:
        return float(max(abs(f["lag_ms"]) for f in plain[method] if "spin" in f["scenario"]))

    def row(name: str, target: str, values: Iterable[float]) -> list[str]:
        return [name, *(f"{value:.3g}" for value in values), target]

    def ahead(name: str, target: str, runs: dict[str, list[dict[str, Any]]]) -> list[str]:
        return [name, f"{geometric_mean(runs['vehicle'], 'ahead_mm'):.3g}", "", "", "", target]

    means = (
        ("Yaw RMSE (deg)", "0.5", plain, "yaw_rmse_deg", geometric_mean),
        ("Position RMSE (mm)", "13", plain, "position_rmse_mm", geometric_mean),
        ("Flips (% of rows)", "0.1", plain, "flip_percent", share),
        ("Yaw errors within two sigmas (%)", "90 to 99", plain, "covered_percent", share),
        ("Rough: yaw RMSE (deg)", "1.0", rough, "yaw_rmse_deg", geometric_mean),
        ("Rough: yaw errors within two sigmas (%)", "90 to 99", rough, "covered_percent", share),
    )
    print_table(
        f"Errors over {len(scenes.SCENARIOS)} scenarios and {len(SEEDS)} seeds, and a real robot",
        ["Figure", *METHODS, "Target for vehicle"],
        [
            *(
                row(name, target, (mean(runs[m], key) for m in METHODS))
                for name, target, runs, key, mean in means
            ),
            row("Worst lag of a spinning run (ms)", "1", map(lag_ms, METHODS)),
            ahead("Position 200 ms ahead (mm)", "25", plain),
            ahead("Rough: position 200 ms ahead (mm)", "", rough),
            row("Real spin: yaw RMSE (deg)", "1.6", (real[m]["yaw_rmse_deg"] for m in METHODS)),
            row(
                "Real spin: within two sigmas (%)",
                "",
                (real[m]["covered_percent"] for m in METHODS),
            ),
        ],
    )


def show_stray_stamps(work: Path) -> None:
    rows = []
    for stray_ms in (0, 1, 2):
        scores = []
        for scenario in ("spin6_4m", "spin12_2m", "spin12_4m", "dodge_4m"):
            scene = scenes.generate(scenario, SEEDS[0])
            strays_ms = np.random.default_rng(0).normal(0, stray_ms, 1000).clip(-4, 4)
            stamps = scene.t + 1e-3 * strays_ms[np.rint(scenes.FPS * scene.t).astype(int)]
            scenes.write(dataclasses.replace(scene, t=stamps), work)
            scores.append(score(track(work, work / "out.csv"), truth_of(scene)))
        figures = (geometric_mean(scores, "yaw_rmse_deg"), share(scores, "covered_percent"))
        rows.append([str(stray_ms), *(f"{figure:.3g}" for figure in figures)])
    header = ["Deviation of the stamps (ms)", "Yaw RMSE (deg)", "Within two sigmas (%)"]
    print_table("Spinning robots whose stamps stray from the exposures", header, rows)


def show_late_attitudes(work: Path) -> None:
    rows = []
    for frames in (1, 3, 6):
        named_ms, covered = [], []
        for scenario in scenes.SCENARIOS:
            scene = scenes.generate(scenario, SEEDS[0])
            scenes.write(scene, work)
            lines = np.loadtxt(work / "corners.csv", str, delimiter=",")
            then = np.searchsorted(scene.t, scene.t - (frames + 0.5) / scenes.FPS)
            lines[1:, -4:] = lines[1:, -4:][then]
            np.savetxt(work / "corners.csv", lines, "%s", ",")
            inputs = (work / "corners.csv", "--camera", work / "camera.yaml")
            result = boresight("track", *inputs)
            if named := re.search(r"(\d+) ms too old", result.get("reason") or ""):
                named_ms.append(int(named[1]))
            elif result["status"] == "ok":
                found = track(work, work / "out.csv")
                misses = np.linalg.norm(positions(found) - scene.truth[:, :3], axis=1)
                covered.append(100 * np.mean(misses <= 2 * found["position_sigma"]))
        span = f"{min(named_ms)} to {max(named_ms)}" if named_ms else ""
        held = f"{np.mean(covered):.0f}" if covered else ""
        rows.append(
            [f"{1e3 * frames / scenes.FPS:.0f}", str(len(named_ms)), span, str(len(covered)), held]
        )
    header = ["Lag (ms)", "Refused", "As (ms)", "Accepted", "Their positions within two sigmas (%)"]
    print_table("Scenarios whose attitudes are too old", header, rows)


def show_wrong_bars(work: Path) -> None:
    lengths_mm = (46, 50, 55, 61, 69)
    covered: dict[int, list[float]] = {length_mm: [] for length_mm in lengths_mm}
    runs = [(f"stand_{m}m", seed) for m in (2, 4, 6) for seed in range(20, 30)]
    for scenario, seed in runs:
        scene = scenes.generate(scenario, seed, scenes.ROUGH if seed % 2 else scenes.Noise())
        scenes.write(scene, work)
        for length_mm, shares in covered.items():
            size = ("--plate-size", f"135x{length_mm}mm")
            inputs = (work / "corners.csv", "--camera", work / "camera.yaml")
            if boresight("track", *inputs, *size)["status"] == "ok":
                found = track(work, work / "out.csv", *size)
                misses = np.abs(scenes.wrap(found["yaw"] - scene.truth[:, 3]))
                shares.append(100 * np.mean(misses <= 2 * found["yaw_sigma"]))
    print_table(
        f"{len(runs)} standing robots with bars of 55 mm",
        ["Given as (mm)", "Accepted", "Their yaws within two sigmas (%)"],
        [[mm, len(shares), f"{np.mean(shares):.0f}"] for mm, shares in covered.items()],
    )


def degrees_apart(first: Table, second: Table) -> Table:
    return np.asarray(np.degrees(np.abs(scenes.wrap(first - second))))


def show_agreement(folders: list[Path]) -> None:
    rows = []
    for frame, gravity in (("world", True), ("camera", False)):
        apart = [
            degrees_apart(
                track(folder, folder / "out.csv", "--method", "window", "--frame", frame)["yaw"],
                baselines.windowed_yaw(baselines.load(folder), gravity).yaw,
            )
            for folder in folders
        ]
        worst = max(np.median(run_apart) for run_apart in apart)
        beyond = 100 * np.mean(np.concatenate(apart) > 0.2)
        rows.append([frame, f"{worst:.3f}", "0.2", f"{beyond:.2f}"])
    header = [
        "Frame",
        "Median difference, worst scenario (deg)",
        "Target",
        "Rows beyond 0.2 deg (%)",
    ]
    print_table("`window` against a search of the whole range in NumPy", header, rows)


def show_speed(folders: list[Path]) -> None:
    means_s: dict[str, list[float]] = {name: [] for name in (*METHODS, "opencv", "ceres")}
    frames_s: dict[str, list[float]] = {method: [] for method in METHODS}
    stuck = []
    for folder in folders:
        inputs = (folder / "corners.csv", folder / "camera.yaml")
        for method in METHODS:
            mean_s, *times_s = map(float, run("track", *inputs, method).split())
            means_s[method].append(mean_s)
            frames_s[method] += times_s
        means_s["opencv"].append(2 * float(run("opencv_plates", *inputs)))
        total_s, *yaws = map(float, run("ceres_window", *inputs).split())
        means_s["ceres"].append(total_s / len(times_s))
        ours = track(folder, folder / "out.csv", "--method", "window")["yaw"]
        stuck.append(np.mean(degrees_apart(ours, np.array(yaws)) > 0.2))

    mean = {name: float(np.mean(values)) for name, values in means_s.items()}
    peers = {
        "vehicle": ("two OpenCV IPPE calls", "opencv", "1x"),
        "window": ("Ceres", "ceres", "10x"),
    }
    rows = []
    for method in METHODS:
        cells = [
            method,
            duration(mean[method]),
            duration(float(np.percentile(frames_s[method], 99.9))),
        ]
        if method in peers:
            name, peer, target = peers[method]
            cells += [
                f"{name}: {duration(mean[peer])}",
                f"{mean[peer] / mean[method]:.1f}x",
                target,
            ]
        rows.append(cells + [""] * (6 - len(cells)))
    header = ["Method", "A frame", "99.9th percentile", "Peer", "Ratio", "Target"]
    print_table("Frames of one or two plates, with covariances and checks", header, rows)
    print(f"\nCeres misses the global minimum by over 0.2 degrees in {np.mean(stuck):.0%} of rows.")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        show_accuracy(Path(name))
        show_stray_stamps(Path(name))
        show_late_attitudes(Path(name))
        show_wrong_bars(Path(name))
        folders = [Path(name) / scenario for scenario in scenes.SCENARIOS]
        for folder in folders:
            scenes.write(scenes.generate(folder.name, SEEDS[0]), folder)
        show_agreement(folders)
        show_speed(folders)


if __name__ == "__main__":
    main()

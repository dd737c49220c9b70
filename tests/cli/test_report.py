import re
from html.parser import HTMLParser

import numpy as np
import pytest

BLUE, ORANGE, RED = "#3d8fdc", "#f59324", "#c4161c"


class Page(HTMLParser):
    """A report's text, its tags, and for each plot the pixels of each colour's dots."""

    def __init__(self, path):
        super().__init__()
        self.html = path.read_text()
        self.text, self.tags, self.plots = "", set(), []
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.add(tag)
        assert not {"src", "href"} & set(attributes), "the page refers to another file"
        if tag == "svg":
            self.plots.append({})
        if "dots" in attributes.get("class", ""):
            x, y, pixels = 0, 0, set()
            for dx, dy, length in re.findall(r"m(-?\d+) (\d+)h(\d+)", attributes["d"]):
                start, y = x + int(dx), y + int(dy)
                x = start + int(length)
                pixels |= {(column, y) for column in range(start, x + 1)}
            self.plots[-1][attributes["stroke"]] = pixels

    def handle_data(self, data):
        self.text += data

    def coincidence(self, plot):
        """The share of the source's pixels that the target also has."""
        source, target = self.plots[plot][ORANGE], self.plots[plot][BLUE]
        return len(source & target) / len(source)


@pytest.fixture
def report(boresight):
    def run(*arguments, status="ok"):
        result = boresight.json(*arguments, "--report", "report.html", status=status)
        page = Page(boresight.folder / "report.html")
        assert f"{status}: " in page.text
        assert result.get("reason", "") in page.text
        assert not re.search(r"\b(nan|inf)\b", page.html)
        return page

    return run


def test_clouds_coincide_after_and_not_before(report, simulate):
    page = report("register", *simulate("register")[:2])
    assert len(page.plots) == 3 + 3 + 3 + 1
    assert page.coincidence(3) > 2 * page.coincidence(0)
    assert "target_from_source" in page.text


def test_page_stays_small(report, simulate):
    page = report("register", *simulate("register", "--points", 1000000, "--sensor", "depth")[:2])
    assert len(page.html) < 800000


def test_free_directions_are_drawn(report, simulate):
    source, target, truth = simulate("register", "--scene", "corridor")
    page = report("register", source, target, "--init", truth, status="underdetermined")
    assert page.html.count(f'<g stroke="{RED}"') == 3


def test_scans_with_no_overlap_get_a_page(boresight, report, simulate):
    (boresight.folder / "far.txt").write_text("900 0 0 0 0 0 1")
    page = report("register", *simulate("register")[:2], "--init", "far.txt", status="inconsistent")
    assert "none of the source lies on the target" in page.text


def test_georeferenced_points_and_far_outliers_leave_the_views_useful(boresight, report):
    source = np.random.default_rng(2).uniform(-20, 20, (500, 3))
    target = source + np.array([512345.0, 5412345.0, 300.0])
    source[0], target[1], target[2] = 1e9, 0, np.nan
    np.savetxt(boresight.folder / "m.csv", np.hstack([source, target]), delimiter=",")
    page = report("align", "m.csv")
    assert all(len(plot[colour]) > 480 for plot in page.plots[:6] for colour in (BLUE, ORANGE))
    assert all(page.coincidence(plot) > 0.98 for plot in (3, 4, 5))
    assert "drawn shifted" in page.text


def test_names_with_markup_stay_text(boresight, report, simulate):
    source, target, _ = simulate("align", "--points", 100)
    name = '<script>alert("&amp;")<b>%s\'.csv'
    source.rename(boresight.folder / name)
    page = report("align", name, target)
    assert "script" not in page.tags
    assert page.text.count(name) == 5  # The title, the heading, two legends and the summary.


def test_refusals_get_a_page(boresight, report, simulate):
    source, target, _ = simulate("align", "--points", 300, "--outliers", 1)
    assert "best attempt" in report("align", source, target, status="inconsistent").text

    (boresight.folder / "same.xyz").write_text("1 2 3\n1 2 3\n")
    assert len(report("align", "same.xyz", target, status="bad_input").plots) == 3

import base64
import html
import io
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import COMMAND
from PIL import Image

SVG = "{http://www.w3.org/2000/svg}"
LABELS = ["<script>alert(1)", "a&amp;b", '"><img src=x>', "明", "]]>\x07", "\uffff'"]
MODEL = "<b onclick='x'>&.safetensors"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A comparison whose labels and model's name look like markup."""
    folder = tmp_path_factory.mktemp("report")
    random = np.random.default_rng(2)
    for side, shape in (("a", (6, 5, 4)), ("b", (6, 3, 5))):
        (folder / side).mkdir()
        ink = random.random(shape) < 0.3
        np.save(folder / f"{side}.npy", np.where(ink, 1, -1))
        for number, (label, pattern) in enumerate(zip(LABELS, ink, strict=True)):
            Image.fromarray(~pattern).save(folder / side / f"{number}{label}.png")
    COMMAND("train", "a", "b", "-o", MODEL, cwd=folder)
    plan = ["--method", "hebbian", "--method", "bp:hidden=12", "--model", MODEL, "--pairs", "3,6"]
    plan += ["--attack", "clean", "--attack", "noise:sigma=0,1,2"]
    files = ["--report", "page.html", "--figures", "figures"]
    return folder, COMMAND.json("compare", "a", "b", *plan, *files, cwd=folder)


def figure(folder, name):
    return ElementTree.parse(folder / "figures" / f"{name}.svg").getroot()


def test_labels_stay_text_and_the_page_fetches_nothing(study):
    folder, result = study
    tags, links, texts = [], [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.append(tag)
            links.extend(value for name, value in attrs if re.search("href|src|^on", name))

        def handle_data(self, data):
            texts.append(data)

    Reader().feed((folder / "page.html").read_text(encoding="utf-8"))
    assert tags.count("script") == 1
    assert not {"img", "b", "link"} & set(tags)
    assert all(link.startswith(("data:image/png;", "#")) for link in links)
    assert {MODEL, result["command"], "0, 1, 2", f"robam {result['version']}"} <= set(texts)
    for path in (folder / "figures").iterdir():
        ElementTree.parse(path)
    shown = [text.text for text in figure(folder, "recall-clean-from-a-6-pairs").iter(f"{SVG}text")]
    assert {f"{number}{label}" for number, label in enumerate(LABELS[:4])} <= set(shown)


def test_the_pictures_mark_the_bits_that_numpy_finds_wrong(study):
    folder, _ = study
    a, b = (np.load(folder / f"{side}.npy").reshape(6, -1) for side in "ab")
    state, recalled = a, np.zeros_like(b)
    for _ in range(20):
        field = state @ a.T @ b
        recalled = np.where(field == 0, recalled, np.sign(field))
        field = recalled @ b.T @ a
        state = np.where(field == 0, state, np.sign(field))
    wrong = recalled != b
    assert wrong.any()

    grid = figure(folder, "recall-clean-from-a-6-pairs")
    urls = [image.get("{http://www.w3.org/1999/xlink}href") for image in grid.iter(f"{SVG}image")]
    tiles = [Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))) for url in urls]
    pixels = [np.array(tile.convert("RGB")).reshape(-1, 3).astype(int) for tile in tiles]
    cue, hebbian, stored = np.array(pixels[:6]), np.array(pixels[6:12]), np.array(pixels[-6:])
    assert (tiles[0].size, tiles[6].size) == ((4, 5), (5, 3))
    np.testing.assert_array_equal(cue.sum(2) == 0, a > 0)
    np.testing.assert_array_equal(stored.sum(2) == 0, b > 0)
    np.testing.assert_array_equal(hebbian[..., 0] != hebbian[..., 2], wrong)
    counts = [t.text for t in grid.iter(f"{SVG}text") if re.fullmatch(r"exact|\d+ wrong", t.text)]
    assert counts[:6] == [f"{count} wrong" if count else "exact" for count in wrong.sum(1)]


def test_a_curve_and_its_band_read_back_as_the_summary(study):
    folder, result = study
    chart = figure(folder, "sweep-noise-sigma-from-b-6-pairs")
    ticks = {t.text: t for t in chart.iter(f"{SVG}text") if t.get("text-anchor") == "end"}
    bottom, top = (float(ticks[tick].get("y")) - 4 for tick in ("0", "100"))

    def heights(shape):
        points = list(chart.iter(SVG + shape))[1].get("points").split()
        return [(bottom - float(point.split(",")[1])) / (bottom - top) for point in points]

    wanted = ("bp:hidden=12", 6, "noise:sigma", "b")
    lines = [
        line["recalled"]
        for line in result["summary"]
        if (line["name"], line["pairs"], line["sweep"], line["from"]) == wanted
    ]
    assert heights("polyline") == pytest.approx([line["mean"] for line in lines], abs=1e-3)
    band = [line["most"] for line in lines] + [line["least"] for line in reversed(lines)]
    assert heights("polygon") == pytest.approx(band, abs=1e-3)


def test_the_page_opens_with_contents_findings_and_curves(study):
    page = (study[0] / "page.html").read_text(encoding="utf-8")
    headings = re.findall(r'<h2 id="(\w+)">(.*?)<', page)
    assert [title for _, title in headings[:3]] == ["Findings", "Curves", "Results"]
    assert re.findall(r'<a href="#(\w+)">(.*?)<', page[: page.index("<h2")]) == headings
    assert page.index("<svg") < page.index("<table")


def legend_colours(chart):
    """By name: a sample of the line and a marker come before each text of the legend."""
    parts = list(chart)
    return {
        text.text: marker.get("stroke")
        for line, marker, text in zip(parts, parts[1:], parts[2:], strict=False)
        if line.get("stroke-dasharray") and text.tag == f"{SVG}text" and marker.get("stroke")
    }


def test_a_method_has_one_colour_in_every_figure_and_report(robam, study):
    plan = ["--method", "bp", "--method", "exponential", "--method", "hebbian", "--seeds", 1]
    robam("compare", "shen-cruz", *plan, "--attack", "noise:sigma=0,1", "--figures", "figures")
    paths = [*Path("figures").iterdir(), *(study[0] / "figures").iterdir()]
    seen = [
        pair for path in paths for pair in legend_colours(ElementTree.parse(path).getroot()).items()
    ]
    colours = dict(seen)
    assert len(colours) == len(set(seen)) == 5
    assert len({colours[name] for name in ("hebbian", "bp:hidden=12", MODEL)}) == 3


def test_markers_are_on_their_values_and_bounds_are_marked(robam):
    plan = ["random:bits=64", "--pairs", "2,3", "--attack", "clean", "--seeds", 1]
    plan += ["--method", "exponential", "--method", "pseudo-inverse", "--figures", "figures"]
    robam("compare", *plan)
    assert "lower bound" not in Path("figures/flips.svg").read_text()
    rows = robam.json("compare", *plan, "--method", "bp")["rows"]
    assert {row["recalled"] for row in rows} == {1}
    chart = figure(Path(), "capacity-clean-from-a")
    vertices = {
        point for line in chart.iter(f"{SVG}polyline") for point in line.get("points").split()
    }
    places = [
        re.match(r"translate\((\S+) (\S+)\) scale\((.+)\)", path.get("transform", ""))
        for path in chart.iter(f"{SVG}path")
    ]
    markers = [(f"{place[1]},{place[2]}", place[3]) for place in places if place][:-3]  # No legend.
    assert {point for point, _ in markers} == vertices
    assert len(set(markers)) == 6  # Those on one point differ in size.
    flips = Path("figures/flips.svg").read_text()
    assert "lower bound" in flips
    assert flips.count('class="lower-bound"') == 2 + 1  # The points of bp, and the key.


@pytest.mark.parametrize(
    ("sigmas", "ticks"),
    [
        ("0.01,0.1,1,10", ["0.01", "0.1", "1", "10"]),
        ("0,0.01,0.1,1", ["0", "0.01", "0.1", "1"]),
        ("0,1,2,3", ["0", "1", "2", "3"]),
    ],
)
def test_an_axis_is_logarithmic_where_its_values_span_decades(robam, sigmas, ticks):
    plan = ["random:pairs=2,bits=16", "--method", "hebbian", "--seeds", 1]
    robam("compare", *plan, "--attack", f"noise:sigma={sigmas}", "--figures", "figures")
    chart = figure(Path(), "sweep-noise-sigma-from-a-2-pairs")
    texts = [text for text in chart.iter(f"{SVG}text") if text.get("text-anchor") == "middle"]
    assert [text.text for text in texts[:4]] == ticks
    points = next(chart.iter(f"{SVG}polyline")).get("points").split()
    assert [point.split(",")[0] for point in points] == [text.get("x") for text in texts[:4]]
    assert any("log scale" in text.text for text in texts) == (ticks[1] != "1")


def test_counts_that_span_decades_have_log_axes(robam):
    plan = ["random:bits=32", "--pairs", "2,20,200", "--method", "exponential", "--seeds", 1]
    robam("compare", *plan, "--attack", "clean", "--figures", "figures")
    assert Path("figures/stored.svg").read_text().count("log scale") == 2
    assert Path("figures/load.svg").read_text().count("log scale") == 1


@pytest.mark.parametrize("levels", [2, 256])
@pytest.mark.parametrize("layout", ["last", "first", "alpha", "one channel"])
def test_colour_pictures_are_drawn_in_colour(robam, layout, levels):
    colours = np.uint8(
        np.random.default_rng(0).integers(0, levels, (2, 6, 5, 3)) * (255 // (levels - 1))
    )
    if layout == "one channel":
        colours[...] = colours[..., :1]
    forms = {
        "last": colours,
        "first": np.moveaxis(colours, 3, 1),
        "alpha": np.insert(colours, 3, 255, axis=3),
        "one channel": colours[..., :1],
    }
    np.save("a.npy", forms[layout])
    plan = ["--levels", levels, "--method", "exponential", "--attack", "clean", "--seeds", 1]
    robam("compare", "a.npy", "--coding", "0..255", *plan, "--figures", "figures")
    *_, image = figure(Path(), "recall-clean-from-a-2-pairs").iter(f"{SVG}image")
    url = image.get("{http://www.w3.org/1999/xlink}href")
    drawn = np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))))
    ink_is_black = (layout, levels) == ("one channel", 2)
    np.testing.assert_array_equal(drawn, 255 - colours[1] if ink_is_black else colours[1])


IN_THE_BROWSER = """<script>
addEventListener("load", async () => {
  const found = {clipped: [], wide: document.documentElement.scrollWidth > innerWidth};
  for (const svg of document.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect();
    for (const text of svg.querySelectorAll("text")) {
      const box = text.getBoundingClientRect();
      if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 ||
          box.bottom > frame.bottom + 1) found.clipped.push(text.textContent);
    }
  }
  const RealBlob = Blob;
  Blob = function (parts, options) { found.saved = parts[0]; return new RealBlob(parts, options); };
  HTMLAnchorElement.prototype.click = function () { found.file = this.download; };
  document.querySelector("button").click();
  document.body.textContent = JSON.stringify(found);
});
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_in_a_browser_no_text_is_clipped_and_a_figure_can_be_saved(study, tmp_path):
    folder, _ = study
    page = tmp_path / "page.html"
    page.write_bytes((folder / "page.html").read_bytes() + IN_THE_BROWSER.encode())
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = ["chromium", *options, f"--user-data-dir={tmp_path}", "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    found = json.loads(html.unescape(re.search("<body>(.*)</body>", dom.stdout, re.DOTALL)[1]))
    assert (found["clipped"], found["wide"]) == ([], False)
    saved = ElementTree.fromstring(found["saved"])
    written = figure(folder, Path(found["file"]).stem)
    assert ElementTree.tostring(saved) == ElementTree.tostring(written)

"""The report, in real browsers."""

import csv
import json
import os
import re
import shutil
import socket
from collections import Counter
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from kithmap import Cluster, Map
from marionette_driver.marionette import Marionette
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

EXAMPLE = Path(__file__).resolve().parents[2] / "assets/example"
FILES = "g/edges.csv --nodes g/nodes.csv --dimensions 16 --num-walks 2"
HOSTILE = [
    "</script><script>document.title='broken'</script>",
    "<img src=x onerror=document.title='broken'>",
    '"><svg onload=alert(1)> &amp; {{ 7*7 }} <!--',
]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-background-networking disable-component-update"
    flags += " window-size=1200,1000" + " no-sandbox" * (os.geteuid() == 0)
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


class Page:
    """A report at one width. The narrow screen is a phone's, and is pressed by touch."""

    def __init__(self, browser, folder):
        self.browser, self.folder, self.is_phone = browser, folder, False

    def resize(self, width):
        self.is_phone = width < 500
        screen = {"width": width, "height": 850, "deviceScaleFactor": 1, "mobile": self.is_phone}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.browser.execute_cdp_cmd(
            "Emulation.setTouchEmulationEnabled", {"enabled": self.is_phone}
        )

    def open(self, model):
        path = self.folder / f"{len(list(self.folder.iterdir()))}.html"
        path.write_text(model.report())
        self.browser.get(path.as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.all(selector)[0].text

    def evaluate(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})"
        return self.browser.execute_script(script, selector)

    def press(self, selector, place=lambda width, height: (width / 2, height / 2)):
        [target, *_] = [found for found in self.all(selector) if found.is_displayed()]
        box = self.browser.execute_script(
            "arguments[0].scrollIntoView({block: 'center'});"
            "return arguments[0].getBoundingClientRect()",
            target,
        )
        across, down = place(box["width"], box["height"])
        point = {"x": box["left"] + across, "y": box["top"] + down}
        if self.is_phone:
            # The click follows the touch, after a while that depends on the machine's load.
            self.browser.execute_script(
                "window.clicked = new Promise(done => "
                "addEventListener('click', () => setTimeout(done), {capture: true, once: true}))"
            )
            for kind, points in [("touchStart", [point]), ("touchEnd", [])]:
                event = {"type": kind, "touchPoints": points}
                self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)
            self.browser.execute_async_script("window.clicked.then(arguments[0])")
        else:
            for kind in ["mousePressed", "mouseReleased"]:
                event = point | {"type": kind, "button": "left", "clickCount": 1}
                self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def search(self, text, box="#search"):
        [field] = self.all(box)
        field.clear()
        field.send_keys(text)
        return self.text("#found")

    def wait_for(self, selector):
        WebDriverWait(self.browser, 20).until(lambda _: self.all(selector))

    def lit(self):
        """The clusters that are lit in the overview, the key and the cards, which must agree."""
        overview, key, cards = (
            set(self.evaluate(f"{part} .lit", "+it.dataset.cluster"))
            for part in ["#overview", "#key", "#cards"]
        )
        assert overview == key == cards
        return key

    def assert_legible(self):
        assert self.evaluate("html", "it.scrollWidth <= it.clientWidth") == [True]
        measure = """[...it.querySelectorAll('text')].map(text => ({
            ...text.getBoundingClientRect().toJSON(),
            size: parseFloat(getComputedStyle(text).fontSize) * (text.getScreenCTM()?.a ?? 0),
        })).filter(box => box.width)"""
        pictures = self.evaluate("svg", measure)
        assert min(box["size"] for boxes in pictures for box in boxes) > 10.9
        for a, b in (pair for boxes in pictures for pair in combinations(boxes, 2)):
            sides = [("right", "left"), ("bottom", "top")]
            assert any(a[end] <= b[start] + 0.5 or b[end] <= a[start] + 0.5 for end, start in sides)


@pytest.fixture
def page(browser, tmp_path):
    """Nothing may reach the console or the network."""
    page = Page(browser, tmp_path)
    page.resize(1200)
    yield page
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.fixture(params=[1200, 390])
def either_page(page, request):
    page.resize(request.param)
    return page


@pytest.fixture
def run(tmp_path, page, command):
    """Runs a command and opens its report."""

    def run(words):
        command(words)
        folder = tmp_path / words.split()[-1]
        if (folder / "report.html").exists():
            page.browser.get((folder / "report.html").as_uri())
        return folder

    return run


@pytest.fixture(scope="module")
def example():
    return Cluster().fit(EXAMPLE / "edges.csv", nodes=EXAMPLE / "nodes.csv")


@pytest.fixture(scope="module")
def nested():
    """Six departments of eight teams."""
    teams = [0.8, 0.05, 0.002]
    chances = [[teams[(a != b) + (a // 8 != b // 8)] for b in range(48)] for a in range(48)]
    return Cluster(dimensions=32).fit(
        list(nx.stochastic_block_model([12] * 48, chances, seed=0).edges)
    )


def test_one_selection_serves_the_whole_page(either_page, example):
    page = either_page
    page.open(example)
    assert page.text("h1") == "edges.csv: 4 clusters among 600 nodes"
    places = [
        "#overview [data-cluster='{}'] circle",
        "#key [data-cluster='{}']",
        "#cluster-{} h3 button",
    ]
    for number, place in enumerate(places):
        page.press(place.format(number))
        assert page.lit() == {number}
        assert example.profiles_[number]["name"] in page.text("#selected h2")
        page.press("#clear")
    assert page.lit() == set()
    page.search("cluster 3")
    assert page.lit() == {3}
    trait = example.profiles_[1]["traits"][0]["phrase"]
    page.search(trait.upper())
    assert 1 in page.lit()
    assert page.search("no such thing") == "Nothing matches."
    page.assert_legible()


def test_members_are_listed_and_a_node_is_explained(either_page, example):
    page = either_page
    page.open(example)
    page.press("#key [data-cluster='2']")
    edges = [line.split(",") for line in (EXAMPLE / "edges.csv").read_text().split()[1:]]
    degrees, members = (
        Counter(end for edge in edges for end in edge),
        set(example.ids_[example.labels_ == 2]),
    )
    listed = page.evaluate("#members li", "it.textContent")
    assert listed[0].endswith(f"hub, {max(map(degrees.get, members))} links")
    medoid = example.profiles_[2]["medoid"]
    assert any(row.startswith(f"{medoid} ") and "typical" in row for row in listed[:10])
    page.search("7", box="#filter")
    matching = page.evaluate("#members li button", "it.textContent")
    assert matching and all("7" in id_ and id_ in members for id_ in matching)

    page.press("#clear")
    id_, *_, (x, y) = json.loads(page.evaluate("#rows", "it.textContent")[0])[0]
    page.press("#plot", lambda w, h: (17 + x / 1000 * (w - 34), 17 + y / 1000 * (h - 34)))
    assert page.lit() == {example.explain(page.text("#selected h2"))["cluster"]}
    page.search(id_)
    why, shown = example.explain(id_), page.evaluate("#selected", "it.textContent")[0]
    assert page.lit() == {why["cluster"]}
    assert f"Runner-up{why['runner_up']} {why['runner_up_name']}" in shown
    assert all(f"{to['links']} to {to['cluster']} " in shown for to in why["links"][:2])
    assert f" to {why['runner_up']} " in shown
    words = {True: "has", False: "lacks", None: "unknown"}
    assert all(f"{words[trait['has']]} {trait['phrase']}" in shown for trait in why["traits"])


def test_the_keyboard_alone_will_do(page, example):
    page.open(example)

    def type_in(*keys):
        ActionChains(page.browser).send_keys(*keys).perform()
        return page.browser.switch_to.active_element

    while type_in(Keys.TAB).get_attribute("data-cluster") != "1":
        pass
    assert type_in(Keys.ENTER).tag_name == "h2" and page.lit() == {1}
    member = type_in(Keys.TAB * 3).text
    assert type_in(Keys.ENTER).text == member and "Runner-up" in page.text("#selected")
    assert type_in(Keys.ESCAPE).get_attribute("data-cluster") == "1" and page.lit() == set()
    assert type_in("/", "#3", Keys.ENTER).tag_name == "h2" and page.lit() == {3}


def test_levels_open_from_coarse_to_fine(either_page, nested):
    page = either_page
    page.open(nested)
    coarsest, second = nested.levels_.T[:2]
    groups, first_group = len(set(coarsest)), coarsest == 0
    assert nested.n_clusters_ == len(set(second)) == 6
    assert len(page.all("#tree [data-group]")) == groups
    page.press("#tree .toggle")
    assert len(page.all("#tree [data-group]")) == groups + len(set(second[first_group]))
    page.press("#tree [data-group='0.0']")
    assert page.lit() == set(nested.labels_[first_group].tolist())
    assert f"{first_group.sum()} members" in page.text("#selected")
    page.press("#tree [data-group='0.0']")
    assert not page.lit()
    page.press("#tree .parts [data-group]")
    assert "96 members" in page.text("#selected")


def test_near_clusters_differ_in_colour_and_the_largest_are_named(either_page, nested):
    page, finest = either_page, nested.recluster(level=nested.run_["levels"].index(48))
    page.open(finest)
    screen = ".narrow-screen" if page.is_phone else ".wide-screen"
    describe = """[+it.parentNode.dataset.cluster, it.getAttribute('fill'),
        it.cx.baseVal.value, it.cy.baseVal.value]"""
    circles = {
        number: (fill, complex(x, y))
        for number, fill, x, y in page.evaluate(f"{screen} circle", describe)
    }
    for profile in finest.profiles_:
        fill, centre = circles[profile["cluster"]]
        _, *nearest = sorted(circles, key=lambda other: abs(circles[other][1] - centre))[:4]
        linked = [other["cluster"] for other in profile["nearest"]]
        assert all(circles[other][0] != fill for other in nearest + linked)
    named = page.evaluate(f"{screen} [data-label]", "+it.dataset.cluster")
    assert len(named) >= 3 and named == list(range(len(named)))
    page.assert_legible()


def test_a_merge_moves_no_node(either_page, nested):
    page, finest = either_page, nested.recluster(level=nested.run_["levels"].index(48))
    edges = list(
        nx.stochastic_block_model(
            [96] * 6, [[0.2 * (a == b) for b in range(6)] for a in range(6)], seed=0
        ).edges
    )
    page.open(Cluster(n_clusters=6).fit(edges, previous=finest))
    assert page.text("#changes p").startswith("48 clusters became 6;")
    assert ", 0 moved, and 504 only got a new number" in page.text("#changes p")
    assert page.evaluate("#changes td:nth-child(2)", "it.textContent") == ["merged"] * 6
    assert len(page.all("#changes svg")) == 1
    assert finest.profiles_[0]["name"] in page.text("#changes table")
    assert "12 nodes from 0 to 0" in page.evaluate("#changes title", "it.textContent")
    page.assert_legible()


def test_a_map_comes_first_and_has_units_to_search(either_page):
    page = either_page
    model = Map(grid=(6, 6), n_clusters=4).fit(EXAMPLE / "edges.csv", nodes=EXAMPLE / "nodes.csv")
    page.open(model)
    assert page.text("main figcaption b") == "The graph on the map"
    unit = model.units_[0]
    page.search(f"unit {unit}")
    assert f"{(model.units_ == unit).sum()} member" in page.text("#selected")
    assert page.lit() == {model.labels_[0]}
    assert set(page.evaluate(".picked", "+it.dataset.unit")) == {unit}
    assert str(unit) in page.evaluate("#map text", "it.textContent")
    page.press("#clear")
    page.press(f"#map-details [data-unit='{unit}']:has(g)")
    assert page.text("#selected h2") == f"Unit {unit}"
    column, value = model.profiles_[0]["traits"][0]["phrase"].split(": ")
    assert f"{column}: {value} on the map" in page.search(value)
    page.evaluate("#found li:has(> :only-child) button", "it.click()")
    assert page.text("#selected h2") == f"{column}: {value}" and page.all(".picked")
    of_values, of_clusters = (
        set(page.evaluate(selector, "it.style.getPropertyValue('--c')"))
        for selector in [".values li", "#key .chip"]
    )
    assert len(of_values) >= 4 and of_values.isdisjoint(of_clusters)
    page.assert_legible()


def test_only_what_beats_an_optimised_random_graph_is_better_than_chance(page, example):
    page.open(example)
    assert "these clusters are better than chance" in page.text(".lead")
    random = list(nx.gnm_random_graph(400, 1000, seed=0).edges)
    for k in [2, 12]:
        page.open(Cluster(n_clusters=k, method="deepwalk", dimensions=16).fit(random))
        assert "does not speak for these clusters" in page.text(".lead")
    assert 0.42 < float(re.search(r"about (0\.\d+)", page.text(".lead"))[1]) < 0.48


def test_a_few_heavy_edges_in_a_random_graph_are_chance_too():
    edges = nx.gnm_random_graph(3000, 45000, seed=0).edges
    weighted = [(*edge, 1 if at % 4000 else 20000) for at, edge in enumerate(edges)]
    report = Cluster(8, method="deepwalk", dimensions=16, num_walks=2).fit(weighted).report()
    assert "by weight" in report and "are better than chance" not in report


@pytest.mark.parametrize(("before", "after"), [(3, 0), (0, 3), (3, 3)])
def test_clusters_around_long_ids_have_different_names(before, after):
    long_id = "example.org/people/" * before + "{}" + "/profile/index.html" * after
    cliques = nx.relabel_nodes(nx.ring_of_cliques(4, 8), long_id.format)
    assert len({profile["name"] for profile in Cluster().fit(cliques).profiles_}) == 4


@pytest.mark.parametrize(("most", "rises"), [(4, True), (5, False)])
def test_the_curve_is_said_to_rise_only_when_it_does(page, most, rises):
    page.open(
        Cluster(n_clusters=(2, most), method="deepwalk", dimensions=16).fit(EXAMPLE / "edges.csv")
    )
    assert "chose 4 clusters" in page.text("#k")
    assert "no exact chance" in page.text("#borderline")
    assert ("rises to the end" in page.text("#k")) == rises


def test_print_has_every_profile_and_no_controls(page, nested):
    page.open(nested.recluster(level=nested.run_["levels"].index(48)))
    assert not page.all("#cluster-47")[0].is_displayed()
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    shown = [
        page.all(part)[0].is_displayed() for part in ["#cluster-47", "#plot", "#panel", "#all"]
    ]
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert shown == [True, True, False, False]


def test_print_ignores_the_selection(page, example):
    def on_paper():
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        page.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
        look = (
            "['outlineStyle', 'stroke', 'backgroundColor'].map(name => getComputedStyle(it)[name])"
        )
        seen = page.evaluate("main *", look), page.evaluate("#plot", "it.toDataURL()")
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
        return seen

    page.open(example)
    plain = on_paper()
    page.press("#key [data-cluster='1']")
    assert on_paper() == plain


def test_back_a_reload_and_a_link_restore_the_selection(page, example):
    page.open(example)
    page.press("#key [data-cluster='2']")
    page.press("#selected a")
    page.search("171")
    page.browser.refresh()
    assert page.text("#selected h2") == "171" and page.browser.current_url.endswith("#node=171")
    page.browser.back()
    page.wait_for("#cluster-2.lit")
    page.press("#clear")
    assert set(page.evaluate("article", "getComputedStyle(it).outlineStyle")) == {"none"}
    page.browser.get(page.browser.current_url + "#cluster=1")
    page.wait_for("#cluster-1.lit")
    page.press("nav a:last-child")
    page.browser.back()
    assert page.browser.current_url.endswith("#cluster=1") and page.lit() == {1}
    page.browser.get(page.browser.current_url.replace("cluster=1", "node=absent"))
    page.wait_for("#found p")
    assert "not on this page" in page.text("#found")


def test_the_page_scrolls_after_a_pick_and_what_was_picked_stays_in_sight(either_page, example):
    page = either_page
    page.open(example)
    page.evaluate("#cluster-3 h3 button", "(it.scrollIntoView(), scrollBy(0, -700), it.click())")
    [box], [panel] = (
        page.evaluate(part, "it.getBoundingClientRect()")
        for part in ["#cluster-3 h3 button", "#panel"]
    )
    assert box["top"] > 0 and (box["bottom"] <= panel["top"] or box["right"] <= panel["left"])
    before = page.browser.execute_script("return scrollY")
    ActionChains(page.browser).send_keys(Keys.PAGE_DOWN).perform()
    WebDriverWait(page.browser, 10).until(lambda it: it.execute_script("return scrollY") > before)


def test_every_node_of_a_large_graph_is_found(page, run):
    run("generate --nodes 60000 --edges 180000 -k 20 -o g")
    folder = run("cluster g/edges.csv --method leiden -o out")
    assert (folder / "report.html").stat().st_size < 5e6
    with (folder / "clusters.csv").open() as file:
        nodes = sorted(csv.DictReader(file), key=lambda node: int(node["degree"]))
    texts = []
    for node in nodes[:4]:
        page.search(node["id"])
        page.wait_for("#selected dl")
        assert page.text("#selected h2") == node["id"] and page.lit() == {int(node["cluster"])}
        texts.append(page.text("#selected"))
    # A node that is drawn is explained in full, however few its links.
    assert any("no room for more" in text for text in texts)
    assert page.search("absent") == "Nothing matches."


def test_enter_picks_no_partial_match(page):
    page.open(Cluster().fit(nx.relabel_nodes(nx.ring_of_cliques(4, 8), "node{}x".format)))
    assert page.search("de17" + Keys.ENTER).startswith("No single exact match")
    assert not page.lit() and page.browser.switch_to.active_element.text == "node17x"


def test_two_kinds_of_node_are_listed_apart(page):
    random = np.random.default_rng(0)
    goods = [
        [f"{kind} {word}" for word in ["red", "big", "old", "new", "dry", "raw", "hot", "tiny"]]
        for kind in ["tea", "toy", "nail"]
    ]
    rows = [
        (buyer, item)
        for buyer in range(300)
        for item in random.choice(goods[buyer % 3], 6, replace=False)
    ]
    ages = [["young", "grown", "old"][(buyer + (buyer % 7 < 2)) % 3] for buyer in range(300)]
    buyers = pd.DataFrame({"buyer": range(300), "age": ages})
    page.open(Cluster().fit(pd.DataFrame(rows, columns=["buyer", "item"]), nodes=buyers))
    assert "age: " in page.text("#cluster-0 table") and "item: " in page.text("#cluster-0 table")
    page.press("#key [data-cluster='0']")
    parts = page.evaluate("#members > :not(div)", "it.textContent")
    assert parts == [
        "buyer (100)",
        "--name-column shows names in place of these numbers.",
        "item (8)",
    ]


def test_a_moved_node_says_so(page, example):
    clusters = dict(zip(example.ids_, example.labels_, strict=True))
    node = example.profiles_[0]["medoid"]
    model = Cluster().fit(
        EXAMPLE / "edges.csv", nodes=EXAMPLE / "nodes.csv", previous=clusters | {node: 3}
    )
    page.open(model)
    page.search(node)
    assert "from cluster 3 of the previous run" in page.text("#selected")


def test_five_hundred_clusters_of_long_ids_fit_and_stay_apart(page, run):
    edges = run("generate --nodes 12000 --edges 48000 -k 500 -o g").iterdir()
    start = "<&>" * 99
    for path in (path for path in edges if path.suffix == ".csv"):
        header, *lines = path.read_text().splitlines()
        long = [start + line.replace(",", "," + start, path.name == "edges.csv") for line in lines]
        path.write_text("\n".join([header, *long]))
    folder = run(f"cluster {FILES} --method deepwalk --clusterer kmeans -k 500 -o out")
    assert (folder / "report.html").stat().st_size < 5e6
    central = page.evaluate("#cluster-0 [data-node]", "it.textContent")
    assert len(set(central)) == len(central) == 6
    id_ = start + central[0].rpartition(">")[2]
    page.evaluate("#search", f"(it.value = '{id_}', it.dispatchEvent(new Event('input')))")
    assert page.text("#selected h2") == id_
    page.press("#clear")
    assert not page.all("#cluster-499")[0].is_displayed()
    page.press("#all")
    assert page.all("#cluster-499")[0].is_displayed()


@pytest.mark.parametrize("verb", ["cluster", "map"])
def test_users_text_stays_text(browser, page, run, tmp_path, verb):
    ids = [f"{text}{number}" for text in HOSTILE for number in range(12)]
    pairs = [(a, b) for a in ids for b in ids if a < b and a[:3] == b[:3]] + [(ids[0], ids[-1])]
    tables = {"edges": [("source", "target"), *pairs]}
    tables["nodes"] = [("id", HOSTILE[1]), *((node, node.rstrip("0123456789")) for node in ids)]
    (tmp_path / "g").mkdir()
    for name, table in tables.items():
        with (tmp_path / f"g/{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(table)
    folder = run(f"{verb} {FILES} -k 3 -o <b>first")
    (folder / "profiles.csv").write_text(f"cluster,name\n0,{HOSTILE[0]}\n1,{HOSTILE[1]}\n")
    run(f"{verb} {FILES} -k 4 --previous <b>first -o out")
    assert page.search(ids[13]).startswith(f"{ids[13]} is in ")
    assert browser.title == "g/edges.csv: 4 clusters · kithmap"
    assert len(browser.find_elements(By.TAG_NAME, "script")) == 3
    assert browser.find_elements(By.CSS_SELECTOR, "img, pre b, [onload]") == []
    assert HOSTILE[0] in browser.find_element(By.ID, "profiles").text
    assert len(browser.find_elements(By.CSS_SELECTOR, "#map svg, .figures svg")) == 1 + 6 * (
        verb == "map"
    )


def test_firefox(example, tmp_path):
    (tmp_path / "report.html").write_text(example.report())
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    log = str(tmp_path / "firefox.log")
    firefox = Marionette(bin=program, port=port, headless=True, gecko_log=log)
    try:
        firefox.start_session()
        firefox.navigate((tmp_path / "report.html").as_uri())
        firefox.find_element(By.CSS_SELECTOR, "#key [data-cluster='1']").click()
        assert len(firefox.find_elements(By.CSS_SELECTOR, "#members li")) == 25
        assert (
            firefox.find_element(By.CSS_SELECTOR, "article.lit").get_attribute("id") == "cluster-1"
        )
        firefox.find_element(By.ID, "search").send_keys("17")
        assert (
            example.explain("17")["runner_up_name"] in firefox.find_element(By.ID, "selected").text
        )
        assert firefox.execute_script(
            "const plot = document.getElementById('plot');"
            "const image = plot.getContext('2d').getImageData(0, 0, plot.width, plot.height);"
            "return image.data.some(Boolean)"
        )
    finally:
        firefox.cleanup()

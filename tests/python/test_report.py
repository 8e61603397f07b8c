"""The report, in a real browser."""

import csv
import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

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


@pytest.fixture
def run(tmp_path, browser, command):
    """Runs a command and opens its report. Nothing may reach the console or the network."""

    def run(words):
        command(words)
        folder = tmp_path / words.split()[-1]
        if (folder / "report.html").exists():
            browser.get((folder / "report.html").as_uri())
        return folder

    yield run
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def search(browser, text):
    box = browser.find_element(By.ID, "search")
    box.clear()
    box.send_keys(text)
    return browser.find_element(By.ID, "found").text


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_search_and_hover_name_a_nodes_cluster(browser, run):
    run("generate --nodes 300 --edges 1500 -k 2 -o g")
    folder = run(f"cluster {FILES} -o out")
    names = {row["cluster"]: row["name"] for row in rows(folder / "profiles.csv")}
    clusters = {row["id"]: row["cluster"] for row in rows(folder / "clusters.csv")}
    assert browser.find_element(By.TAG_NAME, "h1").text == "2 clusters among 300 nodes"
    assert search(browser, "12").startswith(f"12 is in cluster {clusters['12']}: ")
    assert f"cluster 1: {names['1']}" in search(browser, names["1"].upper())
    assert search(browser, "no such thing") == "Nothing matches."

    nodes = json.loads(browser.find_element(By.ID, "data").get_attribute("textContent"))["nodes"]
    canvas = browser.find_element(By.ID, "plot")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
    sides = [canvas.size["width"] - 32, canvas.size["height"] - 32]
    offset = [
        round((at / 1000 - 0.5) * side)
        for at, side in zip(nodes["coordinates"][0], sides, strict=True)
    ]
    ActionChains(browser).move_to_element_with_offset(canvas, *offset).click().perform()
    node, cluster, _ = browser.find_element(By.ID, "tip").text.split("\n")
    assert cluster == f"cluster {clusters[node]}: {names[clusters[node]]}"
    text = browser.find_element(By.TAG_NAME, "main").text
    assert f"kithmap cluster {FILES} -o out" in text and "How many clusters" in text


def test_five_hundred_clusters_of_long_ids_fit(browser, run):
    edges = run("generate --nodes 12000 --edges 48000 -k 500 -o g").iterdir()
    for path in (path for path in edges if path.suffix == ".csv"):
        header, *lines = path.read_text().splitlines()
        long = [
            "<&>" * 99 + line.replace(",", "," + "<&>" * 99, path.name == "edges.csv")
            for line in lines
        ]
        path.write_text("\n".join([header, *long]))
    folder = run(f"cluster {FILES} --method deepwalk --clusterer kmeans -k 500 -o out")
    assert (folder / "report.html").stat().st_size < 5e6
    assert "clusters.csv has them all" in search(browser, "absent")
    last = browser.find_element(By.ID, "cluster-499")
    assert not last.is_displayed()
    browser.find_element(By.ID, "all").click()
    assert last.is_displayed()


@pytest.mark.parametrize("verb", ["cluster", "map"])
def test_users_text_stays_text(browser, run, tmp_path, verb):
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
    assert search(browser, ids[13]).startswith(f"{ids[13]} is in cluster")
    assert browser.title == "4 clusters · kithmap"
    assert len(browser.find_elements(By.TAG_NAME, "script")) == 2
    assert browser.find_elements(By.CSS_SELECTOR, "img, b, [onload]") == []
    assert HOSTILE[0] in browser.find_element(By.ID, "profiles").text
    assert len(browser.find_elements(By.CSS_SELECTOR, "#map svg")) == 6 * (verb == "map")

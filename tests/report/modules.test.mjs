// The report's modules that need no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { addressOf, choiceAt } from "../../assets/report/address.js";
import { readDirectory } from "../../assets/report/directory.js";
import { readRun } from "../../assets/report/data.js";
import { keepApart } from "../../assets/report/labels.js";
import { leadersFirst, search } from "../../assets/report/search.js";
import { groupChoice, resolve } from "../../assets/report/selection.js";

const row = (id, name, cluster, typicality, degree, part) => [
  id,
  name,
  cluster,
  -1,
  "l",
  90,
  10,
  typicality,
  degree,
  [],
  "",
  [0, cluster, part],
  0,
  -1,
  [],
];
const run = readRun(
  {
    total: 6,
    clusters: [
      { number: 7, name: "team: red", size: 4, colour: "#000", traits: [["city: Köln", "80%"]] },
      {
        number: 2,
        name: "team: blue",
        size: 2,
        colour: "#111",
        traits: [
          ["age: 17 to 29", "70%"],
          ["redwoods", "50%"],
        ],
      },
    ],
    levels: [
      [[0, 6, 0, "all", []]],
      [
        [7, 4, 0],
        [2, 2, 0],
      ],
      [
        [0, 3, 7],
        [1, 2, 2],
        [2, 1, 7, "city: Bonn, Ulm (around ann)", []],
      ],
    ],
    chosenLevel: 1,
    unitSizes: [],
    values: [],
  },
  [
    row("anna", "", 7, 10, 1, 0),
    row("Ann", "", 7, 90, 1, 0),
    row("ann", "", 7, 20, 2, 2),
    row("17", "Zoë", 7, 30, 9, 0),
    row("7", "", 2, 5, 1, 1),
    row("b", "Red", 2, 5, 1, 1),
  ],
);
const ids = (nodes) => [...nodes].map((node) => node.id);

test("the very id comes before other spellings and longer ones", () => {
  assert.deepEqual(ids(search(run, " ann ").nodes), ["ann", "Ann", "anna"]);
  assert.deepEqual(
    ["zoe", "an", "nna"].map((text) => search(run, text).meant?.node.id),
    ["17", undefined, undefined],
  );
  assert.deepEqual(search(run, " ").nodes, []);
});

test("a number can be a node and a cluster, and a trait finds its cluster", () => {
  assert.deepEqual([search(run, "7").nodes[0].id, search(run, "7").numbered.name], ["7", "team: red"]);
  assert.equal(search(run, "Cluster 2").numbered.number, 2);
  assert.equal(search(run, "unit 2").numbered, undefined);
  assert.deepEqual(search(run, "koln").described, [{ cluster: run.cluster(7), trait: "city: Köln" }]);
  assert.deepEqual(search(run, "2.1").meant, { kind: "group", level: 2, number: 1 });
  assert.equal(search(run, "team").described.length, 2);
  assert.deepEqual([search(run, "17").described.length, search(run, "1").described.length], [1, 0]);
});

test("hubs and typical members lead the list", () => {
  const roles = leadersFirst(resolve(run, groupChoice(run, 1, 7)).members);
  assert.deepEqual(ids(roles.keys()), ["17", "Ann", "ann", "anna"]);
  assert.deepEqual([...roles.values()], [["hub"], ["typical"], [], []]);
});

test("a coarser cluster lights its parts, and a finer one the cluster that it lies in", () => {
  assert.deepEqual([...resolve(run, groupChoice(run, 0, 0)).clusters], [7, 2]);
  const finer = resolve(run, groupChoice(run, 2, 2));
  assert.deepEqual([[...finer.clusters], ids(finer.members)], [[7], ["ann"]]);
});

test("a cluster's name comes before a node elsewhere, and whole words before parts", () => {
  const found = search(run, "red");
  assert.deepEqual(found.meant, { kind: "clusters", numbers: [7] });
  assert.deepEqual([found.described.map(({ trait }) => trait), ids(found.nodes)], [[undefined, "redwoods"], ["b"]]);
  assert.equal(search(run, "redw").meant, undefined);
});

test("a whole value picks, at any level, and a word of a trait only lists", () => {
  assert.deepEqual(search(run, "köln").meant, { kind: "clusters", numbers: [7] });
  assert.deepEqual(search(run, "ulm").meant, { kind: "group", level: 2, number: 2 });
  assert.deepEqual([search(run, "to").meant, search(run, "to").described.length], [undefined, 1]);
  const value = ["team: red", 4, []];
  assert.deepEqual(search({ ...run, values: [value] }, "team: red").meant, { kind: "value", value });
});

test("an address gives its selection back, and a wrong one nothing", () => {
  for (const choice of [{ kind: "node", node: run.nodes[1] }, groupChoice(run, 1, 7), groupChoice(run, 2, 1)])
    assert.deepEqual(choiceAt(run, addressOf(choice)), choice);
  for (const address of ["", "profiles", "node=x", "cluster=3", "level=9&cluster=0", "unit=0", "cluster=%"])
    assert.equal(choiceAt(run, address), undefined);
});

test("the directory adds the nodes that have no row", async () => {
  const whole = { ...run, nodes: [...run.nodes] };
  const columns = { id: "\0ann\x03é\x02x", cluster: [8, 3, 45, 0, 0, 1], group: [3, 2, 0] };
  const packed = Object.entries(columns).map(([name, bytes]) => [
    name,
    deflateSync(Buffer.from(bytes)).toString("base64"),
  ]);
  await readDirectory(whole, Object.fromEntries(packed));
  assert.deepEqual(
    whole.nodes.slice(6).map(({ id, cluster, groups }) => [id, cluster, groups]),
    [
      ["anné", 2, [0, 2, 1]],
      ["anx", 300, []],
    ],
  );
});

test("a label yields only to those that are shown", () => {
  const box = (left) => ({ left, right: left + 10, top: 0, bottom: 10 });
  assert.deepEqual(keepApart([box(0), box(6), box(12)]), [true, false, true]);
});

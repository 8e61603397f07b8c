// What the side panel says about a search, and about the selection.
import { counted, labelOf } from "./data.js";
import { chip, clusterButton, element, isolated, note, pagedList, textButton } from "./elements.js";
import { leadersFirst, nodesMatching } from "./search.js";
import { groupChoice } from "./selection.js";
/** @import { Cluster, GraphNode, Run } from "./data.js" */
/** @import { Pick } from "./elements.js" */
/** @import { Found } from "./search.js" */
/** @import { Selection } from "./selection.js" */

/** By the first letter of `placed_by`. @type {Record<string, string>} */
const PLACEMENTS = {
  l: "It was placed by its links, and by any attributes that counted.",
  a: "It has no link, and was placed by its attributes.",
  s: "Nothing is known about it, so it went to the largest cluster.",
  n: "Nothing places it.",
  k: "Its class was known.",
  m: "It is in the cluster of its unit.",
};
/** @type {Record<string, string>} */
const TRAIT_WORDS = { "+": "has", "-": "lacks", "?": "unknown" };

/** @type {(node: GraphNode, pick: Pick) => HTMLElement} */
const nodeButton = (node, pick) => textButton(() => pick({ kind: "node", node }), isolated(labelOf(node)));

/** @type {(unit: number, pick: Pick) => HTMLElement} */
const unitButton = (unit, pick) => textButton(() => pick({ kind: "unit", unit }), `unit ${unit}`);

/** @type {(...children: (Node | string)[]) => HTMLElement} */
const heading = (...children) => element("h2", { tabIndex: -1 }, ...children);

/** @type {(run: Run, found: Found, pick: Pick) => HTMLElement[]} */
export function showFound(run, { nodes, numbered, unit, groups, described, values, meant }, pick) {
  /** @param {GraphNode} node */
  const showNode = (node) => [nodeButton(node, pick), " is in ", clusterButton(run.cluster(node.cluster), pick)];
  const isNode = meant?.kind === "node";
  const parts = [];
  if (isNode) parts.push(element("p", {}, ...showNode(nodes[0])));
  if (numbered) parts.push(element("p", {}, "Cluster ", clusterButton(numbered, pick)));
  if (unit !== undefined) parts.push(element("p", {}, "The map's ", unitButton(unit, pick)));
  if (described.length) {
    parts.push(
      pagedList(described, 4, ({ cluster, trait }) => [
        clusterButton(cluster, pick),
        ...(trait ? [" has the trait ", isolated(trait)] : []),
      ]),
    );
  }
  if (groups.length)
    parts.push(
      pagedList(groups, 3, ({ level, number, name }) => [
        textButton(
          () => pick(groupChoice(run, level, number)),
          element("b", {}, `${level}.${number}`),
          " ",
          isolated(name),
        ),
      ]),
    );
  if (values.length)
    parts.push(
      pagedList(values, 4, (value) => [
        textButton(() => pick({ kind: "value", value }), isolated(value[0])),
        " on the map",
      ]),
    );
  if (nodes.length > Number(isNode)) parts.push(pagedList(nodes.slice(Number(isNode)), meant ? 3 : 6, showNode));
  if (!meant)
    parts.unshift(element("p", {}, parts.length ? "No single exact match. Pick one of these:" : "Nothing matches."));
  if (!meant && run.nodes.length < run.total) {
    parts.push(
      note(
        `This page knows ${run.nodes.length.toLocaleString("en")} of the ${counted(run.total, "node")}; clusters.csv has them all.`,
      ),
    );
  }
  return parts;
}

/** @type {(run: Run, node: GraphNode, pick: Pick) => HTMLElement[]} */
function showLinks(run, node, pick) {
  const rows = node.links.map(([cluster, links, share, byChance]) =>
    element(
      "li",
      {},
      `${links.toLocaleString("en")} to `,
      clusterButton(run.cluster(cluster), pick),
      element("small", {}, `${share}% by weight, against ${byChance}% by chance`),
    ),
  );
  const rest = node.links.reduce((left, [, links]) => left - links, node.degree);
  if (rest) rows.push(element("li", {}, `${rest.toLocaleString("en")} to other clusters`));
  const [favourite, inside] = [
    node.links[0],
    node.links.find(([cluster]) => cluster === node.cluster) ?? node.links[0],
  ];
  const leansAway = favourite[2] - favourite[3] > inside[2] - inside[3];
  return [
    element("ul", { className: "plain links" }, ...rows),
    note(
      "The cluster that most exceeds chance is first.",
      run.isTempered ? " Very heavy links, and those to hubs, weigh less here, as they did in the run." : "",
      leansAway ? ` This node's links lean to cluster ${favourite[0]}.` : "",
      leansAway && run.isTempered ? " The run also went by which nodes are like it." : "",
    ),
  ];
}

/** @type {(run: Run, node: GraphNode, pick: Pick) => HTMLElement[]} */
function explain(run, node, pick) {
  const cluster = run.cluster(node.cluster);
  /** @type {[string, ...(Node | string)[]][]} */
  const facts = [["Cluster", clusterButton(cluster, pick)]];
  if (node.movedFrom >= 0) facts.push(["Moved", `from cluster ${node.movedFrom} of the previous run`]);
  if (run.sides.length) facts.push(["Kind", isolated(run.sides[node.side])]);
  if (node.confidence !== undefined) facts.push(["Confidence", `${node.confidence}%`]);
  if (run.unitSizes.length && node.groups.length) facts.push(["On the map", unitButton(node.groups[0], pick)]);
  if (node.runnerUp >= 0) facts.push(["Runner-up", clusterButton(run.cluster(node.runnerUp), pick)]);
  if (node.outlier !== undefined) {
    const scale = element("small", {}, "(0 fits its surroundings; 1 is unrelated)");
    facts.push(["Outlier score", `${(node.outlier / 100).toFixed(2)} `, scale]);
  }
  const parts = [
    heading(isolated(labelOf(node))),
    element("dl", {}, ...facts.flatMap(([term, ...value]) => [element("dt", {}, term), element("dd", {}, ...value)])),
    node.placedBy
      ? note(PLACEMENTS[node.placedBy], node.place.length ? "" : " It is not among the dots.")
      : note(
          "The page has no room for more about this node. ",
          element("code", {}, "kithmap explain"),
          " has the rest.",
        ),
  ];
  if (node.traits.trim()) {
    const rows = cluster.traits.flatMap(([phrase, share], at) => {
      const word = TRAIT_WORDS[node.traits[at]];
      if (!word) return [];
      return element(
        "li",
        {},
        element("b", { className: word }, word),
        " ",
        isolated(phrase),
        element("small", {}, ` · ${share} of the members`),
      );
    });
    parts.push(element("h3", {}, "Against its cluster's traits"), element("ul", { className: "plain" }, ...rows));
  }
  if (node.links.length)
    parts.push(element("h3", {}, `Its ${counted(node.degree, "link")}`), ...showLinks(run, node, pick));
  return parts;
}

/** @type {(traits: Cluster["traits"]) => HTMLElement} */
function showTraits(traits) {
  const rows = traits.map(([phrase, share]) =>
    element("li", {}, isolated(phrase), element("small", {}, ` · ${share} of the members`)),
  );
  return element("ul", { className: "plain" }, ...rows);
}

/** `size` counts those that the page does not know too. @type {(run: Run, members: GraphNode[], size: number, pick: Pick) => HTMLElement[]} */
function listMembers(run, members, size, pick) {
  const kinds = (run.sides.length ? run.sides : [""]).map((name, side) => ({
    name,
    roles: leadersFirst(members.filter((node) => node.side === side)),
  }));
  const list = element("div", { id: "members" });
  const filter = element("input", { id: "filter", type: "search", placeholder: "Find a member", autocomplete: "off" });
  filter.ariaLabel = filter.placeholder;
  /** @param {(typeof kinds)[number]} kind */
  const showKind = ({ name, roles }) => {
    const matching = nodesMatching([...roles.keys()], filter.value);
    if (!matching.length) return [];
    const areBare = !run.hasNames && matching.slice(0, 25).every(({ id }) => /^\d+$/.test(id.replace(`${name}:`, "")));
    return [
      ...(name ? [element("h3", {}, isolated(name), ` (${matching.length.toLocaleString("en")})`)] : []),
      ...(areBare ? [note(element("code", {}, "--name-column"), " shows names in place of these numbers.")] : []),
      pagedList(matching, name ? 10 : 25, (node) => {
        const facts = [
          ...(roles.get(node) ?? []),
          ...(node.degree ? [counted(node.degree, "link")] : []),
          ...(node.movedFrom >= 0 ? ["moved"] : []),
        ];
        return [nodeButton(node, pick), " ", element("small", {}, facts.join(", "))];
      }),
    ];
  };
  const update = () => {
    const parts = kinds.flatMap(showKind);
    list.replaceChildren(...(parts.length ? parts : [note("No member matches.")]));
  };
  filter.oninput = update;
  // Esc first empties the field, as the browser does by itself.
  filter.onkeydown = (event) => {
    if (event.key === "Escape" && filter.value) event.stopPropagation();
  };
  update();
  const known =
    members.length < size ? `. This page knows ${members.length.toLocaleString("en")}; clusters.csv has them all` : "";
  return [
    note(`${counted(Math.max(size, members.length), "member")}${known}.`),
    ...(members.length ? [filter, list] : []),
  ];
}

/** Its heading first. @type {(run: Run, selection: Selection, pick: Pick) => HTMLElement[]} */
export function showSelection(run, { choice, members, clusters }, pick) {
  if (choice.kind === "node") return explain(run, choice.node, pick);
  if (choice.kind === "value") {
    const [phrase, nodes, units] = choice.value;
    return [
      heading(isolated(phrase)),
      note(`In ${counted(nodes, "node")}. The units that hold most of them are outlined.`),
      pagedList(units, 12, ([unit, count]) => [
        unitButton(unit, pick),
        `: ${count} of ${counted(run.unitSizes[unit], "node")}`,
      ]),
    ];
  }
  const lit = [...clusters].map(run.cluster).sort((a, b) => b.size - a.size);
  if (choice.kind === "clusters") {
    const size = lit.reduce((sum, cluster) => sum + cluster.size, 0);
    if (lit.length > 1)
      return [
        heading(counted(lit.length, "cluster")),
        pagedList(lit, 5, (cluster) => [clusterButton(cluster, pick)]),
        ...listMembers(run, members, size, pick),
      ];
    const profile = element("p", {}, element("a", { href: `#cluster-${lit[0].number}` }, "Go to its profile"));
    return [
      heading(chip(lit[0]), " ", isolated(lit[0].name)),
      run.clusters.includes(lit[0]) ? profile : showTraits(lit[0].traits),
      ...listMembers(run, members, size, pick),
    ];
  }
  const verb = choice.kind === "group" && choice.level < run.chosenLevel ? "holds " : "lies in ";
  const relatives = pagedList(lit, 5, (cluster) => [verb, clusterButton(cluster, pick)]);
  if (choice.kind === "unit")
    return [heading(`Unit ${choice.unit}`), relatives, ...listMembers(run, members, run.unitSizes[choice.unit], pick)];
  const [, size = 0, , name = "", traits = []] =
    run.levels[choice.level].find(([number]) => number === choice.number) ?? [];
  return [
    heading(`Level ${choice.level}, cluster ${choice.number}: `, isolated(name)),
    showTraits(traits),
    relatives,
    ...listMembers(run, members, size, pick),
  ];
}

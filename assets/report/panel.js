// What the side panel says about a search, and about the selection.
import { counted, labelOf } from "./data.js";
import { chip, clusterButton, element, isolated, note, pagedList, textButton } from "./elements.js";
import { leadersFirst, nodesMatching } from "./search.js";
/** @import { GraphNode, Run } from "./data.js" */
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
export function showFound(run, { nodes, isExact, numbered, unit, group, described }, pick) {
  /** @param {GraphNode} node */
  const showNode = (node) => [nodeButton(node, pick), " is in ", clusterButton(run.cluster(node.cluster), pick)];
  const parts = [];
  if (isExact) parts.push(element("p", {}, ...showNode(nodes[0])));
  if (numbered) parts.push(element("p", {}, "Cluster ", clusterButton(numbered, pick)));
  if (unit !== undefined) parts.push(element("p", {}, "The map's ", unitButton(unit, pick)));
  if (group)
    parts.push(
      element(
        "p",
        {},
        textButton(() => pick(group), "A cluster of that level"),
      ),
    );
  if (described.length) {
    parts.push(
      pagedList(described, 4, ({ cluster, trait }) => [
        clusterButton(cluster, pick),
        ...(trait ? [" has the trait ", isolated(trait)] : []),
      ]),
    );
  }
  if (nodes.length > Number(isExact)) parts.push(pagedList(nodes.slice(Number(isExact)), isExact ? 3 : 6, showNode));
  if (!parts.length) parts.push(element("p", {}, "Nothing matches."));
  if (!isExact && !numbered && run.nodes.length < run.total) {
    parts.push(
      note(
        `This page knows ${run.nodes.length.toLocaleString("en")} of the ${counted(run.total, "node")}; clusters.csv has them all.`,
      ),
    );
  }
  return parts;
}

/** @type {(run: Run, node: GraphNode, pick: Pick) => HTMLElement[]} */
function explain(run, node, pick) {
  const cluster = run.cluster(node.cluster);
  /** @type {[string, ...(Node | string)[]][]} */
  const facts = [
    ["Cluster", clusterButton(cluster, pick)],
    ["Confidence", `${node.confidence}%`],
  ];
  if (run.unitSizes.length) facts.push(["On the map", unitButton(node.groups[0], pick)]);
  if (node.runnerUp >= 0) facts.push(["Runner-up", clusterButton(run.cluster(node.runnerUp), pick)]);
  facts.push([
    "Outlier score",
    `${(node.outlier / 100).toFixed(2)} `,
    element("small", {}, "(0 fits its surroundings; 1 is unrelated)"),
  ]);
  const parts = [
    heading(isolated(labelOf(node))),
    element("dl", {}, ...facts.flatMap(([term, ...value]) => [element("dt", {}, term), element("dd", {}, ...value)])),
    note(PLACEMENTS[node.placedBy], node.place.length ? "" : " It is not among the dots."),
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
  if (node.degree) {
    const rows = [];
    let rest = node.degree;
    for (let at = 0; at < node.links.length; at += 2) {
      rows.push(
        element(
          "li",
          {},
          `${node.links[at + 1].toLocaleString("en")} to `,
          clusterButton(run.cluster(node.links[at]), pick),
        ),
      );
      rest -= node.links[at + 1];
    }
    if (rest) rows.push(element("li", {}, `${rest.toLocaleString("en")} to other clusters`));
    parts.push(
      element("h3", {}, `Its ${counted(node.degree, "link")}`),
      element("ul", { className: "plain" }, ...rows),
    );
  }
  return parts;
}

/** `size` counts those that the page does not know too. @type {(members: GraphNode[], size: number, pick: Pick) => HTMLElement[]} */
function listMembers(members, size, pick) {
  const roles = leadersFirst(members);
  const list = element("div", { id: "members" });
  const filter = element("input", { id: "filter", type: "search", placeholder: "Find a member", autocomplete: "off" });
  filter.ariaLabel = filter.placeholder;
  /** @param {GraphNode} node */
  const showMember = (node) => {
    const facts = [...(roles.get(node) ?? []), ...(node.degree ? [counted(node.degree, "link")] : [])];
    return [nodeButton(node, pick), " ", element("small", {}, facts.join(", "))];
  };
  const update = () => {
    const matching = nodesMatching([...roles.keys()], filter.value);
    list.replaceChildren(matching.length ? pagedList(matching, 25, showMember) : note("No member matches."));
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

/** @type {(run: Run, selection: Selection, pick: Pick) => HTMLElement[]} */
export function showSelection(run, { choice, members, clusters }, pick) {
  if (choice.kind === "node") return explain(run, choice.node, pick);
  const lit = [...clusters].map(run.cluster).sort((a, b) => b.size - a.size);
  if (choice.kind === "clusters") {
    const size = lit.reduce((sum, cluster) => sum + cluster.size, 0);
    if (lit.length > 1) return [heading(counted(lit.length, "cluster")), ...listMembers(members, size, pick)];
    const profile = element("p", {}, element("a", { href: `#cluster-${lit[0].number}` }, "Go to its profile"));
    return [
      heading(chip(lit[0]), " ", isolated(lit[0].name)),
      ...(size ? [profile] : []),
      ...listMembers(members, size, pick),
    ];
  }
  const [title, size] =
    choice.kind === "unit"
      ? [`Unit ${choice.unit}`, run.unitSizes[choice.unit]]
      : [
          `Level ${choice.level}, cluster ${choice.number}`,
          run.levels[choice.level].find(([number]) => number === choice.number)?.[1] ?? 0,
        ];
  const verb = choice.kind === "group" && choice.level < run.chosenLevel ? "holds " : "lies in ";
  return [
    heading(title),
    pagedList(lit, 5, (cluster) => [verb, clusterButton(cluster, pick)]),
    ...listMembers(members, size, pick),
  ];
}

// Finds nodes, clusters, traits and units, and puts a cluster's members in order.
import { labelOf } from "./data.js";
import { groupChoice } from "./selection.js";
/** @import { Choice } from "./selection.js" */
/** @import { Cluster, GraphNode, Run } from "./data.js" */

/** So many hubs, and as many typical members, lead a list. */
const LEADERS = 5;

/** Without case and accents. @type {(text: string) => string} */
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @type {WeakMap<GraphNode, string>} */
const foldedLabels = new WeakMap();

/** @type {(node: GraphNode) => string} */
function foldedLabel(node) {
  const label = foldedLabels.get(node) ?? fold(labelOf(node));
  foldedLabels.set(node, label);
  return label;
}

/** @type {(nodes: GraphNode[], text: string) => GraphNode[]} */
export function nodesMatching(nodes, text) {
  const query = fold(text.trim());
  return nodes.filter((node) => foldedLabel(node).includes(query));
}

/**
 * @typedef {object} Found
 * @property {GraphNode[]} nodes The closest match first.
 * @property {boolean} isExact Whether the first node has this very id or name.
 * @property {Cluster | undefined} numbered The cluster with this number.
 * @property {number | undefined} unit
 * @property {Choice | undefined} group The cluster of a level that a mark such as 0.2 names.
 * @property {{ cluster: Cluster, trait: string | undefined }[]} described Those whose name, or else a trait, matches.
 */

/** @type {(run: Run, text: string) => Found} */
export function search(run, text) {
  const typed = text.trim();
  const query = fold(typed);
  /** @type {(node: GraphNode) => number} */
  const distance = (node) => {
    if (node.id === typed) return 0;
    return fold(node.id) === query || fold(node.name) === query ? 1 : 2 + foldedLabel(node).length;
  };
  const ranked = (query ? nodesMatching(run.nodes, query) : []).map((node) => ({ node, distance: distance(node) }));
  ranked.sort((a, b) => a.distance - b.distance);
  const isExact = ranked.length > 0 && ranked[0].distance < 2;
  const [, kind = "", digits] = /^(cluster|unit|#)?\s*(\d+)$/.exec(query) ?? [];
  const number = Number(digits);
  const numbered = kind === "unit" ? undefined : run.clusters.find((cluster) => cluster.number === number);
  const [, level, part] = /^(\d)\.(\d+)$/.exec(query)?.map(Number) ?? [];
  // A number is sought whole, since its digits are in many others.
  /** @type {(text: string) => boolean} */
  const matches = (text) => (digits ? text.split(/\b/).includes(query) : fold(text).includes(query));
  const described = run.clusters.flatMap((cluster) => {
    const trait = cluster.traits.find(([phrase]) => matches(phrase))?.[0];
    const isNamed = matches(cluster.name);
    return query && !numbered && (isNamed || trait) ? [{ cluster, trait: isNamed ? undefined : trait }] : [];
  });
  return {
    nodes: ranked.map(({ node }) => node),
    isExact,
    numbered,
    group: run.levels[level]?.some(([other]) => other === part) ? groupChoice(run, level, part) : undefined,
    unit: ["", "unit"].includes(kind) && number < run.unitSizes.length ? number : undefined,
    described,
  };
}

/**
 * The hubs, then the typical members, and then the rest by their links. Each comes with its roles.
 * @type {(members: GraphNode[]) => Map<GraphNode, string[]>}
 */
export function leadersFirst(members) {
  const byLinks = members.toSorted((a, b) => b.degree - a.degree || b.typicality - a.typicality);
  const leaders = Math.min(LEADERS, Math.ceil(members.length / 4));
  const median = byLinks[byLinks.length >> 1]?.degree;
  const hubs = byLinks.slice(0, leaders).filter((node) => node.degree > median);
  // The page lists the most typical first, which settles the ties that rounding makes.
  const typical = members.toSorted((a, b) => b.typicality - a.typicality).slice(0, leaders);
  /** @param {GraphNode} node */
  const roles = (node) => [...(hubs.includes(node) ? ["hub"] : []), ...(typical.includes(node) ? ["typical"] : [])];
  return new Map([...hubs, ...typical, ...byLinks].map((node) => [node, roles(node)]));
}

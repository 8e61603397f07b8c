// What the page knows, from the two JSON elements that src/write/report writes.

/**
 * @typedef {object} Cluster
 * @property {number} number
 * @property {string} name
 * @property {number} size
 * @property {string} colour
 * @property {[phrase: string, share: string][]} traits
 */

/**
 * What is optional is known only of the nodes for which the page has room.
 * @typedef {object} GraphNode
 * @property {string} id
 * @property {string} name Empty unless a column names the nodes.
 * @property {number} cluster
 * @property {number} runnerUp -1 if it has none.
 * @property {string} [placedBy] The first letter of its `placed_by`.
 * @property {number} [confidence] In per cent, as are the next two.
 * @property {number} [outlier]
 * @property {number} typicality
 * @property {number} degree
 * @property {[cluster: number, links: number, share: number, byChance: number][]} links The most favoured first.
 * @property {string} traits For each trait of its cluster: `+`, `-`, `?` if its cell is empty, or a space if it is about the other side.
 * @property {number[]} groups Its cluster at each level; or on a map, its unit.
 * @property {number} side
 * @property {number} movedFrom Its cluster in the previous run, or -1 if it has not moved.
 * @property {number[]} place In thousandths of the picture's sides. Empty unless it is drawn.
 * @property {string} [folded] What the search compares.
 */

/** @typedef {[number: number, size: number, parent: number, name: string, traits: Cluster["traits"]]} Group */
/** @typedef {[phrase: string, nodes: number, units: [unit: number, nodes: number][]]} Value */

/**
 * @typedef {object} Summary
 * @property {number} total All nodes, of which the page may know only some.
 * @property {Cluster[]} clusters The largest, in order.
 * @property {Group[][]} levels The coarsest first, as far as there is room.
 * @property {number} chosenLevel
 * @property {number[]} unitSizes Empty unless the run is a map, as is the next.
 * @property {Value[]} values
 * @property {string[]} sides The two kinds of node, if there are two.
 * @property {boolean} hasNames
 * @property {boolean} isTempered Whether heavy links, and those to hubs, counted for less than their weights.
 */

/** @typedef {Summary & { nodes: GraphNode[], cluster: (number: number) => Cluster }} Run */

const FIELDS = `id name cluster runnerUp placedBy confidence outlier typicality degree links traits groups
  side movedFrom place`.split(/\s+/);
const GREY = "#b9bdc6";

/** @type {(summary: Summary, rows: unknown[][]) => Run} */
export function readRun(summary, rows) {
  /** @type {Cluster[]} */
  const listed = (summary.levels[summary.chosenLevel] ?? []).map(([number, size, , name, traits]) => ({
    number,
    name,
    size,
    colour: GREY,
    traits,
  }));
  const known = new Map([...listed, ...summary.clusters].map((cluster) => [cluster.number, cluster]));
  /** @param {unknown[]} row */
  const toNode = (row) => /** @type {GraphNode} */ (Object.fromEntries(FIELDS.map((field, at) => [field, row[at]])));
  return {
    ...summary,
    nodes: rows.map(toNode),
    cluster: (number) => known.get(number) ?? { number, name: "a small cluster", size: 0, colour: GREY, traits: [] },
  };
}

/** @type {(node: GraphNode) => string} */
export const labelOf = (node) => (node.name && node.name !== node.id ? `${node.name} (${node.id})` : node.id);

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

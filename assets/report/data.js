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
 * @typedef {object} GraphNode
 * @property {string} id
 * @property {string} name Empty unless a column names the nodes.
 * @property {number} cluster
 * @property {number} runnerUp -1 if it has none.
 * @property {string} placedBy The first letter of its `placed_by`.
 * @property {number} confidence In per cent, as are the next two.
 * @property {number} outlier
 * @property {number} typicality
 * @property {number} degree
 * @property {number[]} links A cluster and the number of links to it, in turn.
 * @property {string} traits For each trait of its cluster: `+`, `-`, `?` if its cell is empty, or a space if it is about the other side.
 * @property {number[]} groups Its cluster at each level; or on a map, its unit.
 * @property {number[]} place In thousandths of the picture's sides. Empty unless it is drawn.
 */

/** @typedef {[number: number, size: number, parent: number]} Group */

/**
 * @typedef {object} Summary
 * @property {number} total All nodes, of which the page may know only some.
 * @property {Cluster[]} clusters The largest, in order.
 * @property {Group[][]} levels The coarsest first. Empty if there is only one.
 * @property {number} chosenLevel
 * @property {number[]} unitSizes Empty unless the run is a map.
 */

/** @typedef {Summary & { nodes: GraphNode[], cluster: (number: number) => Cluster }} Run */

const FIELDS = "id name cluster runnerUp placedBy confidence outlier typicality degree links traits groups place".split(
  " ",
);

/** @type {(summary: Summary, rows: unknown[][]) => Run} */
export function readRun(summary, rows) {
  const known = new Map(summary.clusters.map((cluster) => [cluster.number, cluster]));
  /** @param {unknown[]} row */
  const toNode = (row) => /** @type {GraphNode} */ (Object.fromEntries(FIELDS.map((field, at) => [field, row[at]])));
  return {
    ...summary,
    nodes: rows.map(toNode),
    cluster: (number) =>
      known.get(number) ?? { number, name: "a small cluster", size: 0, colour: "#b9bdc6", traits: [] },
  };
}

/** @type {(node: GraphNode) => string} */
export const labelOf = (node) => (node.name && node.name !== node.id ? `${node.name} (${node.id})` : node.id);

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

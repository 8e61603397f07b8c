// The page's one selection, and what follows from it.
/** @import { GraphNode, Run } from "./data.js" */

/**
 * @typedef {{ kind: "clusters", numbers: number[] }
 *   | { kind: "node", node: GraphNode }
 *   | { kind: "group", level: number, number: number }
 *   | { kind: "unit", unit: number }} Choice
 */

/**
 * @typedef {object} Selection
 * @property {Choice} choice
 * @property {GraphNode[]} members Those that the page knows.
 * @property {Set<number>} clusters The clusters that are lit.
 * @property {number | undefined} unit
 */

/** @type {(run: Run, level: number, number: number) => Choice} */
export const groupChoice = (run, level, number) =>
  level === run.chosenLevel ? { kind: "clusters", numbers: [number] } : { kind: "group", level, number };

/** @type {(run: Run, choice: Choice) => Selection} */
export function resolve(run, choice) {
  if (choice.kind === "clusters" || choice.kind === "node") {
    const clusters = new Set(choice.kind === "node" ? [choice.node.cluster] : choice.numbers);
    const unit = choice.kind === "node" && run.unitSizes.length ? choice.node.groups[0] : undefined;
    return { choice, clusters, unit, members: run.nodes.filter((node) => clusters.has(node.cluster)) };
  }
  const [level, number] = choice.kind === "unit" ? [0, choice.unit] : [choice.level, choice.number];
  const members = run.nodes.filter((node) => node.groups[level] === number);
  const unit = choice.kind === "unit" ? choice.unit : undefined;
  return { choice, clusters: new Set(members.map((node) => node.cluster)), unit, members };
}

/** Whether picking `b` while `a` is selected should let go of it. @type {(a: Choice, b: Choice) => boolean} */
export const isSameChoice = (a, b) => JSON.stringify(a) === JSON.stringify(b);

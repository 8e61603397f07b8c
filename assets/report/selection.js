// The page's one selection, and what follows from it.
/** @import { GraphNode, Group, Run } from "./data.js" */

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
  const clusters = choice.kind === "unit" ? members.map((node) => node.cluster) : atChosenLevel(run, level, number);
  return { choice, clusters: new Set(clusters), unit, members };
}

/** @type {(run: Run, level: number, number: number) => Group[]} */
export const partsOf = (run, level, number) => run.levels[level + 1]?.filter(([, , parent]) => parent === number) ?? [];

/** The clusters that one of another level holds, or lies in. @type {(run: Run, level: number, number: number) => number[]} */
function atChosenLevel(run, level, number) {
  if (level === run.chosenLevel) return [number];
  if (level < run.chosenLevel)
    return partsOf(run, level, number).flatMap(([part]) => atChosenLevel(run, level + 1, part));
  return run.levels[level].flatMap(([other, , parent]) =>
    other === number ? atChosenLevel(run, level - 1, parent) : [],
  );
}

/** @type {(a: Choice, b: Choice) => boolean} */
export const isSameChoice = (a, b) => JSON.stringify(a) === JSON.stringify(b);

// The page's one selection, and what follows from it.
/** @import { GraphNode, Group, Run, Value } from "./data.js" */

/**
 * @typedef {{ kind: "clusters", numbers: number[] }
 *   | { kind: "node", node: GraphNode }
 *   | { kind: "group", level: number, number: number }
 *   | { kind: "unit", unit: number }
 *   | { kind: "value", value: Value }} Choice
 */

/**
 * @typedef {object} Selection
 * @property {Choice} choice
 * @property {GraphNode[]} members Those that the page knows.
 * @property {Set<number>} clusters The clusters that are lit.
 * @property {Set<number>} units Those of a map that are outlined.
 */

/** @type {(run: Run, level: number, number: number) => Choice} */
export const groupChoice = (run, level, number) =>
  level === run.chosenLevel ? { kind: "clusters", numbers: [number] } : { kind: "group", level, number };

/** @type {(run: Run, choice: Choice) => Selection} */
export function resolve(run, choice) {
  if (choice.kind === "clusters" || choice.kind === "node") {
    const clusters = new Set(choice.kind === "node" ? [choice.node.cluster] : choice.numbers);
    const units = new Set(choice.kind === "node" && run.unitSizes.length ? choice.node.groups : []);
    return { choice, clusters, units, members: run.nodes.filter((node) => clusters.has(node.cluster)) };
  }
  if (choice.kind === "group") {
    const members = run.nodes.filter((node) => node.groups[choice.level] === choice.number);
    return { choice, clusters: new Set(atChosenLevel(run, choice.level, choice.number)), units: new Set(), members };
  }
  const units = new Set(choice.kind === "unit" ? [choice.unit] : choice.value[2].map(([unit]) => unit));
  const members = run.nodes.filter((node) => units.has(node.groups[0]));
  return { choice, clusters: new Set(members.map((node) => node.cluster)), units, members };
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

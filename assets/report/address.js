// The selection as the end of the page's address, so that Back, a reload and a link restore it.
import { groupChoice } from "./selection.js";
/** @import { Run } from "./data.js" */
/** @import { Choice } from "./selection.js" */

/** Without its `#`. @type {(choice: Choice | undefined) => string} */
export function addressOf(choice) {
  switch (choice?.kind) {
    case "node":
      return String(new URLSearchParams({ node: choice.node.id }));
    case "clusters":
      return `cluster=${choice.numbers.join(",")}`;
    case "group":
      return `level=${choice.level}&cluster=${choice.number}`;
    case "unit":
      return `unit=${choice.unit}`;
    case "value":
      return String(new URLSearchParams({ value: choice.value[0] }));
    default:
      return "";
  }
}

/** Nothing, if the run has no such thing. @type {(run: Run, address: string) => Choice | undefined} */
export function choiceAt(run, address) {
  const [id, phrase, ...texts] = ["node", "value", "cluster", "level", "unit"].map((key) =>
    new URLSearchParams(address).get(key),
  );
  const [numbers, [level], [unit]] = texts.map((text) => (text ? text.split(",").map(Number) : []));
  const node = id === null ? undefined : run.nodes.find((node) => node.id === id);
  const value = run.values.find(([other]) => other === phrase);
  if (node) return { kind: "node", node };
  if (value) return { kind: "value", value };
  if (unit in run.unitSizes) return { kind: "unit", unit };
  if (level !== undefined)
    return run.levels[level]?.some(([number]) => number === numbers[0])
      ? groupChoice(run, level, numbers[0])
      : undefined;
  const exists = (/** @type {number} */ number) =>
    run.cluster(number).size > 0 || run.nodes.some((node) => node.cluster === number);
  return numbers.length && numbers.every(exists) ? { kind: "clusters", numbers } : undefined;
}

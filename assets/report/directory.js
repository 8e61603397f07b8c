// The nodes that have no row of their own, from the columns that src/write/report/directory.rs packs.
/** @import { Run } from "./data.js" */

/** @type {(packed: string) => Promise<Uint8Array>} */
async function unpack(packed) {
  const letters = atob(packed);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Each starts with a control character, the length that it shares with the one before. @type {(bytes: Uint8Array) => string[]} */
function textsOf(bytes) {
  let text = "";
  const parts = new TextDecoder().decode(bytes).match(/[\0-\x1f][^\0-\x1f]*/g) ?? [];
  return parts.map((part) => (text = text.slice(0, part.charCodeAt(0)) + part.slice(1)));
}

/** Gives each cluster of the finest level its clusters at all levels. @type {(run: Run) => Map<number, number[]>} */
function lineages(run) {
  if (run.unitSizes.length) return new Map(run.unitSizes.map((_, unit) => [unit, [unit]]));
  return run.levels.reduce(
    (above, level) => new Map(level.map(([number, , parent]) => [number, [...(above.get(parent) ?? []), number]])),
    /** @type {Map<number, number[]>} */ (new Map()),
  );
}

/** Adds them to the run's nodes. @type {(run: Run, packed: Record<string, string>) => Promise<void>} */
export async function readDirectory(run, packed) {
  const unpacked = Object.entries(packed).map(async ([name, column]) => [name, await unpack(column)]);
  /** @type {Record<string, Uint8Array>} */
  const columns = Object.fromEntries(await Promise.all(unpacked));
  const [ids, names] = [columns.id, columns.name].map((bytes) => (bytes ? textsOf(bytes) : []));
  /** The numbers are one higher, and all their lowest bytes come first. @type {(bytes: Uint8Array | undefined, row: number) => number | undefined} */
  const numberAt = (bytes, row) => {
    if (!bytes) return undefined;
    let number = -1;
    for (let at = row, unit = 1; at < bytes.length; at += ids.length, unit *= 256) number += unit * bytes[at];
    return number;
  };
  const [withRows, groups] = [new Set(run.nodes.map((node) => node.id)), lineages(run)];
  /** @type {never[]} */
  const none = [];
  ids.forEach((id, row) => {
    if (withRows.has(id)) return;
    run.nodes.push({
      id,
      name: names[row] ?? "",
      cluster: numberAt(columns.cluster, row) ?? 0,
      runnerUp: numberAt(columns.runnerUp, row) ?? -1,
      confidence: numberAt(columns.confidence, row),
      typicality: -100,
      degree: numberAt(columns.degree, row) ?? 0,
      links: none,
      traits: "",
      groups: groups.get(numberAt(columns.group, row) ?? -1) ?? none,
      side: numberAt(columns.side, row) ?? 0,
      movedFrom: numberAt(columns.movedFrom, row) ?? -1,
      place: none,
      folded: undefined,
    });
  });
}

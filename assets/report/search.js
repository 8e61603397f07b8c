// Finds nodes, clusters, traits, values and units, and puts a cluster's members in order.
import { labelOf } from "./data.js";
import { groupChoice } from "./selection.js";
/** @import { Choice } from "./selection.js" */
/** @import { Cluster, GraphNode, Run, Value } from "./data.js" */

/** So many hubs, and as many typical members, lead a list. */
const LEADERS = 5;

/** How well a text matches. The lower, the better. */
const [SAME_ID, SAME, WORDS, START, PART, NONE] = [0, 1, 2, 3, 4, 5];
/** In a script without spaces, any letter can start a word. */
const WORD_LETTER = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]/u;

/** Without case and accents. @type {(text: string) => string} */
const fold = (text) => (/[^ -~]/.test(text) ? text.normalize("NFKD").replace(/\p{M}/gu, "") : text).toLowerCase();

/** Both are folded. @type {(text: string, query: string) => number} */
function gradeOf(text, query) {
  let best = NONE;
  for (let at = text.indexOf(query); at >= 0 && query; at = text.indexOf(query, at + 1)) {
    const [starts, ends] = [text[at - 1], text[at + query.length]].map((letter) => !WORD_LETTER.test(letter ?? " "));
    best = Math.min(best, starts ? (ends ? WORDS : START) : PART);
  }
  return best;
}

/** @type {(nodes: GraphNode[], text: string) => GraphNode[]} */
export function nodesMatching(nodes, text) {
  const query = fold(text.trim());
  return nodes.filter((node) => (node.folded ??= fold(labelOf(node))).includes(query));
}

/**
 * @typedef {object} Found
 * @property {GraphNode[]} nodes The closest match first.
 * @property {Cluster | undefined} numbered The cluster with this number.
 * @property {number | undefined} unit
 * @property {Choice | undefined} group The cluster of a level that a mark such as 0.2 names.
 * @property {{ cluster: Cluster, trait: string | undefined }[]} described Those whose name, or else a trait, matches.
 * @property {Value[]} values
 * @property {Choice | undefined} meant What the text surely means. A part of an id or of a word means nothing.
 */

/**
 * Those that match, the best first.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} gradeOfItem Its fraction settles ties.
 */
function ranked(items, gradeOfItem) {
  const graded = items.map((item) => ({ item, grade: gradeOfItem(item) }));
  return graded.filter(({ grade }) => grade < NONE).sort((a, b) => a.grade - b.grade);
}

/** @type {(run: Run, text: string) => Found} */
export function search(run, text) {
  const typed = text.trim();
  const query = fold(typed);
  const nodes = ranked(query ? nodesMatching(run.nodes, query) : [], (node) => {
    if (node.id === typed) return SAME_ID;
    const label = node.folded ?? "";
    const isSame = label === query || (node.name && (fold(node.id) === query || fold(node.name) === query));
    return isSame ? SAME : gradeOf(label, query) + 1 - 1 / label.length;
  });
  const [, kind = "", digits] = /^(cluster|unit|#)?\s*(\d+)$/.exec(query) ?? [];
  const number = Number(digits);
  const numbered = kind !== "unit" && run.cluster(number).size ? run.cluster(number) : undefined;
  const unit = ["", "unit"].includes(kind) && number < run.unitSizes.length ? number : undefined;
  const [, level, part] = /^(\d\d?)\.(\d+)$/.exec(query)?.map(Number) ?? [];
  const isGroup = run.levels.length > 1 && run.levels[level]?.some(([other]) => other === part);
  const group = isGroup ? groupChoice(run, level, part) : undefined;

  /** A number is sought whole, since its digits are in many others. @type {(words: string) => number} */
  const gradeOfWords = (words) => {
    const grade = gradeOf(fold(words), query);
    return digits && grade > WORDS ? NONE : grade;
  };
  const descriptions = (numbered ? [] : run.clusters).map((cluster) => {
    const [best] = ranked(cluster.traits, ([phrase]) => gradeOfWords(phrase));
    const byName = gradeOfWords(cluster.name);
    return best?.grade < byName
      ? { cluster, trait: best.item[0], grade: best.grade + 0.5 }
      : { cluster, trait: undefined, grade: byName };
  });
  const described = ranked(descriptions, ({ grade }) => grade);
  const values = ranked(run.values, ([phrase]) => gradeOfWords(phrase) + 1 - 1 / phrase.length);

  /** @returns {Choice | undefined} */
  function meaning() {
    const [first, second] = nodes;
    /** @type {Choice | undefined} */
    const node = first?.grade <= SAME && first.grade !== second?.grade ? { kind: "node", node: first.item } : undefined;
    if (node && (first.grade === SAME_ID || digits)) return node;
    if (numbered) return { kind: "clusters", numbers: [number] };
    if (unit !== undefined) return { kind: "unit", unit };
    const best = described.filter(({ grade }) => grade < START && grade === described[0].grade);
    const numbers = best.map(({ item }) => item.cluster.number);
    // A cluster that is named after the text comes before a node of that name elsewhere.
    if (node && (best[0]?.grade !== WORDS || numbers.includes(first.item.cluster))) return node;
    if (group || numbers.length) return group ?? { kind: "clusters", numbers };
    return values[0]?.grade < START ? { kind: "value", value: values[0].item } : undefined;
  }
  return {
    nodes: nodes.map(({ item }) => item),
    numbered,
    unit,
    group,
    described: described.map(({ item: { cluster, trait } }) => ({ cluster, trait })),
    values: values.map(({ item }) => item),
    meant: meaning(),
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

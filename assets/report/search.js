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

/** Of a name or a trait: itself, its phrases, and their values. @type {(words: string) => string[]} */
function phrasesAndValues(words) {
  const phrases = words
    .replace(/ \(around .*\)$/, "")
    .replaceAll("...", "")
    .split("; ");
  return [words, ...phrases, ...phrases.flatMap((phrase) => phrase.replace(/^.*?: /, "").split(", "))];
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
 * @property {{ level: number, number: number, name: string }[]} groups The clusters of other levels, by a mark such as 0.2 or by name.
 * @property {{ cluster: Cluster, trait: string | undefined }[]} described Those whose name, or else a trait, matches.
 * @property {Value[]} values
 * @property {Choice | undefined} meant What the text surely means. A part of an id, a word or a trait means nothing.
 * @property {boolean} isSole Whether that is an id or a number, so that the other matches do not matter.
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

/** From the coarsest, and each name once. @type {(run: Run) => Found["groups"]} */
function groupsOfOtherLevels(run) {
  const names = new Set(run.clusters.map(({ name }) => name));
  return run.levels.flatMap((groups, level) =>
    groups.flatMap(([number, , , name]) =>
      !name || names.has(name) || !names.add(name) ? [] : { level, number, name },
    ),
  );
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
  const [, markedLevel, part] = /^(\d\d?)\.(\d+)$/.exec(query)?.map(Number) ?? [];
  const marked = run.levels.length > 1 ? run.levels[markedLevel]?.find(([other]) => other === part) : undefined;

  /** A number is sought whole, since its digits are in many others. @type {(words: string) => number} */
  const gradeOfWords = (words) => {
    const folded = fold(words);
    const grade = gradeOf(folded, query);
    if (grade === WORDS && phrasesAndValues(folded).includes(query)) return SAME;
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
  const groups = ranked(marked || digits ? [] : groupsOfOtherLevels(run), ({ name }) => gradeOfWords(name));

  /** @returns {Choice | undefined} */
  function meaning() {
    const [first, second] = nodes;
    /** @type {Choice | undefined} */
    const node = first?.grade <= SAME && first.grade !== second?.grade ? { kind: "node", node: first.item } : undefined;
    if (node && (first.grade === SAME_ID || digits)) return node;
    if (numbered) return { kind: "clusters", numbers: [number] };
    if (unit !== undefined) return { kind: "unit", unit };
    if (marked) return groupChoice(run, markedLevel, part);
    const grade = described[0]?.grade ?? NONE;
    const numbers = described
      .filter((it) => it.grade === grade && grade <= WORDS)
      .map(({ item }) => item.cluster.number);
    // A cluster that is named after the text comes before a node of that name elsewhere.
    if (node && (![SAME, WORDS].includes(grade) || numbers.includes(first.item.cluster))) return node;
    if (values[0]?.grade < WORDS) return { kind: "value", value: values[0].item };
    if (groups[0]?.grade === SAME && grade > SAME) return groupChoice(run, groups[0].item.level, groups[0].item.number);
    return numbers.length ? { kind: "clusters", numbers } : undefined;
  }
  const meant = meaning();
  return {
    nodes: nodes.map(({ item }) => item),
    numbered,
    unit,
    groups: marked ? [{ level: markedLevel, number: part, name: marked[3] }] : groups.map(({ item }) => item),
    described: described.map(({ item: { cluster, trait } }) => ({ cluster, trait })),
    values: values.map(({ item }) => item),
    meant,
    isSole: meant?.kind === "node" || Boolean(digits || marked),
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

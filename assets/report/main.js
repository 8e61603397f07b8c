// Ties the parts of the page to one selection.
import { readRun } from "./data.js";
import { startDots } from "./dots.js";
import { byId } from "./elements.js";
import { makeLegible } from "./labels.js";
import { levelTree } from "./levels.js";
import { showFound, showSelection } from "./panel.js";
import { search } from "./search.js";
import { isSameChoice, resolve } from "./selection.js";
/** @import { Choice, Selection } from "./selection.js" */

const run = readRun(JSON.parse(byId("data").textContent), JSON.parse(byId("rows").textContent));
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const [panel, found, selected] = ["panel", "found", "selected"].map(byId);
const drawDots = startDots(run, pickOrLetGo);
/** @type {Selection | undefined} */
let selection;
/** Where the keyboard was before it went to the panel. @type {HTMLElement | undefined} */
let returnTo;

/** @type {(selector: string) => NodeListOf<HTMLElement>} */
const all = (selector) => document.querySelectorAll(selector);

/** @param {Choice | undefined} choice */
function select(choice) {
  selection = choice && resolve(run, choice);
  document.body.classList.toggle("selecting", Boolean(selection));
  for (const { classList, dataset } of all("[data-cluster]")) {
    classList.toggle("lit", selection?.clusters.has(Number(dataset.cluster)) ?? false);
    classList.toggle("picked", Number(dataset.unit) === selection?.unit);
  }
  for (const { classList, dataset } of all("[data-group]")) {
    const [level, number] = String(dataset.group).split(".").map(Number);
    const members = choice?.kind === "node" ? [choice.node] : (selection?.members ?? []);
    classList.toggle("lit", members.length > 0 && members.every((node) => node.groups[level] === number));
  }
  selected.replaceChildren(...(selection ? showSelection(run, selection, pick) : []));
  drawDots(selection);
}

/** Selects what the reader pressed, and takes the keyboard there. @param {Choice | undefined} choice */
function pick(choice) {
  const pressed = document.activeElement;
  if (!panel.contains(pressed))
    returnTo = pressed instanceof HTMLElement && pressed !== document.body ? pressed : undefined;
  found.replaceChildren();
  select(choice);
  panel.scrollTop = 0;
  selected.querySelector("h2")?.focus({ preventScroll: true });
}

/** Pressing what is selected lets go of it. @param {Choice | undefined} choice */
function pickOrLetGo(choice) {
  pick(choice && selection && isSameChoice(selection.choice, choice) ? undefined : choice);
}

function clear() {
  searchBox.value = "";
  found.replaceChildren();
  select(undefined);
  returnTo?.focus({ preventScroll: true });
}

searchBox.addEventListener("input", () => {
  returnTo = searchBox;
  const matches = search(run, searchBox.value);
  const { nodes, isExact, numbered, unit, group, described } = matches;
  found.replaceChildren(...(searchBox.value.trim() ? showFound(run, matches, pick) : []));
  if (isExact) select({ kind: "node", node: nodes[0] });
  else if (numbered) select({ kind: "clusters", numbers: [numbered.number] });
  else if (unit !== undefined) select({ kind: "unit", unit });
  else if (group) select(group);
  else if (described.length) select({ kind: "clusters", numbers: described.map(({ cluster }) => cluster.number) });
  else select(nodes.length === 1 ? { kind: "node", node: nodes[0] } : undefined);
});
searchBox.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") selection ? pick(selection.choice) : found.querySelector("button")?.click();
});
byId("clear").addEventListener("click", clear);

addEventListener("keydown", (event) => {
  if (event.key === "Escape") clear();
  if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    searchBox.select();
  }
});

document.querySelector("main")?.addEventListener("click", ({ target }) => {
  const pressed = target instanceof Element && target.closest("[data-node], [data-cluster]");
  // Dragging over a card's text is for copying it.
  if (!pressed || (pressed.matches("article") && String(getSelection()))) return;
  const [row, unit, cluster] = ["node", "unit", "cluster"].map((name) => pressed.getAttribute(`data-${name}`));
  if (row !== null) pickOrLetGo(run.nodes[Number(row)] && { kind: "node", node: run.nodes[Number(row)] });
  else
    pickOrLetGo(
      unit === null ? { kind: "clusters", numbers: [Number(cluster)] } : { kind: "unit", unit: Number(unit) },
    );
});

for (const button of all("[data-unfolds]")) {
  const list = byId(String(button.dataset.unfolds));
  list.classList.add("folded");
  button.hidden = false;
  button.addEventListener("click", () => {
    const firstHidden = [...list.querySelectorAll("button")].find((other) => !other.offsetParent);
    list.classList.remove("folded");
    firstHidden?.focus();
    button.hidden = true;
  });
}
if (run.levels.length) byId("tree").append(levelTree(run, pickOrLetGo));
panel.hidden = false;

function fitToWidth() {
  makeLegible([...document.querySelectorAll("svg")]);
  drawDots(selection);
}
// A phone's bars come and go as it scrolls, which changes only the height.
let fittedWidth = innerWidth;
addEventListener("resize", () => {
  if (fittedWidth !== innerWidth) fitToWidth();
  fittedWidth = innerWidth;
});
matchMedia("print").addEventListener("change", fitToWidth);
fitToWidth();

// Ties the parts of the page to one selection.
import { addressOf, choiceAt } from "./address.js";
import { readRun } from "./data.js";
import { readDirectory } from "./directory.js";
import { startDots } from "./dots.js";
import { byId, element } from "./elements.js";
import { makeLegible } from "./labels.js";
import { levelTree } from "./levels.js";
import { showFound, showSelection } from "./panel.js";
import { search } from "./search.js";
import { resolve } from "./selection.js";
/** @import { Choice, Selection } from "./selection.js" */

const run = readRun(JSON.parse(byId("data").textContent), JSON.parse(byId("rows").textContent));
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const [panel, found, selected] = ["panel", "found", "selected"].map(byId);
const drawDots = startDots(run, pickOrLetGo);
/** @type {Selection | undefined} */
let selection;
/** Where the keyboard was before it went to the panel. @type {HTMLElement | undefined} */
let returnTo;
/** While the reader types, each selection replaces the last in the history. */
let isTyping = false;
const directory = /** @type {HTMLTemplateElement} */ (byId("directory")).content.textContent;
let isReading = Boolean(directory);

/** @type {(selector: string) => NodeListOf<HTMLElement>} */
const all = (selector) => document.querySelectorAll(selector);

/** @param {Choice | undefined} choice */
function select(choice) {
  selection = choice && resolve(run, choice);
  document.body.classList.toggle("selecting", Boolean(selection));
  for (const { classList, dataset } of all("[data-cluster]")) {
    classList.toggle("lit", selection?.clusters.has(Number(dataset.cluster)) ?? false);
    classList.toggle("picked", selection?.units.has(Number(dataset.unit)) ?? false);
  }
  for (const { classList, dataset } of all("[data-group]")) {
    const [level, number] = String(dataset.group).split(".").map(Number);
    const members = choice?.kind === "node" ? [choice.node] : (selection?.members ?? []);
    classList.toggle("lit", members.length > 0 && members.every((node) => node.groups[level] === number));
  }
  const [title, ...details] = selection ? showSelection(run, selection, pick) : [];
  selected.replaceChildren(...(title ? [title, element("div", { id: "details" }, ...details)] : []));
  drawDots(selection);
}

/** @type {(method: "pushState" | "replaceState", address: string) => void} */
function record(method, address) {
  try {
    history[method](null, "", location.href.split("#")[0] + (address && `#${address}`));
  } catch {
    // In a notebook's frame, the page has no address of its own.
  }
}

/** @param {boolean} staysTyping */
function remember(staysTyping) {
  const address = addressOf(selection?.choice);
  if (address === location.hash.slice(1)) {
    isTyping &&= staysTyping;
    return;
  }
  record(isTyping ? "replaceState" : "pushState", address);
  isTyping = staysTyping;
}

function restore() {
  [searchBox.value, isTyping] = ["", false];
  const choice = choiceAt(run, location.hash.slice(1));
  const isLost = !choice && !isReading && location.hash.includes("=");
  found.replaceChildren(...(isLost ? [element("p", {}, "What the address names is not on this page.")] : []));
  select(choice);
}

/** On a narrow screen, the panel may have grown over what was pressed. @type {(pressed: Element, pointerY: number) => void} */
function uncover(pressed, pointerY) {
  const [box, top] = [pressed.getBoundingClientRect(), panel.getBoundingClientRect().top];
  const bottom = box.height < top / 2 || !pointerY ? box.bottom : pointerY + 30;
  if (getComputedStyle(panel).position === "fixed") scrollBy(0, Math.max(0, bottom + 10 - top));
}

/** Selects what the reader pressed, and takes the keyboard there. @param {Choice | undefined} choice */
function pick(choice) {
  const pressed = document.activeElement;
  if (!panel.contains(pressed))
    returnTo = pressed instanceof HTMLElement && pressed !== document.body ? pressed : undefined;
  found.replaceChildren();
  select(choice);
  remember(false);
  selected.querySelector("h2")?.focus({ preventScroll: true });
}

/** Pressing what is selected lets go of it. @param {Choice | undefined} choice */
function pickOrLetGo(choice) {
  pick(addressOf(choice) === addressOf(selection?.choice) ? undefined : choice);
}

function clear() {
  searchBox.value = "";
  found.replaceChildren();
  select(undefined);
  remember(false);
  returnTo?.focus({ preventScroll: true });
}

function seek() {
  returnTo = searchBox;
  const matches = search(run, searchBox.value);
  found.replaceChildren(...(searchBox.value.trim() ? showFound(run, matches, pick) : []));
  select(matches.meant);
  remember(true);
  return matches;
}

searchBox.addEventListener("input", seek);
searchBox.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !searchBox.value.trim()) return;
  // The same key would press the button that gets the keyboard.
  event.preventDefault();
  const { meant, isSole } = seek();
  const others = [...found.children];
  if (!meant) return found.querySelector("button")?.focus();
  pick(meant);
  // Words can mean something else, so the other matches stay.
  if (!isSole) found.replaceChildren(...others);
});
byId("clear").addEventListener("click", clear);

addEventListener("keydown", (event) => {
  if (event.key === "Escape") clear();
  if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    searchBox.select();
  }
});

// Following a link within the page would take the selection out of the address.
addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link) return;
  event.preventDefault();
  const section = byId(link.hash.slice(1));
  record("pushState", addressOf(selection?.choice));
  isTyping = false;
  section.scrollIntoView();
  Object.assign(section, { tabIndex: -1 }).focus({ preventScroll: true });
});
addEventListener("hashchange", restore);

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

document.querySelector("main")?.addEventListener("click", ({ target, clientY }) => {
  const pressed = target instanceof Element && target.closest(".pick, [data-cluster], canvas");
  if (pressed) uncover(pressed, clientY);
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
if (run.levels.length) document.getElementById("tree")?.append(levelTree(run, pickOrLetGo));
panel.hidden = false;

const onPaper = matchMedia("print");
function fitToWidth() {
  makeLegible([...document.querySelectorAll("svg")]);
  drawDots(onPaper.matches ? undefined : selection);
}
// A phone's bars come and go as it scrolls, which changes only the height.
let fittedWidth = innerWidth;
addEventListener("resize", () => {
  if (fittedWidth !== innerWidth) fitToWidth();
  fittedWidth = innerWidth;
});
onPaper.addEventListener("change", fitToWidth);
addEventListener("beforeprint", () => drawDots(undefined));
addEventListener("afterprint", fitToWidth);
fitToWidth();
restore();

if (directory) {
  readDirectory(run, JSON.parse(directory)).then(() => {
    isReading = false;
    searchBox.value ? seek() : restore();
  });
}

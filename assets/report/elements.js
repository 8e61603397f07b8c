// Makes elements. Users' text enters the page as text nodes alone.
/** @import { Cluster } from "./data.js" */
/** @import { Choice } from "./selection.js" */

/** @typedef {(choice: Choice | undefined) => void} Pick */

/** @type {(id: string) => HTMLElement} */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** A user's text, which may run from right to left. @type {(text: string) => HTMLElement} */
export const isolated = (text) => element("bdi", {}, text);

/** @type {(...children: (Node | string)[]) => HTMLElement} */
export const note = (...children) => element("p", { className: "note" }, ...children);

/** @type {(cluster: Cluster) => HTMLElement} */
export function chip(cluster) {
  const made = element("span", { className: "chip" }, String(cluster.number));
  made.style.setProperty("--c", cluster.colour);
  return made;
}

/** @type {(onclick: () => void, ...children: (Node | string)[]) => HTMLElement} */
export const textButton = (onclick, ...children) => element("button", { className: "pick", onclick }, ...children);

/** @type {(cluster: Cluster, pick: Pick) => HTMLElement} */
export const clusterButton = (cluster, pick) =>
  textButton(() => pick({ kind: "clusters", numbers: [cluster.number] }), chip(cluster), " ", isolated(cluster.name));

/**
 * A list that shows its items a few at a time.
 * @template Item
 * @param {Item[]} items
 * @param {number} step
 * @param {(item: Item) => (Node | string)[]} show
 */
export function pagedList(items, step, show) {
  const list = element("ul", { className: "plain" });
  const more = element("button", { className: "more" });
  const extend = () => {
    const added = items
      .slice(list.children.length, list.children.length + step)
      .map((item) => element("li", {}, ...show(item)));
    list.append(...added);
    more.textContent = `Show more (${(items.length - list.children.length).toLocaleString("en")} left)`;
    more.hidden = list.children.length === items.length;
    return added;
  };
  more.onclick = () => extend()[0].querySelector("button")?.focus();
  extend();
  return element("div", {}, list, more);
}

// The levels, as a tree that opens from coarse to fine.
import { counted } from "./data.js";
import { chip, element, isolated, pagedList, textButton } from "./elements.js";
import { groupChoice, partsOf } from "./selection.js";
/** @import { Group, Run } from "./data.js" */
/** @import { Pick } from "./elements.js" */

/** @type {(run: Run, pick: Pick, level?: number, groups?: Group[]) => HTMLElement} */
export function levelTree(run, pick, level = 0, groups = run.levels[0]) {
  return pagedList(groups, 12, ([number, size, , name]) => {
    const mark = level === run.chosenLevel ? chip(run.cluster(number)) : element("b", {}, `${level}.${number}`);
    const parts = partsOf(run, level, number);
    const facts = ` ${counted(size, "node")}${parts.length > 1 ? ` in ${parts.length} parts` : ""}`;
    const button = textButton(
      () => pick(groupChoice(run, level, number)),
      mark,
      " ",
      isolated(name),
      element("small", {}, facts),
    );
    button.dataset.group = `${level}.${number}`;
    const canOpen =
      parts.length > 1 || (parts.length === 1 && level + 1 < run.levels.length - 1) || level < run.chosenLevel;
    const inner = element("div", { className: "parts", hidden: true });
    const toggle = element("button", {
      className: "toggle",
      ariaExpanded: "false",
      ariaLabel: "Show its parts",
      disabled: !canOpen,
    });
    toggle.onclick = () => {
      if (!inner.firstChild) inner.append(levelTree(run, pick, level + 1, parts));
      inner.hidden = !inner.hidden;
      toggle.ariaExpanded = String(!inner.hidden);
    };
    return [element("div", { className: "branch" }, toggle, button), inner];
  });
}

// The picture of the nodes.
import { labelOf } from "./data.js";
import { byId } from "./elements.js";
import { keepApart } from "./labels.js";
/** @import { GraphNode, Run } from "./data.js" */
/** @import { Pick } from "./elements.js" */
/** @import { Selection } from "./selection.js" */

const EDGE = 16;
const NUMBERED_CLUSTERS = 64;
const INK = "#1f2430";

/** The member that has the most others around it. @type {(members: GraphNode[]) => GraphNode} */
function mostSurrounded(members) {
  const some = members.filter((_, at) => at % Math.ceil(members.length / 100) === 0);
  const crowds = some.map(({ place: [x, y] }) =>
    some.reduce((sum, { place }) => sum + 1 / (40 + Math.hypot(place[0] - x, place[1] - y)), 0),
  );
  return some[crowds.indexOf(Math.max(...crowds))];
}

/** Returns what draws it. @type {(run: Run, pick: Pick) => (selection: Selection | undefined) => void} */
export function startDots(run, pick) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("plot"));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const tip = byId("tip");
  const drawn = run.nodes.filter((node) => node.place.length);
  if (drawn.length < run.total) byId("sample").append(`This is a sample of ${drawn.length.toLocaleString("en")}.`);
  /** @type {Map<number, GraphNode | undefined>} */
  const anchors = new Map();
  let [width, height] = [0, 0];

  /** Where a cluster's number goes. @param {number} cluster */
  function anchor(cluster) {
    if (!anchors.has(cluster)) anchors.set(cluster, mostSurrounded(drawn.filter((node) => node.cluster === cluster)));
    return anchors.get(cluster);
  }

  /** @type {(node: GraphNode) => [number, number]} */
  const position = ({ place: [x, y] }) => [
    EDGE + (x / 1000) * (width - 2 * EDGE),
    EDGE + (y / 1000) * (height - 2 * EDGE),
  ];

  /** @type {(node: GraphNode, radius: number, fill: string) => void} */
  function dot(node, radius, fill) {
    pen.fillStyle = fill;
    pen.beginPath();
    pen.arc(...position(node), radius, 0, 2 * Math.PI);
    pen.fill();
  }

  /** @param {number[]} clusters The largest first. */
  function writeNumbers(clusters) {
    Object.assign(pen, { font: "700 15px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    Object.assign(pen, { lineJoin: "round", lineWidth: 5, strokeStyle: "#fff", fillStyle: INK });
    const labels = clusters.slice(0, NUMBERED_CLUSTERS).flatMap((cluster) => {
      const node = anchor(cluster);
      if (!node) return [];
      const [x, below] = position(node);
      const [text, y] = [String(cluster), Math.max(10, below - 14)];
      const half = pen.measureText(text).width / 2 + 3;
      return [{ text, x, y, left: x - half, right: x + half, top: y - 9, bottom: y + 9 }];
    });
    const hasRoom = keepApart(labels);
    for (const { text, x, y } of labels.filter((_, at) => hasRoom[at])) {
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }

  /** @type {(event: MouseEvent, reach: number) => GraphNode | undefined} */
  function nodeAt({ offsetX, offsetY }, reach) {
    let nearest;
    for (const node of drawn) {
      const [x, y] = position(node);
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < reach) [nearest, reach] = [node, distance];
    }
    return nearest;
  }

  canvas.addEventListener("pointermove", (event) => {
    const node = event.pointerType === "touch" ? undefined : nodeAt(event, 12);
    tip.hidden = !node;
    if (!node) return;
    tip.textContent = `${labelOf(node)}\ncluster ${node.cluster}: ${run.cluster(node.cluster).name}`;
    tip.style.left = `${event.offsetX + (event.offsetX > width / 2 ? -14 - tip.offsetWidth : 14)}px`;
    tip.style.top = `${event.offsetY + 14}px`;
  });
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  canvas.addEventListener("click", (event) => {
    // A finger needs more room than a pointer.
    const node = nodeAt(event, 24);
    pick(node && { kind: "node", node });
  });

  return (selection) => {
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const radius = Math.min(6, Math.max(1.5, width / 8 / Math.sqrt(drawn.length)));
    if (selection) drawn.forEach((node) => dot(node, radius, "#e2e4e9"));
    const lit = selection?.members.filter((node) => node.place.length) ?? drawn;
    lit.forEach((node) => dot(node, radius + (selection ? 0.5 : 0), `${run.cluster(node.cluster).colour}d9`));
    writeNumbers(run.clusters.map(({ number }) => number).filter((number) => selection?.clusters.has(number) ?? true));
    if (selection?.choice.kind === "node" && selection.choice.node.place.length) {
      Object.assign(pen, { lineWidth: 2.5, strokeStyle: INK });
      dot(selection.choice.node, radius + 5, run.cluster(selection.choice.node.cluster).colour);
      pen.stroke();
    }
  };
}

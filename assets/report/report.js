"use strict";
// Users' text enters the page through textContent and the canvas alone.
(() => {
  const byId = (id) => document.getElementById(id);
  const { nodes, names, palette, longestId } = JSON.parse(byId("data").textContent);
  const nameOf = new Map(names);
  const [canvas, tip, found] = ["plot", "tip", "found"].map(byId);
  const pen = canvas.getContext("2d");
  const EDGE = 16;
  const LISTED = 8;
  const colour = (cluster) => palette[cluster % palette.length];
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const foldedIds = nodes.ids.map(fold);
  const number = (count) => count.toLocaleString("en");
  let ringed = [];
  let chosen = new Set();

  const position = (node) => [
    EDGE + (nodes.coordinates[node][0] / 1000) * (canvas.clientWidth - 2 * EDGE),
    EDGE + (nodes.coordinates[node][1] / 1000) * (canvas.clientHeight - 2 * EDGE),
  ];

  // A cluster's number goes on the member that has the most others around it.
  const members = new Map(names.slice(0, 64).map(([cluster]) => [cluster, []]));
  nodes.coordinates.forEach((_, node) => members.get(nodes.clusters[node])?.push(node));
  const anchors = [...members].filter(([, group]) => group.length).map(([cluster, group]) => {
    const some = group.filter((_, at) => at % Math.ceil(group.length / 100) === 0);
    const apart = (a, b) => Math.hypot(...nodes.coordinates[a].map((at, axis) => at - nodes.coordinates[b][axis]));
    const crowds = some.map((a) => some.reduce((sum, b) => sum + 1 / (40 + apart(a, b)), 0));
    return [cluster, some[crowds.indexOf(Math.max(...crowds))]];
  });

  function dot(node, radius) {
    pen.beginPath();
    pen.arc(...position(node), radius, 0, 2 * Math.PI);
  }

  function draw() {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const radius = Math.min(6, Math.max(2.2, 110 / Math.sqrt(nodes.coordinates.length)));
    const isLit = (cluster) => !chosen.size || chosen.has(cluster);
    for (const lit of [false, true]) {
      nodes.coordinates.forEach((_, node) => {
        if (isLit(nodes.clusters[node]) !== lit) return;
        pen.fillStyle = lit ? colour(nodes.clusters[node]) + "d9" : "#e2e4e9";
        dot(node, radius);
        pen.fill();
      });
    }
    Object.assign(pen, { font: "700 16px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    Object.assign(pen, { lineJoin: "round", lineWidth: 6, strokeStyle: "#fff", fillStyle: "#1f2430" });
    for (const [cluster, node] of anchors.filter(([cluster]) => isLit(cluster))) {
      const [x, y] = position(node);
      const above = Math.max(10, y - 14);
      pen.strokeText(cluster, x, above);
      pen.fillText(cluster, x, above);
    }
    for (const node of ringed) {
      Object.assign(pen, { lineWidth: 2.5, strokeStyle: "#1f2430", fillStyle: colour(nodes.clusters[node]) });
      dot(node, radius + 4);
      pen.fill();
      pen.stroke();
    }
  }

  function nodeAt({ offsetX, offsetY }) {
    let [best, least] = [undefined, 12];
    nodes.coordinates.forEach((_, node) => {
      const [x, y] = position(node);
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [best, least] = [node, distance];
    });
    return best;
  }

  const title = (cluster) => `cluster ${cluster}` + (nameOf.has(cluster) ? `: ${nameOf.get(cluster)}` : "");

  canvas.addEventListener("pointermove", (event) => {
    const node = nodeAt(event);
    tip.hidden = node === undefined;
    if (tip.hidden) return;
    tip.textContent = `${nodes.ids[node]}\n${title(nodes.clusters[node])}\nconfidence ${nodes.confidences[node]}%`;
    const flips = event.offsetX > canvas.clientWidth / 2;
    tip.style.left = `${event.offsetX + (flips ? -14 - tip.offsetWidth : 14)}px`;
    tip.style.top = `${event.offsetY + 14}px`;
  });
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  canvas.addEventListener("click", (event) => {
    const cluster = nodes.clusters[nodeAt(event)];
    chosen = new Set(cluster === undefined || chosen.has(cluster) ? [] : [cluster]);
    draw();
  });

  function line(before, cluster, after = "") {
    const row = found.appendChild(document.createElement("div"));
    row.append(before);
    if (cluster === undefined) return;
    row.append(Object.assign(document.createElement("a"), { href: `#cluster-${cluster}`, textContent: title(cluster) }), after);
  }

  byId("search").addEventListener("input", (event) => {
    // The page has only the start of a long id.
    const query = fold([...event.target.value.trim()].slice(0, longestId).join(""));
    const holds = (text) => query && text.includes(query);
    const hits = foldedIds.flatMap((id, node) => (holds(id) ? [node] : []));
    // The closest match first.
    hits.sort((a, b) => foldedIds[a].length - foldedIds[b].length);
    const clusters = names.filter(([, name]) => holds(fold(name))).map(([cluster]) => cluster);
    found.replaceChildren();
    for (const node of hits.slice(0, LISTED)) {
      const drawn = node < nodes.coordinates.length ? "" : ", not drawn";
      line(`${nodes.ids[node]} is in `, nodes.clusters[node], ` (confidence ${nodes.confidences[node]}%${drawn})`);
    }
    if (hits.length > LISTED) line(`and ${number(hits.length - LISTED)} more nodes`);
    clusters.slice(0, LISTED).forEach((cluster) => line("The name matches: ", cluster));
    if (clusters.length > LISTED) line(`and ${number(clusters.length - LISTED)} more clusters`);
    const isExact = foldedIds[hits[0]] === query;
    if (query && !hits.length && !clusters.length) line("Nothing matches.");
    if (query && !isExact && nodes.ids.length < nodes.total) {
      line(`This page knows ${number(nodes.ids.length)} of the ${number(nodes.total)} nodes; clusters.csv has them all.`);
    }
    ringed = hits.slice(0, isExact ? 1 : 200).filter((node) => node < nodes.coordinates.length);
    chosen = new Set(isExact ? [nodes.clusters[hits[0]]] : hits.length ? [] : clusters);
    draw();
  });

  const [cards, all] = [document.querySelector(".cards"), byId("all")];
  if (all) {
    cards.classList.add("folded");
    all.hidden = false;
    all.addEventListener("click", () => {
      cards.classList.remove("folded");
      all.hidden = true;
    });
  }
  addEventListener("resize", draw);
  draw();
})();

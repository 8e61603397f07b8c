// Keeps the text in pictures large enough to read, and apart.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const LEAST_PIXELS = 11;

/** For each box in turn, whether it is clear of those kept before it. @type {(boxes: Box[]) => boolean[]} */
export function keepApart(boxes) {
  /** @type {Box[]} */
  const kept = [];
  return boxes.map((box) => {
    const isClear = kept.every(
      (other) =>
        box.right <= other.left || other.right <= box.left || box.bottom <= other.top || other.bottom <= box.top,
    );
    if (isClear) kept.push(box);
    return isClear;
  });
}

/** Enlarges the text of the pictures that have shrunk, and hides what then has no room. @param {SVGSVGElement[]} pictures */
export function makeLegible(pictures) {
  // All are measured, then all changed, then all measured again, so that the page is laid out only twice.
  const measured = pictures.map((picture) => ({
    picture,
    scale: picture.getBoundingClientRect().width / picture.viewBox.baseVal.width,
    texts: [...picture.querySelectorAll("[data-label] text"), ...picture.querySelectorAll(":not([data-label]) > text")],
  }));
  const shown = measured.filter(({ scale }) => scale > 0);
  for (const { scale, texts } of shown) {
    for (const text of texts) {
      const size = Number(text.getAttribute("font-size"));
      const enlarged = Math.max(size, LEAST_PIXELS / scale);
      text.setAttribute("style", `font-size:${enlarged}px`);
      text.setAttribute("dy", String(0.35 * (enlarged - size)));
    }
  }
  const crowded = shown.flatMap(({ texts, scale }) => {
    const room = (/** @type {Element} */ text) => scale * Number(text.parentElement?.dataset.room ?? Infinity);
    const fitting = texts.filter((text) => text.getBoundingClientRect().width <= room(text));
    const hasRoom = keepApart(fitting.map((text) => text.getBoundingClientRect()));
    const kept = new Set(fitting.filter((_, at) => hasRoom[at]));
    return texts.filter((text) => !kept.has(text));
  });
  crowded.forEach((text) => text.setAttribute("style", "display:none"));
}

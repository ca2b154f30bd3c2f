/* exported drawArrows */

/**
 * @typedef {object} Column One thread's steps. An index is -1 if it has no such step.
 * @property {HTMLElement} node
 * @property {HTMLElement[]} boxes
 * @property {number} holds
 * @property {number} waits
 */

/**
 * Joins each step to the next, and each thread's wait to the thread that it waits for.
 * @param {SVGElement} svg
 * @param {Column[]} columns
 * @param {Column|undefined} end the one that the last waits for
 * @param {boolean} isStacked whether the columns are below each other
 */
function drawArrows(svg, columns, end, isStacked) {
  const frame = svg.getBoundingClientRect();
  const place = node => {
    const box = node.getBoundingClientRect();
    const [left, top] = [box.left - frame.left, box.top - frame.top];
    return {left, top, right: left + box.width, bottom: top + box.height, middle: top + box.height / 2};
  };
  const arrow = (route, inCycle) => {
    const path = document.createElementNS(svg.namespaceURI, "path");
    path.setAttribute("d", route);
    path.classList.toggle("cycle", inCycle);
    svg.append(path);
  };
  const headDown = "m-4 -5l4 5l4 -5";
  const headRight = "m-7 -5l7 5l-7 5";
  svg.replaceChildren();
  columns.forEach(({boxes, holds, waits}, index) => {
    boxes.slice(1).forEach((box, i) => {
      const from = place(boxes[i]);
      arrow(`M${from.left + 22} ${from.bottom}V${place(box).top - 1}${headDown}`,
        holds >= 0 && i >= holds && i < waits);
    });
    const isLast = index === columns.length - 1;
    const next = isLast ? end : columns[index + 1];
    if (waits < 0 || !next) return;
    const from = place(boxes[waits]);
    const to = place(next.boxes[Math.max(0, next.holds)]);
    const start = columns.length === 1 || isStacked ? `M${from.left} ${from.middle + 8}`
      : isLast ? `M${from.right} ${from.middle}h20V${frame.height - 4}`
      : `M${from.right} ${from.middle}`;
    const gutter = isStacked && !isLast ? 15 : 26;
    arrow(`${start}H${to.left - gutter}V${to.middle}H${to.left - 1}${headRight}`, true);
  });
}

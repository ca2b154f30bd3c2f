function findingCard(finding, [where, otherRanks, why]) {
  const fields = [
    ["Fix", finding.fix, "fix"],
    ["Try now", finding.tryNow],
    ["Tried", finding.proof?.workaroundText],
    ["Proof", finding.proof?.text],
    ["Again", finding.proof?.command],
    ...finding.triggers.map(trigger => ["Trigger", trigger]),
    ["Links", finding.links.map(link => `${link.name} is ${link.realName}`).join("; ")],
    ["Other ranks", otherRanks],
    ["Test", finding.processes[0].test],
    ["Accepted by", finding.acceptedBy],
    ["Ruled out", finding.cause?.ruledOut],
    ["Why", why],
    ["Evidence", `${finding.evidence}; fingerprint ${finding.fingerprint}`],
  ];
  return element("article", "",
    element("h2", "", element("span", `badge ${finding.severity}`, finding.severity),
      ` ${finding.rule} `, element("small", "", where)),
    element("p", "", finding.summary),
    element("div", "story", diagram(finding),
      element("dl", "advice", ...fields.filter(([, text]) => text).flatMap(
        ([name, text, style]) => [element("dt", "", name), element("dd", style, text)]))));
}

// A column of steps for each thread. Each thread waits for the next, and the last for the first.
function diagram(finding) {
  const columns = [...new Set(finding.steps.map(step => step.thread))].sort((a, b) => a - b)
    .map(index => column(finding.threads[index], finding.steps.filter(step => step.thread === index),
      finding.cause?.chain[index - 1]?.text));
  const arrows = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const board = element("div", "diagram", ...columns.map(each => each.node), arrows);
  const draw = () => drawArrows(arrows, columns, endOf(finding, columns));
  queueMicrotask(draw); // By then the board is in the page, and has a size.
  new ResizeObserver(draw).observe(board);
  return element("div", columns.length > 1 ? "drawing wide" : "drawing", board);
}

// The column that the last thread waits for. A wait that nobody is left to end leads nowhere.
function endOf(finding, columns) {
  if (finding.cause) return columns[finding.cause.chain[columns.length - 1]?.to];
  const isClosed = columns[0]?.holds >= 0 || (finding.evidence !== "inferred" && columns.length > 1);
  return isClosed ? columns[0] : undefined;
}

function column(thread, steps, link) {
  const holds = steps.findIndex(step => step.role === "holds");
  const waits = steps.map(step => step.role).lastIndexOf("waits");
  const boxes = steps.map((step, i) => {
    const inCycle = i === waits || (holds >= 0 && i >= holds && i <= waits);
    return element("div", `step${inCycle ? " cycle" : ""}${step.breakHere ? " break" : ""}`,
      step.subject && element("b", "", step.subject),
      step.action,
      element("span", "quiet", sourceOf(step)),
      step.breakHere && element("em", "", inCycle ? "break the cycle here" : "fix this"));
  });
  return {
    boxes, holds, waits,
    node: element("div", "column", link && element("span", "quiet", link),
      thread && element("h3", "", threadTitle(thread)), ...boxes),
  };
}

function drawArrows(svg, columns, end) {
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
    const start = columns.length === 1 ? `M${from.left} ${from.middle + 4}`
      : isLast ? `M${from.right} ${from.middle}h20V${frame.height - 4}`
      : `M${from.right} ${from.middle}`;
    arrow(`${start}H${to.left - 26}V${to.middle}H${to.left - 1}${headRight}`, true);
  });
}

function frameText(frame) {
  const library = fileName(frame.library ?? "");
  const code = "class" in frame ? `${frame.class}.${frame.function}`
    : "module" in frame ? frame.function
    : frame.function ? `${frame.function} in ${library}`
    : `${library}+0x${frame.offset.toString(16)}`;
  return code + sourceOf(frame);
}


/* global element, threadTitle, sourceOf, link, placeOf, drawArrows */
/* exported findingCard */

/** The least width of a thread's column, with the gap beside it. */
const COLUMN_WIDTH = 280;
const LISTED_THREADS = 8;

/**
 * @param finding as the JSON report has it
 * @param extras its words and links from HtmlHistory
 * @param {boolean} isNote whether it only explains, and is no part of the verdict
 */
function findingCard(finding, extras, isNote) {
  const fields = [
    ["Fix", finding.fix, "fix"],
    ["Try now", finding.tryNow ?? "No workaround is known."],
    ["Tried", finding.proof?.workaroundText],
    ["Proof", finding.proof?.text],
    ["Again", finding.proof?.command, "command"],
    ...finding.triggers.map(trigger => ["Trigger", trigger]),
    ["Links", finding.links.map(each => `${each.name} is ${each.realName}`).join("; ")],
    ["Other ranks", extras.otherRanks],
    ["Test", finding.processes[0].test],
    ["Accepted by", finding.acceptedBy],
    ["Ruled out", finding.cause?.ruledOut],
    ["Why", extras.why],
    ["Evidence", `${finding.evidence}; fingerprint ${finding.fingerprint}`],
  ];
  return element("article", "",
    element("h2", "", element("span", `badge ${finding.severity}`, isNote ? "note" : finding.severity),
      ` ${finding.rule} `, element("small", "", extras.where)),
    element("p", "", finding.summary),
    element("div", "story", diagram(finding, extras),
      element("dl", "advice", ...fields.filter(([, text]) => text).flatMap(
        ([name, text, style]) => [element("dt", "", name), element("dd", style, text)]))),
    otherThreads(finding, extras));
}

function bothLinks(target, what) {
  const links = ["stack", "timeline"].map(show => {
    const anchor = link({...placeOf(target), show}, show);
    anchor.setAttribute("aria-label", `${what}: ${show}`);
    return anchor;
  });
  return element("span", "links", " ", links[0], " ", links[1]);
}

/** The threads that have no steps: those that are held up, and those beside a stall's chain. */
function otherThreads(finding, extras) {
  const inStory = new Set(finding.steps.map(step => step.thread));
  const byStack = new Map([...finding.threads, ...finding.bystanders]
    .map((thread, index) => ({thread, target: extras.threads[index]}))
    .filter((_, index) => !inStory.has(index))
    .map(other => [other.target.join(), other]));
  const items = [...byStack.values()].map(({thread, target}) =>
    element("li", "thread", `${threadTitle(thread)} ${thread.doing}`, bothLinks(target, threadTitle(thread))));
  const list = element("details", "others",
    element("summary", "", `${finding.cause ? "Other threads" : "Held up, but not part of the cycle"} (${items.length})`),
    element("ul", "", ...items));
  list.open = items.length <= LISTED_THREADS;
  return items.length > 0 && list;
}

// A column of steps for each thread. Each thread waits for the next, and the last for the first.
function diagram(finding, extras) {
  const steps = finding.steps.map((step, index) => ({...step, target: extras.steps[index]}));
  const columns = [...new Set(steps.map(step => step.thread))].sort((a, b) => a - b)
    .map(index => column(finding, index, steps.filter(step => step.thread === index), extras.threads[index]));
  const arrows = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const board = element("div", "diagram", ...columns.map(each => each.node), arrows);
  const drawing = element("div", columns.length > 1 ? "drawing wide" : "drawing", board);
  const draw = () => drawArrows(arrows, columns, endOf(finding, columns), drawing.classList.contains("stacked"));
  const arrange = () => {
    drawing.classList.toggle("stacked", columns.length > 1 && drawing.clientWidth < columns.length * COLUMN_WIDTH);
    draw();
  };
  queueMicrotask(arrange); // By then the board is in the page, and has a size.
  addEventListener("resize", arrange);
  new ResizeObserver(draw).observe(board);
  return drawing;
}

// The column that the last thread waits for. A wait that nobody is left to end leads nowhere.
function endOf(finding, columns) {
  if (finding.cause) return columns[finding.cause.chain[columns.length - 1]?.to];
  const isClosed = columns[0]?.holds >= 0 || (finding.evidence !== "inferred" && columns.length > 1);
  return isClosed ? columns[0] : undefined;
}

/** A crash has no cycle to break, nor has a stall whose chain ends, or a wait with no holder. */
function hasCycle(finding) {
  if (finding.cause) return finding.cause.kind === "cycle";
  return finding.severity !== "crash" && finding.steps.some(step => step.role === "holds" || step.thread > 0);
}

/** @returns {Column} */
function column(finding, index, steps, target) {
  const holds = steps.findIndex(step => step.role === "holds");
  const waits = steps.map(step => step.role).lastIndexOf("waits");
  const boxes = steps.map((step, i) => {
    const inCycle = i === waits || (holds >= 0 && i >= holds && i <= waits);
    // The spaces are real, and not margins, so that copied words stay apart.
    return element("div", `step${inCycle ? " cycle" : ""}${step.breakHere ? " break" : ""}`,
      element("span", "words",
        step.subject && element("b", "", step.subject), step.subject && " ",
        step.action,
        element("span", "quiet", sourceOf(step)),
        step.breakHere && " ",
        step.breakHere && element("em", "", inCycle && hasCycle(finding) ? "break the cycle here" : "fix this")),
      bothLinks(step.target, `${step.subject} ${step.action}`.trim()));
  });
  const title = threadTitle(finding.threads[index]);
  const reason = finding.cause?.chain[index - 1]?.text;
  return {
    boxes, holds, waits,
    node: element("div", "column",
      element("h3", "thread", reason && element("span", "quiet", `${reason} `), title, bothLinks(target, title)),
      ...boxes),
  };
}

/* global byId, element, link, marked, narrowingHint, processes, recorded, threadTitle, ROW_LIMIT */
/* exported showStacks, showFoundStacks */

/** A run of at least this many frames of the loader, libc or a language's own library is folded. */
const FOLDED_RUN = 4;

/** The frames that are a finding's steps, as process/stack/frame. They are never folded. */
const stepFrames = new Set(recorded.findings.flatMap(finding =>
  finding.steps.map(([process, stack, , frame]) => `${process}/${stack}/${frame}`)));

const stackTitle = stack => `${threadTitle(stack)} ${stack.doing}`;

/**
 * Shows the stacks of one process.
 * @param {Place} place
 * @returns {HTMLElement|undefined} the frame or the stack that the place names
 */
function showStacks(process, place) {
  const stacks = process.stacks.map((stack, index) => {
    const isChosen = index === place.stack;
    const frames = stack.frames.map(([depth, text, isSupport]) => {
      const isStep = stepFrames.has(`${process.id}/${index}/${depth}`);
      const node = frameItem(depth, text);
      node.classList.toggle("support", isSupport);
      node.classList.toggle("of-step", isStep);
      node.classList.toggle("chosen", isChosen && depth === place.frame);
      return {node, canFold: isSupport && !isStep && !(isChosen && depth === place.frame)};
    });
    const node = stackSection(process, stack, "", folded(frames));
    node.classList.toggle("chosen", isChosen);
    node.open = isChosen || !stack.aside || index === 0;
    return node;
  });
  byId("stack-count").textContent = stacks.length
    ? `Stacks in ${process.title}` : `No stack was taken in ${process.title}`;
  byId("stacks").replaceChildren(...stacks);
  return byId("stacks").querySelector("li.chosen") ?? stacks[place.stack];
}

/** Shows the frames of every process that match a lower-case query. */
function showFoundStacks(query) {
  const has = text => text.toLowerCase().includes(query);
  const found = [...processes.values()].flatMap(process => process.stacks.map((stack, index) => ({
    process, stack, index,
    frames: has(stackTitle(stack)) ? stack.frames : stack.frames.filter(([, text]) => has(text)),
  }))).filter(({stack, frames}) => frames.length || has(stackTitle(stack)));
  byId("stack-count").textContent =
    `${found.length} ${found.length === 1 ? "stack" : "stacks"} found in all processes.${narrowingHint(found.length)}`;
  byId("stacks").replaceChildren(...found.slice(0, ROW_LIMIT).map(({process, stack, index, frames}) => {
    const items = frames.map(([frame, text]) =>
      frameItem(frame, link({process: process.id, stack: index, frame, show: "stack"}, ...marked(text, query))));
    return Object.assign(stackSection(process, stack, query, items), {open: true});
  }));
}

const frameItem = (depth, content) => Object.assign(element("li", "", content), {value: depth});

function stackSection(process, stack, query, items) {
  const context = [stack.part, query && process.title].filter(Boolean).join(", in ");
  return element("details", "stack",
    element("summary", "", element("b", "", ...marked(stackTitle(stack), query)),
      context && element("span", "quiet", ` — ${context}`),
      stack.bar >= 0 && element("span", "links", " ",
        link({process: process.id, bar: stack.bar, show: "timeline"}, "timeline"))),
    !stack.recorded && element("p", "quiet", "No stack was recorded for this thread.",
      stack.frames.length > 0 && " This is what its other records say, innermost first."),
    element("ol", "frames", ...items));
}

/** The innermost frame says what the thread is in, so it stays; so does a stack that has nothing else. */
function folded(frames) {
  if (frames.every(frame => frame.canFold)) return frames.map(frame => frame.node);
  const items = [];
  for (let at = 0; at < frames.length;) {
    let end = at;
    while (at > 0 && frames[end]?.canFold) end++;
    const run = frames.slice(at, Math.max(end, at + 1)).map(frame => frame.node);
    items.push(...run.length < FOLDED_RUN ? run : [fold(run)]);
    at += run.length;
  }
  return items;
}

function fold(run) {
  const button = element("button", "", `${run.length} frames of system libraries`);
  const item = element("li", "fold", button);
  button.onclick = () => item.replaceWith(...run);
  return item;
}

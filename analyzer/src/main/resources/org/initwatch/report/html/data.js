/* global byId, element */
/* exported report, recorded, processes, barsOf, placeOf, placeInAddress, addressOf, link */

/**
 * @typedef {object} Bar Times are in nanoseconds from the start of its process.
 * @property {number} id
 * @property {number} tid
 * @property {number} depth -1 for a wait or a moment, which is drawn below the thread's activities
 * @property {number} start
 * @property {number} length
 * @property {number} own its length, less that of the bars nested in it
 * @property {string} kind
 * @property {boolean} unfinished
 * @property {string} title
 * @property {string} detail
 */

/**
 * @typedef {object} Place What the page shows. It is all in the address, so that Back restores it.
 * @property {number} process
 * @property {number} [stack]
 * @property {number} [frame]
 * @property {number} [bar]
 * @property {"stack"|"timeline"} [show] the part to scroll to
 */

const report = JSON.parse(byId("report-data").textContent);
const recorded = JSON.parse(byId("history-data").textContent);
const processes = new Map(recorded.processes.map(process => [process.id, process]));

/**
 * Activities come in the order they began, so a bar's parent is the last one seen a level up.
 * @returns {Bar[]}
 */
function barsOf(process) {
  const last = new Map();
  return process.bars.map(([id, tid, depth, start, length, kind, unfinished, title, detail]) => {
    const bar = {id, tid, depth, start, length, kind, unfinished, title, detail, own: length};
    const parent = depth > 0 && last.get(`${tid}/${depth - 1}`);
    if (parent) parent.own = Math.max(0, parent.own - length);
    last.set(`${tid}/${depth}`, bar);
    return bar;
  });
}

/** @returns {Place} */
const placeOf = ([process, stack, bar, frame]) => ({process, stack, bar, frame});

/** @returns {Place} */
function placeInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const number = name => fields.has(name) ? Number(fields.get(name)) : -1;
  return processes.has(number("process"))
    ? {...placeOf(["process", "stack", "bar", "frame"].map(number)), show: fields.get("show")}
    : {process: recorded.processes[0]?.id};
}

/** @param {Place} place */
const addressOf = place => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== -1))}`;

/** @param {Place} place */
const link = (place, ...children) => Object.assign(element("a", "", ...children), {href: addressOf(place)});

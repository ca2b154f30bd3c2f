/* global element, link, processes */
/* exported jobCard, markChosenRank */

/** In the order shown. Those that every job has a line for come with `always`. */
const RANK_STATES = [
  {state: "hung", label: "Hung", always: true},
  {state: "crashed", label: "Crashed"},
  {state: "waiting", label: "Waiting", always: true},
  {state: "unfinished", label: "Not finished", meaning: "no fault found; probably only waiting"},
  {state: "finished", label: "Finished", always: true},
];

/** @param {[rank: number, state: string, detail: string, process: number][]} ranks */
function jobCard(ranks) {
  const groups = RANK_STATES
    .map(kind => ({...kind, members: ranks.filter(([, state]) => state === kind.state)}))
    .filter(group => group.always || group.members.length);
  const counts = groups.map(({label, members}) => `${members.length} ${label.toLowerCase()}`).join(", ");
  return element("section", "job",
    element("h2", "", `${ranks.length} ${ranks.length === 1 ? "rank" : "ranks"}: ${counts}`),
    element("dl", "", ...groups.filter(group => group.members.length).flatMap(({state, label, meaning, members}) => [
      element("dt", "", label),
      element("dd", state, ...[...new Set(members.map(([, , detail]) => detail))].map(detail =>
        element("p", "", ...members.filter(member => member[2] === detail).flatMap(member => [rankLink(member), " "]),
          element("span", "quiet", detail || meaning)))),
    ])));
}

// A very large job has more ranks than the page has processes.
function rankLink([rank, , , process]) {
  const node = processes.has(process) ? link({process, show: "timeline"}, `${rank}`) : element("span", "", `${rank}`);
  node.className = "rank";
  node.dataset.process = process;
  node.setAttribute("aria-label", `Rank ${rank}`);
  return node;
}

function markChosenRank(process) {
  for (const node of document.querySelectorAll(".rank")) {
    node.setAttribute("aria-current", Number(node.dataset.process) === process.id);
  }
}

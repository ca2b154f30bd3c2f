/* global byId, element, report, recorded, processes, barsOf, placeInAddress, addressOf, findingCard, jobCard,
   markChosenRank, Timeline, addControls, showSlowest, showStacks, showFoundStacks, showLibraries, showFoundLibraries */

const timeline = new Timeline(byId("lanes"), byId("canvas"));

/** Everything that belongs to a process is redone here, from the address alone. */
function showPlace() {
  const place = placeInAddress();
  const process = processes.get(place.process);
  byId("history").hidden = byId("details").hidden = !process;
  if (!process) return;
  byId("process").value = process.id;
  byId("search").value = "";
  markChosenRank(process);
  const bars = barsOf(process);
  timeline.show(process, bars);
  const bar = bars.find(each => each.id === place.bar);
  if (bar) timeline.fit(bar);
  showSlowest(process, bars);
  showLibraries(process);
  const inStacks = showStacks(process, place);
  if (place.show === "timeline") {
    byId("lanes").focus({preventScroll: true});
    byId("history").scrollIntoView();
  } else if (place.show === "stack" && inStacks) {
    inStacks.tabIndex = -1;
    inStacks.focus({preventScroll: true});
    inStacks.closest(".stack").scrollIntoView();
    if (inStacks.getBoundingClientRect().top > innerHeight * 0.7) inStacks.scrollIntoView({block: "center"});
  }
}

function search() {
  const query = byId("search").value.trim().toLowerCase();
  const place = placeInAddress();
  if (query) {
    showFoundStacks(query);
    showFoundLibraries(query);
  } else {
    showStacks(processes.get(place.process), place);
    showLibraries(processes.get(place.process));
  }
}

async function copyBugReport() {
  const text = byId("bug-report");
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(text.textContent);
  } catch {
    // A page that is served over plain HTTP, or in a frame, gets no clipboard.
    byId("text").open = true;
    getSelection().selectAllChildren(text);
    isCopied = document.execCommand("copy");
    if (!isCopied) text.scrollIntoView();
  }
  byId("copied").textContent = isCopied
    ? "Copied. It has the command line and paths, so read it before you post it."
    : "This browser lets the page copy nothing. The report is selected, for you to copy.";
}

function useDarkTheme(dark) {
  document.documentElement.classList.toggle("dark", dark);
  timeline.draw();
}

function showFindings() {
  const shown = [...report.findings, ...report.explanations];
  byId("findings").append(...recorded.findings.map((extras, i) =>
    findingCard(shown[i], extras, i >= report.findings.length)));
  if (!recorded.findings.length) {
    byId("findings").append(element("article", "", report.complete
      ? "No deadlock, crash or hazard was found." : "Nothing was found, but not everything could be seen."));
  }
  byId("gaps").append(...report.gaps.map(gap => element("p", "gap", `Not seen: ${gap.text}`)));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => useDarkTheme(prefersDark.matches);
useDarkTheme(prefersDark.matches);
addControls(timeline);
byId("theme").onclick = () => useDarkTheme(!document.documentElement.classList.contains("dark"));
byId("copy").onclick = copyBugReport;
byId("zoom-in").onclick = () => timeline.zoom(0.5);
byId("zoom-out").onclick = () => timeline.zoom(2);
byId("zoom-all").onclick = () => timeline.view(0, timeline.end);
byId("search").oninput = search;
byId("process").onchange = () => {
  location.hash = addressOf({process: byId("process").value});
};
addEventListener("hashchange", showPlace);
// A link to the present address changes nothing, so no event would follow it.
addEventListener("click", event => {
  if (event.target.closest("a")?.hash === location.hash) showPlace();
});

byId("page").hidden = false;
byId("command").textContent = recorded.command;
byId("jobs").append(...recorded.jobs.map(jobCard));
showFindings();
byId("process").append(...recorded.processes.map(process => new Option(process.title, process.id)));
byId("omitted").textContent = recorded.omittedRows
  ? `${recorded.omittedRows} activities, frames and libraries are left out to keep this page quick; ` +
    "--trace and initwatch libs have more." : "";
byId("text").open = false;
queueMicrotask(showPlace); // After the diagrams have taken their room, since it may scroll.

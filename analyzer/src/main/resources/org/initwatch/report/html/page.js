const SLOWEST_LIMIT = 12;
const ROW_LIMIT = 500;
const report = JSON.parse(byId("report-data").textContent);
const recorded = JSON.parse(byId("history-data").textContent);
const timeline = new Timeline(byId("lanes"), byId("canvas"));
const chosenProcess = () => recorded.processes[byId("process").selectedIndex];

// Spans come in the order they began, so a span's parent is the last one seen a level up.
function spansOf(process) {
  const last = new Map();
  return process.spans.map(([tid, depth, start, length, kind, unfinished, title, detail]) => {
    const span = {tid, depth, start, length, kind, unfinished, title, detail, own: length};
    const parent = last.get(`${tid}/${depth - 1}`);
    if (parent) parent.own = Math.max(0, parent.own - length);
    last.set(`${tid}/${depth}`, span);
    return span;
  });
}

function showSlowest(spans) {
  const slowest = spans.filter(span => span.kind === "constructor" || span.kind === "class")
    .sort((a, b) => b.unfinished - a.unfinished || b.own - a.own).slice(0, SLOWEST_LIMIT);
  const longest = Math.max(1, ...slowest.map(span => span.unfinished ? 0 : span.own));
  byId("slowest").replaceChildren(...slowest.map(span => {
    const name = element("button", "", span.title);
    name.onclick = () => {
      timeline.fit(span);
      byId("lanes").scrollIntoView({block: "nearest"});
    };
    const share = element("div", "share");
    share.style.width = `${span.unfinished ? 0 : 100 * span.own / longest}%`;
    return element("tr", "", element("td", "", name),
      element("td", "number", span.unfinished ? "never finished" : duration(span.own)),
      element("td", "number", span.unfinished ? "" : duration(span.length)),
      element("td", "", share));
  }));
}

function showStacks(query) {
  const stacks = report.findings.flatMap(finding => [
    ...finding.threads.map(thread => [thread, finding.rule]),
    ...finding.bystanders.map(thread => [thread, `held up by ${finding.rule}`]),
  ]).map(([thread, part]) => {
    const title = `${threadTitle(thread)} ${thread.doing}`;
    const wanted = text => `${title}\n${text}`.toLowerCase().includes(query);
    const frames = thread.stack.map((frame, depth) => [frameText(frame), depth, frame.library ?? ""])
      .filter(([text, , library]) => wanted(text) && !fileName(library).startsWith("libinitwatch"));
    return {title, part, frames};
  }).filter(stack => stack.frames.length);
  byId("stacks").replaceChildren(...stacks.slice(0, ROW_LIMIT).flatMap(({title, part, frames}) => [
    element("h3", "", ...marked(title, query), element("span", "quiet", ` — ${part}`)),
    element("ol", "frames", ...frames.map(([text, depth]) =>
      Object.assign(element("li", "", ...marked(text, query)), {value: depth}))),
  ]), narrowingHint(stacks.length));
}

const narrowingHint = count => count > ROW_LIMIT ? ` The first ${ROW_LIMIT} are shown; search to narrow them.` : "";

function showLibraries(query) {
  const all = chosenProcess()?.libraries ?? [];
  const found = all.filter(([, path, , cause]) => `${path}\n${cause}`.toLowerCase().includes(query));
  byId("library-count").replaceChildren(`${query ? found.length + " of " : ""}${all.length} libraries`,
    element("span", "quiet", chosenProcess() && ` in ${chosenProcess().title}.`, narrowingHint(found.length)));
  byId("libraries").replaceChildren(...found.slice(0, ROW_LIMIT).map(([name, path, time, cause]) =>
    element("tr", "", element("td", "", ...marked(name, query)), element("td", "number", duration(time)),
      element("td", "", ...marked(cause, query)), element("td", "quiet", ...marked(path, query)))));
}

function search() {
  const query = byId("search").value.trim().toLowerCase();
  showStacks(query);
  showLibraries(query);
}

function showProcess() {
  const process = chosenProcess();
  byId("history").hidden = !process;
  if (process) {
    const spans = spansOf(process);
    timeline.show({threads: process.threads, spans});
    showSlowest(spans);
  }
  search();
}

function useDarkTheme(dark) {
  document.documentElement.classList.toggle("dark", dark);
  timeline.draw();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => useDarkTheme(prefersDark.matches);
useDarkTheme(prefersDark.matches);
byId("theme").onclick = () => useDarkTheme(!document.documentElement.classList.contains("dark"));
byId("zoom-in").onclick = () => timeline.zoom(0.5);
byId("zoom-out").onclick = () => timeline.zoom(2);
byId("zoom-all").onclick = () => timeline.view(0, timeline.end);
byId("process").onchange = showProcess;
byId("search").oninput = search;

byId("page").hidden = false;
byId("command").textContent = byId("command").title = recorded.command;
byId("findings").append(...report.findings.map((finding, i) => findingCard(finding, recorded.findings[i])));
if (!report.findings.length) {
  byId("findings").append(element("article", "", report.complete
    ? "No deadlock, crash or hazard was found." : "Nothing was found, but not everything could be seen."));
}
byId("gaps").append(...report.gaps.map(gap => element("p", "gap", `Not seen: ${gap.text}`)));
byId("process").append(...recorded.processes.map(process => element("option", "", process.title)));
byId("omitted").textContent = recorded.omittedRows
  ? `${recorded.omittedRows} activities and libraries are left out to keep this page quick; --trace and initwatch libs have them.` : "";
showProcess();
byId("text").open = false;

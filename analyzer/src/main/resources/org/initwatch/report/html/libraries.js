/* global byId, element, duration, link, marked, narrowingHint, processes, ROW_LIMIT */
/* exported showLibraries, showFoundLibraries */

const loadsOf = process =>
  process.libraries.map(([name, state, time, how, path]) => ({process, name, state, time, how, path}));

function showLibraries(process) {
  const loads = loadsOf(process);
  showLoads(loads, "", `${countOf(loads)} in ${process.title}.`);
}

/** Shows the loads of every process that match a lower-case query. */
function showFoundLibraries(query) {
  const loads = [...processes.values()].flatMap(loadsOf).filter(({name, state, how, path}) =>
    `${name}\n${state === "loaded" ? "" : state}\n${how}\n${path}`.toLowerCase().includes(query));
  showLoads(loads, query, `${countOf(loads)} found in all processes.`);
}

function countOf(loads) {
  const troubles = ["pending", "failed"]
    .map(state => [loads.filter(load => load.state === state).length, state])
    .filter(([count]) => count).map(each => each.join(" ")).join(", ");
  return `${loads.length} ${loads.length === 1 ? "library" : "libraries"}${troubles && ` (${troubles})`}`;
}

// What went wrong comes first, and the rest in the order of loading.
function showLoads(loads, query, heading) {
  const order = ["pending", "failed", "loaded"];
  loads.sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  byId("library-count").textContent = heading + narrowingHint(loads.length);
  byId("library-table").hidden = !loads.length;
  byId("libraries").replaceChildren(...loads.slice(0, ROW_LIMIT).map(({process, name, state, time, how, path}) =>
    element("tr", "",
      element("td", "name", ...marked(name, query), state !== "loaded" && " ",
        state !== "loaded" && element("span", `badge ${state}`, state)),
      element("td", "number", duration(time)),
      element("td", "how", ...marked(how, query),
        query && element("p", "", "in ", link({process: process.id, show: "timeline"}, process.title))),
      element("td", "path quiet", ...marked(path, query)))));
}

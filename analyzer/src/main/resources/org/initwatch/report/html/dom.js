/* exported element, byId, threadTitle, sourceOf, duration, marked, narrowingHint, ROW_LIMIT */

/** A list shows this many rows at once. */
const ROW_LIMIT = 500;

/**
 * Names come from the watched program, so the page is built from nodes and never from markup.
 * @param {string} tag
 * @param {string|undefined} className
 * @param {...(Node|string|false|undefined)} children those that are falsy are left out
 */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

const byId = id => document.getElementById(id);
// A thread that a hazard only supposes has no id.
const threadTitle = thread => `Thread "${thread.name}"${thread.tid ? ` (${thread.tid})` : ""}`;
// Every Python package has an __init__.py.
const sourceName = file => file.match(/\/(?:site|dist)-packages\/(.+)/)?.[1] ?? file.slice(file.lastIndexOf("/") + 1);
const sourceOf = item => item.file ? ` (${sourceName(item.file)}${item.line ? ":" + item.line : ""})` : "";
const narrowingHint = count => count > ROW_LIMIT ? ` The first ${ROW_LIMIT} are shown; search to narrow them.` : "";

function duration(nanos) {
  const [size, unit] = nanos >= 1e9 ? [1e9, "s"] : nanos >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  return `${(nanos / size).toFixed(nanos / size >= 100 ? 0 : 1)} ${unit}`;
}

/** The text as nodes, with the first match of a lower-case query marked. */
function marked(text, query) {
  const at = query ? text.toLowerCase().indexOf(query) : -1;
  if (at < 0) return [text];
  const end = at + query.length;
  return [text.slice(0, at), element("mark", "", text.slice(at, end)), text.slice(end)];
}

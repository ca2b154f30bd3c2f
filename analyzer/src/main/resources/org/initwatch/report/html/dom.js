// Names come from the watched program, so the page is built from nodes and never from markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

const byId = id => document.getElementById(id);
const fileName = path => path.slice(path.lastIndexOf("/") + 1);
const threadTitle = thread => `Thread "${thread.name}" (${thread.tid})`;
// Every Python package has an __init__.py.
const sourceName = file => file.match(/\/(?:site|dist)-packages\/(.+)/)?.[1] ?? fileName(file);
const sourceOf = item => item.file ? ` (${sourceName(item.file)}${item.line ? ":" + item.line : ""})` : "";

function duration(nanos) {
  const [size, unit] = nanos >= 1e9 ? [1e9, "s"] : nanos >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  return `${(nanos / size).toFixed(nanos / size >= 100 ? 0 : 1)} ${unit}`;
}

// The text as nodes, with the first match of a lower-case query marked.
function marked(text, query) {
  const at = query ? text.toLowerCase().indexOf(query) : -1;
  if (at < 0) return [text];
  const end = at + query.length;
  return [text.slice(0, at), element("mark", "", text.slice(at, end)), text.slice(end)];
}


/* global byId, element, duration, link */
/* exported showSlowest */

const SLOWEST_LIMIT = 12;

/** @param {Bar[]} bars */
function showSlowest(process, bars) {
  const slowest = bars.filter(bar => bar.kind === "constructor" || bar.kind === "class")
    .sort((a, b) => b.unfinished - a.unfinished || b.own - a.own).slice(0, SLOWEST_LIMIT);
  const longest = Math.max(1, ...slowest.map(bar => bar.unfinished ? 0 : bar.own));
  byId("slowest-part").hidden = !slowest.length;
  byId("slowest").replaceChildren(...slowest.map(bar => {
    const share = element("div", "share");
    share.style.width = `${bar.unfinished ? 0 : 100 * bar.own / longest}%`;
    return element("tr", "",
      element("td", "name", link({process: process.id, bar: bar.id, show: "timeline"}, bar.title)),
      element("td", "number", bar.unfinished ? "never finished" : duration(bar.own)),
      element("td", "number nested", bar.unfinished ? "" : duration(bar.length)),
      element("td", "chart", share));
  }));
}

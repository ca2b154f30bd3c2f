// What PageIT asks of a page. It runs before the page's own script, and so sees all of its errors.
window.reader = {
  errors: [],

  all: selector => [...document.querySelectorAll(selector)],

  /** Whether the first line of a node is what a click in its place would hit. */
  isOnScreen(node) {
    const line = node.getClientRects()[0];
    return Boolean(line) && node.contains(document.elementFromPoint(line.left + 2, line.top + 5));
  },

  /** The texts of the inline nodes that take more than one line. */
  wrapped(selector) {
    return this.all(selector).filter(node => node.getClientRects().length > 1).map(node => node.textContent);
  },

  /** Whether a colour of the style sheet reaches the right edge of the timeline. */
  isDrawnAtRightEdge(variable) {
    const canvas = document.getElementById("canvas");
    const colour = getComputedStyle(canvas).getPropertyValue(variable);
    const {data} = canvas.getContext("2d").getImageData(canvas.width - 6, 0, 1, canvas.height);
    const pixels = new DataView(data.buffer);
    const opaque = parseInt(`${colour.slice(1)}ff`, 16);
    return Array.from({length: canvas.height}, (_, y) => pixels.getUint32(4 * y)).includes(opaque);
  },

  /** The length of time that the timeline says it shows, in seconds. */
  secondsShown() {
    const [number, unit] = document.getElementById("range").textContent.split(" ");
    return number * {s: 1, ms: 1e-3, "µs": 1e-6}[unit];
  },

  /** Follows both links of each thread and step, and says where they led. */
  async followLinks(selector) {
    const follow = async anchor => {
      const arrival = anchor.hash !== location.hash &&
        new Promise(resolve => addEventListener("hashchange", resolve, {once: true}));
      anchor.click();
      await arrival;
    };
    const visits = [];
    for (const node of this.all(selector)) {
      const [toStack, toTimeline] = node.querySelectorAll("a");
      await follow(toStack);
      const stack = document.querySelector(".stack.chosen");
      const frame = stack.querySelector(".chosen");
      const visit = {
        from: node.textContent,
        stack: stack.textContent,
        frame: frame?.textContent ?? "",
        isOnScreen: this.isOnScreen(frame ?? stack),
      };
      await follow(toTimeline);
      visit.bar = document.getElementById("pointed").textContent;
      visit.isOnScreen &&= this.isOnScreen(document.getElementById("lanes"));
      visits.push(visit);
    }
    return visits;
  },
};
addEventListener("error", event => window.reader.errors.push(event.message));
addEventListener("unhandledrejection", event => window.reader.errors.push(`${event.reason}`));

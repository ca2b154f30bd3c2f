/* exported Painter, hasOwnRow, AXIS_HEIGHT, ROW_HEIGHT, LANE_TITLE_HEIGHT */

const AXIS_HEIGHT = 24;
const ROW_HEIGHT = 19;
const LANE_TITLE_HEIGHT = 22;

/** A moment, or a wait that never ended, has room for its words beside it. */
const hasOwnRow = bar => bar.depth < 0 && (bar.kind === "moment" || bar.unfinished);

/** Draws one picture of a timeline, and only what is in view, so that a hundred thousand bars stay quick. */
class Painter {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.pen = timeline.canvas.getContext("2d");
    this.style = getComputedStyle(timeline.canvas);
    this.colours = new Map();
  }

  colour(name) {
    if (!this.colours.has(name)) this.colours.set(name, this.style.getPropertyValue(`--${name}`));
    return this.colours.get(name);
  }

  paint() {
    const {pen, timeline: {canvas, scroller, lanes, width}} = this;
    const height = Math.min(this.timeline.height, scroller.clientHeight);
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    for (const lane of lanes) {
      const top = lane.top - scroller.scrollTop;
      if (top < height && top + lane.height > 0) this.lane(lane, top);
    }
    this.axis();
  }

  lane(lane, top) {
    const {pen, timeline} = this;
    pen.fillStyle = this.colour("line");
    pen.fillRect(0, top, timeline.width, 1);
    pen.fillStyle = this.colour("quiet");
    pen.fillText(lane.title, 6, top + LANE_TITLE_HEIGHT / 2 + 1);
    lane.rows.forEach((row, depth) => {
      const y = top + LANE_TITLE_HEIGHT + depth * ROW_HEIGHT;
      let drawnUntil = -Infinity;
      for (const bar of row) {
        const [left, right] = timeline.edges(bar);
        if (left > timeline.width || right < Math.max(0, drawnUntil + 0.5)) continue;
        drawnUntil = right;
        this.bar(bar, y);
      }
      if (row.includes(timeline.chosen)) this.bar(timeline.chosen, y);
    });
  }

  /** @param {Bar} bar */
  bar(bar, y) {
    const {pen, timeline} = this;
    const [start, end] = timeline.edges(bar);
    const left = Math.max(start, -2);
    const width = Math.max(1, Math.min(end, timeline.width + 3) - left - 1);
    if (end < 0) return;
    pen.fillStyle = this.fillOf(bar, start);
    pen.fillRect(left, y, width, ROW_HEIGHT - 2);
    if (bar === timeline.chosen || bar.unfinished) {
      pen.lineWidth = bar === timeline.chosen ? 2.5 : 1;
      pen.strokeStyle = this.colour(bar === timeline.chosen ? "link" : "bad");
      pen.strokeRect(left + 0.5, y + 0.5, width, ROW_HEIGHT - 3);
    }
    this.label(bar, left, width, y);
  }

  label(bar, left, width, y) {
    const {pen, timeline} = this;
    pen.fillStyle = this.colour("text");
    const needed = hasOwnRow(bar) ? pen.measureText(bar.title).width + 8 : 0;
    const after = timeline.width - left - width;
    if (needed > width && Math.max(left, after) > width) {
      const isAfter = after > Math.min(needed, left);
      pen.fillText(bar.title, isAfter ? left + width + 6 : left - needed + 2, y + ROW_HEIGHT / 2);
    } else if (width > 24) {
      pen.save();
      pen.beginPath();
      pen.rect(left, y, width - 2, ROW_HEIGHT);
      pen.clip();
      pen.fillText(bar.title, left + 5, y + ROW_HEIGHT / 2);
      pen.restore();
    }
  }

  // A wait that only the probe saw has no known start, so it fades in.
  fillOf(bar, start) {
    if (bar.kind !== "seen") return this.colour(bar.kind);
    const fade = this.pen.createLinearGradient(start, 0, start + 80, 0);
    fade.addColorStop(0, this.colour("card"));
    fade.addColorStop(1, this.colour("wait"));
    return fade;
  }

  axis() {
    const {pen, timeline} = this;
    pen.fillStyle = this.colour("card");
    pen.fillRect(0, 0, timeline.width, AXIS_HEIGHT);
    pen.fillStyle = this.colour("quiet");
    const least = (timeline.to - timeline.from) / Math.max(1, timeline.width / 110);
    const power = Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map(each => each * 10 ** power).find(each => each >= least);
    const [size, unit] = step >= 1e8 ? [1e9, "s"] : [1e6, "ms"];
    for (let tick = Math.ceil(timeline.from / step); tick * step < timeline.to; tick++) {
      const x = timeline.x(tick * step);
      pen.fillRect(x, 6, 1, AXIS_HEIGHT - 6);
      pen.fillText(`${Number((tick * step / size).toFixed(6))} ${unit}`, x + 4, AXIS_HEIGHT / 2);
    }
  }
}

/* global byId, duration, threadTitle, Painter, hasOwnRow, AXIS_HEIGHT, ROW_HEIGHT, LANE_TITLE_HEIGHT */
/* exported Timeline */

/** In nanoseconds. */
const NARROWEST_VIEW = 500;
const MOMENT_WIDTH = 6;

/** The last thing that is known to have happened in a bar. */
const lastChangeIn = bar => bar.start + (bar.unfinished ? 0 : bar.length);

/** The lanes of one process, the stretch of time that is in view, and the bar that is chosen. */
class Timeline {
  constructor(scroller, canvas) {
    Object.assign(this, {scroller, canvas, lanes: [], from: 0, to: 1, end: 1, height: 0, chosen: undefined});
    new ResizeObserver(() => this.draw()).observe(scroller);
    scroller.addEventListener("scroll", () => this.draw());
  }

  get width() {
    return this.scroller.clientWidth;
  }

  /** @param {Bar[]} bars */
  show(process, bars) {
    this.layOut(process.threads, bars);
    const first = bars.reduce((least, bar) => Math.min(least, bar.start), bars.length ? Infinity : 0);
    const busyUntil = bars.reduce((most, bar) => Math.max(most, lastChangeIn(bar)), first);
    // A hang lasts far longer than what led to it, so the first view ends soon after the last change.
    const endsOpen = bars.some(bar => bar.unfinished || bar.kind === "moment");
    const until = busyUntil + (busyUntil - first) * (endsOpen ? 0.3 : 0.01);
    this.end = Math.max(process.end, process.stalled ? busyUntil : until, NARROWEST_VIEW);
    this.firstView = process.stalled || first === until ? [0, this.end] : [first, until];
    this.chosen = undefined;
    this.scroller.scrollTop = 0;
    this.describe(undefined);
    this.view(...this.firstView);
  }

  layOut(threads, bars) {
    const lanes = new Map(threads.map(([tid, name]) =>
      [tid, {tid, title: threadTitle({tid, name}), bars: [], rows: [], states: []}]));
    for (const bar of bars) {
      const lane = lanes.get(bar.tid);
      lane.bars.push(bar);
      if (bar.depth < 0) lane.states.push(bar);
      else (lane.rows[bar.depth] ??= []).push(bar);
    }
    this.lanes = [...lanes.values()].filter(lane => lane.bars.length);
    this.height = AXIS_HEIGHT;
    for (const lane of this.lanes) {
      const states = lane.states.sort((a, b) => a.start - b.start);
      lane.rows = [...lane.rows, states.filter(bar => !hasOwnRow(bar)), ...states.filter(hasOwnRow).map(bar => [bar])]
        .filter(row => row?.length);
      lane.bars.sort((a, b) => a.start - b.start);
      lane.top = this.height;
      lane.height = LANE_TITLE_HEIGHT + lane.rows.length * ROW_HEIGHT + 6;
      this.height += lane.height;
    }
    this.canvas.parentElement.style.height = `${this.height}px`;
  }

  view(from, to) {
    const length = Math.min(this.end, Math.max(NARROWEST_VIEW, to - from));
    this.from = Math.max(0, Math.min(from, this.end - length));
    this.to = this.from + length;
    byId("range").textContent = `${duration(length)} shown, from ${duration(this.from)}`;
    this.draw();
  }

  /** @param {number} anchor the place that stays put, from 0 at the left to 1 at the right */
  zoom(factor, anchor = 0.5) {
    const length = this.to - this.from;
    const wanted = Math.max(NARROWEST_VIEW, length * factor);
    const from = this.from + (length - wanted) * anchor;
    this.view(from, from + wanted);
  }

  move(share) {
    const step = (this.to - this.from) * share;
    this.view(this.from + step, this.to + step);
  }

  laneOf(bar) {
    return this.lanes.find(lane => lane.tid === bar.tid);
  }

  /** Outlines a bar, says what it is, and brings it into view without zooming. */
  choose(bar) {
    this.chosen = bar;
    this.describe(bar);
    if (bar) {
      this.scrollTo(bar);
      const [left, right] = this.edges(bar);
      if (right < 0 || left >= this.width) this.move(left / this.width - 0.3);
    }
    this.draw();
  }

  scrollTo(bar) {
    const {scroller} = this;
    const lane = this.laneOf(bar);
    const bottom = lane.top + LANE_TITLE_HEIGHT + (lane.rows.findIndex(row => row.includes(bar)) + 1) * ROW_HEIGHT + 6;
    scroller.scrollTop = Math.max(bottom - scroller.clientHeight, Math.min(scroller.scrollTop, lane.top - AXIS_HEIGHT));
  }

  /** Chooses a bar and zooms in on it. A wait or a moment means little alone, and gets the first view. */
  fit(bar) {
    if (bar.depth < 0) {
      this.view(...this.firstView);
    } else {
      const length = bar.unfinished ? this.busyLength(bar) : bar.length;
      this.view(bar.start - length * 0.05, bar.start + length * 1.05);
    }
    this.choose(bar);
  }

  // What never finished lasts to the end of the run, but only its beginning has anything in it.
  busyLength(bar) {
    const activities = this.laneOf(bar).bars.filter(each => each.depth >= 0);
    const lastChange = activities.reduce((most, each) => Math.max(most, lastChangeIn(each)), bar.start);
    const firstLength = Math.min(this.firstView[1], this.end) - this.firstView[0];
    const length = (lastChange - bar.start) * 1.3 || (lastChange - activities[0].start) / 10 || firstLength / 10;
    return Math.min(length, firstLength * 0.7);
  }

  x(time) {
    return (time - this.from) / (this.to - this.from) * this.width;
  }

  edges(bar) {
    const left = this.x(bar.start);
    if (bar.kind === "moment") return [left - MOMENT_WIDTH / 2, left + MOMENT_WIDTH / 2];
    return [left, Math.max(left + 1, this.x(bar.unfinished ? this.end : bar.start + bar.length))];
  }

  barAt({offsetX, offsetY}) {
    const y = offsetY + this.scroller.scrollTop;
    const lane = this.lanes.filter(each => each.top <= y).pop();
    const row = lane?.rows[Math.floor((y - lane.top - LANE_TITLE_HEIGHT) / ROW_HEIGHT)];
    return row?.find(bar => {
      const [left, right] = this.edges(bar);
      return left - 1 <= offsetX && offsetX <= right + 1;
    });
  }

  describe(bar) {
    if (!bar) {
      byId("pointed").textContent = "";
      return;
    }
    const lasted = bar.unfinished ? ", never finished" : bar.kind === "moment" ? "" : `, for ${duration(bar.length)}`;
    byId("pointed").textContent =
      `${this.laneOf(bar).title}: ${`${bar.title} ${bar.detail}`.trim()} — at ${duration(bar.start)}${lasted}`;
  }

  draw() {
    new Painter(this).paint();
  }
}

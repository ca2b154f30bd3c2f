// Draws only what is in view, on a canvas, so that a hundred thousand bars stay quick.
class Timeline {
  static AXIS = 24;
  static ROW = 19;
  static LANE_TITLE = 22;
  static NARROWEST = 500;

  constructor(scroller, canvas) {
    Object.assign(this, {scroller, canvas, lanes: [], from: 0, to: 1, end: 1, height: 0});
    new ResizeObserver(() => this.draw()).observe(scroller);
    scroller.addEventListener("scroll", () => this.draw());
    canvas.addEventListener("wheel", event => this.wheel(event), {passive: false});
    canvas.addEventListener("pointerdown", event => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener("pointermove", event => {
      if (event.buttons) this.move(-event.movementX / canvas.clientWidth);
      else this.describe(this.spanAt(event));
    });
    canvas.addEventListener("dblclick", event => this.fit(this.spanAt(event)));
    scroller.addEventListener("keydown", event => ({
      "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2),
      ArrowLeft: () => this.move(-0.2), ArrowRight: () => this.move(0.2),
    })[event.key]?.());
  }

  show({threads, spans}) {
    const lanes = new Map(threads.map(([tid, name]) => [tid, {title: threadTitle({tid, name}), rows: []}]));
    let first = Infinity, busyUntil = 0, end = 0;
    for (const span of spans) {
      (lanes.get(span.tid).rows[span.depth] ??= []).push(span);
      first = Math.min(first, span.start);
      busyUntil = Math.max(busyUntil, span.start + (span.unfinished ? 0 : span.length));
      end = Math.max(end, span.start + span.length);
    }
    this.lanes = [...lanes.values()];
    this.height = Timeline.AXIS;
    for (const lane of this.lanes) {
      lane.top = this.height;
      this.height += Timeline.LANE_TITLE + lane.rows.length * Timeline.ROW + 6;
    }
    this.canvas.parentElement.style.height = `${this.height}px`;
    // A hang lasts far longer than what led to it, so the first view ends soon after the last change.
    const hung = spans.some(span => span.unfinished);
    const until = busyUntil + (busyUntil - Math.min(first, busyUntil)) * (hung ? 0.3 : 0.01);
    this.end = Math.max(end, until, Timeline.NARROWEST);
    this.view(Math.min(first, busyUntil), until);
  }

  view(from, to) {
    const width = Math.min(this.end, Math.max(Timeline.NARROWEST, to - from));
    this.from = Math.max(0, Math.min(from, this.end - width));
    this.to = this.from + width;
    byId("range").textContent = `${duration(width)} shown, from ${duration(this.from)}`;
    this.draw();
  }

  zoom(factor, anchor = 0.5) {
    const width = this.to - this.from;
    const wanted = Math.max(Timeline.NARROWEST, width * factor);
    const from = this.from + (width - wanted) * anchor;
    this.view(from, from + wanted);
  }

  move(share) {
    const step = (this.to - this.from) * share;
    this.view(this.from + step, this.to + step);
  }

  fit(span) {
    if (!span) return;
    this.scroller.scrollTop = this.lanes.find(lane => lane.rows[span.depth]?.includes(span)).top - Timeline.AXIS;
    this.view(span.start - span.length * 0.05, span.start + span.length * 1.05);
    this.describe(span);
  }

  wheel(event) {
    if (event.ctrlKey || event.metaKey) {
      const notches = Math.max(-50, Math.min(50, event.deltaY));
      this.zoom(Math.exp(notches / 100), event.offsetX / this.canvas.clientWidth);
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.move(event.deltaX / this.canvas.clientWidth);
    } else {
      return;
    }
    event.preventDefault();
  }

  x(time) {
    return (time - this.from) / (this.to - this.from) * this.width;
  }

  edges(span) {
    const left = this.x(span.start);
    return [left, Math.max(left + 1, this.x(span.unfinished ? this.end : span.start + span.length))];
  }

  spanAt({offsetX, offsetY}) {
    const y = offsetY + this.scroller.scrollTop;
    const lane = this.lanes.filter(each => each.top <= y).pop();
    const row = lane?.rows[Math.floor((y - lane.top - Timeline.LANE_TITLE) / Timeline.ROW)];
    return row?.find(span => {
      const [left, right] = this.edges(span);
      return left - 1 <= offsetX && offsetX <= right + 1;
    });
  }

  describe(span) {
    if (!span) return;
    byId("pointed").textContent = `${span.title} ${span.detail} — at ${duration(span.start)}, ` +
      (span.unfinished ? "never finished" : `for ${duration(span.length)}`);
  }

  draw() {
    const {canvas, scroller} = this;
    const height = Math.min(this.height, scroller.clientHeight);
    this.width = scroller.clientWidth;
    canvas.style.height = `${height}px`;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const style = getComputedStyle(canvas);
    const colours = Object.fromEntries(
      ["card", "text", "quiet", "line", "bad", "load", "constructor", "class", "tool", "other"]
        .map(name => [name, style.getPropertyValue(`--${name}`)]));
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    for (const lane of this.lanes) {
      const top = lane.top - scroller.scrollTop;
      if (top < height && top + Timeline.LANE_TITLE + lane.rows.length * Timeline.ROW > 0) {
        this.drawLane(pen, colours, lane, top);
      }
    }
    this.drawAxis(pen, colours);
  }

  drawLane(pen, colours, lane, top) {
    pen.fillStyle = colours.line;
    pen.fillRect(0, top, this.width, 1);
    pen.fillStyle = colours.quiet;
    pen.fillText(lane.title, 6, top + Timeline.LANE_TITLE / 2 + 1);
    pen.strokeStyle = colours.bad;
    lane.rows.forEach((row, depth) => {
      const y = top + Timeline.LANE_TITLE + depth * Timeline.ROW;
      let drawnUntil = 0;
      for (const span of row) {
        const [start, end] = this.edges(span);
        const [left, right] = [Math.max(start, -1), Math.min(end, this.width + 1)];
        if (left > this.width || right < drawnUntil + 0.5) continue;
        drawnUntil = right;
        const width = Math.max(1, right - left - 1);
        pen.fillStyle = colours[span.kind];
        pen.fillRect(left, y, width, Timeline.ROW - 2);
        if (span.unfinished) pen.strokeRect(left + 0.5, y + 0.5, width + 1, Timeline.ROW - 3);
        if (width > 24) {
          pen.save();
          pen.beginPath();
          pen.rect(left, y, width - 2, Timeline.ROW);
          pen.clip();
          pen.fillStyle = colours.text;
          pen.fillText(span.title, left + 5, y + Timeline.ROW / 2);
          pen.restore();
        }
      }
    });
  }

  drawAxis(pen, colours) {
    pen.fillStyle = colours.card;
    pen.fillRect(0, 0, this.width, Timeline.AXIS);
    pen.fillStyle = colours.quiet;
    const least = (this.to - this.from) / Math.max(1, this.width / 110);
    const power = Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map(each => each * 10 ** power).find(each => each >= least);
    for (let tick = Math.ceil(this.from / step); tick * step < this.to; tick++) {
      const x = this.x(tick * step);
      pen.fillRect(x, 6, 1, Timeline.AXIS - 6);
      pen.fillText(`${Number((tick * step / 1e6).toFixed(6))} ms`, x + 4, Timeline.AXIS / 2);
    }
  }
}


/* exported addControls */

/** A press that moves fewer pixels than this is a click. */
const CLICK_SLACK = 5;

/**
 * Lets the mouse, fingers and the keyboard work a timeline.
 * @param {Timeline} timeline
 */
function addControls(timeline) {
  addPointers(timeline);
  timeline.canvas.addEventListener("wheel", event => onWheel(timeline, event), {passive: false});
  timeline.canvas.addEventListener("dblclick", event => {
    const bar = timeline.barAt(event);
    if (bar) timeline.fit(bar);
  });
  timeline.scroller.addEventListener("keydown", event => onKey(timeline, event));
}

function addPointers(timeline) {
  const {canvas} = timeline;
  const pressed = new Map();
  let travel = 0;
  canvas.addEventListener("pointerdown", event => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, {x: event.offsetX, y: event.offsetY});
    travel = pressed.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", event => {
    const before = pressed.get(event.pointerId);
    if (!before) {
      timeline.describe(timeline.barAt(event) ?? timeline.chosen);
      return;
    }
    const now = {x: event.offsetX, y: event.offsetY};
    const other = [...pressed.values()].find(point => point !== before);
    pressed.set(event.pointerId, now);
    travel += Math.abs(now.x - before.x);
    if (other) {
      const gap = point => Math.max(1, Math.hypot(point.x - other.x, point.y - other.y));
      timeline.zoom(gap(before) / gap(now), other.x / timeline.width);
    } else {
      timeline.move((before.x - now.x) / timeline.width);
    }
  });
  canvas.addEventListener("pointerup", event => {
    if (pressed.delete(event.pointerId) && travel < CLICK_SLACK) timeline.choose(timeline.barAt(event));
  });
  canvas.addEventListener("pointercancel", event => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => timeline.describe(timeline.chosen));
  // Two fingers that drift up or down would otherwise scroll the page, and so end the pinch.
  canvas.addEventListener("touchmove", event => {
    if (event.touches.length > 1 && event.cancelable) event.preventDefault();
  }, {passive: false});
}

function onWheel(timeline, event) {
  if (event.ctrlKey || event.metaKey) {
    const notches = Math.max(-50, Math.min(50, event.deltaY));
    timeline.zoom(Math.exp(notches / 100), event.offsetX / timeline.width);
  } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    timeline.move(event.deltaX / timeline.width);
  } else {
    return;
  }
  event.preventDefault();
}

function onKey(timeline, event) {
  const {chosen, lanes} = timeline;
  const chooseBy = step => {
    const bars = lanes.flatMap(lane => lane.bars);
    const firstInView = () => bars.find(bar => timeline.edges(bar)[1] >= 0);
    timeline.choose(chosen ? bars[bars.indexOf(chosen) + step] ?? chosen : firstInView());
  };
  const chooseLaneBy = step => {
    const index = chosen ? lanes.indexOf(timeline.laneOf(chosen)) + step : 0;
    timeline.choose(lanes[index]?.bars[0] ?? chosen);
  };
  const barsOfLane = () => (chosen ? timeline.laneOf(chosen) : lanes[0])?.bars ?? [];
  const action = {
    "+": () => timeline.zoom(0.5),
    "=": () => timeline.zoom(0.5),
    "-": () => timeline.zoom(2),
    ArrowLeft: () => timeline.move(-0.2),
    ArrowRight: () => timeline.move(0.2),
    ArrowDown: () => chooseBy(1),
    ArrowUp: () => chooseBy(-1),
    PageDown: () => chooseLaneBy(1),
    PageUp: () => chooseLaneBy(-1),
    Home: () => timeline.choose(barsOfLane()[0]),
    End: () => timeline.choose(barsOfLane().at(-1)),
    Enter: () => chosen && timeline.fit(chosen),
    Escape: () => timeline.choose(undefined),
  }[event.key];
  // Alt+Left is the browser's Back, and Ctrl+plus its zoom.
  if (action && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
}

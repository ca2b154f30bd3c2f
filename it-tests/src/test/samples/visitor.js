// Appended to a report page: uses it as a reader would, and leaves what it saw for PageIT.
{
  const one = selector => document.querySelector(selector);
  const count = selector => document.querySelectorAll(selector).length;
  const scheme = () => getComputedStyle(document.documentElement).colorScheme;
  const picture = () => one("canvas").toDataURL();
  const pixels = ({width, height}) => one("canvas").getContext("2d").getImageData(0, 0, width, height).data;
  const seen = {
    finding: one("article").textContent,
    text: one("#text pre").textContent,
    command: one("#command").textContent,
    slowest: one("#slowest").textContent,
    stepsInCycle: count(".step.cycle"),
    arrowsInCycle: count("path.cycle"),
    foreignElements: count("img, [src], [href]:not([href^='data:'])"),
    drawn: new Set(pixels(one("canvas"))).size > 10,
    schemes: [scheme()],
  };
  const before = picture();
  one("#zoom-in").click();
  seen.zoomRedraws = picture() !== before;
  one("#search").value = "LIBLAPACK";
  one("#search").dispatchEvent(new Event("input"));
  seen.found = one("#stacks").textContent + one("#libraries").textContent;
  one("#theme").click();
  seen.schemes.push(scheme());
  document.body.dataset.seen = btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(seen))));
}

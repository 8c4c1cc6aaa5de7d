"use strict";
const PERIOD = 2000, PATIENCE = 8000;
const silence = document.getElementById("silence");
let heard = new Date();

// A counter's name has its host's pid in it, so one that has started again has no earlier count.
function showRates(before, after) {
  const counters = main => [...main.querySelectorAll("[data-counter]")];
  const earlier = new Map(counters(before).map(cell => [cell.dataset.counter, cell.dataset.count]));
  const seconds = (after.dataset.at - before.dataset.at) / 1000;
  for (const cell of counters(after)) {
    const rate = (cell.dataset.count - earlier.get(cell.dataset.counter)) / seconds;
    if (rate >= 0 && seconds > 0) cell.textContent = rate.toLocaleString("en", { maximumFractionDigits: rate < 10 ? 1 : 0 }) + (cell.dataset.unit ?? "");
  }
}

async function refresh() {
  const response = await fetch(location.pathname, { signal: AbortSignal.timeout(PATIENCE) });
  if (!response.ok) throw new Error(`it answers ${response.status}`);
  const before = document.querySelector("main"), after = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  showRates(before, after);
  const focused = [...before.querySelectorAll("a")].indexOf(document.activeElement);
  const scrolled = [...before.querySelectorAll(".wide")].map(box => box.scrollLeft);
  silence.hidden = true;
  heard = new Date();
  if (!getSelection().isCollapsed) return; // someone is copying
  before.replaceWith(after);
  after.querySelectorAll(".wide").forEach((box, i) => box.scrollLeft = scrolled[i]);
  after.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
}

(async () => {
  for (;;) {
    await new Promise(resume => setTimeout(resume, PERIOD));
    if (document.hidden) continue;
    await refresh().catch(error => {
      silence.lastChild.textContent = `${error.message}. What follows is from ${heard.toLocaleTimeString()} or before.`;
      silence.hidden = false;
    });
  }
})();

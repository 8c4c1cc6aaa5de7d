"use strict";
// A spec's text reaches the document only as text nodes, never as markup.
const { results, sources, first } = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);
const CHAR = 7.3, GUTTER = 64, PILL = 22, LINE = 22, GAP = 8;
const FATES = { taken: "message", untaken: "not taken", lost: "lost", forbidden: "not allowed" };
let chosen, walk, at, drawn, shownFile;

function add(parent, tag, attributes = {}, text) {
  const child = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  if (text !== undefined) child.textContent = text;
  return parent.appendChild(child);
}

function cut(text, width) {
  const most = Math.floor(width / CHAR), letters = [...text.slice(0, 2 * most + 2)];
  return letters.length > most ? letters.slice(0, most - 1).join("") + "…" : text;
}

// label writes as much as fits, with the whole text as its tooltip.
function label(parent, attributes, text, width) {
  const short = cut(text, width), element = add(parent, "text", attributes, short);
  if (short !== text) add(element, "title", {}, text);
}

// measure gives each arrow a line of its own, above its step's label if the step takes it and otherwise below.
function measure() {
  const rows = walk.frames.map(() => ({ above: [], below: [] }));
  for (const arrow of walk.arrows) rows[arrow.sent][arrow.from === walk.frames[arrow.sent].lane ? "below" : "above"].push(arrow);
  let y = 4;
  for (const row of rows) {
    row.top = y;
    y += GAP / 2;
    for (const arrow of row.above) arrow.y = (y += LINE) - 6;
    row.pill = y;
    y += PILL;
    for (const arrow of row.below) arrow.y = (y += LINE) - 3;
    row.bottom = y += GAP / 2 + (row.below.length ? 3 : 0);
  }
  const texts = walk.lanes.map(lane => lane.name).concat(walk.frames.filter(f => f.lane >= 0).map(f => f.label));
  const count = Math.max(walk.lanes.length, 1), room = byId("scroller").clientWidth - GUTTER - 24;
  const wanted = Math.max(...texts.map(text => text.length), 0) * CHAR + 28;
  const lane = Math.max(104, Math.min(Math.max(wanted, walk.arrows.length ? 190 : 120, 260 / count), 340, room / count));
  const right = GUTTER + lane * count, notes = room - lane * count;
  return { rows, lane, right, notes: notes > 150 ? notes : 0, width: Math.max(right + 8, byId("scroller").clientWidth), height: y + 4,
    x: i => GUTTER + lane * (i + 0.5) };
}

function lanesOf(node) {
  const all = walk.lanes.map((lane, i) => lane.node === node ? i : -1).filter(i => i >= 0);
  return node && all.length ? [all[0], all.at(-1)] : [0, Math.max(walk.lanes.length - 1, 0)];
}

function drawHeads({ lane, width, x }) {
  const heads = byId("heads"), nodes = new Set(walk.lanes.map(l => l.node).filter(Boolean)), top = nodes.size ? 22 : 0;
  heads.replaceChildren();
  heads.setAttribute("width", width);
  heads.setAttribute("height", top + 28);
  for (const node of nodes) {
    const [low, high] = lanesOf(node), span = lane * (high - low + 1) - 8;
    add(heads, "rect", { x: x(low) - lane / 2 + 4, y: 4, width: span, height: 18, rx: 3 });
    label(heads, { class: "node middle", x: (x(low) + x(high)) / 2, y: 17 }, "node " + node, span);
  }
  walk.lanes.forEach((l, i) => label(heads, { class: l.partner ? "lane middle partner" : "lane middle", x: x(i), y: top + 19 }, l.name, lane - 4));
}

function drawArrow(svg, arrow, { rows, x, width }) {
  const group = add(svg, "g", { class: "arrow " + arrow.fate }), from = x(arrow.from), way = arrow.to > arrow.from ? 1 : -1;
  let to = x(arrow.to), shaft = `M${from} ${arrow.y}H${to}`, head = `M${to - 8 * way} ${arrow.y - 4}l${8 * way} 4l${-8 * way} 4`;
  if (arrow.ended > arrow.sent) {
    const end = rows[arrow.ended].pill;
    to -= 12 * way;
    shaft = `M${from} ${arrow.y}H${to}V${end}`;
    head = arrow.fate === "lost" ? `M${to - 4} ${end - 9}l8 8m0 -8l-8 8` : `M${to - 4} ${end - 8}l4 8l4 -8`;
  }
  add(group, "path", { class: "shaft", d: shaft });
  add(group, "path", { d: head });
  const left = Math.min(from, to) + 12;
  label(group, { x: left, y: arrow.y - 5 }, arrow.text, Math.min(width - left, Math.max(Math.abs(to - from), 420)) * 1.07);
  group.addEventListener("click", () => show(arrow.sent));
  return group;
}

function drawRow(svg, frame, i, { rows, lane, right, notes, x }) {
  const group = add(svg, "g", { class: "row " + frame.kind }), y = rows[i].pill;
  const [low, high] = frame.lane >= 0 ? [frame.lane, frame.lane] : lanesOf(frame.node), room = lane * (high - low + 1) - 8;
  const width = frame.lane >= 0 ? Math.min(room, Math.max(frame.label.length * CHAR + 16, 44)) : room, middle = (x(low) + x(high)) / 2;
  add(group, "text", { class: "index", x: GUTTER - 6, y: y + 15 }, frame.number || "");
  add(group, "rect", { x: middle - width / 2, y, width, height: PILL, rx: frame.lane >= 0 ? 11 : 3 });
  label(group, { class: "middle", x: middle, y: y + 15 }, frame.label, room - 6);
  if (notes && frame.changes) label(group, { class: "changes", x: right + 10, y: y + 15 }, frame.changes, notes);
  group.addEventListener("click", () => show(i));
  return group;
}

// The step into the loop's first state is taken only once, so the loop begins below it.
function drawLoop(svg, { rows, width }) {
  const start = rows[walk.loop.to], end = rows[walk.loop.from], group = add(svg, "g", { class: "loop" }), y = start.bottom;
  add(group, "rect", { x: 0, y, width, height: end.bottom - y });
  add(group, "path", { d: `M${GUTTER} ${end.pill + PILL / 2}H8V${y}H${GUTTER}m-7 -5l7 5l-7 5` });
}

function draw() {
  const layout = measure(), svg = byId("diagram");
  drawHeads(layout);
  svg.replaceChildren();
  svg.setAttribute("width", layout.width);
  svg.setAttribute("height", layout.height);
  const strips = layout.rows.map((row, i) => {
    const strip = add(svg, "rect", { class: "strip", y: row.top, width: layout.width, height: row.bottom - row.top });
    strip.addEventListener("click", () => show(i));
    return strip;
  });
  if (walk.loop) drawLoop(svg, layout);
  walk.lanes.forEach((l, i) => add(svg, "line", { class: l.partner ? "life partner" : "life", x1: layout.x(i), x2: layout.x(i), y2: layout.height - 12 }));
  const arrows = walk.arrows.map(arrow => drawArrow(svg, arrow, layout));
  drawn = { layout, strips, arrows, rows: walk.frames.map((frame, i) => drawRow(svg, frame, i, layout)) };
  const legend = byId("legend");
  legend.replaceChildren();
  for (const fate in FATES) if (walk.arrows.some(arrow => arrow.fate === fate)) add(legend, "span", { class: fate }, FATES[fate]);
  if (walk.loop) add(legend, "span", { class: "loop" }, "for ever");
}

function reveal() {
  const box = byId("scroller"), { rows, x, lane } = drawn.layout, frame = walk.frames[at];
  const height = box.clientHeight - byId("heads").clientHeight, margin = Math.min(90, height / 4);
  box.scrollTop = Math.min(Math.max(box.scrollTop, rows[at].bottom + margin - height), rows[at].top - margin);
  const [low, high] = frame.lane >= 0 ? [frame.lane, frame.lane] : lanesOf(frame.node), middle = (x(low) + x(high)) / 2;
  box.scrollLeft = Math.min(Math.max(box.scrollLeft, middle + 1.5 * lane - box.clientWidth), middle - 1.5 * lane - GUTTER);
}

function showSource({ file, line, end, source }) {
  const box = byId("source"), lines = sources[source];
  byId("place").textContent = file ? `${file}:${line}` : "";
  box.hidden = !lines;
  if (!lines) return;
  if (shownFile !== source) {
    box.replaceChildren();
    lines.forEach((text, i) => add(box, "div", { "data-line": i + 1 }, text));
    shownFile = source;
  }
  for (const row of box.querySelectorAll(".current")) row.classList.remove("current");
  for (let n = line; n <= Math.max(line, end); n++) box.children[n - 1]?.classList.add("current");
  box.scrollTop = (box.children[line - 1]?.offsetTop ?? 0) - 36;
}

function showValue(parent, value, marked, outer) {
  const line = add(parent, "div", marked && !value.changed ? { class: "same" } : {});
  if (value.gone) return marked ? add(line, "del", {}, value.name + value.spans[0]) : line.remove();
  add(line, outer ? "b" : "span", {}, value.name);
  // Spans alternate between what stays and what changes.
  (value.spans ?? []).forEach((text, i) => marked && i % 2 ? add(line, "mark", {}, text) : line.append(text));
  if (marked && value.was) {
    line.append("  ");
    add(line, "span", { class: "was" }, "was " + value.was);
  }
  if (!value.parts) return;
  const parts = add(parent, "div", { class: "parts" });
  // Among many parts, those that stay are folded away, so that the changes are seen together.
  for (let i = 0, end; i < value.parts.length; i = end) {
    for (end = i + 1; marked && !value.parts[i].changed && value.parts[end] && !value.parts[end].changed;) end++;
    const run = value.parts.slice(i, end), folds = run.length > 3 || marked && run.some(part => part.parts && !part.changed);
    const holder = folds ? add(parts, "details", { class: "same" }) : parts;
    if (folds) add(holder, "summary", {}, `${run[0].name.replace(" = ", "")}${run.length > 1 ? ` and ${run.length - 1} more` : ""} unchanged`.trim());
    for (const part of run) showValue(holder, part, marked && !folds, false);
  }
}

function showState() {
  const box = byId("state"), latest = new Map(), own = walk.frames[at].values ?? {};
  for (const frame of walk.frames.slice(0, at + 1)) for (const entry of Object.entries(frame.values ?? {})) latest.set(...entry);
  box.replaceChildren();
  const arrows = walk.arrows.filter(arrow => arrow.sent === at || arrow.ended === at || arrow.fate === "forbidden" && at === walk.frames.length - 1);
  if (arrows.length) add(box, "h3", {}, "Messages");
  for (const { from, to, text, fate } of arrows) {
    add(box, "div", { class: "message " + fate }, `${walk.lanes[from].name} → ${walk.lanes[to].name}: ${text}${fate === "taken" ? "" : ` (${FATES[fate]})`}`);
  }
  const changed = index => at > 0 && index in own;
  for (const marked of [true, false]) {
    const values = [...latest].filter(([index]) => changed(index) === marked);
    if (values.length) add(box, "h3", {}, marked ? "Changed" : values.length < latest.size ? "Unchanged" : "State");
    for (const [, value] of values) showValue(add(box, "div", { class: marked ? "variable changed" : "variable" }), value, marked, true);
  }
  // The last change is brought into view, as far as the first stays there too.
  const marks = box.querySelectorAll("mark, del"), last = marks[marks.length - 1];
  box.scrollTop = 0;
  if (last) box.scrollTop = Math.min(last.offsetTop + last.offsetHeight + 12 - box.clientHeight, marks[0].offsetTop - 40);
}

function show(step) {
  at = Math.max(0, Math.min(step, walk.frames.length - 1));
  const frame = walk.frames[at];
  for (const element of byId("diagram").querySelectorAll(".current")) element.classList.remove("current");
  const arrows = drawn.arrows.filter((_, i) => walk.arrows[i].sent === at || walk.arrows[i].ended === at);
  for (const element of [drawn.strips[at], drawn.rows[at], ...arrows]) element.classList.add("current");
  byId("count").textContent = frame.count;
  byId("heading").textContent = frame.heading;
  byId("back").disabled = at === 0;
  byId("on").disabled = at === walk.frames.length - 1;
  showSource(frame);
  showState();
  reveal();
}

function choose(index) {
  chosen = (index + results.length) % results.length;
  const result = results[chosen];
  walk = result.walk;
  byId("results").selectedIndex = chosen;
  byId("name").textContent = "check " + result.name;
  byId("verdict").className = "verdict " + result.verdict;
  byId("word").textContent = result.verdict;
  byId("figures").textContent = result.figures;
  byId("message").textContent = result.message;
  byId("rest").textContent = result.rest;
  byId("verdict").hidden = false;
  byId("rest").hidden = !result.rest;
  byId("walk").hidden = !walk;
  if (!walk) return;
  byId("loopkey").hidden = !walk.loop;
  draw();
  show(0);
}

function alongLane(way) {
  const lane = walk.frames[at].lane;
  for (let i = at + way; walk.frames[i]; i += way) if (walk.frames[i].lane === lane) return i;
  return at;
}

const MOVES = new Map(Object.entries({
  ArrowRight: () => at + 1, ArrowDown: () => at + 1, j: () => at + 1,
  ArrowLeft: () => at - 1, ArrowUp: () => at - 1, k: () => at - 1,
  PageDown: () => at + 10, PageUp: () => at - 10, Home: () => 0, End: () => Infinity,
  n: () => alongLane(1), p: () => alongLane(-1), l: () => walk.loop?.to ?? at,
}));

document.addEventListener("keydown", event => {
  const bracket = "[]".indexOf(event.key); // some keyboards need Alt for these
  const scrolls = event.target === byId("state") && /Up|Down/.test(event.key);
  if (bracket >= 0 && !event.metaKey) return choose(chosen + 2 * bracket - 1);
  if (!walk || !MOVES.has(event.key) || event.ctrlKey || event.metaKey || event.altKey || scrolls || event.target === byId("results")) return;
  event.preventDefault();
  show(MOVES.get(event.key)());
});
addEventListener("resize", () => {
  if (!walk) return;
  draw();
  show(at);
});
byId("back").addEventListener("click", () => show(at - 1));
byId("on").addEventListener("click", () => show(at + 1));
byId("results").addEventListener("change", event => choose(event.target.selectedIndex));
for (const result of results) add(byId("results"), "option", {}, `${result.verdict}: ${result.name}`);
byId("choice").hidden = byId("resultkeys").hidden = results.length < 2;
choose(first);

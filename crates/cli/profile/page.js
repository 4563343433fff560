// Draws the profile page. Users' text is only ever added as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const profile = data.profile;
const count = (value) => value?.toLocaleString("en", { maximumFractionDigits: 1 }) ?? "-";
const percent = (share) => (100 * share).toFixed(1) + "%";
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), 1);

const MAX_FOUND_LINES = 40;
// For each of the profile's listings, a function that opens it and gives its table.
const openListing = [];

function add(parent, tag, text = "", attributes = {}) {
  const element = document.createElementNS(parent.namespaceURI, tag);
  element.textContent = text;
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

function addRow(parent, cells, tag = "td") {
  const row = add(parent, "tr");
  for (const cell of cells) add(row, tag, cell);
  return row;
}

function addSourceLink(parent, text, [listing, line]) {
  add(parent, "a", text, { href: "#source" }).onclick = (event) => {
    event.preventDefault();
    // The first row holds the headings.
    const row = openListing[listing]().children[line + 1];
    document.querySelector(".linked")?.classList.remove("linked");
    row.classList.add("linked");
    row.scrollIntoView({ block: "center" });
  };
}

function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  const matches = (text) => text.toLowerCase().includes(wanted);
  for (const row of byId("table").tBodies[0].rows) row.hidden = !matches(row.cells[0].textContent);
  byId("found").replaceChildren();
  if (!wanted) return;
  const found = profile.listings.flatMap(({ title, lines }, listing) =>
    lines.flatMap(({ place, text }, line) => matches(text) ? [[`${title}:${place}  ${text}`, [listing, line]]] : []));
  add(byId("found"), "p", `Lines of source that match: ${count(found.length)}`, { class: "hint" });
  for (const [text, link] of found.slice(0, MAX_FOUND_LINES)) addSourceLink(byId("found"), text, link);
}

function drawHeader() {
  document.title = byId("title").textContent = "Profile of " + data.title;
  for (const line of data.summary) add(byId("summary"), "p", line);
  if (data.screenshot) byId("screenshot").src = "data:image/png;base64," + data.screenshot;
  else byId("screenshot").remove();
}

function drawTable() {
  const rows = profile.routines.map((row, index) => ({ ...row, histogram: data.histograms[index], link: data.links[index] }));
  if (profile.idle) {
    const { idle, idle_share: share } = profile;
    rows.push({ name: "(idle)", self: idle, total: idle, share, histogram: [1, []] });
  }
  const keys = ["name", "calls", "self", "total", "min", "mean", "max", "share"];
  const head = add(add(byId("table"), "thead"), "tr");
  const body = add(byId("table"), "tbody");
  for (const row of rows) {
    const figures = keys.slice(1, -1).map((key) => count(row[key]));
    const name = row.region ? `[${row.name}]` : row.name;
    row.element = addRow(body, [row.link ? "" : name, ...figures, percent(row.share)]);
    if (row.link) addSourceLink(row.element.cells[0], name, row.link);
    row.element.tabIndex = 0;
    row.element.onclick = row.element.onfocus = () => drawHistogram(row);
  }
  for (const key of keys) {
    const heading = add(head, "th");
    add(heading, "button", { name: "routine", share: "of field" }[key] ?? key);
    heading.onclick = () => {
      const before = heading.getAttribute("aria-sort");
      const ascends = before ? before === "descending" : key === "name";
      for (const other of head.children) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
      const order = (a, b) => key === "name" ? a.name.localeCompare(b.name) : (a[key] ?? -1) - (b[key] ?? -1);
      rows.sort((a, b) => ascends ? order(a, b) : order(b, a));
      for (const row of rows) body.append(row.element);
    };
    if (key === "total") heading.click();
  }
  drawHistogram(rows.find((row) => row.histogram[1].length) ?? rows[0]);
}

function drawHistogram(row) {
  const [width, bars] = row.histogram;
  const chart = byId("histogram");
  document.querySelector(".chosen")?.classList.remove("chosen");
  row.element.classList.add("chosen");
  byId("histogram-title").textContent = row.name + (bars.length ? ": calls by cost" : " finished no call");
  chart.replaceChildren();
  if (!bars.length) return;
  const [least, limit] = [bars[0][0], bars.at(-1)[0] + width];
  const [scale, tallest] = [398 / (limit - least), greatest(bars.map((bar) => bar[1]))];
  for (const [cost, calls] of bars) {
    const height = Math.max(2, 180 * calls / tallest);
    const shape = { x: (cost - least) * scale, y: 200 - height, width: Math.max(2, width * scale - 1), height };
    const costs = width > 1 ? `${count(cost)} to ${count(cost + width - 1)}` : count(cost);
    add(add(chart, "rect", "", { ...shape, class: "busy" }), "title", `${costs} cycles: ${count(calls)} calls`);
  }
  add(chart, "text", `tallest: ${count(tallest)} calls`, { y: 12 });
  add(chart, "text", count(least), { y: 216 });
  add(chart, "text", count(limit - 1) + " cycles", { x: 400, y: 216, "text-anchor": "end" });
}

function drawFlameGraph() {
  const all = { name: "all", depth: -1, start: 0, total: profile.cycles, self: 0 };
  const idle = { name: "(idle)", depth: 0, total: profile.idle, self: profile.idle };
  const nextStart = [0];
  const nodes = [...profile.tree, idle].map((node) => {
    const start = nextStart[node.depth + 1] = nextStart[node.depth];
    nextStart[node.depth] += node.total;
    return { ...node, start };
  });
  const zoom = (focus) => {
    const graph = byId("flame");
    graph.replaceChildren();
    let levels = 1;
    for (const node of [all, ...nodes]) {
      const left = Math.max(0, (node.start - focus.start) / focus.total);
      const width = Math.min(1, (node.start + node.total - focus.start) / focus.total) - left;
      if (!(width > 0.0005)) continue;
      const title = `${node.name}: ${count(node.total)} cycles, ${percent(node.total / all.total)}; self ${count(node.self)}`;
      const bar = add(graph, "div", node.name, { title });
      const hue = [...node.name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 47, 0);
      Object.assign(bar.style, {
        left: 100 * left + "%",
        width: 100 * width + "%",
        top: 22 * (node.depth + 1) + "px",
        background: node.calls === undefined ? "#ccc" : `hsl(${8 + hue} 85% 70%)`,
      });
      bar.onclick = () => zoom(node);
      levels = Math.max(levels, node.depth + 2);
    }
    graph.style.height = 22 * levels + "px";
  };
  zoom(all);
}

function drawTimeline() {
  const { busy, slack, idle } = profile.fields;
  const chart = byId("timeline");
  const fields = Math.min(busy.length, Math.max(1, profile.frames));
  const group = Math.max(1, Math.ceil(fields / 1200));
  const tallest = greatest(busy.map((cycles, field) => cycles + slack[field] + idle[field]));
  if (group > 1) byId("timeline-note").textContent = `Each bar is the busiest of ${group} fields.`;
  for (let first = 0; first < fields; first += group) {
    const members = busy.slice(first, Math.min(fields, first + group));
    const field = first + members.indexOf(Math.max(...members));
    const bar = add(chart, "g", "", { "shape-rendering": "crispEdges" });
    add(bar, "title", `field ${field}: busy ${count(busy[field])}, slack ${count(slack[field])}, idle ${count(idle[field])}`);
    let y = 170;
    for (const [kind, column] of Object.entries({ busy, slack, idle })) {
      const height = 152 * column[field] / tallest;
      y -= height;
      add(bar, "rect", "", { x: 1200 * first / fields, y, width: 1200 * members.length / fields, height, class: kind });
    }
  }
  add(chart, "text", count(tallest) + " cycles", { y: 12 });
  add(chart, "text", "field 0", { y: 186 });
  add(chart, "text", count(Math.max(0, fields - 1)), { x: 1200, y: 186, "text-anchor": "end" });
  addRow(byId("worst"), ["worst field", "busy", "of field", "dearest by self"], "th");
  if (data.start_up_fields) byId("worst-note").textContent = `The start-up is left out: it ends in field ${data.start_up_fields - 1}, where the program first waits.`;
  for (const worst of data.worst_after_start_up) {
    const ran = worst.routines.slice(0, 6).map((routine) => `${routine.name} ${count(routine.self)}`);
    addRow(byId("worst"), [worst.field, count(worst.busy), percent(worst.share), ran.join(" · ")]);
  }
}

function drawListings() {
  const cyclesOf = (listing) => listing.lines.reduce((sum, line) => sum + line.cycles, 0);
  const listings = profile.listings.map((listing, index) => ({ ...listing, index, cycles: cyclesOf(listing) }));
  listings.sort((a, b) => b.cycles - a.cycles);
  const first = listings.find((listing) => listing.lines.some((line) => line.hits) && listing.title !== "(outside the program)");
  for (const listing of listings) {
    const never = listing.lines.filter((line) => line.hits === 0).length;
    const section = add(byId("listings"), "details");
    add(section, "summary", `${listing.title}: ${count(listing.cycles)} cycles; lines that never ran: ${never}`);
    // Drawn when first opened, since a large program has many thousands of lines.
    section.ontoggle = () => section.children.length > 1 || drawListing(add(section, "table"), listing.lines);
    openListing[listing.index] = () => {
      section.open = true;
      section.ontoggle();
      return section.lastChild;
    };
    if (listing === first) openListing[listing.index]();
  }
}

function drawListing(table, lines) {
  const hottest = greatest(lines.map((line) => line.cycles));
  addRow(table, ["hits", "cycles", "", ""], "th");
  for (const { hits, cycles, place, text } of lines) {
    const row = addRow(table, [hits === 0 ? "never" : hits ? count(hits) : "", cycles ? count(cycles) : "", place, text]);
    if (hits === 0) row.className = "never";
    if (cycles) row.style.background = `rgb(224 123 57 / ${0.6 * Math.sqrt(cycles / hottest)})`;
  }
}

drawHeader();
drawTable();
drawFlameGraph();
drawTimeline();
drawListings();
byId("search").oninput = search;

// Draws the view of devices.js that the page's address names; every control only changes the address. One page of rows
// is ever in the document, and data enters it only as text.

const PAGE_ROWS = 25;
const LABELS = { brand: "Brand", type: "Type", os: "System", radio: "Radio", volte: "VoLTE", name: "Name" };

const byId = (id) => document.getElementById(id);
const headings = [...document.querySelectorAll("th[data-sort]")];
const labels = new Map([...byId("filter").options].map((option) => [option.value, option.text]));
let view;
let found;

const count = (number) => number.toLocaleString("en");
const confidence = ({ status, confidence: share }) =>
  status === "manual" || share === null ? "" : share > 0.99 ? ">99%" : `${Math.floor(share * 100 + 1e-9)}%`;
const statusLabel = (status) => element("span", `status ${status}`, labels.get(status));
const earlierAnswer = ({ oldModel, oldStatus }) => oldModel || (oldStatus && labels.get(oldStatus));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function button(text, action) {
  const made = element("button", "", text);
  made.addEventListener("click", action);
  return made;
}

// An opened row

function highlighted(agent, model) {
  const pattern = new RegExp(`(${model.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  const parts = model ? agent.split(pattern) : [agent || "(no User-Agent)"];
  return parts.map((part, index) => (index % 2 ? element("mark", "", part) : part));
}

function facts(row, details) {
  const attributes = data.columns.slice(data.columns.indexOf("records") + 1, data.columns.indexOf("first_seen"));
  const known = [
    ["Name", row.name, details.nameSource],
    ["Model", row.model],
    ["Runner-up", details.runnerUp],
    ["Earlier answer", earlierAnswer(changeOf(row, baselineOf(view)))],
    ["Brand", row.brand, details.brandSource],
    ["Family", row.family],
    ...attributes.map((name) => [LABELS[name] ?? name, row[name]]),
    ["First seen", row.first_seen],
    ["Last seen", row.last_seen],
    ...details.listed,
  ].filter(([, value]) => value);
  const fact = ([name, value, source]) =>
    element("div", "", element("dt", "", name), element("dd", "", value), element("dd", "source", source ? `from ${source}` : ""));
  return element("dl", "", ...known.map(fact));
}

function samplesOf(row) {
  const [naming, ...samples] = readEvidence().rows[row.rank];
  const line = (tag, agent, ...numbers) => element("tr", "", agent, ...numbers.map((text) => element(tag, "number", text)));
  // A repository counts an agent's handsets exactly only while they are few.
  const lines = samples.map(([agent, handsets, records]) => {
    const text = element("td", "agent", ...highlighted(evidence.agents[agent], row.model));
    return line("td", text, handsets ? (handsets < 24 ? "" : "~") + count(handsets) : "", count(records));
  });
  const heading = line("th", element("th", "", "What the devices sent"), "Handsets", "Records");
  return [
    naming ? element("p", "", `${count(naming)} of ${count(row.records)} records contain its name.`) : "",
    lines.length ? element("table", "", heading, ...lines) : "",
  ];
}

function evidenceRow(row) {
  const details = detailsOf(row);
  const cell = element("td", "", element("p", "reason", details.reason), facts(row, details));
  if (details.listed.length < evidence.headings.length && (!row.isUnseen || row.details.length))
    cell.append(element("p", "", "The page has no room for its catalogues' columns; tacit lookup prints them."));
  if (!row.isUnseen) cell.append(...samplesOf(row));
  cell.colSpan = headings.length;
  return element("tr", "evidence", cell);
}

// The table

function deviceCell(row) {
  const change = changeOf(row, baselineOf(view));
  const was = CHANGES.includes(view.get("show")) && earlierAnswer(change);
  const aside = row.name ? (row.name.includes(row.model) ? "" : row.model) : row.family;
  const cell = element("td", "device", was ? element("span", "was", element("bdi", "", was), " \u2192 ") : "");
  if (was && change.change === "removed") cell.append("removed");
  else cell.append(row.name ? element("bdi", "", row.name) : was ? labels.get(row.status) : "", " ", element("small", "", aside));
  return cell;
}

function tableRows(row) {
  const opener = element("button", "", row.key);
  const traits = [row.type, row.os, row.radio].filter(Boolean).join(", ");
  const line = element(
    "tr",
    "row",
    element("td", "key", opener),
    deviceCell(row),
    element("td", "brand", row.brand, " ", element("small", "", traits)),
    element("td", "known", statusLabel(row.status)),
    element("td", `number confidence${row.review ? " doubt" : ""}`, confidence(row)),
    element("td", "number handsets", row.handsets ? count(row.handsets) : ""),
    element("td", "number records", count(row.records)),
  );
  // A lone row starts open, so there `open` names it to shut it.
  const isOpen = () => view.getAll("open").includes(row.key) !== (found.length === 1);
  opener.setAttribute("aria-expanded", isOpen());
  line.addEventListener("click", () => {
    const others = view.getAll("open").filter((key) => key !== row.key);
    const keys = view.getAll("open").length > others.length ? others : [...others, row.key];
    view.delete("open");
    for (const key of keys) view.append("open", key);
    history.replaceState(null, "", `#all?${view}`);
    opener.setAttribute("aria-expanded", isOpen());
    if (isOpen()) line.after(evidenceRow(row));
    else line.nextSibling.remove();
  });
  return isOpen() ? [line, evidenceRow(row)] : [line];
}

function noticeOf(hits) {
  const hidden = view.get("q") ? hits.length - found.length : 0;
  const parts = [];
  if (hits.length === 1 && hits[0].isUnseen && view.get("q")) {
    const [{ key, details }] = hits;
    if (isRemoved(key)) parts.push(`${key} was removed from the repository. `);
    else if (!data.isWhole && !details.length) parts.push(`${key} is not on this page; tacit lookup has them all. `);
    else parts.push(`${key} was never seen in this traffic${details.length ? ", but a catalogue lists it" : ""}. `);
  }
  if (hidden) {
    const unfiltered = Object.fromEntries(["show", ...FACETS].map((name) => [name, null]));
    parts.push(`The filters hide ${count(hidden)} ${hidden > 1 ? "matches" : "match"}. `);
    parts.push(button("Clear the filters", () => change(unfiltered)));
  }
  return parts;
}

function drawControls() {
  const { column, direction } = orderOf(view);
  for (const heading of headings)
    heading.setAttribute("aria-sort", heading.dataset.sort !== column ? "none" : direction > 0 ? "ascending" : "descending");
  byId("filter").value = view.get("show") ?? "";
  byId("span").hidden = !CHANGES.includes(view.get("show"));
  if (byId("since") !== document.activeElement) byId("since").value = view.get("since") ?? "";
  for (const list of byId("facets").querySelectorAll("select"))
    list.value = view.has(list.name) ? `=${view.get(list.name)}` : "";
  byId("named").hidden = !view.has("name");
  byId("named").textContent = `${view.get("name")} \u00d7`;
}

function draw() {
  const selected = select(view);
  found = selected.found;
  const pages = Math.ceil(found.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(parseInt(view.get("page")) || 1, pages));
  const shown = found.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
  const first = (page - 1) * PAGE_ROWS + 1;
  byId("rows").replaceChildren(...shown.flatMap(tableRows));
  byId("notice").replaceChildren(...noticeOf(selected.hits));
  byId("position").textContent = pages
    ? `${count(first)} to ${count(first + shown.length - 1)} of ${count(found.length)}`
    : "Nothing matches.";
  Object.assign(byId("previous"), { disabled: page === 1, value: page - 1 });
  Object.assign(byId("next"), { disabled: page >= pages, value: page + 1 });
  drawControls();
}

// The address

function readAddress() {
  view = new URLSearchParams(location.hash.split("?").slice(1).join("?"));
  byId("search").value = view.get("q") ?? "";
  draw();
  if (location.hash.startsWith("#all")) byId("all").scrollIntoView();
}

// A null takes the name out of the view.
function change(values, isSmallStep = false) {
  for (const [name, value] of Object.entries({ page: null, open: null, ...values }))
    if (value === null) view.delete(name);
    else view.set(name, value);
  history[isSmallStep ? "replaceState" : "pushState"](null, "", `#all?${view}`);
  draw();
}

function facetList(name) {
  const values = [...new Set(rows.map((row) => row[name]))].sort(new Intl.Collator("en", { numeric: true }).compare);
  const list = element("select", "", new Option(`${LABELS[name]}: any`, ""));
  list.append(...values.map((value) => new Option(value || `${LABELS[name]} not known`, `=${value}`)));
  Object.assign(list, { name, hidden: values.length === 1 && !values[0] });
  list.setAttribute("aria-label", LABELS[name]);
  list.addEventListener("change", () => change({ [name]: list.value ? list.value.slice(1) : null }));
  return list;
}

function sortBy(column) {
  const now = orderOf(view);
  const descends = column === now.column ? now.direction > 0 : NUMBERS.includes(column);
  change({ sort: (descends ? "-" : "") + column });
}

function download() {
  const address = URL.createObjectURL(csvOf(found, baselineOf(view)));
  Object.assign(document.createElement("a"), { href: address, download: "devices.csv" }).click();
}

const named = Object.assign(button("", () => change({ name: null, brand: null })), { id: "named" });
byId("facets").append(...FACETS.slice(1).map(facetList), named);
// Only the TAC of an IMEI reaches the address, and so the browser's history.
byId("search").addEventListener("input", ({ target: { value } }) =>
  change({ q: tacOf(value) ?? (value.replace(/(\d{8})[\d\s./-]{6,}/g, "$1") || null) }, view.has("q")),
);
byId("filter").addEventListener("change", ({ target }) => change({ show: target.value || null }));
byId("since").addEventListener("change", ({ target }) => change({ since: target.value || null }, view.has("since")));
for (const id of ["previous", "next"]) byId(id).addEventListener("click", () => change({ page: byId(id).value }));
byId("download").addEventListener("click", download);
for (const heading of headings) heading.addEventListener("click", () => sortBy(heading.dataset.sort));
addEventListener("popstate", readAddress);
// A link to the view that is already shown causes no popstate.
addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && byId("all").scrollIntoView());
byId("browser").hidden = false;
readAddress();

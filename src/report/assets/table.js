// The table of every TAC. Only one page of rows is ever in the document, and data enters it only as text.
"use strict";

const PAGE_ROWS = 25;
const byId = (id) => document.getElementById(id);
const readData = (id) => JSON.parse(byId(id).textContent);

const { noun, columns, rows: cells } = readData("table-data");
const rows = cells.map((values, rank) => {
  const row = { rank };
  columns.forEach((name, index) => (row[name] = values[index]));
  return row;
});
const search = byId("search");
const filter = byId("filter");
const headings = [...document.querySelectorAll("th[data-sort]")];
const statuses = new Map([...filter.options].map((option) => [option.value, option]));
const view = { sorted: rows, found: rows, page: 0, column: "records", direction: -1, exact: null };
let evidence; // the larger part of the data, read when it is first wanted

const count = (number) => number.toLocaleString("en");
const confidence = ({ status, confidence: share }) =>
  status === "manual" || share === null ? "" : share > 0.99 ? ">99%" : `${Math.floor(share * 100 + 1e-9)}%`;
const hasModel = (row) => row.status === "model" || row.status === "manual";
const isUnnamed = (row) => row.status === "family" || row.status === "unknown";

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Searching and sorting

// People type "sm s918" for SM-S918B.
const folded = (text) => text.toLowerCase().replace(/[\s_,()-]/g, "");

function matcher(query) {
  const digits = query.replace(/[\s./-]/g, "");
  if (noun === "TAC" && /^\d{8,17}$/.test(digits)) {
    // A spreadsheet drops the zero that starts some IMEIs.
    const tacs = [digits.slice(0, 8), ...(digits.length === 14 ? [`0${digits.slice(0, 7)}`] : [])];
    const tac = tacs.find((each) => rows.some((row) => row.key === each));
    return (row) => row.key === tac;
  }
  const words = query.split(/\s+/).map(folded).filter(Boolean);
  return (row) =>
    words.every((word) => {
      row.text ??= folded([row.key, row.model, row.name, row.brand, row.family].join("|"));
      return row.text.includes(word);
    });
}

function find() {
  const { exact } = view;
  const matches = exact ? (row) => row[exact.column] === exact.match : matcher(search.value);
  const wanted = filter.value;
  const passes = (row) =>
    !wanted || row.status === wanted || row.change === wanted || (wanted === "unnamed" && isUnnamed(row));
  view.found = view.sorted.filter((row) => passes(row) && matches(row));
  show(0);
}

function sortBy(column) {
  const isNumber = ["confidence", "handsets", "records"].includes(column);
  view.direction = column === view.column ? -view.direction : isNumber ? -1 : 1;
  view.column = column;
  const values = rows.map((row) => {
    if (isNumber) return row[column];
    return (column === "status" ? statuses.get(row.status).text : row[column]).toLowerCase() || null;
  });
  // Empty cells go last either way, and the busier of two equal rows first.
  view.sorted = [...rows].sort((one, other) => {
    const left = values[one.rank];
    const right = values[other.rank];
    if (left === right) return one.rank - other.rank;
    if (left === null || right === null) return left === null ? 1 : -1;
    return left < right ? -view.direction : view.direction;
  });
  find();
}

// Drawing

const statusLabel = (row) => element("span", `status ${row.status}`, statuses.get(row.status).text);

function highlighted(agent, model) {
  const pattern = new RegExp(`(${model.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  const parts = model ? agent.split(pattern) : [agent || "(no User-Agent)"];
  return parts.map((part, index) => (index % 2 ? element("mark", "", part) : part));
}

function facts(row) {
  const known = [
    ["Status", statuses.get(row.status).text],
    ["Sold as", row.name],
    ["Brand", row.brand],
    ["Family", row.family],
    ["Confidence", confidence(row)],
    ["Handsets", row.handsets && count(row.handsets)],
    ["First seen", row.first_seen],
    ["Last seen", row.last_seen],
    ["Earlier answer", row.was],
  ].filter(([, value]) => value);
  const pair = ([name, value]) => element("div", "", element("dt", "", name), element("dd", "", value));
  return element("dl", "", ...known.map(pair));
}

function evidenceRow(row) {
  evidence ??= readData("evidence-data");
  const [naming, ...samples] = evidence.rows[row.rank];
  const share = naming ? ` ${count(naming)} of ${count(row.records)} records contain its name.` : "";
  const cell = element("td", "", facts(row), element("p", "", statuses.get(row.status).title + share));
  const line = (tag, agent, ...numbers) =>
    element("tr", "", agent, ...numbers.map((text, index) => element(tag, index ? "number optional" : "number", text)));
  // A repository counts an agent's handsets exactly only while they are few.
  const lines = samples.map(([agent, handsets, records]) => {
    const text = element("td", "agent", ...highlighted(evidence.agents[agent], row.model));
    return line("td", text, handsets ? (handsets < 24 ? "" : "~") + count(handsets) : "", count(records));
  });
  const heading = line("th", element("th", "", "What the devices sent"), "Handsets", "Records");
  if (lines.length) cell.append(element("table", "", heading, ...lines));
  cell.colSpan = headings.filter((each) => each.offsetParent).length;
  return element("tr", "evidence", cell);
}

function tableRow(row) {
  const opener = element("button", "", row.key);
  const answer = hasModel(row) ? element("bdi", "", row.model) : statusLabel(row);
  const line = element(
    "tr",
    "row",
    element("td", "key", opener),
    element("td", "", answer, " ", element("small", "", hasModel(row) ? row.name : row.family)),
    element("td", "optional", row.brand),
    element("td", "optional", statusLabel(row)),
    element("td", "number optional", confidence(row)),
    element("td", "number optional", row.handsets ? count(row.handsets) : ""),
    element("td", "number", count(row.records)),
  );
  opener.setAttribute("aria-expanded", false);
  line.addEventListener("click", () => {
    const opens = opener.getAttribute("aria-expanded") === "false";
    opener.setAttribute("aria-expanded", opens);
    if (opens) line.after(evidenceRow(row));
    else line.nextSibling.remove();
  });
  return line;
}

function show(page) {
  const total = view.found.length;
  const first = page * PAGE_ROWS;
  const last = Math.min(first + PAGE_ROWS, total);
  view.page = page;
  byId("rows").replaceChildren(...view.found.slice(first, last).map(tableRow));
  byId("position").textContent = total ? `${count(first + 1)} to ${count(last)} of ${count(total)}` : "Nothing matches.";
  byId("previous").disabled = !page;
  byId("next").disabled = last === total;
  for (const heading of headings) {
    const order = view.direction > 0 ? "ascending" : "descending";
    heading.setAttribute("aria-sort", heading.dataset.sort === view.column ? order : "none");
  }
  if (total === 1) byId("rows").firstChild.click();
}

// Saving

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // An apostrophe makes a spreadsheet show a formula as text.
  return `"${/^\s*[=+@-]/.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function download() {
  const header = columns.map((name) => (name === "key" ? noun.toLowerCase() : name));
  const lines = [header, ...view.found.map((row) => cells[row.rank].map(csvCell))].map((line) => `${line}\r\n`);
  const link = document.createElement("a");
  // The byte order mark tells a spreadsheet that this is UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = "devices.csv";
  link.click();
}

// A link in a chart or a list shows just its rows.
function follow({ column, match }) {
  const isFilter = column === "status";
  filter.value = isFilter ? match : "";
  search.value = isFilter ? "" : match;
  view.exact = isFilter ? null : { column, match };
  find();
}

search.addEventListener("input", () => {
  view.exact = null;
  find();
});
filter.addEventListener("change", find);
byId("previous").addEventListener("click", () => show(view.page - 1));
byId("next").addEventListener("click", () => show(view.page + 1));
byId("download").addEventListener("click", download);
for (const heading of headings) heading.addEventListener("click", () => sortBy(heading.dataset.sort));
for (const link of document.querySelectorAll("a[data-column]")) link.addEventListener("click", () => follow(link.dataset));
byId("browser").hidden = false;
find();

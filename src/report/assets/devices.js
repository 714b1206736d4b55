// The page's data, and which rows a view selects. Nothing here draws.
//
// A view is a URLSearchParams, which is also the page's address: q, show, since, sort, page, open, and a value for any
// of FACETS.
"use strict";

const FACETS = ["name", "brand", "type", "os", "radio", "volte"];
const NUMBERS = ["confidence", "handsets", "records"];
const CHANGES = ["new", "changed", "removed"];

const readData = (id) => JSON.parse(document.getElementById(id).textContent);
const data = readData("table-data");
const shared = data.columns.map((name) => data.shared.includes(name));
const rows = data.rows.map((cells, rank) => {
  const row = { rank };
  data.columns.forEach((name, index) => (row[name] = shared[index] ? data.texts[cells[index]] : cells[index]));
  return row;
});
const pasts = new Map(data.history.map(([key, ...answers]) => [key, answers]));

let evidence; // the larger part of the data, read when it is first wanted
const readEvidence = () => (evidence ??= readData("evidence-data"));
const textsAt = (places) => places.map((place) => readEvidence().texts[place]);

// What `tacit lookup` gives for a key that has no traffic.
function unseenRow(key) {
  const isBogus = data.noun === "TAC" && /^00(000000|499901|44|86|91|100[1-9]|101[0-7])/.test(key);
  const blank = Object.fromEntries(data.columns.map((name) => [name, NUMBERS.includes(name) ? 0 : ""]));
  const row = { ...blank, key, status: isBogus ? "bogus" : "unknown", confidence: null, isUnseen: true };
  readEvidence().byKey ??= new Map(evidence.listed.map(([each, ...places]) => [each, places]));
  [row.name = "", row.brand = "", row.type = "", ...row.details] = textsAt(evidence.byKey.get(key) ?? []);
  return row;
}

function detailsOf(row) {
  const [reason, runnerUp, nameSource, brandSource, ...cells] = row.isUnseen
    ? ["", "", ...row.details]
    : textsAt(readEvidence().details[row.rank]);
  const listed = cells.map((cell, place) => [evidence.headings[place], cell]);
  return { reason: reason.split("\t").join(row.model), runnerUp, nameSource, brandSource, listed };
}

// Changes

function baselineOf(view) {
  const since = Date.parse(view.get("since"));
  return Number.isNaN(since) ? data.baseline : data.updates.findLastIndex((time) => time < since) + 1;
}

// How the row differs from what it was after that update. An answer is [update, model, status].
function changeOf(row, baseline) {
  const past = pasts.get(row.key);
  if (!past) return { change: row.added > baseline ? "new" : "" };
  const spelt = (answer) => (answer ? answer.slice(1).map((place) => data.texts[place]) : ["", ""]);
  const [oldModel, oldStatus] = spelt(past.findLast(([update]) => update <= baseline));
  const [model, status] = spelt(past.at(-1));
  if (model === oldModel && status === oldStatus) return { change: "" };
  return { change: !status ? "removed" : oldStatus ? "changed" : "new", oldModel, oldStatus };
}

const isRemoved = (key) => data.texts[pasts.get(key)?.at(-1)[2]] === "";

// Searching

// The TAC of an IMEI in the spellings that `tacit lookup` takes, or of one that is still being typed.
function tacOf(query) {
  const text = query
    .replace(/[\p{Cf}="'<>]/gu, " ")
    .trim()
    .replace(/^(?:urn:gsma:imei|imeisv|imei)[ :_-]*([^;]*).*/i, "$1")
    .replace(/[\s:]+$|(?<=^\d{7,})\.00?$/, "");
  const digits = /^(\d[\d\s./-]*)(?:[xf*#?][\dxf*#?\s/-]*)?$/i.exec(text)?.[1].replace(/\D/g, "");
  if (data.noun !== "TAC" || !digits) return null;
  // A spreadsheet drops the zero that starts some IMEIs.
  const mended = `0${digits.slice(0, 7)}`;
  if (digits[0] === "1" && (digits.length === 7 || rows.some((row) => row.key === mended))) return mended;
  return digits.length >= 8 ? digits.slice(0, 8) : null;
}

// People type "sm s918" for SM-S918B.
const folded = (text) => text.toLowerCase().replace(/[\s_,()-]/g, "");

function searchRows(query, among) {
  const key = tacOf(query) ?? (isRemoved(query) ? query : null);
  const seen = key && rows.find((row) => row.key === key);
  if (seen) return [seen];
  const words = query.split(/\s+/).map(folded).filter(Boolean);
  const hits = among.filter((row) =>
    words.every((word) => {
      row.text ??= folded([row.key, row.model, row.name, row.brand, row.family].join("|"));
      return row.text.includes(word);
    }),
  );
  // Some models are long numbers.
  return key && !hits.length ? [unseenRow(key)] : hits;
}

function filterOf(view) {
  const [show, baseline] = [view.get("show"), baselineOf(view)];
  const facets = [...view].filter(([name]) => FACETS.includes(name));
  const isShown = (row) => {
    if (CHANGES.includes(show)) return changeOf(row, baseline).change === show;
    if (show === "review") return row.review;
    if (show === "unnamed") return !row.name && (row.status === "family" || row.status === "unknown");
    return !show || row.status === show || row.band === show;
  };
  return (row) => isShown(row) && facets.every(([name, value]) => row[name] === value);
}

// "-records" is by records, from the most.
function orderOf(view) {
  const [, minus, column] = /^(-?)(.*)/.exec(view.get("sort") ?? "");
  return data.columns.includes(column) ? { column, direction: minus ? -1 : 1 } : { column: "records", direction: -1 };
}

// Empty cells go last either way, and equal rows stay with the busier first.
function sortRows(found, { column, direction }) {
  const valueOf = (row) => {
    const value = column === "model" ? row.name : row[column];
    return typeof value === "string" ? value.toLowerCase() || null : value;
  };
  const compare = ([left], [right]) => {
    if (left === right) return 0;
    if (left === null || right === null) return left === null ? 1 : -1;
    return left < right ? -direction : direction;
  };
  return found.map((row) => [valueOf(row), row]).sort(compare).map(([, row]) => row);
}

// The view's rows in order, and all that its search hits.
function select(view) {
  const among = view.get("show") === "removed" ? [...rows, ...[...pasts.keys()].filter(isRemoved).map(unseenRow)] : rows;
  const hits = searchRows(view.get("q") ?? "", among);
  return { hits, found: sortRows(hits.filter(filterOf(view)), orderOf(view)) };
}

// Saving

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet keeps the zeros of ="01", and shows a formula as text after an apostrophe.
  const guarded = /^0\d+$/.test(value) ? `="${value}"` : /^\s*[=+@-]/.test(value) ? `'${value}` : value;
  return `"${guarded.replaceAll('"', '""')}"`;
}

// As in `tacit lookup --review`, the column `before` lets `tacit set --from` tell what was edited.
function csvOf(found, baseline) {
  const columns = data.columns.slice(0, data.columns.indexOf("review"));
  const header = [data.noun.toLowerCase(), ...columns.slice(1), "reason", "runner_up", "change", "was", "before"];
  const lines = found.map((row) => {
    const { reason, runnerUp } = detailsOf(row);
    const { change, oldModel, oldStatus } = changeOf(row, baseline);
    const before = [row.model, row.brand, row.name, row.type].join(" | ").trim();
    return [...columns.map((name) => row[name]), reason, runnerUp, change, oldModel || oldStatus, before].map(csvCell);
  });
  // The byte order mark tells a spreadsheet that this is UTF-8.
  return new Blob(["\ufeff", ...[header, ...lines].map((line) => `${line}\r\n`)], { type: "text/csv" });
}

// What pages are made of. Text only ever becomes a text node, so no name or value can be markup.
import { now } from "./server.js";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (value !== false) {
      element.setAttribute(name, value);
    }
  }
  element.append(...children.flat().filter((child) => child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Leaves what has not changed, with its selection and its scrolling. */
export function update(holder, ...children) {
  const fresh = html("div", {}, ...children);
  if (fresh.innerHTML !== holder.innerHTML) {
    holder.replaceChildren(...fresh.childNodes);
  }
}

export const card = (title, ...children) => html("section", { class: "card" }, html("h2", {}, title), ...children);

export const faint = (text) => html("span", { class: "faint" }, text);

export const tile = (label, value) => html("div", { class: "card tile" }, faint(label), html("strong", {}, value));

export const choice = (label, options, onchange) =>
  html("select", { "aria-label": label, onchange }, options.map(([value, text]) => html("option", { value }, text)));

const TONES = {
  pass: ["pass", "running", "equal", "fixed", "healthy", "resolved"],
  fail: ["fail", "error", "failed", "crashed", "unreachable", "different", "failing", "firing"],
  wait: ["waiting", "restarting", "live"],
};

export const tone = (word) => Object.keys(TONES).find((key) => TONES[key].includes(word.toLowerCase())) ?? "quiet";

export const badge = (word) => html("span", { class: "badge " + tone(word) }, word.toLowerCase());

/** A column is its title, the cell of a row, and whether that is a number. */
export function table(columns, rows, whenEmpty) {
  if (rows.length === 0) {
    return html("p", { class: "empty" }, whenEmpty);
  }
  const line = (tag, cell) => html("tr", {}, columns.map((column) => html(tag, { class: column[2] ? "number" : false }, cell(column))));
  return html(
    "div",
    { class: "scroll" },
    html(
      "table",
      {},
      html("thead", {}, line("th", (column) => column[0])),
      html("tbody", {}, rows.map((row) => line("td", (column) => column[1](row)))),
    ),
  );
}

export const tableAddress = (name) => "#tables/" + encodeURIComponent(name);

export const tableLink = (name) => html("a", { href: tableAddress(name) }, name);

export const count = (number) => (number < 0 ? "–" : number.toLocaleString("en", { maximumFractionDigits: number < 10 ? 1 : 0 }));

/** An estimate is marked, and has three digits. What is only guessed from the files' size is not shown. */
export function rowCount(rows, accuracy) {
  if (rows < 0 || accuracy === "GUESS") {
    return "–";
  }
  return accuracy === "ESTIMATE" ? "≈ " + count(Number(rows.toPrecision(3))) : count(rows);
}

export function size(bytes) {
  const unit = Math.min(5, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return count(bytes / 1024 ** unit) + " " + ["B", "KB", "MB", "GB", "TB", "PB"][unit];
}

export function span(millis) {
  const units = [[86_400_000, "days"], [3_600_000, "h"], [60_000, "min"]];
  const [length, unit] = units.find(([each]) => millis >= 2 * each) ?? [1000, "s"];
  return Math.max(0, Math.floor(millis / length)) + " " + unit;
}

export const ago = (time) => (time > 0 ? span(now() - time) + " ago" : "never");

export const isFaulty = (result) => result.status === "FAIL" || result.status === "ERROR";

/** For each subject, the word for its checks together. */
export function health(results) {
  const words = new Map();
  for (const result of results) {
    words.set(result.subject, isFaulty(result) || words.get(result.subject) === "failing" ? "failing" : "healthy");
  }
  return (subject) => words.get(subject) ?? "unchecked";
}

export const resultTable = (results, whenEmpty) =>
  table(
    [
      ["Status", (result) => badge(result.status)],
      ["Check", (result) => result.check],
      ["Finding", (result) => result.message],
      ["Checked", (result) => faint(ago(result.time)), true],
    ],
    results.toSorted((one, other) => isFaulty(other) - isFaulty(one)),
    whenEmpty,
  );

export const noticeTable = (notices) =>
  table(
    [
      ["Alert", (notice) => badge(notice.firing ? "firing" : "resolved")],
      ["Check", (notice) => notice.check],
      ["Message", (notice) => notice.message],
      ["When", (notice) => faint(ago(notice.time)), true],
    ],
    notices.toReversed(),
    "No alert has been raised.",
  );

import { timeChart } from "./charts.js";
import { ago, badge, card, choice, count, faint, health, html, resultTable, rowCount, size, table, tableLink, tile, update } from "./parts.js";
import { getAll, now } from "./server.js";

const MOST_SHOWN = 300;
const KINDS = { FULL_ACID: "transactional", INSERT_ONLY: "insert-only", PLAIN: "plain" };

const kind = (row) => (row.materialized ? "materialized" : KINDS[row.kind]);

function list(holder) {
  const rows = html("div", { class: "card" });
  let draw = null;
  const filter = html("input", { class: "push", type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: () => draw?.() });
  holder.append(html("div", { class: "bar" }, html("h1", {}, "Tables"), filter), rows);
  return async () => {
    const [all, results] = await getAll("tables", "results");
    const word = health(results);
    const columns = [
      ["Health", (row) => badge(word(row.name))],
      ["Table", (row) => tableLink(row.name)],
      ["Kind", (row) => faint(kind(row))],
      ["Latest partition", (row) => row.latest],
      ["Written", (row) => ago(row.lastWrite), true],
      ["Rows", (row) => rowCount(row.now.rows, row.accuracy), true],
      ["Files", (row) => count(row.now.files), true],
      ["Size", (row) => size(row.now.bytes), true],
    ];
    draw = () => {
      const found = all
        .filter((row) => row.name.includes(filter.value.trim().toLowerCase()))
        .sort((one, other) => (word(other.name) === "failing") - (word(one.name) === "failing"));
      update(
        rows,
        table(columns, found.slice(0, MOST_SHOWN), "No table has been found."),
        found.length > MOST_SHOWN && faint(`${count(found.length - MOST_SHOWN)} more fit the filter.`),
        found.some((row) => row.accuracy === "ESTIMATE") && faint("≈ marks an estimate, from a sample of a table's lines or partitions."),
      );
    };
    draw();
  };
}

function one(holder, name) {
  const [heading, tiles, checks, parts] = ["bar", "tiles", "", ""].map((style) => html("div", { class: style }));
  const [rows, files] = [timeChart(), timeChart()];
  const hours = choice("Period", [[1, "Last hour"], [24, "Last day"], [168, "Last week"]], () => refresh());
  holder.append(
    html("div", { class: "bar" }, html("h1", {}, name), heading, html("span", { class: "push" }, hours)),
    tiles,
    html("div", { class: "columns" }, card("Rows", rows.element), card("Files", files.element)),
    card("Checks", checks),
    parts,
  );
  async function refresh() {
    const [found, results] = await getAll(`table?name=${encodeURIComponent(name)}&hours=${hours.value}`, "results");
    const row = found.table;
    const from = now() - hours.value * 3_600_000;
    const points = (measure) => found.series.map((sample) => ({ x: Math.max(from, sample.time), y: sample[measure] < 0 ? null : sample[measure] }));
    update(heading, badge(health(results)(name)), faint(kind(row)));
    update(tiles, tile("Written", ago(row.lastWrite)), tile("Rows", rowCount(row.now.rows, row.accuracy)), tile("Files", count(row.now.files)), tile("Size", size(row.now.bytes)));
    rows.show([[row.accuracy === "EXACT" ? "Rows" : "Rows, estimated", row.accuracy === "GUESS" ? [] : points("rows")]]);
    files.show([["Files", points("files")], ["Most deltas in a partition", points("deltas")]]);
    update(checks, resultTable(results.filter((result) => result.subject === name), "It has no check."));
    const columns = [
      ["Partition", (part) => part.name],
      ["Written", (part) => ago(part.lastWrite), true],
      ["Rows", (part) => rowCount(part.rows, part.accuracy), true],
      ["Files", (part) => count(part.files), true],
      ["Deltas", (part) => count(part.deltas), true],
      ["Size", (part) => size(part.bytes), true],
    ];
    const title = found.parts.length < row.partitions ? `The newest ${found.parts.length} of ${count(row.partitions)} partitions` : "Partitions";
    update(parts, row.partitions > 0 && card(title, table(columns, found.parts)));
  }
  return refresh;
}

export const tables = (holder, name) => (name ? one(holder, name) : list(holder));

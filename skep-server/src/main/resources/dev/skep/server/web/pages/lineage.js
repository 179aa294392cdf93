import { ago, faint, health, html, rowCount, svg, tableAddress, tone, update } from "./parts.js";
import { getAll } from "./server.js";

const HEIGHT = 66;

/** A source that is not Hive's may be described, as in "the kafka table shop.orders". */
function describe(name, tables, word) {
  const row = tables.get(name);
  const [, connector, full] = name.match(/^the (\S+) table (.*)$/s) ?? [name, "source", name];
  const dot = full.indexOf(".");
  const lines = [full.slice(dot + 1), full.slice(0, Math.max(0, dot)), row ? (row.lastWrite > 0 ? `${rowCount(row.now.rows, row.accuracy)} rows, ${ago(row.lastWrite)}` : "not yet written") : connector];
  return { lines, href: row && tableAddress(name), mood: tone(word(name)), width: Math.max(156, 26 + 7.6 * Math.max(lines[0].length, lines[1].length)), height: HEIGHT };
}

function box(node) {
  const [left, top] = [node.x - node.width / 2, node.y - HEIGHT / 2];
  return svg(
    node.href ? "a" : "g",
    { class: "node " + node.mood, href: node.href ?? false },
    svg("rect", { x: left, y: top, width: node.width, height: HEIGHT, rx: 8 }),
    node.lines.map((line, index) => svg("text", { class: index > 0 && "note", x: left + 12, y: top + 21 + 17 * index }, line)),
  );
}

function arrow(from, to) {
  const [start, end] = [from.x + from.width / 2, to.x - to.width / 2 - 2];
  const middle = (start + end) / 2;
  return svg("path", { d: `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}m-6 -4l6 4l-6 4` });
}

function drawing(flows, tables, word) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 28, ranksep: 48, marginx: 8, marginy: 24 });
  for (const { from, to } of flows) {
    // The prefix keeps a name apart from the properties of the library's own objects.
    [from, to].forEach((name) => graph.setNode(" " + name, describe(name, tables, word)));
    graph.setEdge(" " + from, " " + to, {});
  }
  dagre.layout(graph);
  const { width, height } = graph.graph();
  return svg(
    "svg",
    { class: "graph", width, height, role: "img", "aria-label": "Lineage" },
    graph.edges().map(({ v, w }) => arrow(graph.node(v), graph.node(w))),
    graph.nodes().map((name) => box(graph.node(name))),
  );
}

export function lineage(holder) {
  const picture = html("div", { class: "scroll" });
  holder.append(
    html("h1", {}, "Lineage"),
    html("section", { class: "card" }, picture),
    faint("From the definitions of materialized tables, and the jobs seen running in the last week. A table with a failing check is red."),
  );
  return async () => {
    const [flows, tables, results] = await getAll("flows", "tables", "results");
    const byName = new Map(tables.map((row) => [row.name, row]));
    update(picture, flows.length > 0 ? drawing(flows, byName, health(results)) : html("p", { class: "empty" }, "No table is known to feed another yet."));
  };
}

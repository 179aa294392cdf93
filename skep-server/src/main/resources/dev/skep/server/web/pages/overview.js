import { rates, timeChart } from "./charts.js";
import { ago, badge, card, count, faint, health, html, isFaulty, noticeTable, resultTable, rowCount, table, tableLink, tile, update } from "./parts.js";
import { getAll, now } from "./server.js";

const STALE_AFTER = 300_000;

function verdict(results, faults) {
  if (results.length === 0) {
    return ["wait", "The first checks are running."];
  }
  if (faults.length > 0) {
    return ["fail", `Attention: ${faults.length} of ${count(results.length)} checks ${faults.length === 1 ? "does" : "do"} not pass`];
  }
  const newest = results.reduce((time, result) => Math.max(time, result.time), 0);
  return now() - newest > STALE_AFTER ? ["wait", "The last check ran " + ago(newest)] : ["pass", `All is well: none of ${count(results.length)} checks fails`];
}

/** The jobs are read in rounds, so their samples line up from the end. */
function total(jobs, name) {
  const all = jobs.map(({ series }) => rates(series, name));
  const longest = all.reduce((one, other) => (other.length > one.length ? other : one), []);
  return longest.map(({ x }, index) => ({ x, y: all.reduce((sum, points) => sum + (points.at(index - longest.length)?.y ?? 0), 0) }));
}

export function overview(holder) {
  const [top, tiles, attention, newest, alerts] = ["", "tiles", "", "", ""].map((style) => html("div", { class: style }));
  const chart = timeChart();
  holder.append(
    html("h1", {}, "Overview"),
    top,
    tiles,
    attention,
    card("Rows a second over all jobs, averaged over a minute", chart.element),
    html("div", { class: "columns" }, card("Last written", newest), card("Recent alerts", alerts)),
  );
  return async () => {
    const [results, tables, jobs, notices] = await getAll("results", "tables", "jobs", "notices");
    const faults = results.filter(isFaulty);
    const [mood, words] = verdict(results, faults);
    const committed = total(jobs, "committed");
    const word = health(results);
    update(top, html("p", { class: "banner " + mood }, words));
    update(attention, card("Needs attention", resultTable(faults.slice(0, 20))));
    attention.hidden = faults.length === 0;
    update(
      tiles,
      tile("Tables", count(tables.length)),
      tile("Jobs running", count(jobs.filter(({ job }) => job.state === "running").length)),
      tile("Rows committed a second", count(committed.at(-1)?.y ?? 0)),
      tile("Checks failing", count(faults.length)),
    );
    chart.show([["Committed", committed], ["Read", total(jobs, "read")]]);
    update(
      newest,
      table(
        [
          ["Health", (row) => badge(word(row.name))],
          ["Table", (row) => tableLink(row.name)],
          ["Rows", (row) => rowCount(row.now.rows, row.accuracy), true],
          ["Written", (row) => faint(ago(row.lastWrite)), true],
        ],
        tables.toSorted((one, other) => other.lastWrite - one.lastWrite).slice(0, 6),
        "The warehouse has no table yet.",
      ),
    );
    update(alerts, noticeTable(notices.slice(-5)));
  };
}

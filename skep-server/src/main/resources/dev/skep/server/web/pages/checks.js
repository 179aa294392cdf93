import { ago, badge, card, choice, count, faint, html, isFaulty, noticeTable, resultTable, table, tableLink, update } from "./parts.js";
import { getAll } from "./server.js";

const MOST_SHOWN = 300;

const routine = (result) => /^(monitor|job|input|checkpoints|delivery|latest-partition|max-files|max-deltas|compaction)$/.test(result.kind);

const RECONCILIATIONS = [
  ["State", (row) => badge(row.state)],
  ["Table", (row) => tableLink(row.table)],
  ["Partition", (row) => row.partition],
  ["Note", (row) => faint(row.note)],
  ...["Rows", "Missing", "Extra", "Different"].map((title) => [title, (row) => count(row[title.toLowerCase()]), true]),
  ["Compared", (row) => faint(ago(row.time)), true],
];

export function checks(holder) {
  const [latest, compared, alerts, oneOff] = [html("div"), html("div"), html("div"), html("div")];
  const shown = choice("Checks shown", [["own", "Failing checks, and those of the data"], ["all", "All checks"]], () => refresh());
  holder.append(
    html("div", { class: "bar" }, html("h1", {}, "Checks"), html("span", { class: "push" }, shown)),
    card("Latest results", latest),
    card("Reconciliations", compared),
    card("Alerts", alerts),
    card("From skep check, in the last two days", oneOff),
  );
  async function refresh() {
    const [results, reconciliations, notices, others] = await getAll("results", "reconciliations", "notices", "one-off");
    const chosen = results
      .filter((result) => shown.value === "all" || isFaulty(result) || !routine(result))
      .sort((one, other) => isFaulty(other) - isFaulty(one))
      .slice(0, MOST_SHOWN);
    update(latest, resultTable(chosen, "No check fails."), chosen.length < results.length && faint(`${count(results.length - chosen.length)} more are not shown.`));
    update(compared, table(RECONCILIATIONS, reconciliations.toReversed().slice(0, MOST_SHOWN), "None yet. Give skep reconcile, or add a reconcile check."));
    update(alerts, noticeTable(notices));
    update(oneOff, resultTable(others.slice(0, MOST_SHOWN), "None."));
  }
  return refresh;
}

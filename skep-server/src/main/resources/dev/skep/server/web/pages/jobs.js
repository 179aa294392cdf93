import { rates, timeChart } from "./charts.js";
import { ago, badge, card, count, faint, html, span, table, update } from "./parts.js";
import { follow, getAll, now, server, start } from "./server.js";

async function stop(job, report) {
  if (!confirm(`Stop ${job.run || job.name}? A stream takes a savepoint, and can be resumed.`)) {
    return;
  }
  report("Stopping…", false);
  try {
    const task = await follow(await start("stop", { name: job.run || job.id }), () => {});
    report(task.error || task.progress, task.error !== "");
  } catch (failure) {
    report(failure.message, true);
  }
}

function facts(activity, series) {
  const checkpoints = activity.checkpoints;
  const last = (name) => count(rates(series, name).at(-1)?.y ?? -1);
  return [
    ["Running for", span(now() - activity.since)],
    ["Read a second", last("read")],
    ["Rows committed", count(activity.sinks.reduce((sum, sink) => sum + sink.committed, 0))],
    ["Checkpoints", checkpoints ? `${count(checkpoints.completed)}, ${count(checkpoints.failed)} failed` : "none"],
    ["Last checkpoint", checkpoints?.completed ? `${ago(checkpoints.lastCompleted)}, ${count(checkpoints.lastMillis)} ms` : "–"],
    ["Late, dead rows", `${count(activity.lateRows)}, ${count(activity.deadRows)}`],
  ].map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
}

function jobCard() {
  const [heading, figures, said] = [html("div", { class: "bar" }), html("dl", { class: "facts" }), html("pre")];
  const note = html("p", { class: "faint" });
  const chart = timeChart(true);
  const report = (text, failed) => Object.assign(said, { textContent: text, className: failed ? "fail" : "faint" });
  return {
    element: html("section", { class: "card job" }, heading, figures, note, chart.element, said),
    show({ job, series }) {
      update(
        heading,
        badge(job.state),
        html("h2", {}, job.name.replace(/^materialized-/, "")),
        job.page !== "" && html("a", { class: "button push", href: job.page, target: "_blank", rel: "noreferrer" }, "Flink ↗"),
        !server.readOnly && html("button", { onclick: () => stop(job, report) }, "Stop"),
      );
      Object.assign(note, { textContent: job.note, hidden: job.note === "" });
      update(figures, job.activity ? facts(job.activity, series) : []);
      chart.show([["Committed a second", rates(series, "committed")], ["Read a second", rates(series, "read")]]);
    },
  };
}

export function jobs(holder) {
  const [running, ended] = [html("div", { class: "columns" }), html("div")];
  const cards = new Map();
  const flink = html("a", { class: "button push", target: "_blank", rel: "noreferrer", hidden: "" }, "Embedded Flink ↗");
  holder.append(html("div", { class: "bar" }, html("h1", {}, "Jobs"), flink), running, ended);
  return async () => {
    const [all, link] = await getAll("jobs", "flink");
    Object.assign(flink, { href: link, hidden: link === "" });
    const active = all.filter((row) => row.active);
    const others = all.filter((row) => !row.active).map(({ job }) => job);
    for (const [id, shown] of cards) {
      if (!active.some(({ job }) => job.id === id)) {
        shown.element.remove();
        cards.delete(id);
      }
    }
    for (const row of active) {
      if (!cards.has(row.job.id)) {
        cards.set(row.job.id, jobCard());
        running.append(cards.get(row.job.id).element);
      }
      cards.get(row.job.id).show(row);
    }
    running.hidden = active.length === 0;
    const columns = [
      ["State", (job) => badge(job.state)],
      ["Run", (job) => job.name],
      ["Statement", (job) => job.statement],
      ["Job", (job) => faint(job.id)],
      ["Cause", (job) => job.cause],
      ["Note", (job) => faint(job.note)],
    ];
    update(ended, (others.length > 0 || active.length === 0) && card("Not running", table(columns, others, "No job yet. Submit one under SQL, or give skep run.")));
  };
}

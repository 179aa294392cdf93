// The editor is made once, so its text and a running query outlast a visit to another page.
import { barChart } from "./charts.js";
import { choice, count, faint, html, table, update } from "./parts.js";
import { follow, get, send, server, start } from "./server.js";

const MOST_SHOWN = 1000;
const MOST_BARS = 200;

const mode = choice("Mode", [["batch", "Batch"], ["streaming", "Streaming"]], () => {});
const dialect = choice("Dialect", [["flink", "Flink SQL"], ["hive", "HiveQL"]], () => {});
const jobName = html("input", { class: "push", placeholder: "Job name", "aria-label": "Job name" });
const run = html("button", { class: "primary", title: "Ctrl+Enter runs the selection, or all", onclick: execute }, "Run");
const cancel = html("button", { disabled: "", onclick: () => send("DELETE", "tasks/" + taskId).catch(fail) }, "Cancel");
const submit = html("button", { onclick: () => perform("submit", editor.getValue()) }, "Submit as job");
const download = html("button", { class: "push", onclick: () => save().catch(fail) }, "Download CSV");
const [box, state, grid] = [html("div"), html("span", { class: "faint state" }), html("div")];
const [error, progress] = [html("pre", { class: "fail" }), html("pre", { class: "faint" })];
const chart = barChart();
const results = html("section", { class: "card results", hidden: "" }, html("div", { class: "bar" }, html("h2", {}, "Result"), state, download), error, chart.element, grid, progress);
const editor = CodeMirror(box, {
  value: localStorage.getItem("sql") ?? "SHOW DATABASES;\n",
  mode: "text/x-hive",
  lineNumbers: true,
  screenReaderLabel: "SQL",
  extraKeys: { "Ctrl-Enter": execute, "Cmd-Enter": execute, "Ctrl-Space": "autocomplete" },
});
editor.on("changes", () => localStorage.setItem("sql", editor.getValue()));
let taskId = "";
let rows = [];

export const editorPage = html(
  "div",
  { class: "stack" },
  html("h1", {}, "SQL"),
  html("section", { class: "card" }, box, html("div", { class: "bar" }, run, cancel, mode, dialect, jobName, submit)),
  results,
);

function fail(failure) {
  error.textContent = failure.message;
}

function execute() {
  if (!run.disabled) {
    perform("execute", editor.getSelection() || editor.getValue());
  }
}

function setBusy(busy) {
  run.disabled = submit.disabled = busy;
  cancel.disabled = !busy;
}

async function perform(action, text) {
  setBusy(true);
  results.hidden = false;
  show({ running: true, columns: [], numeric: [], rows: [], progress: "", error: "" });
  try {
    taskId = await start(action, { sql: text, streaming: mode.value === "streaming", hive: dialect.value === "hive", name: jobName.value.trim() });
    await follow(taskId, show);
  } catch (failure) {
    state.textContent = "Failed";
    fail(failure);
  } finally {
    setBusy(false);
  }
}

function show(task) {
  if (task.rows) {
    rows = task.rows;
    const columns = task.columns.map((name, index) => [name, (row) => row[index] ?? faint("NULL"), task.numeric[index]]);
    update(grid, columns.length > 0 && table(columns, rows.slice(0, MOST_SHOWN), "No rows."));
    plot(task);
  }
  state.textContent = [
    task.running ? "Running…" : task.error ? "Not finished" : task.cut ? "Stopped at the console's limit, so it is incomplete" : "Done",
    task.columns.length > 0 && `${count(rows.length)} row${rows.length === 1 ? "" : "s"}`,
    rows.length > MOST_SHOWN && `the first ${count(MOST_SHOWN)} shown`,
  ].filter(Boolean).join(" · ");
  download.hidden = task.columns.length === 0;
  error.textContent = task.error;
  progress.textContent = task.progress;
}

/** The first column names the bars, and each later number is a series. */
function plot({ columns, numeric }) {
  const measures = columns.map((name, index) => [name, index]).filter(([, index]) => index > 0 && numeric[index]);
  chart.element.hidden = measures.length === 0 || rows.length > MOST_BARS;
  if (!chart.element.hidden) {
    chart.show(
      rows.map((row) => row[0] ?? "NULL"),
      measures.map(([name, index]) => [name, rows.map((row) => row[index] && Number(row[index]))]),
    );
  }
}

async function save() {
  const href = URL.createObjectURL(await (await send("GET", `tasks/${taskId}/csv`)).blob());
  html("a", { href, download: "result.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function sql(holder) {
  holder.append(editorPage);
  editor.refresh();
  editor.focus();
  return async () => {
    jobName.hidden = submit.hidden = server.readOnly;
    editor.setOption("hintOptions", { tables: Object.fromEntries((await get("tables")).map(({ name }) => [name, []])) });
  };
}

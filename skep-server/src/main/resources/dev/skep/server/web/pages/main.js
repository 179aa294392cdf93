// Shows the page that the address names. A page fills its holder, and returns how to bring itself up to date.
import { dropUnusedCharts } from "./charts.js";
import { checks } from "./checks.js";
import { jobs } from "./jobs.js";
import { lineage } from "./lineage.js";
import { overview } from "./overview.js";
import { card, html } from "./parts.js";
import { get, server, setToken } from "./server.js";
import { editorPage, sql } from "./sql.js";
import { tables } from "./tables.js";

const PAGES = new Map(Object.entries({ overview, tables, jobs, lineage, checks, sql }));
const main = document.querySelector("main");
const trouble = document.getElementById("trouble");
let refresh = null;

function askForToken() {
  refresh = null;
  const input = html("input", { type: "password", "aria-label": "Token", size: 52 });
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(input.value.trim());
    open();
  };
  main.replaceChildren(
    card(
      "This console needs its token",
      html("p", { class: "faint" }, "Open the address that skep serve has printed, or paste the token here."),
      html("form", { class: "bar", onsubmit }, input, html("button", { class: "primary" }, "Open")),
    ),
  );
}

async function poll() {
  if (refresh === null) {
    return;
  }
  try {
    const state = await get("server");
    Object.assign(server, { readOnly: state.readOnly, skew: state.now - Date.now() });
    await refresh();
    dropUnusedCharts(editorPage);
    trouble.hidden = true;
    document.getElementById("connection").textContent =
      `${server.readOnly ? "Read-only. " : ""}Updated ${new Date().toLocaleTimeString("en-GB")}`;
  } catch (failure) {
    trouble.hidden = failure.status === 401;
    trouble.textContent = failure.status ? failure.message : "skep serve does not answer. What is shown may be out of date.";
    if (failure.status === 401) {
      askForToken();
    }
  }
}

function open() {
  if (location.hash.startsWith("#token=")) {
    setToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#overview");
  }
  const [given, argument] = location.hash.slice(1).split("/");
  const name = PAGES.has(given) ? given : "overview";
  for (const link of document.querySelectorAll("nav a:not(.brand)")) {
    link.ariaCurrent = link.hash === "#" + name ? "page" : null;
  }
  main.replaceChildren();
  refresh = PAGES.get(name)(main, argument && decodeURIComponent(argument));
  poll();
}

addEventListener("hashchange", open);
setInterval(poll, 5000);
open();

import { html } from "./parts.js";

const COLOURS = ["#f0a81c", "#3f83e0", "#2ea56b", "#c4589f", "#7d6be0", "#e0663f"];
const GRID = "#8883";

Chart.defaults.color = "#85878f";
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.animation = false;

function clock(time, range) {
  const parts = range > 86_400_000 ? { weekday: "short" } : range < 600_000 ? { second: "2-digit" } : {};
  return new Date(time).toLocaleString("en-GB", { hour: "2-digit", minute: "2-digit", ...parts });
}

function frame(type, x, titles, low) {
  const canvas = html("canvas", { role: "img", "aria-label": "Chart" });
  const chart = new Chart(canvas, {
    type,
    options: {
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { align: "end", labels: { boxWidth: 10, boxHeight: 10 } }, tooltip: { callbacks: titles } },
      scales: {
        x: { grid: { display: false }, ...x },
        y: { beginAtZero: true, grid: { color: GRID }, border: { display: false }, ticks: { maxTicksLimit: 5 } },
      },
    },
  });
  return { element: html("div", { class: low ? "chart low" : "chart" }, canvas), chart };
}

function draw(chart, series, style) {
  chart.data.datasets = series.map(([label, data], index) => ({ label, data, ...style(COLOURS[index % COLOURS.length], data) }));
  chart.options.plugins.legend.display = series.length > 1 || chart.config.type === "bar";
  chart.update();
}

const line = (colour, data) => ({ borderColor: colour, backgroundColor: colour + "22", borderWidth: 2, fill: true, pointRadius: data.length < 2 ? 3 : 0 });

/** Each series is a name and its points. */
export function timeChart(low = false) {
  const { element, chart } = frame(
    "line",
    {
      type: "linear",
      bounds: "data",
      ticks: { maxTicksLimit: 6, maxRotation: 0, callback(time) { return clock(time, this.max - this.min); } },
    },
    { title: ([point]) => new Date(point.parsed.x).toLocaleString("en-GB") },
    low,
  );
  return { element, show: (series) => draw(chart, series, line) };
}

export function barChart() {
  const { element, chart } = frame("bar", { ticks: { maxRotation: 0 } }, {}, false);
  return {
    element,
    show(labels, series) {
      chart.data.labels = labels;
      draw(chart, series, (colour) => ({ backgroundColor: colour, borderRadius: 3, maxBarThickness: 56 }));
    },
  };
}

/** Chart.js holds on to each chart until it is told. */
export function dropUnusedCharts(kept) {
  Object.values(Chart.instances)
    .filter((chart) => !chart.canvas.isConnected && !kept.contains(chart.canvas))
    .forEach((chart) => chart.destroy());
}

/** Per second, over about a minute, since rows are committed in steps. Counts begin again when a job restarts. */
export function rates(samples, name) {
  return samples.slice(1).map((sample, index) => {
    const before = samples.slice(Math.max(0, index - 5), index + 1).find((earlier) => Math.abs(earlier.since - sample.since) < 5000);
    return { x: sample.time, y: before ? (1000 * Math.max(0, sample[name] - before[name])) / Math.max(1, sample.time - before.time) : null };
  });
}

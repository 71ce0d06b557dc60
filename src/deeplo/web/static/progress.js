// The score and its learning curve, the labels' shares, and the annotators' agreement.

import { fill, h, number, svg } from "./dom.js";
import { ask, state } from "./server.js";

const RETRY_MS = 1500;
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [720, 230, 44, 44, 22, 40];

const percent = (share) => `${(100 * share).toFixed(share < 0.095 ? 1 : 0)}%`;
const muted = (...text) => h("p", { class: "muted" }, text);
const panel = (title, ...children) => h("section", { class: "card", "aria-label": title }, h("h2", {}, title), children);
const figure = (value, ...rest) => h("p", { class: "figure" }, h("strong", {}, value), " ", rest);

function chart({ curve, forecast, low, high }) {
  const scores = [...curve, ...forecast].map(([, score]) => score);
  const floor = Math.max(Math.floor(10 * Math.min(low, ...scores) - 0.2), 0);
  const ceiling = Math.min(Math.ceil(10 * Math.max(high, ...scores) + 0.2), 10);
  const x = (size) => LEFT + (size / forecast.at(-1)[0]) * (WIDTH - LEFT - RIGHT);
  const y = (score) => TOP + ((ceiling - 10 * score) / (ceiling - floor)) * (HEIGHT - TOP - BOTTOM);
  const line = (points, kind) => svg("polyline", { class: kind, points: points.map(([n, s]) => `${x(n)},${y(s)}`).join(" ") });
  const dot = ([size, score], kind) => [
    svg("circle", { class: kind, cx: x(size), cy: y(score), r: 4 }),
    svg("text", { x: x(size), y: HEIGHT - BOTTOM + 17, "text-anchor": "middle" }, number(size)),
  ];
  const ticks = Array.from({ length: ceiling - floor + 1 }, (_, step) => (floor + step) / 10);
  const spoken = curve.map(([size, score]) => `${score.toFixed(2)} with ${number(size)} labels`).join(", ");
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Learning curve: ${spoken}` },
    ticks.map((tick) => [
      svg("line", { class: "rule", x1: LEFT, x2: WIDTH - RIGHT, y1: y(tick), y2: y(tick) }),
      svg("text", { x: LEFT - 8, y: y(tick) + 4, "text-anchor": "end" }, tick.toFixed(1)),
    ]),
    line([low, high].map((score) => [curve.at(-1)[0], score]), "interval"),
    line(curve, "measured"),
    line([curve.at(-1), ...forecast], "forecast"),
    curve.map((point) => dot(point, "measured")),
    dot(forecast.at(-1), "forecast"),
    svg("text", { x: WIDTH / 2, y: HEIGHT - 3, "text-anchor": "middle" }, "labelled examples"),
  );
}

function scorePanel({ score, sample, busy, problem }) {
  const { fewest_to_score: fewest, more_labels: more } = state.project;
  if (!score) {
    const waiting = busy ? "Measuring…" : (problem ?? "The examples drawn at random do not give a score yet.");
    return panel("Score", muted(sample < fewest ? `It needs ${fewest} examples drawn at random. You have ${sample}.` : waiting));
  }
  const gain = score.forecast[1][1] - score.forecast[0][1];
  return panel(
    "Score",
    figure(score.value.toFixed(2), `${score.metric.replace("_", " ").replace("f1", "F1")}, 95% interval ${score.low.toFixed(2)} to ${score.high.toFixed(2)}`),
    muted(`Measured on ${number(score.size)} examples drawn at random, each by a model that had not seen it.`, busy && " Updating…"),
    chart(score),
    h("p", {}, `Another ${more} labels would add about `, h("strong", {}, gain.toFixed(2)), ", if the curve goes on as it has."),
  );
}

function sharesPanel({ shares, sample }) {
  const widest = Math.max(...shares.map(({ high }) => high));
  const rows = shares.map(({ label, value, low, high }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("bdi", {}, label)),
      h("td", { class: "bar", "--value": value / widest, "--low": low / widest, "--high": high / widest }),
      h("td", {}, percent(value)),
      h("td", { class: "muted" }, `${percent(low)} to ${percent(high)}`),
    ),
  );
  const about = `Of the text that had no label, from the ${number(sample)} examples drawn at random, with 95% intervals.`;
  return panel("Shares", muted(about), h("table", { class: "shares" }, h("tbody", {}, rows)));
}

function agreementPanel({ agreement: { alpha, examples, same }, annotators }) {
  const people = Object.entries(annotators).map(([name, count]) => h("li", {}, h("bdi", {}, name), ` ${number(count)}`));
  const { disputed } = state.status;
  return panel(
    "Agreement",
    alpha !== null && figure(alpha.toFixed(2), "Krippendorff’s alpha; 1 is full agreement, and 0 is chance"),
    muted(
      examples
        ? `Two annotators labelled ${number(examples)} of the examples, and gave ${number(same)} the very same label.`
        : "It shows once a second annotator has joined.",
    ),
    disputed > 0 && h("p", {}, h("a", { href: "#history" }, `Settle the disagreements (${number(disputed)})`)),
    h("ul", { class: "people", "aria-label": "Answers by annotator" }, people),
  );
}

export async function progressView(place, leaving) {
  let shown;
  while (!leaving.aborted) {
    const { status, ...reply } = await ask("progress");
    if (shown !== (shown = JSON.stringify(reply))) {
      fill(place, scorePanel(reply), reply.shares.length > 0 && sharesPanel(reply), agreementPanel(reply));
    }
    if (!reply.busy) return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

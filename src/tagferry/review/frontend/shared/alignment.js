// The alignment quality along each bitext, and sample pairs with their links.

import { html, setChildren, svg } from "./dom.js";
import { renderTags } from "./tags.js";
import { detectDirection, formatPercent, isolateText } from "./text.js";

const MAX_LISTED_SPANS = 8;
const STATUS_LABELS = {
  used: "used",
  low: "used, but aligns poorly",
  realigned: "shifted, and realigned",
  dropped: "not used",
};

/**
 * Returns the locations of each run of bars that were not used as they are.
 * @param {QualityBar[]} bars
 */
function findMarkedSpans(bars) {
  /** @param {number} index */
  const isMarked = (index) => index in bars && bars[index].status !== "used";
  const starts = bars.filter((_, index) => isMarked(index) && !isMarked(index - 1));
  const ends = bars.filter((_, index) => isMarked(index) && !isMarked(index + 1));
  return starts.map(({ first }, index) => `${first} to ${ends[index].last}`);
}

/**
 * @param {QualityBar} bar
 * @param {number} x
 */
function renderBar({ first, last, quality, status }, x) {
  if (quality === null) return null;
  return svg(
    "g",
    { class: status },
    svg("title", {}, `${first} to ${last}: ${formatPercent(quality)}`),
    svg("rect", { class: "backdrop", x, width: 1, height: 1 }),
    svg("rect", { x, y: 1 - quality, width: 1, height: quality }),
  );
}

/** @param {{name: string, bars: QualityBar[]}} plot */
export function renderQualityPlot({ name, bars }) {
  /** @param {string[]} labels */
  const renderTicks = (labels) => labels.map((label) => html("span", {}, label));
  const locations = [0, 0.25, 0.5, 0.75].map((part) => bars[Math.floor(part * bars.length)].first);
  const chart = { viewBox: `0 0 ${bars.length} 1`, preserveAspectRatio: "none", role: "img" };
  const spans = findMarkedSpans(bars);
  const listing = spans.slice(0, MAX_LISTED_SPANS).join("; ");
  const legend = Object.entries(STATUS_LABELS)
    .filter(([status]) => bars.some((bar) => bar.status === status))
    .map(([status, label]) => html("span", { class: status }, label));
  return html(
    "figure",
    { class: "quality" },
    html("figcaption", {}, isolateText(name)),
    html(
      "div",
      { class: "plot" },
      html("div", { class: "y-axis" }, renderTicks(["100%", "50%", "0%"])),
      svg("svg", { ...chart, "aria-label": "Alignment quality" }, bars.map(renderBar)),
      html("div", { class: "x-axis" }, renderTicks(locations)),
    ),
    spans.length > 0 && [
      html("p", { class: "legend" }, legend),
      html(
        "p",
        { class: "muted" },
        `Marked: ${listing}${spans.length > MAX_LISTED_SPANS ? "; …" : "."}`,
      ),
    ],
  );
}

/** @param {AlignedPair} pair */
export function renderPair({ name, location, quality, source, target, links }) {
  /** @type {(word: string) => HTMLElement} */
  const renderWord = (word) => html("div", { class: "form" }, isolateText(word));
  /** @type {(className: string, labels: string[]) => HTMLElement} */
  const renderCell = (className, labels) => html("div", { class: className }, renderTags(labels));
  /** @type {(tokens: {word: string}[]) => string} */
  const getDirection = (tokens) => detectDirection(tokens.map(({ word }) => word).join(" "));

  const sourceColumns = source.map(({ word, tag }) =>
    html("div", {}, renderCell("", [tag]), renderWord(word)),
  );
  const targetColumns = target.map(({ word, projected, dictionary, final }) => {
    const isOverruled = projected.length > 0 && !projected.includes(final);
    const steps = [renderCell("step", projected), renderCell("step", dictionary)];
    return html(
      "div",
      {},
      renderWord(word),
      steps,
      renderCell(isOverruled ? "overruled" : "", [final]),
    );
  });
  const rowLabels = ["", "projected", "dictionary", "final"].map((label) => html("div", {}, label));
  const canvas = svg("svg", { "aria-hidden": "true" });

  // The links follow the positions that the browser gave the words, in either direction.
  const drawLinks = () => {
    const { left, height } = canvas.getBoundingClientRect();
    /** @param {Element} column */
    const getCenter = (column) => {
      const box = column.getBoundingClientRect();
      return box.left + box.width / 2 - left;
    };
    const paths = links.map(([sourceIndex, targetIndex, probability]) => {
      const [start, end] = [sourceColumns[sourceIndex], targetColumns[targetIndex]].map(getCenter);
      const d = `M ${start} 2 C ${start} ${height / 2} ${end} ${height / 2} ${end} ${height - 2}`;
      return svg("path", { d, opacity: probability ** 2 });
    });
    setChildren(canvas, paths);
  };
  new ResizeObserver(drawLinks).observe(canvas);

  return html(
    "figure",
    { class: "panel" },
    html(
      "figcaption",
      {},
      isolateText(name),
      `, ${location} · alignment ${formatPercent(quality)}`,
    ),
    html(
      "div",
      { class: "pair" },
      html("div", { class: "source-row", dir: getDirection(source) }, sourceColumns),
      canvas,
      html(
        "div",
        { class: "target-row", dir: getDirection(target) },
        html("div", { class: "muted" }, rowLabels),
        targetColumns,
      ),
    ),
  );
}

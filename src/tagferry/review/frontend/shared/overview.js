// What a build read, and its diagnostics.

import { renderPair, renderQualityPlot } from "./alignment.js";
import { html, renderNotice, renderPanel, renderSection, renderTable } from "./dom.js";
import { renderTag, renderTagShares, renderTags } from "./tags.js";
import { formatCount, formatPercent, formatQuantity, isolateText, renderList } from "./text.js";

/** @param {string} summary */
function renderInput(summary) {
  const [name, ...details] = summary.split(": ");
  return html("li", {}, html("b", {}, name), html("p", { class: "muted" }, details.join(": ")));
}

/** @param {Overview} overview */
function renderInputs({ figures, inputs, adjustments }) {
  const figureItems = figures.map(({ label, value, isShare }) =>
    html(
      "div",
      {},
      html("dt", {}, label),
      html("dd", {}, isShare ? formatPercent(value) : formatCount(value)),
    ),
  );
  const adjustmentRows = adjustments.map(({ action, reason, count }) => [
    action,
    reason,
    formatQuantity(count, "pair"),
  ]);
  const details = [html("ul", {}, inputs.map(renderInput)), renderTable(null, adjustmentRows)];
  return renderSection(
    "inputs",
    "Inputs",
    null,
    renderPanel(html("dl", { class: "figures" }, figureItems), details),
  );
}

/** @param {Overview["distribution"]} distribution */
function renderDistribution(distribution) {
  const maxShare = Math.max(...distribution.flatMap(({ target, source }) => [target, source ?? 0]));
  /** @type {(side: string, share: number) => HTMLElement} */
  const renderBar = (side, share) =>
    html("div", { class: `bar ${side}`, "--width": share / maxShare, title: formatPercent(share) });
  const rows = distribution.map(({ label, target, source }) => [
    renderTag(label),
    html("div", {}, renderBar("used", target), source !== null && renderBar("source", source)),
    html("span", {}, `${(100 * target).toFixed(1)}%`),
  ]);
  const legend = [
    html("span", { class: "used" }, "this language"),
    html("span", { class: "source" }, "the source side"),
  ];
  return renderSection(
    "distribution",
    "Tag distribution",
    null,
    renderPanel(
      distribution.some(({ source }) => source !== null) && html("p", { class: "legend" }, legend),
      html("div", { class: "tag-bars" }, rows),
      html(
        "p",
        { class: "muted" },
        "A rare tag may be a class that the source language lacks. Annotations can teach it.",
      ),
    ),
  );
}

/** @param {Overview["disagreements"]} disagreements */
function renderDisagreements(disagreements) {
  const rows = disagreements.map(({ word, projected, profile }) => [
    html("b", {}, isolateText(word)),
    formatCount(profile.count),
    renderList(profile.translations.slice(0, 3)),
    renderTags(profile.dictionary),
    renderTagShares(projected),
    renderTagShares(profile.tags),
  ]);
  return renderSection(
    "disagreements",
    "Dictionary against projection",
    `The translations of these words mostly have a tag that the dictionary does not give them.
     Either the entry is incomplete, or the two languages construct the phrase differently.`,
    renderPanel(
      renderTable(["Word", "Count", "Translated as", "Dictionary", "Projected", "Final"], rows),
    ),
  );
}

/** @param {Overview} overview */
export const renderWarnings = ({ warnings }) => warnings.map((warning) => renderNotice(warning));

/** @param {Overview} overview */
export function renderOverview(overview) {
  const { distribution, alignment, disagreements, pairs, credits } = overview;
  return [
    html("div", { class: "columns" }, renderInputs(overview), renderDistribution(distribution)),
    alignment.length > 0 &&
      renderSection(
        "alignment",
        "Alignment quality",
        `The share of words that both directions of the aligner link alike. It varies from passage
         to passage. If the two sides are shifted, it drops for a whole span, which is marked.`,
        renderPanel(alignment.map(renderQualityPlot)),
      ),
    disagreements.length > 0 && renderDisagreements(disagreements),
    pairs.length > 0 &&
      renderSection(
        "pairs",
        "Sample sentences",
        `From well aligned to poorly aligned. A stronger line is a more probable link. A final tag is
         outlined if it overrules the projection.`,
        pairs.map(renderPair),
      ),
    html(
      "footer",
      { class: "muted" },
      `Built by tagferry ${overview.version} with the ${overview.method} method.`,
      credits.map((credit) => html("p", { dir: "auto" }, credit)),
    ),
  ];
}

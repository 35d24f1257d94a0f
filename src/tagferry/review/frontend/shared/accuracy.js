// The accuracy estimate: predicted from the evidence, or measured by an audit.

import { html } from "./dom.js";
import { formatPercent, formatQuantity } from "./text.js";

const LOW_ACCURACY = 0.6;

/** @param {Accuracy} accuracy */
export const formatRange = ({ low, high }) => `${Math.round(100 * low)}–${formatPercent(high)}`;

/** @param {Accuracy} accuracy */
export function renderMeter({ value, low, high, sampleSize }) {
  const position = { "--low": low, "--high": high, "--value": value };
  const marks = [
    html("span", { class: "range" }),
    sampleSize > 0 && html("span", { class: "value" }),
  ];
  return html("span", { class: "meter", "aria-hidden": "true", ...position }, marks);
}

/** @param {Accuracy} accuracy */
function describeBasis(accuracy) {
  const { sampleSize, skippedCount } = accuracy;
  if (!sampleSize) {
    const advice =
      accuracy.value < LOW_ACCURACY ? " To raise it, annotate words or add translated text." : "";
    return `Predicted from other languages with this much evidence, not measured.${advice}`;
  }
  const sample = formatQuantity(sampleSize, "random token");
  const skipped =
    skippedCount > 0 ? ` It allows for any tags on the ${skippedCount} that you skipped.` : "";
  return `The 95% confidence interval is ${formatRange(accuracy)}, from ${sample}.${skipped}`;
}

/** @param {Accuracy} accuracy */
export function renderAccuracy(accuracy) {
  const isMeasured = accuracy.sampleSize > 0;
  const figure = html("b", {}, isMeasured ? formatPercent(accuracy.value) : formatRange(accuracy));
  return html(
    "div",
    { class: "panel accuracy" },
    html(
      "p",
      { class: "figure" },
      figure,
      isMeasured ? " measured accuracy" : " expected accuracy",
    ),
    html("div", { class: "scale" }, "0%", renderMeter(accuracy), "100%"),
    html("p", { class: "muted" }, describeBasis(accuracy)),
  );
}

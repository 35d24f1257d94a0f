// The entry point of the offline report.

import { renderAccuracy } from "../shared/accuracy.js";
import { html } from "../shared/dom.js";
import { renderOverview, renderWarnings } from "../shared/overview.js";
import { setTagSet } from "../shared/tags.js";
import { formatQuantity, isolateText, renderList } from "../shared/text.js";
import { Questionnaire } from "./questionnaire.js";

const SECTION_TITLES = {
  review: "Review",
  inputs: "Inputs",
  alignment: "Alignment",
  disagreements: "Dictionary",
  pairs: "Sentences",
};

/** @param {ReportData} report */
function describeBuild({ buildTime, corrections, sheet }) {
  const date = new Date(buildTime).toLocaleString("en", {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const answered = new Set(
    sheet.rows.filter(({ labels }) => labels.length).map(({ word }) => word),
  );
  const source = corrections.length
    ? [`with ${formatQuantity(answered.size, "answer")} from `, renderList(corrections)]
    : "without a sheet";
  return html("p", { id: "build", class: "muted" }, `Built ${date}, `, source, ".");
}

/** @param {ReportData} report */
function renderReport(report) {
  setTagSet(report.tags);
  const main = html(
    "main",
    {},
    describeBuild(report),
    renderAccuracy(report.accuracy),
    renderWarnings(report.overview),
    report.sheet.rows.some(({ word }) => word) && new Questionnaire(report).element,
    renderOverview(report.overview),
  );
  const links = Object.entries(SECTION_TITLES)
    .filter(([id]) => main.querySelector(`#${id}`))
    .map(([id, title]) => html("a", { href: `#${id}` }, title));
  const title = html("h1", {}, "tagferry ", isolateText(report.name));
  document.title = `${report.name} · tagferry report`;
  document.body.prepend(html("header", {}, title, html("nav", {}, links)), main);
}

renderReport(JSON.parse(document.getElementById("data")?.textContent ?? ""));

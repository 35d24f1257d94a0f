// All annotations, for revision, with those that contradict each other or the evidence.

import {
  html,
  renderButton,
  renderPanel,
  renderSection,
  renderTable,
  setChildren,
} from "../shared/dom.js";
import { renderTags } from "../shared/tags.js";
import { formatCount, isolateText, renderSnippet } from "../shared/text.js";
import { sendRequest } from "./api.js";
import { openAnnotationDialog } from "./dialog.js";

const CONTEXT_LENGTH = 6;
const MAX_ROW_COUNT = 300;

/** @param {Query} query */
function renderContext({ word, sentence, index }) {
  if (sentence === null || index === null)
    return html("span", { class: "muted" }, "All occurrences");
  const before = sentence.slice(Math.max(0, index - CONTEXT_LENGTH), index);
  const after = sentence.slice(index + 1, index + 1 + CONTEXT_LENGTH);
  return renderSnippet([[...before, ""].join(" "), word, ["", ...after].join(" ")], "context");
}

/** @implements {View} */
export class AnnotationsView {
  /** @type {Annotation[]} */
  #annotations = [];
  #contradictions = html("div");
  #table = renderPanel();
  #filter = html("input", {
    type: "search",
    dir: "auto",
    placeholder: "Filter by word or tag",
    "aria-label": "Filter",
    oninput: () => this.#renderTable(),
  });
  element = html(
    "div",
    {},
    this.#contradictions,
    renderSection("annotations", "Your annotations", null, this.#filter, this.#table),
  );

  async activate() {
    /** @type {{annotations: Annotation[], contradictions: Contradiction[]}} */
    const { annotations, contradictions } = await sendRequest("GET", "annotations");
    const focusIndex = this.#getButtons().findIndex((button) => button.matches(":focus"));
    const rows = contradictions.map(({ annotation, other, message }) => [
      this.#renderButton(annotation),
      [
        renderContext(annotation.query),
        html("p", {}, message, " ", other && this.#renderButton(other)),
      ],
    ]);
    const description =
      "Each of these may be a mistake. If it is right, leave it: your annotation counts.";
    setChildren(
      this.#contradictions,
      rows.length > 0 &&
        renderSection(
          "contradictions",
          "Contradictions",
          description,
          renderPanel(renderTable(null, rows)),
        ),
    );
    this.#annotations = annotations;
    this.#renderTable();
    this.#getButtons()[focusIndex]?.focus();
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    const buttons = this.#getButtons();
    const index = buttons.findIndex((button) => button.matches(":focus"));
    if (event.key === "/" && event.target !== this.#filter) this.#filter.select();
    else if (event.key === "ArrowDown") buttons[index + 1]?.focus();
    else if (event.key === "ArrowUp") buttons[index - 1]?.focus();
    else return;
    event.preventDefault();
  }

  #getButtons() {
    return [...this.element.querySelectorAll("button")];
  }

  /** @param {Annotation} annotation */
  #renderButton({ query, tags }) {
    const label = [
      html("b", {}, isolateText(query.word)),
      " ",
      tags.length ? renderTags(tags) : "skipped",
    ];
    return renderButton(label, () => openAnnotationDialog(query, () => this.activate()));
  }

  #renderTable() {
    const filter = this.#filter.value.trim().toLowerCase();
    const matches = this.#annotations.filter(({ query, tags }) =>
      [query.word, ...tags].some((text) => text.toLowerCase().includes(filter)),
    );
    const rows = matches
      .slice(0, MAX_ROW_COUNT)
      .map((annotation) => [
        this.#renderButton(annotation),
        renderContext(annotation.query),
        annotation.query.isAudit && html("span", { class: "muted" }, "audit"),
      ]);
    const hiddenCount = matches.length - rows.length;
    setChildren(
      this.#table,
      rows.length ? renderTable(null, rows) : "No annotations.",
      hiddenCount > 0 &&
        html(
          "p",
          { class: "muted" },
          `${formatCount(hiddenCount)} more. Use the filter to find them.`,
        ),
    );
  }
}

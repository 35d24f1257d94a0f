// The two views that ask one question after another: active learning, and the audit.

import { renderAccuracy } from "../shared/accuracy.js";
import { html, renderPanel, setChildren } from "../shared/dom.js";
import { Editor, toggleLabel } from "../shared/editor.js";
import { sendRequest } from "./api.js";
import { saveAnnotation, undoChange } from "./changes.js";
import { reportErrors, showSaveStatus } from "./feedback.js";
import { renderEvidence } from "./sentence.js";
import { onStatusChange } from "./status.js";

/** @import { Action } from "../shared/editor.js" */

const AUDIT_INTRODUCTION = `Tag random tokens to measure the accuracy. No suggestion is shown, and the
  tagger never learns from these answers. 200 tokens give it to within about 6 points.`;

/** @implements {View} */
export class QuestionView {
  /** @type {Question | null} */
  #question = null;
  /** @type {string[]} */
  #labels = [];
  #editor = new Editor((label) => this.#pick(label));
  #ending = renderPanel("There is nothing left to ask.");
  #isAudit;

  /** @param {{isAudit: boolean}} options */
  constructor({ isAudit }) {
    this.#isAudit = isAudit;
    const accuracy = html("div");
    if (isAudit)
      onStatusChange(({ project }) =>
        setChildren(accuracy, project && renderAccuracy(project.accuracy)),
      );
    const introduction = isAudit && [
      html("p", { id: "audit-introduction", class: "introduction" }, AUDIT_INTRODUCTION),
      accuracy,
    ];
    this.#editor.element.hidden = this.#ending.hidden = true;
    this.element = html("div", {}, introduction, this.#editor.element, this.#ending);
  }

  async activate() {
    this.#show(await sendRequest("GET", this.#isAudit ? "audit-question" : "question"));
  }

  /** @param {Query} query */
  async showUndone(query) {
    if (query.isAudit === this.#isAudit) this.#show(await sendRequest("POST", "question", query));
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    this.#editor.handleKey(event);
  }

  /** @param {Question | null} question */
  #show(question) {
    this.#question = question;
    this.#editor.element.hidden = !question;
    this.#ending.hidden = Boolean(question);
    if (!question) return;
    const caption = question.sentence
      ? "Which tag does the word have in this sentence?"
      : "Which tags does this word often have? Choose one or more.";
    this.#editor.showQuestion(caption, question.query.word, renderEvidence(question));
    this.#select(question.annotation);
    this.#editor.setActions(this.#getActions(question));
    this.#editor.scrollToWord();
  }

  /**
   * @param {Question} question
   * @returns {Action[]}
   */
  #getActions({ suggestion }) {
    const actions = [
      { name: "undo", label: "Undo", keys: ["Backspace"], run: () => this.#undo() },
      { name: "skip", label: "Skip", keys: ["ArrowRight"], run: () => this.#submit([]) },
    ];
    if (this.#isAudit) return actions;
    const save = () =>
      this.#labels.length
        ? this.#submit(this.#labels)
        : showSaveStatus("Choose a tag, or skip the word");
    return [
      ...actions,
      {
        name: "accept",
        label: `Accept ${suggestion.join(" ")}`,
        keys: [" "],
        run: () => this.#submit(suggestion),
      },
      { name: "save", label: "Save", keys: ["Enter"], run: save, isPrimary: true },
    ].filter(({ name }) => name !== "accept" || suggestion.length > 0);
  }

  /** @param {string[]} labels */
  #select(labels) {
    this.#labels = labels;
    this.#editor.showSelection(labels);
  }

  /** @param {string} label */
  #pick(label) {
    if (this.element.ariaBusy) return;
    this.#select(this.#question?.sentence ? [label] : toggleLabel(this.#labels, label));
    if (this.#isAudit) this.#submit([label]);
  }

  /** @param {string[]} labels */
  #submit(labels) {
    return this.#runExclusively(async () => {
      if (this.#question && (await saveAnnotation(this.#question.query, labels)))
        await this.activate();
    });
  }

  #undo() {
    return this.#runExclusively(async () => {
      const query = await undoChange();
      if (query) await this.showUndone(query);
    });
  }

  /**
   * Ignores input during a request, so that a key never answers a question that is not shown yet.
   * @param {() => Promise<void>} operation
   */
  async #runExclusively(operation) {
    if (this.element.ariaBusy) return;
    this.element.ariaBusy = "true";
    await reportErrors("The next question could not be loaded.", operation);
    this.element.ariaBusy = null;
  }
}

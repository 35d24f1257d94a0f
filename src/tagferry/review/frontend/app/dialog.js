// The dialog that annotates or revises one token or word type.

import { html } from "../shared/dom.js";
import { Editor, toggleLabel } from "../shared/editor.js";
import { sendRequest } from "./api.js";
import { removeAnnotation, saveAnnotation } from "./changes.js";
import { reportErrors } from "./feedback.js";
import { renderEvidence } from "./sentence.js";

/** @import { Action } from "../shared/editor.js" */

class AnnotationDialog {
  /** @type {string[]} */
  #labels = [];
  #isTokenQuery = false;
  #editor = new Editor((label) => this.#pick(label));
  #element = html("dialog", { "aria-label": "Annotation", tabindex: -1 }, this.#editor.element);
  #onChange;

  /** @param {() => Promise<void>} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#element.addEventListener("keydown", (event) => {
      event.stopPropagation();
      this.#editor.handleKey(event);
    });
    this.#element.addEventListener("close", () => this.#element.remove());
    // A key goes to the dialog only while the focus is inside it.
    this.#element.addEventListener("click", () => {
      if (!this.#element.contains(document.activeElement)) this.#element.focus();
    });
  }

  /** @param {Query} initialQuery */
  async show(initialQuery) {
    /** @type {Question} */
    const question = await sendRequest("POST", "question", initialQuery);
    const { query, sentence, annotation } = question;
    const tokenCaption = query.isAudit ? "This token, which is in the audit" : "This token only";
    this.#isTokenQuery = sentence !== null;
    this.#labels = annotation;
    this.#editor.showQuestion(
      sentence ? tokenCaption : "All occurrences of this word",
      query.word,
      renderEvidence(question),
    );
    this.#editor.showSelection(annotation);
    this.#editor.setActions(this.#getActions(question));
    if (!this.#element.open) {
      document.body.append(this.#element);
      this.#element.showModal();
    }
    this.#element.focus();
    this.#element.scrollTop = 0;
  }

  /**
   * @param {Question} question
   * @returns {Action[]}
   */
  #getActions({ query, wordType, annotation, sentence }) {
    const typeQuery = { word: wordType, sentence: null, index: null, isAudit: false };
    const showType = () =>
      reportErrors("The word could not be loaded.", () => this.show(typeQuery));
    const remove = () => this.#commit(() => removeAnnotation(query));
    const save = () => {
      if (this.#labels.length) this.#commit(() => saveAnnotation(query, this.#labels));
      else if (annotation.length) remove();
    };
    return [
      { name: "cancel", label: "Cancel", keys: ["Escape"], run: () => this.#element.close() },
      annotation.length > 0 && { name: "remove", label: "Remove", keys: ["Delete"], run: remove },
      sentence !== null && {
        name: "type",
        label: "All occurrences",
        keys: ["ArrowUp"],
        run: showType,
      },
      { name: "save", label: "Save", keys: ["Enter"], run: save, isPrimary: true },
    ].filter((action) => action !== false);
  }

  /** @param {string} label */
  #pick(label) {
    this.#labels = this.#isTokenQuery ? [label] : toggleLabel(this.#labels, label);
    this.#editor.showSelection(this.#labels);
  }

  /** @param {() => Promise<boolean>} change */
  async #commit(change) {
    if (this.#element.ariaBusy) return;
    this.#element.ariaBusy = "true";
    const isSaved = await change();
    this.#element.ariaBusy = null;
    if (!isSaved) return;
    this.#element.close();
    await reportErrors("The page could not be updated.", this.#onChange);
  }
}

/**
 * @param {Query} query
 * @param {() => Promise<void>} onChange
 */
export function openAnnotationDialog(query, onChange) {
  return reportErrors("The word could not be loaded.", () =>
    new AnnotationDialog(onChange).show(query),
  );
}

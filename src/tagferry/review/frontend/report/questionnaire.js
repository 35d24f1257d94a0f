// The sheet's words, answered one at a time.

import { html, renderButton, renderNotice, renderSection, setChildren } from "../shared/dom.js";
import { Editor, toggleLabel } from "../shared/editor.js";
import { renderProfile } from "../shared/profile.js";
import { renderTags } from "../shared/tags.js";
import { formatQuantity, isolateText } from "../shared/text.js";
import { AnswerStore } from "./answers.js";
import { downloadSheet } from "./download.js";

export class Questionnaire {
  #notices = html("div", { id: "notices", role: "status" });
  #progress = html("span", { id: "progress", role: "status" });
  #index = 0;
  #isFinished = false;
  #store;
  #rows;
  #editor;
  #wordButtons;
  #saveButton;

  /** @param {ReportData} report */
  constructor(report) {
    this.#store = new AnswerStore(report);
    this.#rows = [...this.#store.rows.values()];
    const save = () => {
      downloadSheet(report.sheet, this.#store);
      this.#render();
    };
    this.#saveButton = renderButton("Save the sheet", save, { id: "save", class: "primary" });
    const pick = (/** @type {string} */ label) => this.#setLabels(toggleLabel(this.#labels, label));
    this.#editor = new Editor(
      pick,
      html("div", { class: "buttons" }, this.#progress, this.#saveButton),
    );
    this.#wordButtons = this.#rows.map(({ word }, index) =>
      renderButton(isolateText(word), () => this.#goTo(index), { tabindex: -1 }),
    );
    this.element = renderSection(
      "review",
      "Review",
      "Choose each tag that the word often has. Skip a word if you are unsure. The words that matter most come first.",
      this.#notices,
      this.#editor.element,
      html("div", { id: "words" }, this.#wordButtons),
      html(
        "p",
        { class: "muted" },
        "The saved sheet has the earlier answers too. Build again with ",
        html("code", {}, "--corrections"),
        " and that file.",
      ),
    );
    this.#index = Math.max(
      0,
      this.#rows.findIndex(({ word }) => !this.#store.isReached(word)),
    );
    this.#render();
    addEventListener("keydown", (event) => this.#editor.handleKey(event));
    addEventListener("storage", () => this.#render());
    addEventListener("beforeunload", (event) => {
      if (!this.#store.isPersistent && this.#countUnsaved()) event.preventDefault();
    });
  }

  get #word() {
    return this.#rows[this.#index].word;
  }

  get #labels() {
    return this.#store.getAnswer(this.#word).labels;
  }

  #countUnsaved() {
    return this.#store.listRecords().filter(([, { draft }]) => draft).length;
  }

  /** @param {string[]} labels */
  #setLabels(labels) {
    this.#store.setAnswer(this.#word, labels);
    this.#render();
  }

  /** @param {number} index */
  #goTo(index) {
    this.#isFinished = index === this.#rows.length;
    this.#index = Math.min(Math.max(index, 0), this.#rows.length - 1);
    this.#render();
    this.#editor.scrollToWord();
    if (this.#isFinished) this.#saveButton.focus({ preventScroll: true });
  }

  #goToNext() {
    this.#store.markReached(this.#word);
    this.#goTo(this.#index + 1);
  }

  #render() {
    const { word, profile } = this.#rows[this.#index];
    const isLast = this.#index === this.#rows.length - 1;
    const caption = `Word ${this.#index + 1} of ${this.#rows.length}${isLast ? ": the last word" : ""}`;
    const ending = html(
      "div",
      { class: "notice success" },
      "That was the last word. Save the sheet to keep your answers.",
    );
    this.#editor.showQuestion(caption, word, [this.#isFinished && ending, renderProfile(profile)]);
    this.#editor.showSelection(this.#labels);
    this.#editor.setActions([
      { name: "back", label: "Back", keys: ["ArrowLeft"], run: () => this.#goTo(this.#index - 1) },
      {
        name: "clear",
        label: "Clear",
        keys: ["Delete", "Backspace"],
        run: () => this.#setLabels([]),
      },
      {
        name: "next",
        label: isLast ? "Finish" : "Next",
        keys: ["Enter", "ArrowRight"],
        run: () => this.#goToNext(),
      },
    ]);
    this.#renderProgress();
    this.#renderNotices();
  }

  #renderProgress() {
    const isAnswered = this.#rows.map(({ word }) => this.#store.getAnswer(word).labels.length > 0);
    for (const [index, button] of this.#wordButtons.entries()) {
      button.classList.toggle("answered", isAnswered[index]);
      button.classList.toggle("unsaved", this.#store.isUnsaved(this.#rows[index].word));
      button.setAttribute("aria-current", String(index === this.#index));
    }
    const unsavedCount = this.#countUnsaved();
    setChildren(
      this.#progress,
      `${isAnswered.filter(Boolean).length} of ${this.#rows.length} answered`,
      unsavedCount > 0 && [", ", html("b", {}, `${unsavedCount} unsaved`)],
    );
  }

  #renderNotices() {
    const replaced = this.#store
      .listRecords()
      .flatMap(([word, { replaced }]) =>
        replaced ? [html("span", {}, isolateText(word), renderTags(replaced), " ")] : [],
      );
    /** @param {boolean} restore */
    const resolve = (restore) => () => {
      this.#store.resolveReplaced({ restore });
      this.#render();
    };
    setChildren(
      this.#notices,
      !this.#store.isPersistent &&
        renderNotice(
          "This browser does not keep the answers when the page is closed. Save the sheet before you leave.",
        ),
      this.#store.isOutdated &&
        renderNotice(
          "A newer report of this project has been opened. Continue in that one, or reload this page.",
        ),
      replaced.length > 0 &&
        renderNotice(
          html(
            "p",
            {},
            `The sheet of this build lacks or overrides ${formatQuantity(replaced.length, "answer")} from this browser: `,
            replaced,
          ),
          renderButton("Restore", resolve(true), { id: "restore" }),
          renderButton("Dismiss", resolve(false)),
        ),
    );
  }
}

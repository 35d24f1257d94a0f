// One question: a word, its evidence, the tag picker and a row of actions.

import { html, renderButton, setChildren } from "./dom.js";
import { TagPicker } from "./picker.js";
import { renderTags } from "./tags.js";

/**
 * @typedef {object} Action
 * @property {string} name
 * @property {string} label
 * @property {string[]} keys The values of `KeyboardEvent.key`. The button shows the first.
 * @property {() => unknown} run
 * @property {boolean} [isPrimary]
 */

/** @type {Record<string, string>} */
const KEY_LABELS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  Delete: "Del",
  Escape: "Esc",
  " ": "Space",
};

export class Editor {
  #caption = html("p", { class: "caption" });
  #word = html("bdi", { class: "word" });
  #selection = html("span", { class: "selection" });
  #heading = html("h3", { "aria-live": "polite" }, this.#word, this.#selection);
  #evidence = html("div", { class: "evidence" });
  #buttons = html("div", { class: "buttons" });
  /** @type {Action[]} */
  #actions = [];
  #picker;

  /**
   * @param {(label: string) => void} onPick
   * @param {Child} footer Shown beside the action buttons.
   */
  constructor(onPick, footer = null) {
    this.#picker = new TagPicker(onPick);
    this.element = html(
      "div",
      { class: "panel editor" },
      html("div", { class: "question" }, this.#caption, this.#heading, this.#evidence),
      this.#picker.element,
      html("div", { class: "actions" }, this.#buttons, footer),
    );
    // A clicked button would keep the focus, and the next Enter would click it again.
    this.element.addEventListener("click", ({ detail, target }) => {
      if (detail && target instanceof Element) target.closest("button")?.blur();
    });
  }

  /**
   * @param {Child} caption
   * @param {string} word
   * @param {Child} evidence
   */
  showQuestion(caption, word, evidence) {
    setChildren(this.#caption, caption);
    setChildren(this.#word, word);
    setChildren(this.#evidence, evidence);
  }

  /** @param {string[]} labels */
  showSelection(labels) {
    setChildren(this.#selection, renderTags(labels));
    this.#picker.showSelection(labels);
  }

  /** @param {Action[]} actions */
  setActions(actions) {
    const focusedName = this.#buttons.querySelector(":focus")?.getAttribute("name");
    this.#actions = actions;
    const buttons = actions.map(({ name, label, keys: [key], run, isPrimary }) => {
      const shortcut = key && html("kbd", {}, KEY_LABELS[key] ?? key);
      return renderButton([label, shortcut], run, { name, class: isPrimary && "primary" });
    });
    setChildren(this.#buttons, buttons);
    buttons.find(({ name }) => name === focusedName)?.focus();
  }

  scrollToWord() {
    if (!this.#isWordVisible()) this.element.scrollIntoView({ block: "start" });
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || this.#isNativeKey(event)) return;
    if (!this.#isWordVisible() || this.#picker.handleKey(event)) return;
    const action = this.#actions.find(({ keys }) => keys.includes(event.key));
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action.run();
  }

  /**
   * Returns whether the focused control has its own use for the key.
   * @param {KeyboardEvent} event
   */
  #isNativeKey({ key, target }) {
    if (!(target instanceof Element) || this.#picker.isFilter(target)) return false;
    if (target.closest("input, select, textarea")) return true;
    if (key === "Enter" && target.closest(".choices")) return false;
    return (key === "Enter" || key === " ") && target.closest("a, button") !== null;
  }

  #isWordVisible() {
    const { top, bottom, height } = this.#heading.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  }
}

/**
 * @param {string[]} labels
 * @param {string} label
 */
export const toggleLabel = (labels, label) =>
  labels.includes(label) ? labels.filter((other) => other !== label) : [...labels, label];

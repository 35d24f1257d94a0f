// The buttons that select tags. Each has a letter key, or a filter field finds it by name.

import { html, renderButton, setChildren } from "./dom.js";
import { getTagSet, renderTag } from "./tags.js";

/**
 * Returns the Latin letter of a key. On a keyboard with another script, its position counts.
 * @param {KeyboardEvent} event
 */
export function getLetter({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  const isOtherScript = /^[\p{L}\p{M}]+$/u.test(key) && !/^[a-z]+$/i.test(key);
  return isOtherScript && code.startsWith("Key") ? code.at(-1)?.toLowerCase() : undefined;
}

export class TagPicker {
  #tags = getTagSet();
  #choices = html("div", { class: "choices", role: "group", "aria-label": "Tags" });
  /** @type {Map<string, HTMLElement>} */
  #buttons = new Map();
  /** @type {HTMLInputElement | null} */
  #filter = null;
  #onPick;

  /** @param {(label: string) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
    for (const tag of this.#tags) this.#buttons.set(tag.label, this.#renderChoice(tag));
    if (this.#tags.some((tag) => !tag.key)) {
      this.#filter = html("input", {
        type: "search",
        placeholder: "Type a tag, then press Enter",
        "aria-label": "Find a tag",
        oninput: () => this.#applyFilter(),
      });
      this.#choices.classList.add("compact");
    }
    this.element = html("div", { class: "picker" }, this.#filter, this.#choices);
    this.#applyFilter();
  }

  /** @param {string[]} labels */
  showSelection(labels) {
    for (const [label, button] of this.#buttons) {
      button.setAttribute("aria-pressed", String(labels.includes(label)));
    }
  }

  /**
   * Returns whether the picker consumed the key.
   * @param {KeyboardEvent} event
   */
  handleKey(event) {
    if (this.#filter) return this.#handleFilterKey(event, this.#filter);
    const tag = this.#tags.find(({ key }) => key === getLetter(event));
    if (!tag) return false;
    event.preventDefault();
    if (!event.repeat) this.#pick(tag.label);
    return true;
  }

  /** @param {EventTarget | null} target */
  isFilter(target) {
    return target !== null && target === this.#filter;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {HTMLInputElement} filter
   */
  #handleFilterKey(event, filter) {
    if (!filter.value) {
      // Moving the focus during `keydown` sends the character to the field.
      const isCharacter = /^\S$/u.test(event.key);
      if (isCharacter) filter.focus({ preventScroll: true });
      // One Backspace too many in the field must not undo or clear an answer.
      return isCharacter || (event.key === "Backspace" && event.target === filter);
    }
    if (event.key === "Enter") {
      event.preventDefault();
      const [bestMatch] = this.#findMatches();
      if (bestMatch) this.#pick(bestMatch.label);
    }
    return true;
  }

  /** @param {string} label */
  #pick(label) {
    if (this.#filter?.value) {
      this.#filter.value = "";
      this.#filter.blur();
      this.#applyFilter();
    }
    this.#onPick(label);
  }

  /** Returns the tags that match the filter: exact labels, then prefixes, then descriptions. */
  #findMatches() {
    const typed = this.#filter?.value.trim() ?? "";
    const folded = typed.toLowerCase();
    /** @param {Tag} tag */
    const getRank = ({ label, name, description }) =>
      [
        label === typed,
        label.toLowerCase() === folded,
        label.toLowerCase().startsWith(folded),
        `${label} ${name} ${description}`.toLowerCase().includes(folded),
      ].indexOf(true);
    return this.#tags.filter((tag) => getRank(tag) >= 0).sort((a, b) => getRank(a) - getRank(b));
  }

  #applyFilter() {
    const buttons = this.#findMatches().map(({ label }) => this.#buttons.get(label));
    this.#choices.classList.toggle("filtered", Boolean(this.#filter?.value));
    setChildren(this.#choices, buttons);
  }

  /** @param {Tag} tag */
  #renderChoice({ label, key, name, description, examples }) {
    const shortcut = key && html("kbd", {}, key.toUpperCase());
    const title = html(
      "span",
      { class: "title" },
      shortcut,
      name && html("b", {}, name),
      renderTag(label),
    );
    const details = html("small", {}, description, examples && [": ", html("i", {}, examples)]);
    const attributes = { value: label, "aria-keyshortcuts": key || null };
    return renderButton([title, description && details], () => this.#pick(label), attributes);
  }
}

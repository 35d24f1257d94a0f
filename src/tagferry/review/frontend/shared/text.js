// Number formatting and bidirectional text.

import { html } from "./dom.js";

const RIGHT_TO_LEFT_LETTER =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** @param {number} share */
export const formatPercent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} unit
 */
export const formatQuantity = (count, unit) =>
  `${formatCount(count)} ${unit}${count === 1 ? "" : "s"}`;

/**
 * `dir="auto"` uses the first letter, which is wrong if a sentence starts with a foreign name.
 * @param {string} text
 */
export function detectDirection(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const rightToLeftLetters = letters.filter((letter) => RIGHT_TO_LEFT_LETTER.test(letter));
  return 3 * rightToLeftLetters.length > letters.length ? "rtl" : "ltr";
}

/** @param {string} text */
export const isolateText = (text) => html("bdi", {}, text);

/** @param {string[]} texts */
export const renderList = (texts) =>
  texts.map((text, index) => [index > 0 && ", ", isolateText(text)]);

/**
 * @param {Snippet} snippet
 * @param {string} className
 */
export function renderSnippet([before, word, after], className) {
  const attributes = { class: className, dir: detectDirection(before + word + after) };
  return html("p", attributes, before, word && html("mark", {}, word), after);
}

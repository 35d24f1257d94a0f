// The evidence for a word type: its current tags, translations and examples.

import { html } from "./dom.js";
import { renderTag, renderTagShares, renderTags } from "./tags.js";
import { formatCount, renderList, renderSnippet } from "./text.js";

/** @param {Profile} profile */
export function renderFacts({ count, tags, translations, glosses, dictionary }) {
  /** @type {[string, Child[]][]} */
  const facts = [
    ["Tagged now", renderTagShares(tags)],
    ["Translated as", renderList(translations)],
    ["Glossed as", renderList(glosses)],
    ["Dictionary", renderTags(dictionary)],
    ["Occurrences", [formatCount(count)]],
  ];
  const items = facts.map(
    ([name, values]) => values.length > 0 && [html("dt", {}, name), html("dd", {}, values)],
  );
  return html("dl", { class: "facts" }, items);
}

/** @param {Profile | null} profile */
export function renderProfile(profile) {
  if (!profile) return html("p", { class: "muted" }, "This word does not occur in the text.");
  const examples = profile.examples.map(({ text, translation, tag }) => {
    const lines = [
      renderSnippet(text, "example"),
      translation && renderSnippet(translation, "translation"),
    ];
    return html("li", {}, html("div", {}, lines), renderTag(tag));
  });
  return [renderFacts(profile), html("ul", { class: "examples" }, examples)];
}

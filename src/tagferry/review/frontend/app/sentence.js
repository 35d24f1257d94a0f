// An interlinear sentence: words above their glosses and tags, then the translation.

import { html } from "../shared/dom.js";
import { renderFacts, renderProfile } from "../shared/profile.js";
import { renderTags } from "../shared/tags.js";
import { detectDirection, isolateText, renderSnippet } from "../shared/text.js";

/**
 * @param {Sentence} sentence
 * @param {(query: Query) => void} [onSelect] If given, the tokens are buttons.
 */
export function renderSentence({ tokens, translation }, onSelect) {
  const words = tokens.map(({ word }) => word);
  const hasGlosses = tokens.some(({ gloss }) => gloss);
  const elements = tokens.map(({ word, gloss, tags, isAnnotated, isUncertain, isMatch }, index) => {
    const query = { word, sentence: words, index, isAudit: false };
    const attributes = onSelect && { type: "button", tabindex: -1, onclick: () => onSelect(query) };
    const element = html(
      onSelect ? "button" : "span",
      { class: "token", ...attributes },
      html(isMatch ? "mark" : "span", { class: "form" }, isolateText(word)),
      hasGlosses && html("span", { class: "gloss" }, isolateText(gloss || "\u00a0")),
      tags.length > 0 && html("span", {}, renderTags(tags)),
    );
    element.classList.toggle("annotated", isAnnotated);
    element.classList.toggle("uncertain", isUncertain);
    return element;
  });
  return html(
    "div",
    { class: "sentence" },
    html("div", { class: "tokens", dir: detectDirection(words.join(" ")) }, elements),
    translation && renderSnippet(translation, "translation"),
  );
}

/**
 * Returns the sentence of a token query, and the profile of its word.
 * @param {Question} question
 */
export function renderEvidence({ query, sentence, profile }) {
  if (!sentence) return renderProfile(profile);
  return [renderSentence(sentence), !query.isAudit && profile && renderFacts(profile)];
}

// The page's tag set, and tags as colored chips.

import { html } from "./dom.js";
import { formatPercent } from "./text.js";

/** @type {Map<string, Tag>} */
const tagsByLabel = new Map();

/** @param {Tag[]} tags */
export function setTagSet(tags) {
  tagsByLabel.clear();
  for (const tag of tags) tagsByLabel.set(tag.label, tag);
}

export const getTagSet = () => [...tagsByLabel.values()];

/** @param {string} label */
export const isKnownLabel = (label) => tagsByLabel.has(label);

/**
 * @param {string[]} first
 * @param {string[]} second
 */
export const haveSameLabels = (first, second) =>
  first.length === second.length && first.every((label) => second.includes(label));

/**
 * @param {string} label
 * @param {Child} suffix
 */
export function renderTag(label, suffix = null) {
  const tag = tagsByLabel.get(label);
  const attributes = { class: "tag", "data-upos": tag ? (tag.upos ?? "X") : label };
  return html(
    "span",
    { ...attributes, title: tag?.name || tag?.description || null },
    label,
    suffix,
  );
}

/** @param {string[]} labels */
export const renderTags = (labels) => labels.filter(Boolean).map((label) => renderTag(label));

/** @param {TagShares} shares */
export const renderTagShares = (shares) =>
  shares.map(([label, share]) => renderTag(label, ` ${formatPercent(share)}`));

// The tagged text, with a concordance search. Any token can be corrected.

import { html, renderButton, renderPanel, setChildren } from "../shared/dom.js";
import { getTagSet } from "../shared/tags.js";
import { formatCount, formatQuantity } from "../shared/text.js";
import { sendRequest } from "./api.js";
import { openAnnotationDialog } from "./dialog.js";
import { reportErrors } from "./feedback.js";
import { renderSentence } from "./sentence.js";

const PAGE_SIZE = 20;

/** @implements {View} */
export class TextView {
  #offset = 0;
  /** The index, among the page's tokens, of the one that Tab and the arrow keys start from. */
  #cursor = 0;
  #search = html("input", {
    type: "search",
    dir: "auto",
    placeholder: "A word, or a pattern such as *ndo",
    "aria-label": "Search",
  });
  #tag = html(
    "select",
    { "aria-label": "Tag", onchange: () => this.#goToPage(0) },
    html("option", { value: "" }, "Any tag"),
    getTagSet().map(({ label }) => html("option", {}, label)),
  );
  #summary = html("span", { class: "muted", role: "status" });
  #sentences = renderPanel();
  #previous = renderButton("Previous page", () => this.#goToPage(this.#offset - PAGE_SIZE));
  #next = renderButton("Next page", () => this.#goToPage(this.#offset + PAGE_SIZE));

  constructor() {
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.#goToPage(0);
    };
    this.element = html(
      "div",
      { id: "text" },
      html(
        "form",
        { class: "buttons", role: "search", onsubmit },
        this.#search,
        this.#tag,
        html("button", {}, "Search", html("kbd", {}, "/")),
        this.#summary,
      ),
      this.#sentences,
      html(
        "div",
        { class: "buttons" },
        this.#previous,
        this.#next,
        html(
          "span",
          { class: "muted" },
          "Select a token to correct it. An outlined tag is yours, and a dotted one is uncertain.",
        ),
      ),
    );
  }

  async activate() {
    const parameters = new URLSearchParams({
      pattern: this.#search.value,
      tag: this.#tag.value,
      offset: String(this.#offset),
      limit: String(PAGE_SIZE),
    });
    /** @type {{total: number, sentences: Sentence[]}} */
    const { total, sentences } = await sendRequest("GET", `sentences?${parameters}`);
    const hadFocus = this.#sentences.contains(document.activeElement);
    const items = sentences.map((sentence) =>
      renderSentence(sentence, (query) => this.#edit(query)),
    );
    setChildren(this.#sentences, total ? items : "No sentence matches.");
    const range = `${formatCount(this.#offset + 1)}–${formatCount(this.#offset + sentences.length)} of `;
    setChildren(this.#summary, total > PAGE_SIZE && range, formatQuantity(total, "sentence"));
    this.#previous.disabled = this.#offset === 0;
    this.#next.disabled = this.#offset + PAGE_SIZE >= total;
    this.#moveCursor(this.#getTokens()[this.#cursor], { focus: hadFocus });
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (event.target instanceof Element && event.target.closest("input, select")) return;
    if (event.key === "/") this.#search.select();
    else if (event.key.startsWith("Arrow"))
      this.#moveCursor(this.#findNeighbor(event.key), { focus: true });
    else return;
    event.preventDefault();
  }

  #getTokens() {
    return [...this.#sentences.querySelectorAll("button")];
  }

  /** @param {string} key */
  #findNeighbor(key) {
    const tokens = this.#getTokens();
    const token = tokens[this.#cursor];
    if (!token || token !== document.activeElement) return token;
    if (key === "ArrowLeft" || key === "ArrowRight") {
      const isForward = (key === "ArrowRight") === token.matches(":dir(ltr)");
      return tokens[this.#cursor + (isForward ? 1 : -1)];
    }
    const sentence = token.closest(".sentence");
    const neighbor =
      key === "ArrowUp" ? sentence?.previousElementSibling : sentence?.nextElementSibling;
    return neighbor?.querySelector("mark")?.closest("button") ?? neighbor?.querySelector("button");
  }

  /**
   * @param {HTMLButtonElement | null | undefined} token
   * @param {{focus: boolean}} options
   */
  #moveCursor(token, { focus }) {
    if (!token) return;
    const tokens = this.#getTokens();
    this.#cursor = tokens.indexOf(token);
    for (const other of tokens) other.tabIndex = other === token ? 0 : -1;
    if (focus) token.focus();
  }

  /** @param {Query} query */
  #edit(query) {
    const token = this.#sentences.querySelector("button:focus");
    if (token instanceof HTMLButtonElement) this.#moveCursor(token, { focus: false });
    openAnnotationDialog(query, () => this.activate());
  }

  /** @param {number} offset */
  async #goToPage(offset) {
    this.#offset = offset;
    this.#cursor = 0;
    await reportErrors("The search failed.", () => this.activate());
    const firstMatch = this.#sentences.querySelector("mark")?.closest("button");
    this.#moveCursor(firstMatch ?? this.#getTokens()[0], {
      focus: document.activeElement !== this.#tag,
    });
    scrollTo(0, 0);
  }
}

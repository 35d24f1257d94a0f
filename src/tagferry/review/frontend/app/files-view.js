// The first screen: upload files, check how each is read, and build.

import { html, renderButton, renderSection, setChildren } from "../shared/dom.js";
import { isolateText } from "../shared/text.js";
import { sendRequest } from "./api.js";
import { hideError, reportErrors } from "./feedback.js";
import { onStatusChange, refreshStatus } from "./status.js";

/** @type {Record<Role, string>} */
const ROLES = {
  target: "Bitext: the side in your language",
  source: "Bitext: the translation",
  pairs: "Sentences with their translations",
  interlinear: "Interlinear text",
  text: "Text in your language, to be tagged",
  dictionary: "Dictionary or word list",
  gold: "Tagged sentences",
  tagset: "Your own tag set",
};
const INTRODUCTION = `tagferry learns parts of speech from text with a translation: two line-aligned files, a
  table of pairs, a Bible, or a FLEx, ELAN or Toolbox text. A dictionary helps.`;

/** @implements {View} */
export class FilesView {
  /** @type {Preview[]} */
  #previews = [];
  /**
   * The uploads whose role or options the user has set. The server guesses those of the others.
   * @type {Map<string, Upload>}
   */
  #chosen = new Map();
  #maxUploadSize = Number.POSITIVE_INFINITY;
  #isBuilding = false;
  #list = html("ul", { id: "uploads" });
  #limit = html("p", { class: "muted" });
  #progress = html("div", { role: "status" });
  #buildButton = renderButton("Build the tagger", () => this.#build(), {
    id: "build",
    class: "primary",
    disabled: true,
  });

  constructor() {
    const chooser = html("input", { type: "file", multiple: true, hidden: true });
    chooser.addEventListener("change", async () => {
      await this.#upload([...(chooser.files ?? [])]);
      chooser.value = "";
    });
    const dropZone = html(
      "div",
      { class: "drop-zone" },
      html("b", {}, "Drop your files here"),
      renderButton("Choose files", () => chooser.click()),
      chooser,
      this.#limit,
    );
    this.element = html(
      "div",
      { id: "files" },
      renderSection(
        "upload",
        "Add your files",
        INTRODUCTION,
        dropZone,
        this.#list,
        this.#buildButton,
        this.#progress,
      ),
    );
    // A file that is dropped beside the zone would otherwise replace the page.
    addEventListener("dragover", (event) => {
      event.preventDefault();
      dropZone.classList.add("active");
    });
    addEventListener("dragleave", () => dropZone.classList.remove("active"));
    addEventListener("drop", (event) => {
      event.preventDefault();
      dropZone.classList.remove("active");
      if (this.element.isConnected) this.#upload([...(event.dataTransfer?.files ?? [])]);
    });
    onStatusChange((status) => this.#showStatus(status));
  }

  async activate() {
    this.#previews = await sendRequest("POST", "previews", [...this.#chosen.values()]);
    const focusedId = document.activeElement?.id;
    setChildren(
      this.#list,
      this.#previews.map((preview, index) => this.#renderPreview(preview, index)),
    );
    if (focusedId) document.getElementById(focusedId)?.focus();
    this.#updateBuildButton();
  }

  #updateBuildButton() {
    const isReadable = this.#previews.length > 0 && this.#previews.every(({ error }) => !error);
    this.#buildButton.disabled = this.#isBuilding || !isReadable;
  }

  /** @param {Status} status */
  #showStatus({ directory, maxUploadSize, isBuilding, progress, error }) {
    this.#maxUploadSize = maxUploadSize;
    this.#isBuilding = isBuilding;
    setChildren(
      this.#limit,
      `Up to ${maxUploadSize / 1e6} MB each. They stay on this computer, in `,
      isolateText(directory),
      ".",
    );
    setChildren(
      this.#progress,
      isBuilding &&
        html(
          "ul",
          { class: "steps" },
          progress.map((step) => html("li", {}, step)),
        ),
      error && html("div", { class: "notice error" }, html("b", {}, "The build failed. "), error),
    );
    this.#updateBuildButton();
  }

  /**
   * @param {string} title
   * @param {() => Promise<unknown>} [change]
   */
  async #update(title, change) {
    hideError();
    if (change) await reportErrors(title, change);
    await reportErrors("The files could not be read.", () => this.activate());
  }

  /** @param {File[]} files */
  #upload(files) {
    return this.#update("Not uploaded.", async () => {
      for (const file of files) {
        if (file.size > this.#maxUploadSize) {
          throw new Error(
            `${file.name} is larger than ${this.#maxUploadSize / 1e6} MB. Compress it, or name it on the command line.`,
          );
        }
        await sendRequest("PUT", `uploads/${encodeURIComponent(file.name)}`, file);
      }
    });
  }

  async #build() {
    hideError();
    const uploads = this.#previews.map(({ upload }) => upload);
    await reportErrors("The build could not start.", () => sendRequest("POST", "build", uploads));
    await refreshStatus();
  }

  /**
   * @param {Preview} preview
   * @param {number} index
   */
  #renderPreview({ upload, summary, error }, index) {
    /**
     * @param {"role" | "encoding" | "columns"} field
     * @returns {Attributes}
     */
    const bindField = (field) => ({
      id: `${field}-${index}`,
      onchange: ({ target }) => {
        Object.assign(upload, { [field]: /** @type {HTMLInputElement} */ (target).value });
        // One changed role must not change the guesses that the user has already seen.
        for (const { upload } of this.#previews) this.#chosen.set(upload.name, upload);
        this.#update("");
      },
    });
    const roles = Object.entries(ROLES).map(([value, label]) =>
      html("option", { value, selected: value === upload.role }, label),
    );
    const remove = () =>
      this.#update("Not removed.", () =>
        sendRequest("DELETE", `uploads/${encodeURIComponent(upload.name)}`),
      );
    return html(
      "li",
      { class: "panel" },
      html(
        "div",
        { class: "buttons" },
        html("b", {}, isolateText(upload.name)),
        html("select", { ...bindField("role"), "aria-label": `Content of ${upload.name}` }, roles),
        renderButton("Remove", remove),
      ),
      summary && html("p", { class: "summary" }, summary),
      error && html("div", { class: "notice error" }, error),
      html(
        "details",
        { open: Boolean(error || upload.encoding || upload.columns) },
        html("summary", { class: "muted" }, "Reading options"),
        html(
          "label",
          {},
          "Encoding",
          html("input", { ...bindField("encoding"), value: upload.encoding, placeholder: "utf-8" }),
        ),
        html(
          "label",
          {},
          "Columns or tiers",
          html("input", {
            ...bindField("columns"),
            value: upload.columns,
            placeholder: "source=English, target=Wolof",
          }),
        ),
      ),
    );
  }
}

// Exports, and the diagnostics of the current model.

import { html, renderButton, renderPanel, renderSection, setChildren } from "../shared/dom.js";
import { renderOverview, renderWarnings } from "../shared/overview.js";
import { isolateText } from "../shared/text.js";
import { sendRequest } from "./api.js";
import { reportErrors, showSaveStatus } from "./feedback.js";

/**
 * Has the server write an export into the project directory, then downloads it.
 * @param {string} path
 */
async function downloadExport(path) {
  showSaveStatus("Exporting…");
  const isExported = await reportErrors("Not exported.", async () => {
    /** @type {{name: string, path: string}} */
    const file = await sendRequest("POST", `exports/${path}`);
    html("a", {
      href: `api/exports/${encodeURIComponent(file.name)}`,
      download: file.name,
    }).click();
    showSaveStatus("Exported to ", isolateText(file.path));
  });
  if (!isExported) showSaveStatus();
}

/** @implements {View} */
export class ProjectView {
  element = html("div");

  async activate() {
    /** @type {{overview: Overview, corpora: string[]}} */
    const { overview, corpora } = await sendRequest("GET", "overview");
    const buttons = [
      renderButton("Export the model", () => downloadExport("model"), { class: "primary" }),
      corpora.map((name, index) =>
        renderButton(["Export ", isolateText(name), ", tagged"], () =>
          downloadExport(`corpora/${index}`),
        ),
      ),
      html("a", { class: "button", href: "#files" }, "Add files"),
    ];
    setChildren(
      this.element,
      renderSection(
        "exports",
        "Export",
        "An export includes all your annotations so far.",
        renderPanel(html("div", { class: "buttons" }, buttons)),
      ),
      renderWarnings(overview),
      renderOverview(overview),
    );
  }
}

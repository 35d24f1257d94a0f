// Saving, removing and undoing annotations. The server responds only after it has written to disk.

import { html } from "../shared/dom.js";
import { renderTags } from "../shared/tags.js";
import { isolateText } from "../shared/text.js";
import { sendRequest } from "./api.js";
import { hideError, reportErrors, showSaveStatus } from "./feedback.js";
import { refreshStatus } from "./status.js";

/**
 * The changes made in this tab, so that undo never reverts those of another.
 * @type {{id: number, query: Query}[]}
 */
const undoStack = [];

/**
 * Returns whether the change is on disk.
 * @param {Child} confirmation
 * @param {() => Promise<void>} operation
 */
async function commitChange(confirmation, operation) {
  showSaveStatus("Saving…");
  const isSaved = await reportErrors("Not saved.", operation);
  if (isSaved) hideError();
  showSaveStatus(isSaved ? confirmation : html("b", { class: "failure" }, "Not saved"));
  refreshStatus();
  return isSaved;
}

/**
 * @param {Query} query
 * @param {string[]} tags An empty list skips the query.
 */
export function saveAnnotation(query, tags) {
  const verb = tags.length ? "Saved " : "Skipped ";
  return commitChange([verb, isolateText(query.word), " ", renderTags(tags)], async () => {
    undoStack.push({ id: await sendRequest("PUT", "annotations", { query, tags }), query });
  });
}

/** @param {Query} query */
export function removeAnnotation(query) {
  return commitChange(["Removed the annotation of ", isolateText(query.word)], async () => {
    undoStack.push({ id: await sendRequest("DELETE", "annotations", query), query });
  });
}

/** Reverts the last change, and returns its query if that succeeded. */
export async function undoChange() {
  const change = undoStack.at(-1);
  if (!change) {
    showSaveStatus("Nothing to undo");
    return null;
  }
  const isUndone = await commitChange(
    ["Undid the change to ", isolateText(change.query.word)],
    async () => {
      undoStack.pop();
      await sendRequest("POST", `changes/${change.id}/undo`);
    },
  );
  return isUndone ? change.query : null;
}

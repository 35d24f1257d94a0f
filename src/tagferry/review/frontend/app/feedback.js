// The error banner, and the line that confirms the last save.

import { html, renderButton, setChildren } from "../shared/dom.js";
import { getErrorMessage } from "./api.js";

export const errorBanner = html("div", { id: "error", role: "alert", popover: "manual" });
export const saveStatus = html("p", { id: "save-status", role: "status" });

/** @param {Child[]} message */
export const showSaveStatus = (...message) => setChildren(saveStatus, message);

export const hideError = () => errorBanner.hidePopover();

/**
 * Runs an operation, and returns whether it succeeded. A failure stays on screen until dismissed.
 * @param {string} title What the failure means to the user.
 * @param {() => Promise<unknown>} operation
 */
export async function reportErrors(title, operation) {
  try {
    await operation();
    return true;
  } catch (error) {
    const message = html("p", {}, html("b", {}, title), " ", getErrorMessage(error));
    setChildren(errorBanner, message, renderButton("Dismiss", hideError));
    // Showing it anew puts it above an open dialog.
    hideError();
    errorBanner.showPopover();
    return false;
  }
}

// The state of the project on the server, which is polled because training runs in the background.

import { getErrorMessage, sendRequest } from "./api.js";
import { reportErrors } from "./feedback.js";

const POLL_INTERVAL_MS = 1000;

/** @type {((status: Status) => void)[]} */
const listeners = [];
/** @type {Status | undefined} */
let latestStatus;
let requestCount = 0;

/** @param {(status: Status) => void} listener Called now, and whenever the status changes. */
export function onStatusChange(listener) {
  listeners.push(listener);
  if (latestStatus) listener(latestStatus);
}

export async function refreshStatus() {
  const requestNumber = ++requestCount;
  /** @type {Status} */
  const status = await sendRequest("GET", "status").catch((error) => {
    if (!latestStatus) throw error;
    return { ...latestStatus, connectionError: getErrorMessage(error) };
  });
  const isUnchanged = JSON.stringify(status) === JSON.stringify(latestStatus);
  if (isUnchanged || requestNumber !== requestCount) return;
  latestStatus = status;
  for (const listener of listeners) listener(status);
}

export async function pollStatus() {
  if (!document.hidden || !latestStatus)
    await reportErrors("The project could not be loaded.", refreshStatus);
  setTimeout(pollStatus, POLL_INTERVAL_MS);
}

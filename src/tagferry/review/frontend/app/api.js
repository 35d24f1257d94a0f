// Requests to the server. URLs are relative, because the page's path holds the access token.

const CONNECTION_ERROR =
  "The server does not answer. Run tagferry review again, and open the address that it prints.";

/**
 * Returns the JSON response, or throws an error with the server's message.
 * @param {"GET" | "POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {object} [content] A file, or a value to send as JSON.
 */
export async function sendRequest(method, path, content) {
  const body = content instanceof Blob ? content : JSON.stringify(content);
  const response = await fetch(`api/${path}`, { method, body }).catch(() => {
    throw new Error(CONNECTION_ERROR);
  });
  const result = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(result.error ?? `The server failed (HTTP ${response.status}).`);
  return result;
}

/** @param {unknown} error */
export const getErrorMessage = (error) => (error instanceof Error ? error.message : String(error));

// Downloading the embedded sheet with the page's answers. `formats/sheet` defines the cells.

import { html } from "../shared/dom.js";

/** @import { Answer, AnswerStore } from "./answers.js" */

/** @param {Answer} answer */
function formatRevision({ labels, time }) {
  /** @param {string} character */
  const encodeCharacter = (character) => `%${character.charCodeAt(0).toString(16)}`;
  const encoded = labels.map((label) =>
    encodeURIComponent(label).replace(/[!'()*]/g, encodeCharacter),
  );
  return `r:${time}:${time}:${encoded.join("+")}`;
}

/**
 * @param {SheetData} sheet
 * @param {AnswerStore} store
 */
function buildTable({ headerRows, rows, columns, labelSeparator }, store) {
  /** @type {(cells: string[], answer: Answer) => string[]} */
  const setAnswerCells = (cells, answer) =>
    cells
      .with(columns.answer, answer.labels.join(labelSeparator).replace(/^[=+\-@]/, "\u200b$&"))
      .with(columns.revision, formatRevision(answer));

  const table = rows.map(({ word, cells }) => {
    const row = store.rows.get(word);
    if (!row || !store.isReached(word)) return cells;
    const answer = store.getAnswer(word);
    return answer.time > (row.time ?? -1) ? setAnswerCells(cells, answer) : cells;
  });
  // Another report of this project may have asked words that this one does not.
  const emptyRow = headerRows[headerRows.length - 1].map(() => "");
  for (const [word, { wordCell, keyCell }] of store.listRecords()) {
    const answer = store.getAnswer(word);
    if (store.rows.has(word) || !answer.time) continue;
    const cells = emptyRow.with(columns.word, wordCell).with(columns.key, keyCell);
    table.push(setAnswerCells(cells, answer));
  }
  return [...headerRows, ...table];
}

/**
 * @param {SheetData} sheet
 * @param {AnswerStore} store
 */
export function downloadSheet(sheet, store) {
  /** @param {string} cell */
  const quoteCell = (cell) =>
    /[",;\t|\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const lines = buildTable(sheet, store).map(
    (cells) => `${cells.map(quoteCell).join(sheet.separator)}\r\n`,
  );
  const file = new Blob(["\ufeff", ...lines], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: sheet.fileName }).click();
  store.markSaved();
}

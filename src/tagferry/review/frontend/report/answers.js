// The answers of the offline page: those of the embedded sheet, and the edits in the browser.
//
// Every answer has a time, and the newest wins. Clearing an answer is an edit like any other, and
// no record is ever deleted, so a tab of an earlier build cannot bring a cleared answer back.

import { haveSameLabels, isKnownLabel } from "../shared/tags.js";
import { ProjectStorage } from "./storage.js";

/**
 * @typedef {{labels: string[], time: number}} Answer
 *
 * @typedef {object} AnswerRecord
 * @property {Answer} saved The newest answer that is known to be in a sheet.
 * @property {number} saveTime A report that was built after this time should contain `saved`.
 * @property {Answer | null} draft An edit that is in no sheet yet.
 * @property {string[] | null} replaced An answer that a sheet displaced. It can be restored.
 * @property {string} wordCell The escaped word, for a report whose sheet lacks its row.
 * @property {string} keyCell
 */

export class AnswerStore {
  /**
   * Each word's first row with an answer, or else its first row.
   * @type {Map<string, SheetRow>}
   */
  rows = new Map();
  #storage;
  #report;

  /** @param {ReportData} report */
  constructor(report) {
    this.#report = report;
    this.#storage = new ProjectStorage(report);
    for (const row of report.sheet.rows.filter(({ word }) => word)) {
      const firstRow = this.rows.get(row.word);
      if (!firstRow || (row.labels.length && !firstRow.labels.length)) this.rows.set(row.word, row);
    }
    for (const [word, record] of this.listRecords()) {
      const reconciled = this.#reconcile(word, record);
      if (reconciled !== record) this.#storage.writeRecord(word, reconciled);
    }
  }

  get isPersistent() {
    return this.#storage.isPersistent;
  }

  /** Whether a later build of this project has been opened in this browser. */
  get isOutdated() {
    return this.#storage.getLatestBuildTime() > this.#report.buildTime;
  }

  /** @returns {[string, AnswerRecord][]} */
  listRecords() {
    return this.#storage.listWords().flatMap((word) => {
      const record = this.#readRecord(word);
      return record ? [[word, record]] : [];
    });
  }

  /** @param {string} word */
  getAnswer(word) {
    const { draft, saved } = this.#getCurrentRecord(word);
    return draft ?? saved;
  }

  /** @param {string} word */
  isUnsaved(word) {
    return Boolean(this.#readRecord(word)?.draft);
  }

  /**
   * Returns whether a word has been answered or skipped.
   * @param {string} word
   */
  isReached(word) {
    return this.#readRecord(word) !== null || typeof this.rows.get(word)?.time === "number";
  }

  /**
   * @param {string} word
   * @param {string[]} labels
   */
  setAnswer(word, labels) {
    const record = this.#getCurrentRecord(word);
    const time = Math.max(Date.now(), (record.draft ?? record.saved).time + 1);
    const draft = haveSameLabels(labels, record.saved.labels) ? null : { labels, time };
    this.#storage.writeRecord(word, { ...record, draft, replaced: null });
  }

  /** @param {string} word */
  markReached(word) {
    if (!this.isReached(word)) this.setAnswer(word, []);
  }

  /** Records that the drafts are now in a downloaded sheet. */
  markSaved() {
    const saveTime = Math.max(Date.now(), this.#storage.getLatestBuildTime());
    for (const [word, record] of this.listRecords()) {
      const saved = this.getAnswer(word);
      this.#storage.writeRecord(word, { ...record, saved, saveTime, draft: null });
    }
  }

  /** @param {{restore: boolean}} options */
  resolveReplaced({ restore }) {
    for (const [word, { replaced }] of this.listRecords()) {
      if (replaced) this.setAnswer(word, restore ? replaced : this.getAnswer(word).labels);
    }
  }

  /**
   * A record with labels of another tag set is ignored.
   * @param {string} word
   * @returns {AnswerRecord | null}
   */
  #readRecord(word) {
    const record = this.#storage.readRecord(word);
    return record && (record.draft ?? record.saved).labels.every(isKnownLabel) ? record : null;
  }

  /**
   * @param {string} word
   * @returns {AnswerRecord}
   */
  #getCurrentRecord(word) {
    const record = this.#readRecord(word);
    if (record) return this.#reconcile(word, record);
    const { sheet, buildTime } = this.#report;
    const cells = this.rows.get(word)?.cells ?? [];
    const [wordCell, keyCell] = [cells[sheet.columns.word], cells[sheet.columns.key]];
    const saved = this.#getSheetAnswer(word);
    return { saved, saveTime: buildTime, draft: null, replaced: null, wordCell, keyCell };
  }

  /**
   * @param {string} word
   * @returns {Answer}
   */
  #getSheetAnswer(word) {
    const row = this.rows.get(word);
    return { labels: row?.labels ?? [], time: row?.time ?? 0 };
  }

  /**
   * Returns `record`, updated with what the embedded sheet says of its word.
   * @param {string} word
   * @param {AnswerRecord} record
   * @returns {AnswerRecord}
   */
  #reconcile(word, record) {
    const { saved, saveTime, draft } = record;
    const { buildTime } = this.#report;
    const sheetAnswer = this.#getSheetAnswer(word);
    const updated = { ...record, saved: sheetAnswer, saveTime: buildTime };
    if (sheetAnswer.time <= saved.time) {
      // Either the saved row was deleted, or the build was not given the saved sheet.
      const isMissing = !sheetAnswer.time && saved.labels.length > 0 && saveTime < buildTime;
      return isMissing ? { ...updated, replaced: draft ? null : saved.labels } : record;
    }
    if (!draft || haveSameLabels(draft.labels, sheetAnswer.labels)) {
      return { ...updated, draft: null, replaced: null };
    }
    if (sheetAnswer.time > draft.time && !haveSameLabels(saved.labels, sheetAnswer.labels)) {
      return { ...updated, draft: null, replaced: draft.labels };
    }
    return { ...updated, draft: { ...draft, time: Math.max(draft.time, sheetAnswer.time + 1) } };
  }
}

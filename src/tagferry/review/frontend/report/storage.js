// The records of one project in `localStorage`, which all tabs and all builds of it share.

const PROJECT_PREFIX = "tagferry/projects/";
const MIN_SKETCH_OVERLAP = 0.25;

/** @typedef {{sketches: number[][], buildTime: number}} ProjectRecord */

/**
 * @param {number[]} first
 * @param {number[]} second
 */
function computeOverlap(first, second) {
  const sharedCount = first.filter((hash) => second.includes(hash)).length;
  return sharedCount / Math.max(first.length, second.length, 1);
}

export class ProjectStorage {
  /** False once the browser has refused a read or a write. */
  isPersistent = true;
  /**
   * The records that could not be written.
   * @type {Map<string, string>}
   */
  #fallback = new Map();
  #projectKey;
  #recordPrefix;

  /** @param {ProjectRecord} project */
  constructor({ sketches, buildTime }) {
    const id = this.#findProjectId(sketches) ?? `${sketches[0]?.[0]}-${buildTime}`;
    this.#projectKey = PROJECT_PREFIX + id;
    this.#recordPrefix = `tagferry/answers/${id}/`;
    if (buildTime > this.getLatestBuildTime())
      this.#write(this.#projectKey, { sketches, buildTime });
  }

  /** @returns {number} */
  getLatestBuildTime() {
    return this.#read(this.#projectKey)?.buildTime ?? 0;
  }

  listWords() {
    return this.#listNames(this.#recordPrefix);
  }

  /** @param {string} word */
  readRecord(word) {
    return this.#read(this.#recordPrefix + word);
  }

  /**
   * @param {string} word
   * @param {object} record
   */
  writeRecord(word, record) {
    this.#write(this.#recordPrefix + word, record);
  }

  /**
   * Returns the stored project whose text is most similar, if any is similar enough.
   * @param {number[][]} sketches
   */
  #findProjectId(sketches) {
    const candidates = this.#listNames(PROJECT_PREFIX).map((id) => {
      /** @type {number[][]} */
      const stored = this.#read(PROJECT_PREFIX + id)?.sketches ?? [];
      const overlaps = stored.flatMap((other) => sketches.map((own) => computeOverlap(own, other)));
      return { id, overlap: Math.max(0, ...overlaps) };
    });
    const [best] = candidates.sort((a, b) => b.overlap - a.overlap);
    return best?.overlap >= MIN_SKETCH_OVERLAP ? best.id : undefined;
  }

  /** @param {string} prefix */
  #listNames(prefix) {
    const storedKeys = this.#access(() => Object.keys(localStorage)) ?? [];
    const keys = [...new Set([...storedKeys, ...this.#fallback.keys()])];
    return keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  }

  /** @param {string} key */
  #read(key) {
    return JSON.parse(
      this.#fallback.get(key) ?? this.#access(() => localStorage.getItem(key)) ?? "null",
    );
  }

  /**
   * @param {string} key
   * @param {object} value
   */
  #write(key, value) {
    const text = JSON.stringify(value);
    this.#fallback.set(key, text);
    this.#access(() => {
      localStorage.setItem(key, text);
      this.#fallback.delete(key);
    });
  }

  /**
   * @template T
   * @param {() => T} operation
   */
  #access(operation) {
    try {
      return operation();
    } catch {
      this.isPersistent = false;
      return undefined;
    }
  }
}

// The JSON that Python sends to the app and embeds in the report.

type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | EventListener>;

interface Tag {
  label: string;
  upos: string | null;
  name: string;
  description: string;
  examples: string;
  /** The letter that toggles the tag, or "" if the tag set is too large for letters. */
  key: string;
}

/** The text before a word, the word (which may be empty), and the text after it. */
type Snippet = [string, string, string];
type TagShares = [label: string, share: number][];

interface Profile {
  count: number;
  tags: TagShares;
  translations: string[];
  glosses: string[];
  dictionary: string[];
  examples: { text: Snippet; translation: Snippet | null; tag: string }[];
}

interface Accuracy {
  value: number;
  low: number;
  high: number;
  /** 0 if the range is predicted, not measured. */
  sampleSize: number;
  skippedCount: number;
}

interface QualityBar {
  first: string;
  last: string;
  quality: number | null;
  status: "used" | "low" | "realigned" | "dropped";
}

interface AlignedPair {
  name: string;
  location: string;
  quality: number;
  source: { word: string; tag: string }[];
  target: { word: string; projected: string[]; dictionary: string[]; final: string }[];
  links: [source: number, target: number, probability: number][];
}

interface Overview {
  version: string;
  method: string;
  credits: string[];
  warnings: string[];
  figures: { label: string; value: number; isShare: boolean }[];
  /** For each input, its name, then a colon and how it was read. */
  inputs: string[];
  adjustments: { action: string; reason: string; count: number }[];
  distribution: { label: string; target: number; source: number | null }[];
  alignment: { name: string; bars: QualityBar[] }[];
  disagreements: { word: string; projected: TagShares; profile: Profile }[];
  pairs: AlignedPair[];
}

// The report

interface SheetRow {
  word: string;
  labels: string[];
  /** The latest time of the row's revision, or null if the word has not been reached. */
  time: number | null;
  profile: Profile | null;
  cells: string[];
}

interface SheetData {
  fileName: string;
  separator: string;
  labelSeparator: string;
  headerRows: string[][];
  columns: { word: number; answer: number; key: number; revision: number };
  rows: SheetRow[];
}

interface ReportData {
  name: string;
  buildTime: number;
  /** A MinHash sketch of each text, which identifies the project after the text is corrected. */
  sketches: number[][];
  corrections: string[];
  tags: Tag[];
  accuracy: Accuracy;
  overview: Overview;
  sheet: SheetData;
}

// The app

interface Query {
  word: string;
  sentence: string[] | null;
  index: number | null;
  isAudit: boolean;
}

interface Token {
  word: string;
  gloss: string;
  /** Empty in an audit. */
  tags: string[];
  isAnnotated: boolean;
  isUncertain: boolean;
  isMatch: boolean;
}

interface Sentence {
  tokens: Token[];
  translation: Snippet | null;
}

interface Question {
  query: Query;
  /** The word type that an annotation of all occurrences is saved under. */
  wordType: string;
  annotation: string[];
  suggestion: string[];
  profile: Profile | null;
  sentence: Sentence | null;
}

interface Annotation {
  query: Query;
  tags: string[];
}

interface Contradiction {
  annotation: Annotation;
  other: Annotation | null;
  message: string;
}

interface ProjectStatus {
  /** Changes when the project is built from other files. */
  buildNumber: number;
  tags: Tag[];
  typeCount: number;
  tokenCount: number;
  accuracy: Accuracy;
  isTraining: boolean;
  trainingError: string | null;
}

interface Status {
  name: string;
  directory: string;
  maxUploadSize: number;
  isBuilding: boolean;
  progress: string[];
  error: string | null;
  project: ProjectStatus | null;
  /** Set by the page, while the server does not answer. */
  connectionError?: string;
}

type Role =
  "source" | "target" | "pairs" | "interlinear" | "text" | "dictionary" | "gold" | "tagset";

interface Upload {
  name: string;
  role: Role;
  encoding: string;
  /** The columns or tiers, as `ROLE=NAME` items with commas between. */
  columns: string;
}

interface Preview {
  upload: Upload;
  summary: string | null;
  error: string | null;
}

interface View {
  element: HTMLElement;
  activate(): Promise<void>;
  /** Shows the result of an undo. The default is `activate`. */
  showUndone?(query: Query): Promise<void>;
  handleKey?(event: KeyboardEvent): void;
}

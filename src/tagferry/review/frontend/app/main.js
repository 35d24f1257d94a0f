// The entry point of the review app: the header, the status bar and the switch between views.

import { formatRange, renderMeter } from "../shared/accuracy.js";
import { html, setChildren } from "../shared/dom.js";
import { getLetter } from "../shared/picker.js";
import { setTagSet } from "../shared/tags.js";
import { formatPercent, formatQuantity } from "../shared/text.js";
import { AnnotationsView } from "./annotations-view.js";
import { undoChange } from "./changes.js";
import { errorBanner, reportErrors, saveStatus } from "./feedback.js";
import { FilesView } from "./files-view.js";
import { ProjectView } from "./project-view.js";
import { QuestionView } from "./question-view.js";
import { onStatusChange, pollStatus } from "./status.js";
import { TextView } from "./text-view.js";

const TABS = [
  { id: "annotate", title: "Annotate", createView: () => new QuestionView({ isAudit: false }) },
  { id: "read", title: "Text", createView: () => new TextView() },
  { id: "revise", title: "Revise", createView: () => new AnnotationsView() },
  { id: "audit", title: "Audit", createView: () => new QuestionView({ isAudit: true }) },
  { id: "project", title: "Project", createView: () => new ProjectView() },
];

const projectName = html("bdi");
const accuracyLink = html("a", { id: "accuracy", href: "#audit" });
const trainingStatus = html("p", { id: "training-status" });
const main = html("main", { tabindex: -1 });
const links = TABS.map(({ id, title }, index) =>
  html("a", { href: `#${id}`, "aria-keyshortcuts": index + 1 }, title, html("kbd", {}, index + 1)),
);
const navigation = html("nav", { hidden: true }, links);
const filesView = new FilesView();
/** @type {Map<string, View>} */
const views = new Map();
/** @type {View} */
let currentView = filesView;
/** @type {Status | undefined} */
let previousStatus;

function showView() {
  const id = location.hash.slice(1) || TABS[0].id;
  currentView = views.get(id) ?? filesView;
  for (const link of links) link.ariaCurrent = link.hash === `#${id}` ? "page" : null;
  setChildren(main, currentView.element);
  main.focus({ preventScroll: true });
  reportErrors("The page could not be loaded.", () => currentView.activate());
}

/** @param {ProjectStatus} project */
function showProject({ accuracy, typeCount, tokenCount, isTraining, trainingError }) {
  const [figure, label] = accuracy.sampleSize
    ? [formatPercent(accuracy.value), `accurate (${formatRange(accuracy)})`]
    : [formatRange(accuracy), "expected accuracy"];
  setChildren(accuracyLink, renderMeter(accuracy), html("b", {}, figure), label);
  const state = html(
    "span",
    { class: isTraining ? "busy" : "idle" },
    isTraining ? "Retraining" : "Model up to date",
  );
  setChildren(
    trainingStatus,
    `${formatQuantity(typeCount, "word")} and ${formatQuantity(tokenCount, "token")} annotated`,
    trainingError ? html("b", { class: "failure" }, `Training failed: ${trainingError}`) : state,
  );
}

/** @param {Status} status */
function showStatus(status) {
  const { name, project, connectionError } = status;
  document.title = `${name} · tagferry`;
  setChildren(projectName, name);
  navigation.hidden = !project;
  const isNewProject = project && project.buildNumber !== previousStatus?.project?.buildNumber;
  if (isNewProject) {
    setTagSet(project.tags);
    for (const { id, createView } of TABS) views.set(id, createView());
    if (previousStatus) history.replaceState(null, "", `#${TABS[0].id}`);
  }
  if (isNewProject || !previousStatus) showView();
  if (project) showProject(project);
  if (connectionError)
    setChildren(trainingStatus, html("b", { class: "failure" }, connectionError));
  previousStatus = status;
}

async function undo() {
  const query = await undoChange();
  if (query)
    await (currentView.showUndone ? currentView.showUndone(query) : currentView.activate());
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
  const isTyping = target instanceof Element && target.closest("input, select") !== null;
  const tab = TABS[Number(key) - 1];
  if (isTyping && key === "Escape") main.focus({ preventScroll: true });
  if (ctrlKey || metaKey || altKey) {
    const isUndo = getLetter(event) === "z" && !altKey && !shiftKey && !isTyping;
    if (isUndo) reportErrors("The page could not be updated.", undo);
  } else if (tab && views.size > 0 && !isTyping) {
    location.hash = tab.id;
  } else {
    currentView.handleKey?.(event);
  }
}

document.body.prepend(
  html("header", {}, html("h1", {}, "tagferry ", projectName), navigation, accuracyLink),
  html("div", { id: "status-bar" }, saveStatus, trainingStatus),
  main,
  errorBanner,
);
addEventListener("hashchange", showView);
addEventListener("keydown", handleKey);
onStatusChange(showStatus);
pollStatus();

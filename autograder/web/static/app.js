// Pages are rendered by the server. This script saves changes, swaps pages in, and maps keys to the elements that
// have a `data-key`. Requests run strictly in order, and a failed save cancels those queued behind it.
"use strict";

const STATUS_MILLISECONDS = 4000;
const TEXT_FIELDS = "textarea, select, input:not([type=checkbox], [type=file])";
const BUFFERED_KEY = /^(.|Enter|Escape|Tab|Backspace|ArrowLeft|ArrowRight)$/u;
const select = (selector) => document.querySelector(selector);

let tasks = [];
let isRunning = false;
let navigationCount = 0; // queued or in progress
let bufferedKeys = []; // pressed during a navigation, and meant for the next page
let savedMark = null; // the form's values as last saved, in JSON
let failure = null; // the task that failed, and the server's reply
let pageUrl = null;
let statusTimer = null;

class RequestError extends Error {
  constructor(reply, status = 0) {
    super(reply.message);
    Object.assign(this, { reply, status });
  }
}

async function sendRequest(url, options) {
  let response, text;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(60_000) });
    text = await response.text();
  } catch {
    throw new RequestError({ message: "The server does not respond. Is `autograder serve` still running?" });
  }
  const type = response.headers.get("Content-Type") ?? "";
  const reply = type.includes("json") ? JSON.parse(text) : { message: text };
  if (!response.ok && !type.includes("html")) throw new RequestError(reply, response.status);
  return { reply, text, url: response.url };
}

async function post(path, value) {
  const body = value instanceof Blob ? value : JSON.stringify(value);
  return (await sendRequest(path, { method: "POST", body })).reply;
}

function enqueue(run, { isNavigation = false } = {}) {
  tasks.push({ run, isNavigation });
  if (isNavigation) navigationCount += 1;
  if (!isRunning) runTasks();
}

async function runTasks() {
  isRunning = true;
  document.body.ariaBusy = "true";
  while (tasks.length) {
    const task = tasks.shift();
    try {
      await task.run();
      failure = null;
      select("#error").hidden = true;
      if (task.isNavigation) navigationCount -= 1;
      while (bufferedKeys.length && !navigationCount) replayKey(bufferedKeys.shift());
    } catch (error) {
      [tasks, bufferedKeys, navigationCount] = [[], [], 0];
      showFailure(task, error);
    }
  }
  isRunning = false;
  document.body.ariaBusy = "false";
}

function showFailure(task, error) {
  failure = { task, reply: error.reply ?? {} };
  const isUnsaved = hasUnsavedMark();
  const isRejected = error.status === 400 || error.status === 409;
  const visibleCommands = {
    retry: !isRejected,
    overwrite: isUnsaved && "revision" in failure.reply,
    discard: isUnsaved || error.status === 409,
    dismiss: !isUnsaved,
  };
  for (const [name, isVisible] of Object.entries(visibleCommands)) select(`#error [data-command=${name}]`).hidden = !isVisible;
  showStatus("");
  select("#error").hidden = false;
  select("#error [role=alert]").textContent = `${isUnsaved || error.isWrite ? "Not saved. " : ""}${error.message}`;
}

function showStatus(message, details = []) {
  const status = select("#status");
  status.replaceChildren(...(message ? [message] : []));
  for (const detail of details) status.append(Object.assign(document.createElement("p"), { textContent: detail }));
  clearTimeout(statusTimer);
  if (!details.length) statusTimer = setTimeout(() => status.replaceChildren(), Math.max(STATUS_MILLISECONDS, 80 * message.length));
}

// Pages

async function fetchPage(url) {
  const response = await sendRequest(url);
  return { page: new DOMParser().parseFromString(response.text, "text/html"), url: response.url };
}

function replaceElement(oldElement, newElement) {
  for (const details of newElement.querySelectorAll("details[id]")) {
    details.open = document.getElementById(details.id)?.open ?? details.open;
  }
  for (const time of newElement.querySelectorAll("time")) localizeTime(time);
  oldElement.replaceWith(newElement);
}

function localizeTime(time) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

async function loadPage(target) {
  const { page, url } = await fetchPage(target);
  replaceElement(select("#page"), page.querySelector("#page"));
  document.title = page.title;
  if (url !== location.href) history.pushState(null, "", url);
  if (url !== pageUrl) scrollTo(0, 0);
  initializePage();
}

function initializePage() {
  pageUrl = location.href;
  savedMark = JSON.stringify(readMark());
  (select("[autofocus]") ?? select("main")).focus({ preventScroll: true });
}

function navigate(url) {
  enqueue(() => saveMark().then(() => loadPage(url)), { isNavigation: true });
}

// Update the score and the progress without touching the form, which the marker may still be editing.
async function updateLiveRegions() {
  const { page } = await fetchPage(pageUrl);
  for (const element of page.querySelectorAll("[data-live]")) {
    const current = document.getElementById(element.id);
    if (current) replaceElement(current, element);
  }
}

function submitAction(path, value) {
  const run = async () => {
    await saveMark();
    const reply = await post(path, value).catch((error) => Promise.reject(Object.assign(error, { isWrite: true })));
    await loadPage(reply.url ?? pageUrl);
    showStatus(reply.message, reply.details);
  };
  enqueue(run, { isNavigation: true });
}

// The mark

function readMark() {
  const form = select("#mark");
  if (!form) return null;
  const data = new FormData(form);
  return { points: data.get("points").trim(), item_ids: data.getAll("item"), comment: data.get("comment").trim() };
}

function writeMark(values) {
  const { points, item_ids, comment } = { ...readMark(), ...values };
  const form = select("#mark");
  form.elements.points.value = points;
  form.elements.comment.value = comment;
  for (const checkbox of form.querySelectorAll("[name=item]")) checkbox.checked = item_ids.includes(checkbox.value);
  enqueue(saveMark);
}

function hasUnsavedMark() {
  return JSON.stringify(readMark()) !== savedMark;
}

async function saveMark() {
  if (!select("#mark") || !hasUnsavedMark()) return;
  const mark = readMark();
  const { dataset } = select("#mark");
  const reply = await post("/api/mark", {
    ...mark,
    question: dataset.question,
    student: dataset.student,
    by: dataset.by,
    revision: Number(dataset.revision),
    answer_digest: dataset.answerDigest,
    member_count: Number(select("#members").dataset.count),
  });
  dataset.revision = reply.revision;
  savedMark = JSON.stringify(mark);
  showStatus(reply.message);
  if (!navigationCount) await updateLiveRegions();
}

async function filterComments() {
  const comment = select("#comment");
  const text = comment.value;
  const parameters = new URLSearchParams({ question: select("#mark").dataset.question, query: text.split("\n").at(-1).slice(0, 200) });
  const response = await sendRequest(`/comments?${parameters}`).catch(() => null); // suggestions are optional
  if (response && comment.isConnected && comment.value === text && document.activeElement === comment) {
    select("#comments").innerHTML = response.text;
  }
}

function setCookie(name, value) {
  document.cookie = `autograder-${name}=${encodeURIComponent(value)}; Path=/; Max-Age=31536000; SameSite=Strict`;
  navigate(pageUrl);
}

const COMMANDS = {
  setPoints: (button) => writeMark({ points: button.value, item_ids: [] }),
  clearMark: () => writeMark({ points: "", item_ids: [], comment: "" }),
  copyMark: (button) => writeMark(JSON.parse(button.value)),
  confirmMark() {
    savedMark = "";
    enqueue(saveMark);
  },
  // The last line is the search text, if the comment matches it.
  reuseComment({ value }) {
    const lines = select("#comment").value.split("\n");
    const words = lines.at(-1).toLowerCase().split(/\s+/);
    if (words.every((word) => value.toLowerCase().includes(word))) lines.pop();
    writeMark({ comment: [...lines.filter((line) => line !== value), value].join("\n") });
    select("main").focus({ preventScroll: true });
  },
  undo: () => submitAction("/api/undo", { by: select("#mark")?.dataset.by ?? "" }),
  changeMarker: () => enqueue(() => saveMark().then(() => setCookie("marker", ""))),
  goBack: () => history.back(),
  retry: () => enqueue(failure.task.run, failure.task),
  overwrite() {
    select("#mark").dataset.revision = failure.reply.revision;
    enqueue(saveMark);
  },
  discard: () => enqueue(() => loadPage(pageUrl), { isNavigation: true }),
  dismiss: () => (select("#error").hidden = true),
};

// Events

function handleKey({ key, ctrlKey, metaKey, altKey }) {
  const target = document.activeElement;
  const isText = target.matches(TEXT_FIELDS);
  if (key === "Escape") {
    select("main").focus({ preventScroll: true });
    showStatus("");
    return false;
  }
  if (key === "Enter" && target.closest("#mark") && (ctrlKey || metaKey || target.name === "points")) {
    select("#go-unmarked").click();
    return true;
  }
  if (isText || ctrlKey || metaKey || altKey || (key === "Enter" && target.matches("a, button, summary, [type=file]"))) return false;
  const element = [...document.querySelectorAll("[data-key]:not([hidden], [hidden] *)")].find(({ dataset }) =>
    dataset.key.split(" ").includes(key),
  );
  if (element?.matches(TEXT_FIELDS)) {
    element.closest("details")?.setAttribute("open", "");
    element.focus();
    if (element.matches("input")) element.select();
    else element.setSelectionRange(element.value.length, element.value.length);
  } else {
    element?.click();
  }
  return Boolean(element);
}

// The browser's own handling of a buffered key was cancelled, so editing keys are applied here.
function replayKey(event) {
  const field = document.activeElement;
  if (handleKey(event) || !field.matches("textarea, input:not([type=checkbox], [type=file])")) return;
  const { selectionStart: start, selectionEnd: end, form } = field;
  if (event.key === "Tab") form.elements[[...form.elements].indexOf(field) + 1]?.focus();
  else if (event.key === "Enter" && field.matches("input")) form.requestSubmit();
  else if (event.key === "Backspace") field.setRangeText("", Math.max(Math.min(start, end - 1), 0), end, "end");
  else if (!/^(Arrow|Escape)/.test(event.key)) field.setRangeText(event.key === "Enter" ? "\n" : event.key, start, end, "end");
}

addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const isPlainKey = !(event.ctrlKey || event.metaKey || event.altKey) && BUFFERED_KEY.test(event.key);
  // Holding a key down may move between answers, but must not repeat a change.
  if (event.repeat && isPlainKey && !event.target.matches(TEXT_FIELDS) && (navigationCount || !/^([jk ]$|Arrow|Tab)/.test(event.key))) {
    event.preventDefault();
  } else if (navigationCount && isPlainKey) {
    bufferedKeys.push(event);
    event.preventDefault();
  } else if (handleKey(event)) {
    event.preventDefault();
  }
});

addEventListener("click", (event) => {
  const button = event.target.closest("[data-command]");
  const link = event.target.closest("a[href]:not([download])");
  if (navigationCount && event.target.closest("#mark")) {
    event.preventDefault(); // the form is about to be replaced
  } else if (button) {
    COMMANDS[button.dataset.command](button);
  } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    navigate(link.href);
  }
  // After a mouse click, Enter should go to the next answer rather than press the button again.
  if (button?.closest("#mark") && event.detail) select("main").focus({ preventScroll: true });
});

addEventListener("mousedown", (event) => {
  if (event.target.closest("#comments")) event.preventDefault(); // keeps the search text from being saved on blur
});

addEventListener("change", ({ target }) => {
  if (target.name === "item") writeMark({ points: "" });
  if (target.id === "hide-names") setCookie("hide-names", Number(target.checked));
  if (target.id === "sheet" && target.files.length) {
    submitAction("/api/sheet", target.files[0]);
    target.value = "";
  }
});

addEventListener("input", ({ target }) => {
  if (target.id === "comment") filterComments();
});

addEventListener("focusout", ({ target, relatedTarget }) => {
  const isField = target.matches("#mark [name=points], #comment-editor *");
  const staysInEditor = target.closest("#comment-editor")?.contains(relatedTarget);
  if (isField && !staysInEditor && !navigationCount && hasUnsavedMark() && !relatedTarget?.closest("#error")) enqueue(saveMark);
});

addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const data = new FormData(form);
  const path = event.submitter?.getAttribute("formaction") ?? form.dataset.action;
  if (path) submitAction(path, Object.fromEntries(data));
  else if (form.id === "sign-in") setCookie("marker", select("#marker").value);
  else if (form.id !== "mark") navigate(`${form.getAttribute("action")}?${new URLSearchParams(data)}`);
});

addEventListener("popstate", () => navigate(location.href));
addEventListener("beforeunload", (event) => {
  if (hasUnsavedMark()) event.preventDefault();
});

// The token is now in a cookie. Keep it out of the address bar and the history.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);
for (const time of document.querySelectorAll("time")) localizeTime(time);
initializePage();

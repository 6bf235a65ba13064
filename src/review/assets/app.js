// Keys and clicks become requests; each answer is the whole view to draw.

import { FindDialog, TemplateDialog } from "./dialogs.js";
import { byId, draw, drawStatus, fill, make, readable } from "./draw.js";
import { Teaching } from "./teach.js";

const POLL_MS = 500;
const SYNONYMS = { y: "e", 1: "e", n: "o", 0: "o", z: "u", f: "/" };
const ANSWERS = { e: "entity", o: "other", s: "skip" };
/** In heights of the frame. */
const SCROLLS = { ArrowDown: 0.15, ArrowUp: -0.15, j: 0.15, k: -0.15, " ": 0.85, PageDown: 0.85, PageUp: -0.85 };

let view = null;
/** Actions sent or waiting their turn. */
let pending = 0;
let turn = Promise.resolve();

/** A tab keeps its name through a reload, and a copy of a tab gets its own. */
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
const tab = (sessionStorage.tab = (isReload && sessionStorage.tab) || crypto.randomUUID());
/** An answer that could not be saved, with why. It waits until it is sent again or dropped. */
let unsaved = isReload ? JSON.parse(sessionStorage.unsaved ?? "null") : null;

function keep(answer) {
  sessionStorage.unsaved = JSON.stringify((unsaved = answer));
  warn("");
}

function warn(message) {
  const button = (text, key, name) => {
    const element = make("button", text, " ", make("kbd", name));
    element.dataset.key = key;
    return element;
  };
  const kept = unsaved && [
    make("b", `Not saved: “${unsaved.fields.answer}” for ${readable(unsaved.fields.page, true)}. `),
    `${unsaved.problem} `,
    button("Try again", "Enter", "Enter"),
    button("Drop it", "Delete", "Del"),
  ];
  fill(byId("alert"), kept || message).hidden = !(kept || message);
  document.body.classList.toggle("failing", Boolean(unsaved));
}

/** Gives the server's answer, or tells `fail` what went wrong and gives nothing. */
async function ask(name, fields = {}, isPost = false, fail = warn) {
  const given = Object.fromEntries(Object.entries({ ...fields, tab }).filter(([, value]) => value != null));
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(given) };
  try {
    const response = await (isPost ? fetch(`api/${name}`, post) : fetch(`api/${name}?${new URLSearchParams(given)}`));
    if (response.ok) return await response.json();
    fail(`${(await response.text()).replace(/^\w+ /, (word) => word[0].toUpperCase() + word.slice(1))}.`);
  } catch {
    fail("The server does not answer. Start toolkit review again, on the same port, to go on.");
  }
}

function show(next) {
  draw((view = next));
  teaching.follow(view);
  const { mode, filter, search, page } = view.place;
  const place = mode === "audit" ? mode : new URLSearchParams({ mode, filter, search, ...(page && { page }) });
  history.replaceState(null, "", `#${place}`);
}

/** Actions run one after another, in the order of their keys. */
function act(name, fields, isPost, fail) {
  document.body.ariaBusy = ++pending > 0;
  turn = turn.then(async () => {
    const next = await ask(name, fields, isPost, fail);
    if (!next) return;
    keep(name === "label" ? null : unsaved);
    show(next);
  });
  turn = turn.catch((error) => warn(String(error))).then(() => (document.body.ariaBusy = --pending > 0));
  return turn;
}

const go = (place, fail) => act("view", place, false, fail);
const answer = (fields) => act("label", fields, true, (problem) => keep({ fields, problem }));
const template = new TemplateDialog(ask);
const find = new FindDialog(ask, go);
const teaching = new Teaching(ask, (fields, fail) => act("teach", { ...view.place, ...fields }, true, fail));

/** Tells whether the key means anything here. */
function press(key) {
  if (template.element.open) {
    const pages = template.template?.pages;
    if (key === "Escape" || key === "t") template.element.close();
    else if (key in SCROLLS) byId("samples").scrollBy(0, SCROLLS[key] * byId("samples").clientHeight);
    else if (pages && (key === "e" || key === "o")) {
      template.element.close();
      answer({ ...view.place, answer: ANSWERS[key], template: pages });
    } else return false;
    return true;
  }
  if (!view || document.querySelector("dialog[open]")) return false;
  const { place, page } = view;
  // While an answer is on its way, another would be for a page that has not been seen.
  const canAnswer = page && pending === 0 && !unsaved;
  const frame = byId("frame").firstElementChild;
  if (key in ANSWERS && canAnswer) answer({ ...place, answer: ANSWERS[key] });
  else if (key === "Enter" && unsaved) pending === 0 && answer(unsaved.fields);
  else if ((key === "Delete" || key === "u") && unsaved) keep(null);
  else if (key === "v" && page && place.mode !== "audit") teaching.toggle(view);
  else if (key === "t" && canAnswer && place.mode !== "audit") template.open(page.key);
  else if (key === "u") act("undo", place, true);
  else if (key === "l") go({ mode: "label" });
  else if (key === "a") go({ mode: "audit" });
  else if (key === "/") find.open(place);
  else if (key === "?") byId("help").showModal();
  else if (key === "ArrowRight" && page && place.mode === "list") go({ ...place, page: null, after: page.key });
  else if (key === "Enter" && !page && pending === 0 && byId("blank").querySelector("button")) act("draw", {}, true);
  else if (key in SCROLLS && frame) frame.contentWindow.scrollBy(0, SCROLLS[key] * frame.clientHeight);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  const typed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const key = SYNONYMS[typed] ?? typed;
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && typed !== "z";
  const isForControl = [" ", "Enter"].includes(key) && event.target.matches?.("button, summary");
  // A key that is held down must not label a run of pages.
  const isHeld = event.repeat && !(key in SCROLLS);
  if (event.repeat && isForControl) event.preventDefault();
  else if (!isShortcut && !isForControl && !isHeld && press(key)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // After a click with the mouse, Space is to scroll, not to answer again.
  if (event.detail > 0) button?.blur();
  // The second click of a double one would be for a page that has not been seen.
  if (event.detail > 1) return;
  if (button?.dataset.key) press(button.dataset.key);
  else if (button?.hasAttribute("data-close")) button.closest("dialog").close();
});

/** Follows the background. When it has learnt, the page in hand gets its new score. */
async function follow() {
  const before = view;
  const { read, is_learning, is_publishing } = view?.status ?? {};
  if (view && pending === 0 && (read < view.pages || is_learning || is_publishing)) {
    const status = await ask("status");
    const hasLearnt = is_learning && status && !status.is_learning && view.page;
    const next = hasLearnt && (await ask("view", before.place));
    if (status && view === before && pending === 0) {
      if (next && next.place.page === view.place.page) show(next);
      else drawStatus(Object.assign(view, { status }));
    }
  }
  setTimeout(follow, POLL_MS);
}

const hash = location.hash.slice(1);
go(hash === "audit" ? { mode: hash } : Object.fromEntries(new URLSearchParams(hash)), () => go({ mode: "label" }));
follow();

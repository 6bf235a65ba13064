// Keys and clicks become requests; each answer is the whole view to draw.

import { FindDialog, TemplateDialog } from "./dialogs.js";
import { byId, draw, drawStatus, fill } from "./draw.js";

const POLL_MS = 500;
const SYNONYMS = { y: "e", 1: "e", n: "o", 0: "o", z: "u", f: "/" };
const ANSWERS = { e: "entity", o: "other", s: "skip" };
/** In heights of the frame. */
const SCROLLS = { ArrowDown: 0.15, ArrowUp: -0.15, j: 0.15, k: -0.15, " ": 0.85, PageDown: 0.85, PageUp: -0.85 };

let view = null;
/** Actions sent or waiting their turn. */
let pending = 0;
let turn = Promise.resolve();

function warn(message) {
  fill(byId("alert"), message).hidden = !message;
}

/** Gives the server's answer, or says what went wrong and gives nothing. */
async function ask(name, fields = {}, isPost = false) {
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(given) };
  try {
    const response = await (isPost ? fetch(`api/${name}`, post) : fetch(`api/${name}?${new URLSearchParams(given)}`));
    if (response.ok) return await response.json();
    const message = await response.text();
    warn(message.charAt(0).toUpperCase() + message.slice(1));
  } catch {
    const loss = isPost ? "Your last answer may not be saved; all earlier ones are." : "Your answers are saved.";
    warn(`The server does not answer. ${loss} Start toolkit review again to go on.`);
  }
}

/** Actions run one after another, in the order of their keys. */
function act(name, fields, isPost) {
  document.body.ariaBusy = ++pending > 0;
  turn = turn.then(async () => {
    const next = await ask(name, fields, isPost);
    if (next) {
      warn("");
      draw((view = next));
      history.replaceState(null, "", view.place.mode === "audit" ? "#audit" : location.pathname);
    }
  });
  turn = turn.catch((error) => warn(String(error))).then(() => (document.body.ariaBusy = --pending > 0));
}

const go = (place) => act("view", place);
const template = new TemplateDialog(ask);
const find = new FindDialog(ask, go);

/** Tells whether the key means anything here. */
function press(key) {
  if (template.element.open) {
    const pages = template.template?.pages;
    if (key === "Escape" || key === "t") template.element.close();
    else if (key in SCROLLS) byId("samples").scrollBy(0, SCROLLS[key] * byId("samples").clientHeight);
    else if (pages && (key === "e" || key === "o")) {
      template.element.close();
      act("label", { ...view.place, answer: ANSWERS[key], template: pages }, true);
    } else return false;
    return true;
  }
  if (!view || document.querySelector("dialog[open]")) return false;
  const { place, page } = view;
  // While an answer is on its way, another would be for a page that has not been seen.
  const canAnswer = page && pending === 0;
  const frame = byId("frame").firstElementChild;
  if (key in ANSWERS && canAnswer) act("label", { ...place, answer: ANSWERS[key] }, true);
  else if (key === "t" && canAnswer && place.mode !== "audit") template.open(page.key);
  else if (key === "u") act("undo", place, true);
  else if (key === "l" || (key === "Escape" && place.mode === "list")) go({ mode: "label" });
  else if (key === "a") go({ mode: "audit" });
  else if (key === "/") find.open();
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
  if (!isShortcut && !isForControl && !isHeld && press(key)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // After a click with the mouse, Space is to scroll, not to answer again.
  if (event.detail > 0) button?.blur();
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
      if (next && next.place.page === view.place.page) draw((view = next));
      else drawStatus(Object.assign(view, { status }));
    }
  }
  setTimeout(follow, POLL_MS);
}

go({ mode: location.hash === "#audit" ? "audit" : "label" });
follow();

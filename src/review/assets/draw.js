// Draws what the server tells. Text from pages only ever enters as text nodes.

export const byId = (id) => document.getElementById(id);

/** `make("p.faint", "text", child)`; children that are false or missing are left out. */
export function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export const number = (count) => count.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
const tone = (isEntity) => (isEntity ? "entity" : "other");

/** A URL as people read it; `short` leaves out its site. */
export function readable(address, short = false) {
  const text = short ? address.replace(/^https?:\/\/[^/]*/, "") : address;
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

export function labelTag({ label, is_skipped }) {
  if (!label) return is_skipped && make("span.tag", "skipped");
  const how = label.source === "template" ? ", by template" : "";
  return make(`span.tag.${tone(label.is_entity)}`, tone(label.is_entity) + how);
}

/** A frame that can run nothing. Its keys come to us, and it opens at the page's own heading. */
export function savedFrame(key) {
  const frame = make("iframe");
  frame.sandbox = "allow-same-origin";
  frame.title = "The saved page";
  frame.src = `saved?${new URLSearchParams({ page: key })}`;
  frame.addEventListener("load", () => {
    const inside = frame.contentDocument;
    inside?.addEventListener("keydown", (event) => {
      if (!document.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
    });
    inside?.addEventListener("click", ({ clientX, clientY, target }) => {
      const node = inside.caretPositionFromPoint?.(clientX, clientY)?.offsetNode ?? inside.caretRangeFromPoint(clientX, clientY)?.startContainer;
      const text = String(inside.getSelection()).trim() || (target.contains(node) && node.nodeValue?.trim());
      if (text && frame.parentElement.id === "frame") document.dispatchEvent(new CustomEvent("pointed", { detail: text }));
    });
    const top = inside?.querySelector(".heading")?.getBoundingClientRect().top;
    if (top > frame.clientHeight / 3) frame.contentWindow.scrollTo(0, top - frame.clientHeight / 8);
  });
  return frame;
}

function bar(share) {
  const filled = make("div");
  filled.style.width = `${100 * share}%`;
  return make("div.bar", filled);
}

function score(name, value, isEntity = value >= 0.5) {
  const figure = make("span", make("span.tag", tone(isEntity)), " ", make("b", value.toFixed(2)));
  return make(`div.score.${tone(isEntity)}`, make("p.line", name, figure), bar(value));
}

const FEATURE_PLACES = { url: "URL", head: "title", body: "text" };

function featureName({ feature, value }) {
  const [, place, name] = feature.match(/^([^:]*):(.*)$/) ?? [, "shape", feature];
  const amount = value === null ? "unknown" : Math.round(value * 100) / 100;
  if (place === "shape") return `${name.replaceAll("_", " ")}: ${amount}`;
  const digits = name.match(/^(\d+)DIGITS$/);
  return `${digits ? `${digits[1]}-digit number` : `“${name}”`} in ${FEATURE_PLACES[place] ?? place}`;
}

function reasons(title, list) {
  const most = Math.max(...list.map(({ push }) => Math.abs(push)));
  const row = (reason) => {
    const name = make("span.cut", featureName(reason));
    name.title = reason.feature;
    const push = `${reason.push > 0 ? "+" : "−"}${Math.abs(reason.push).toFixed(2)}`;
    const size = bar(Math.abs(reason.push) / most);
    return make(`div.reason.${tone(reason.push > 0)}`, name, size, make("span", push));
  };
  return list.length > 0 && make("div", make("h3", title), list.map(row));
}

function opinions({ page, counts }) {
  const { learnt, model, verdict } = page;
  const isCrawled = page.score !== null;
  const tag = labelTag(page);
  const lacking = [!counts.entities && "one entity", !counts.others && "one other page"];
  const wanted = lacking.filter(Boolean).join(" and ");
  const scores = make(
    "div",
    tag && make("p.line.score", "Your answer", tag),
    learnt && score("Learnt from your labels", learnt.score),
    isCrawled && score("The crawl's detector", page.score, verdict),
    !isCrawled && model && score("The given model", model.score),
    !isCrawled &&
      verdict !== null &&
      make("p.line", "The corpus's label", make(`span.tag.${tone(verdict)}`, tone(verdict))),
    wanted && make("p.faint", `Learning starts with ${wanted}. Find searches URLs and titles.`),
  );
  const explained = learnt ?? model;
  const title = learnt ? "Reasons, from your labels" : "The model's reasons";
  return [scores, explained && reasons(title, explained.reasons)];
}

function figures(audit) {
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const figure = (name, what) => {
    if (audit[name] === null) return make("p", make("b", "–"), `${name}: too few answers`);
    const [low, high] = audit[`${name}_interval`].map(percent);
    return make("p", make("b", percent(audit[name])), `${what} ${low} to ${high}`);
  };
  return make(
    "div.figures",
    figure("precision", "precision; 95% interval"),
    figure("recall", "recall among these pages; range"),
  );
}

const drawn = (audit) => audit.called_entities.drawn + audit.rejected.drawn;

function auditProgress({ audit }) {
  const done = drawn(audit) - audit.left;
  return make(
    "div",
    make("p.line.score", "Audit", make("b", `${number(done)} of ${number(drawn(audit))}`)),
    bar(done / drawn(audit)),
    make("p.faint", "This page was drawn at random. Its score and its verdict are hidden."),
    make("details", make("summary", "Figures so far"), figures(audit)),
  );
}

function auditScreen({ audit, has_verdicts, is_crawl, sample_size, seed }) {
  if (!has_verdicts) {
    const why = "An audit measures a crawl's verdicts or a corpus's labels, and these pages have none.";
    return [make("h2", "Nothing to audit"), make("p", why)];
  }
  const draw = (text) => {
    const button = make("button.primary", text, " ", make("kbd", "Enter"));
    button.dataset.key = "Enter";
    return button;
  };
  if (!audit) {
    const plan = `Up to ${number(sample_size)} pages called entities and as many rejected ones are drawn at
      random (seed ${seed}) and shuffled. You judge each with its score hidden, and can stop at any point.`;
    return [make("h2", "How good are the verdicts?"), make("p", plan), draw("Draw the samples")];
  }
  const change = audit.outdated ? "The pages or their verdicts have changed" : "The seed has changed";
  const judged = (side) => `${number(side.entities)} of ${number(side.judged)}`;
  const isWhole = drawn(audit) === audit.called_entities.pages + audit.rejected.pages;
  return [
    make("h2", audit.is_current ? "Audit finished" : "An earlier audit"),
    !audit.is_current && make("p.warning", `${change} since this sample was drawn.`),
    figures(audit),
    make(
      "p",
      `You judged ${judged(audit.called_entities)} pages called entities to be entities, and
      ${judged(audit.rejected)} rejected ones.`,
      is_crawl && " The figures are in the crawl's report.html and summary.json.",
    ),
    audit.is_current ? !isWhole && draw("Draw more pages") : draw("Draw new samples"),
  ];
}

function endScreen({ place, folder }) {
  if (place.mode === "list") {
    const keys = [make("kbd", "L"), " goes back to labelling, and ", make("kbd", "/"), " finds others."];
    return [make("h2", "That was the last page found"), make("p", keys)];
  }
  const command = make("code", `toolkit train ${folder} --out my.model`);
  return [make("h2", "Every page has an answer"), make("p", "Train on them: ", command)];
}

function recentAction({ answer, source, page, pages }) {
  const name = readable(page ?? "", true);
  const text = source === "template" ? `${counted(pages, "page")} like ${name}` : name;
  return make("p.line", make(`span.tag.${answer}`, answer), make("span.cut.faint", text));
}

export function drawStatus({ status, pages, folder }) {
  const isOpen = byId("status").querySelector("details")?.open;
  const unreadable = make(
    "details",
    make("summary", `${counted(status.unreadable, "page")} cannot be read`),
    status.first_unreadable.map((reason) => make("p", reason)),
  );
  unreadable.open = isOpen;
  const reading = status.read < pages && `Reading pages: ${number(status.read)} of ${number(pages)}`;
  fill(
    byId("status"),
    status.problem && make("p.warning", status.problem),
    status.unreadable > 0 && unreadable,
    make("p", reading || (status.is_learning ? "Learning…" : "Up to date")),
    make("p.saved", "Answers are saved in ", make("code", folder)),
  );
}

export function draw(view) {
  const { page, place, counts, recent } = view;
  const isAudit = place.mode === "audit";
  fill(byId("source"), view.source);
  for (const mode of ["label", "list", "audit"]) byId(`tab-${mode}`).ariaCurrent = mode === place.mode;
  fill(
    byId("counts"),
    make("span.tag.entity", counted(counts.entities, "entity", "entities")),
    make("span.tag.other", counted(counts.others, "other")),
    make("span.faint", `of ${counted(view.pages, "page")}`),
  );
  fill(byId("title"), page && (page.title || "No title"));
  fill(byId("url"), page && (page.url ? readable(page.url) : page.key));
  byId("frame").hidden = !page;
  byId("blank").hidden = Boolean(page);
  if (!page) fill(byId("blank"), isAudit ? auditScreen(view) : endScreen(view));
  // A new frame each time, so that the browser's history does not fill with saved pages.
  if (document.body.dataset.page !== (page?.key ?? "")) fill(byId("frame"), page && savedFrame(page.key));
  document.body.dataset.page = page?.key ?? "";
  fill(byId("facts"), page && (isAudit ? auditProgress(view) : opinions(view)));
  fill(byId("recent"), recent.length > 0 && [make("h3", "Latest answers"), ...recent.map(recentAction)]);
  const isEnabled = { u: view.can_undo, t: page && !isAudit, v: page && !isAudit };
  for (const button of byId("answers").children) {
    button.disabled = !(button.dataset.key in isEnabled ? isEnabled[button.dataset.key] : page);
  }
  drawStatus(view);
}

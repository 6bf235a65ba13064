// The two dialogs that ask the server: a template's samples, and finding pages.

import { byId, counted, fill, labelTag, make, number, readable, savedFrame } from "./draw.js";

const POLL_MS = 700;

export class TemplateDialog {
  element = byId("template");
  /** What the server last said, once its samples have been shown. */
  template = null;
  #opened = 0;

  constructor(ask) {
    this.ask = ask;
    this.element.addEventListener("close", () => this.element.open || fill(byId("samples")));
  }

  async open(page) {
    const opened = ++this.#opened;
    const isOpen = () => this.element.open && opened === this.#opened;
    this.#allow(null);
    fill(byId("template-title"), "Grouping the site's pages…");
    fill(byId("template-note"));
    fill(byId("samples"));
    this.element.showModal();
    this.element.focus();
    while (isOpen()) {
      const template = await this.ask("template", { page });
      if (!isOpen()) return;
      if (!template) return this.element.close();
      if (!template.waiting) {
        this.#describe(template);
        await this.#showSamples(template.samples);
        if (isOpen()) this.#allow(template.to_label > 0 ? template : null);
        if (template.unread === 0) return;
      }
      await new Promise((resolve) => setTimeout(resolve, template.waiting ? POLL_MS : 3 * POLL_MS));
    }
  }

  #allow(template) {
    this.template = template;
    for (const button of this.element.querySelectorAll("footer button")) button.disabled = !template;
  }

  #describe({ site, pages, to_label, seen_entities, seen_others, unread }) {
    fill(byId("template-title"), `This template has ${counted(pages, "page")} on ${site}`);
    const answers = `${counted(seen_entities, "entity", "entities")}, ${counted(seen_others, "other")}`;
    fill(
      byId("template-note"),
      `One answer labels ${counted(to_label, "page")}. The samples include the least alike. `,
      to_label < pages && `Pages that you saw keep your answer (${answers}). `,
      seen_entities > 0 && seen_others > 0 && make("b", "By your own answers it is mixed. "),
      unread > 0 && make("b", `${number(unread)} of the site's pages are still being read; more may join.`),
    );
  }

  async #showSamples(samples) {
    if (byId("samples").childElementCount >= samples.length) return;
    const figure = (page) => {
      const name = make("span.cut", readable(page.url ?? page.key, true));
      const caption = make("figcaption.line", name, labelTag(page));
      return make("figure", caption, make("div", savedFrame(page.key)));
    };
    const frames = [...fill(byId("samples"), samples.map(figure)).querySelectorAll("iframe")];
    await Promise.all(frames.map((frame) => new Promise((done) => frame.addEventListener("load", done))));
  }
}

export class FindDialog {
  element = byId("find");
  #asked = 0;

  /** `go` is given the place of the page that was chosen. */
  constructor(ask, go) {
    Object.assign(this, { ask, go });
    this.element.addEventListener("input", () => (this.searching = this.#search()));
    this.element.addEventListener("keydown", async (event) => {
      // A search field would take it to empty itself.
      if (event.key === "Escape") return event.preventDefault(), this.element.close();
      if (event.target !== byId("search")) return;
      const current = () => byId("rows").querySelector("[aria-current=true]");
      const row = current();
      const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
      if (next) {
        event.preventDefault();
        [row.ariaCurrent, next.ariaCurrent] = [false, true];
        next.scrollIntoView({ block: "nearest" });
      } else if (event.key === "Enter") {
        event.preventDefault();
        await this.searching;
        current()?.click();
      }
    });
  }

  /** It has the search of `place`, as after a reload. */
  open({ mode, search, filter }) {
    if (mode === "list") [byId("search").value, byId("filter").value] = [search, filter];
    this.element.showModal();
    byId("search").select();
    this.searching = this.#search();
  }

  async #search() {
    const asked = ++this.#asked;
    const place = { mode: "list", filter: byId("filter").value, search: byId("search").value };
    const list = await this.ask("list", place);
    if (!list || asked !== this.#asked) return;
    const row = (page, at) => {
      const address = readable(page.url ?? page.key);
      const button = make(
        "button",
        make("span.line", make("b.cut", page.title || page.key), labelTag(page)),
        make("span.line.faint", make("span.cut", address), page.score?.toFixed(2)),
      );
      button.ariaCurrent = at === 0;
      button.addEventListener("click", () => {
        this.element.close();
        this.go({ ...place, page: page.key });
      });
      return button;
    };
    const cut = list.found > list.rows.length ? `, the first ${list.rows.length} shown` : "";
    const hint = list.found > 0 ? ". Enter opens one, and each answer leads to the next." : ".";
    fill(byId("found"), counted(list.found, "page"), cut, hint);
    fill(byId("rows"), list.rows.map(row));
  }
}

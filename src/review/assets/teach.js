// Teaching a column: a click on a value in the saved page, then the column's name.

import { byId, fill, make } from "./draw.js";

export class Teaching {
  element = byId("teach");
  #isOn = false;
  #asked = 0;

  /** `send` is given a column with its value, and what to do with a refusal. */
  constructor(ask, send) {
    Object.assign(this, { ask, send });
    document.addEventListener("pointed", ({ detail }) => this.#isOn && this.#open(detail));
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.target.matches("[data-close]")) return;
      event.preventDefault();
      if (!event.repeat) this.#save();
    });
    byId("teach-save").addEventListener("click", () => this.#save());
  }

  toggle(view) {
    this.#isOn = !this.#isOn;
    this.follow(view);
  }

  /** Shows the fields of the page in hand. */
  async follow({ page, place }) {
    const asked = ++this.#asked;
    this.#isOn &&= place.mode !== "audit";
    document.body.classList.toggle("teaching", this.#isOn && Boolean(page));
    const columns = this.#isOn && page && (await this.ask("fields", { page: page.key }));
    if (asked !== this.#asked) return;
    const row = ({ name, value, is_taught }) => {
      const forget = is_taught && make("button", "Forget");
      if (forget) forget.addEventListener("click", () => this.send({ column: name }));
      return make("p.line", make("span.faint", name), make("span.cut", String(value ?? "–")), forget);
    };
    const filled = (columns || []).filter(({ value, is_taught }) => is_taught || (value !== null && !Array.isArray(value)));
    const hint = "Click a value on the page, or select it, to teach a column. Its template’s other pages get that column too.";
    fill(byId("fields"), columns && [make("h3", "Read from this page"), ...filled.map(row), make("p.faint", hint)]);
    fill(byId("columns"), (columns || []).map(({ name }) => new Option(name)));
  }

  #open(value) {
    [byId("teach-value").value, byId("teach-column").value] = [value, ""];
    fill(byId("teach-problem")).hidden = true;
    this.element.showModal();
    byId("teach-column").focus();
  }

  async #save() {
    let problem = "";
    await this.send({ column: byId("teach-column").value, value: byId("teach-value").value }, (why) => (problem = why));
    fill(byId("teach-problem"), problem).hidden = !problem;
    if (!problem) this.element.close();
  }
}

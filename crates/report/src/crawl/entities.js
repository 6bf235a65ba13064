// Only one page of rows is ever in the document. Text from sites enters as text nodes.
const PAGE = 25;
const byId = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const rows = JSON.parse(byId("data").textContent);
const [URL_, TITLE, PRICE, CURRENCY, PERIOD, DEAL, AREA, UNIT, BEDROOMS, ADDRESS, BRAND, CODE, STATE, SITE, TAUGHT] =
  Array(15).keys();

const figure = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const words = (...parts) => parts.filter(Boolean).join(" ");
const plain = (name, at) => ({ name, value: (row) => row[at] });
const taught = new Set(rows.flatMap((row) => row[TAUGHT].map(([name]) => name)));
const columns = [
  { name: "title", value: (row) => row[TITLE] ?? row[URL_] },
  { ...plain("price", PRICE), unit: (row) => words(row[CURRENCY], row[PERIOD] && `a ${row[PERIOD]}`) },
  plain("deal", DEAL),
  { ...plain("area", AREA), unit: (row) => row[UNIT]?.replace("2", "²") },
  { ...plain("bedrooms", BEDROOMS), unit: () => "" },
  plain("address", ADDRESS),
  plain("brand", BRAND),
  plain("code", CODE),
  { name: "availability", value: (row) => row[STATE]?.replaceAll("_", " ") },
  ...[...taught].map((name) => ({ name, value: (row) => row[TAUGHT].find(([own]) => own === name)?.[1] })),
  ...(rows.some((row) => row[SITE] !== rows[0][SITE]) ? [plain("site", SITE)] : []),
].filter(({ value }) => rows.some((row) => value(row) != null));

let [sorted, found, start, sorter] = [rows, rows, 0, null];
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const textOf = (row) => (row.text ??= folded(words(row[URL_], row[CURRENCY], ...columns.map(({ value }) => value(row)))));

function cell(row, { name, value, unit }, at) {
  const own = value(row);
  const text = own == null ? "" : unit ? words(figure.format(own), unit(row)) : own;
  const element = make("td", { className: unit ? "" : text.length > 25 ? "text long" : "text" });
  element.dataset.name = name;
  const isLink = at === 0 && /^https?:/.test(row[URL_]);
  if (text) element.append(isLink ? make("a", { href: row[URL_], rel: "noreferrer", textContent: text }) : text);
  return element;
}

function show(from) {
  start = from;
  const page = found.slice(start, start + PAGE);
  const lines = page.map((row) => {
    const line = make("tr");
    line.append(...columns.map((column, at) => cell(row, column, at)));
    return line;
  });
  byId("rows").tBodies[0].replaceChildren(...lines);
  const [first, last, all] = [start + 1, start + page.length, found.length].map(figure.format);
  byId("shown").textContent = page.length ? `${first} to ${last} of ${all}` : "None found";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE >= found.length;
}

function search() {
  const wanted = folded(byId("search").value).split(/\s+/).filter(Boolean);
  found = wanted.length ? sorted.filter((row) => wanted.every((word) => textOf(row).includes(word))) : sorted;
  show(0);
}

/** Empty cells go last, either way. */
function sort(heading, { value, unit }) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  sorter?.removeAttribute("aria-sort");
  (sorter = heading).ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = unit ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
  const keyed = rows.map((row) => [value(row), row]);
  const filled = keyed.filter(([key]) => key != null).sort(([a], [b]) => sign * compare(a, b));
  sorted = filled.concat(keyed.filter(([key]) => key == null)).map(([, row]) => row);
  search();
}

for (const column of columns) {
  const heading = make("th", { className: column.unit ? "" : "text" });
  heading.append(make("button", { textContent: column.name, onclick: () => sort(heading, column) }));
  byId("rows").tHead.rows[0].append(heading);
}
byId("search").oninput = search;
byId("previous").onclick = () => show(start - PAGE);
byId("next").onclick = () => show(start + PAGE);
[byId("plain").hidden, byId("browser").hidden] = [true, false];
search();

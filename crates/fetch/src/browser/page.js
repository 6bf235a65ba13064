// Runs in each document before its own scripts. tab.rs supplies the patterns; explore.rs calls it.
((patterns) => {
  const patternNames = ["more", "next", "pagination", "notPagination"];
  const [more, next, pagination, notPagination] = patternNames.map(
    (name) => new RegExp(patterns[name], "i"),
  );

  // Closed shadow roots are known only to whoever attached them.
  const shadows = new WeakMap();
  let hasShadows = false;
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const shadow = attachShadow.call(this, options);
    shadows.set(this, shadow);
    hasShadows = true;
    return shadow;
  };
  const shadowOf = (element) => element.shadowRoot ?? shadows.get(element);
  const shadowsIn = (root) =>
    [...root.querySelectorAll("*")].map(shadowOf).filter(Boolean).flatMap((s) => [s, ...shadowsIn(s)]);
  const all = (selector) =>
    [document, ...(hasShadows ? shadowsIn(document) : [])].flatMap((root) => [
      ...root.querySelectorAll(selector),
    ]);

  /** A copy of a node as it is shown, with shadow trees in place and their slots filled. */
  const flatten = (node, inert) => {
    const copy = inert.importNode(node, false);
    const assigned = node.assignedNodes?.() ?? [];
    const children = assigned.length ? assigned : (shadowOf(node) ?? node).childNodes;
    for (const child of children) copy.append(flatten(child, inert));
    return copy;
  };

  // WebRTC and WebTransport send UDP of their own.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
    delete window[name];
  }
  window.open = (url) => void (url && location.assign(url));

  // A short timer may be about to fill the page.
  const timers = new Set();
  const { setTimeout, clearTimeout } = window;
  window.setTimeout = (action, delay, ...rest) => {
    const id = setTimeout(action, delay, ...rest);
    if (!(delay > 2000)) {
      timers.add(id);
      setTimeout(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };

  const asksForContact = (form) =>
    form?.querySelector("textarea, [type=email], [type=tel], [type=password], [type=file]");
  const wrapsPage = (form) => form.querySelector("[name*=viewstate i]");
  const isContactForm = (form) => asksForContact(form) && !wrapsPage(form);
  const { submit } = HTMLFormElement.prototype;
  HTMLFormElement.prototype.submit = function () {
    if (!isContactForm(this)) submit.call(this);
  };
  const stopContact = (event) => {
    if (!isContactForm(event.target)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("submit", stopContact, true);

  const isRealLink = (element) =>
    element.matches("a[href]") &&
    /^https?:/.test(element.href) &&
    (element.href.split("#")[0] !== location.href.split("#")[0] || /^#[/!]+[^/!]/.test(element.hash));

  /** Where a card that is no link leads when it is clicked. */
  const clickTargets = () =>
    all("[onclick], [data-href]").flatMap((element) => {
      const code = element.getAttribute("onclick") ?? "";
      const written =
        element.getAttribute("data-href") ??
        code.match(/(?:location(?:\.href)?\s*=|(?:assign|open)\()\s*(["'])([^"']+)\1(?!\s*\+)/)?.[2];
      const isUrl = written && URL.canParse(written, document.baseURI);
      // Unlike `new URL`, a link encodes its query in the page's own encoding.
      const link = Object.assign(document.createElement("a"), { href: written });
      return isUrl ? [[link.href, element.textContent]] : [];
    });

  const fold = (text) =>
    text.normalize("NFD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").trim().toLowerCase();
  const labels = (element) =>
    [
      element.matches("input") ? element.value : element.textContent,
      ...["aria-label", "title", "alt", "rel"].map((name) => element.getAttribute(name)),
      element.querySelector("img")?.alt,
    ]
      .filter((text) => text && text.length < 400)
      .map(fold);
  const names = (element) => `${element.getAttribute("class")} ${element.getAttribute("id")}`;
  const isWithin = (element, pattern) => {
    for (let up = 0; up < 5 && element && element !== document.body; up++) {
      if (pattern.test(names(element))) return true;
      element = element.parentElement;
    }
    return false;
  };
  const numberOf = (element) => Number(labels(element)[0]?.match(/^\d{1,5}$/)?.[0] ?? NaN);
  const isInPagination = (element) => isWithin(element, pagination) || /Page\$/.test(element.href);

  const controls = () =>
    all("a, button, input:is([type=button], [type=submit], [type=image]), li, span, div")
      .filter(
        (element) =>
          element.matches("a, button, input, [onclick], [role=button], [data-page]") ||
          (element.childElementCount === 0 && isWithin(element, pagination)),
      )
      .filter((element) => !element.matches(":has(a, button)") && !isRealLink(element.closest("a") ?? element))
      .filter((element) => element.checkVisibility() && !isWithin(element, notPagination))
      .filter((element) => !element.closest(":disabled, .disabled, [aria-disabled=true]"))
      .filter((element) => {
        const form = element.form ?? element.closest("form");
        if (!asksForContact(form)) return true;
        return wrapsPage(form) && (isInPagination(element) || element.matches("a"));
      })
      .sort((a, b) => isInPagination(b) - isInPagination(a));

  const scrollToEnd = async () => {
    const scrolls = (element) =>
      element.scrollHeight > element.clientHeight + 50 &&
      /auto|scroll/.test(getComputedStyle(element).overflowY);
    const boxes = [...all("body, div, main, section, ul").filter(scrolls), document.scrollingElement];
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    // Without its images a list may be too short for its end ever to leave the screen and return.
    document.documentElement.style.paddingTop = "300vh";
    scrollTo({ top: 0, behavior: "instant" });
    await frame();
    for (const box of boxes) box?.scrollTo({ top: box.scrollHeight, behavior: "instant" });
    await frame();
    // What triggers the load may lie above a tall footer.
    const trigger = all("[class*=sentinel i], [id*=sentinel i]")[0] ?? all("footer").pop();
    const above = trigger?.getBoundingClientRect().top - innerHeight / 2;
    if (above < 0) scrollBy({ top: above, behavior: "instant" });
  };

  /** Whether a placeholder is on show, on a page that has little else. */
  const isLoading = () => {
    const text = document.body?.innerText ?? "";
    const placeholder = /^\W*(loading|carregando|cargando|chargement|caricamento|wird geladen|please wait)\b.{0,30}$/im;
    return text.length < 1500 && placeholder.test(text);
  };

  const reported = new Set();
  const api = {
    look() {
      const anchors = all("a[href]").filter(isRealLink);
      const urls = [...anchors.map((a) => a.href), ...clickTargets().map(([url]) => url)];
      return {
        links: urls.filter((url) => !reported.has(url) && reported.add(url)),
        is_waiting: timers.size > 0 || document.readyState !== "complete" || location.host === "",
        is_loading: isLoading(),
      };
    },

    /** Works the first control that is not among `duds`; null if none is left. */
    step(pagesTurned, duds) {
      const found = controls();
      const labelled = (pattern, name) =>
        found.filter((c) => name.test(names(c)) || labels(c).some((label) => pattern.test(label)));
      const marked = all("[aria-current], .active, .current, .selected").filter(isInPagination);
      const current = Math.max(pagesTurned, ...marked.map(numberOf).filter(Number.isFinite));
      const numbered = found.filter((c) => numberOf(c) === current + 1);
      // Pagination that shows ten numbers at a time goes on by its last "...".
      const onwards = found.filter((c) => isInPagination(c) && /^(\.\.\.|…)$/.test(labels(c)[0]));
      const choices = [
        ...labelled(more, /(load|show)[-_]?more/i).map((control) => ["more", control]),
        ["scroll", null],
        ...labelled(next, /(\b|_|btn|lnk)(next|proxim[ao])/i).map((control) => ["next", control]),
        ...numbered.map((control) => ["number", control]),
        ...(numbered.length ? [] : onwards.slice(-1)).map((control) => ["onwards", control]),
      ];
      // A name that a control keeps from one page to the next.
      const looks = choices.map(([kind, element]) =>
        `${kind} ${element && names(element) + names(element.parentElement)}`.replace(/\d+/g, ""),
      );
      for (const [index, [kind, element]] of choices.entries()) {
        const alike = (among) => among.filter((look) => look === looks[index]).length;
        // A list has pagination above and below at most; more of a kind belong to its cards.
        if (alike(looks) > 3) continue;
        const control = `${looks[index]} ${alike(looks.slice(0, index))}`;
        if (duds.includes(control)) continue;
        // Later, so that the answer is not lost with a document that the click replaces.
        setTimeout(() => (element ? element.click() : scrollToEnd()));
        return { control, turns_page: kind !== "more" && kind !== "scroll" };
      }
      return null;
    },

    snapshot(maxLength) {
      const escape = (text) => text.replace(/[&<"]/g, (c) => `&#${c.charCodeAt(0)};`);
      const extra = clickTargets().map(
        ([url, text]) => `<a href="${escape(url)}" title="${escape(text.trim().slice(0, 300))}"></a>`,
      );
      const head = `<!doctype html><meta charset="utf-8"><base href="${escape(document.baseURI)}">`;
      const root = document.documentElement;
      const inert = document.implementation.createHTMLDocument();
      const shown = shadowsIn(document).length ? flatten(root, inert) : root;
      const html = head + shown.outerHTML + extra.join("");
      return html.length <= maxLength && location.host !== "" ? html.toWellFormed() : null;
    },
  };
  Object.defineProperty(window, "__garimpo", { value: Object.freeze(api) });
})

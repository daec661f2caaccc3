// Comforts only: every view works without this. It never builds markup from a visitor's text.
"use strict";
document.body.classList.add("scripted");
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const numbersOf = (element) => [...element.classList].filter((name) => /^m\d+$/.test(name));

// Scroll a text to one occurrence, which is a run of adjoining marks.
function reveal(pane, marks, turn = 0) {
  const among = new Set(marks);
  const starts = marks.filter((mark) => !among.has(mark.previousSibling));
  if (!starts.length) return;
  const first = starts[turn % starts.length];
  let last = first;
  while (among.has(last.nextSibling)) last = last.nextSibling;
  const [top, height] = [first.offsetTop, last.offsetTop + last.offsetHeight - first.offsetTop];
  if (top < pane.scrollTop || top + height > pane.scrollTop + pane.clientHeight) {
    pane.scrollTop = top - Math.max(0, pane.clientHeight - height) / 2;
  }
}

// Whatever shares a class m<number> lights up together, and each text scrolls to its end of the match.
function light(scope, numbers, source, turn = 0) {
  all(".lit").forEach((each) => each.classList.remove("lit"));
  if (!numbers.length) return;
  const marks = numbers.map((number) => `.${number},.e${number.slice(1)}`).join();
  all(marks, scope).forEach((each) => each.classList.add("lit"));
  for (const pane of all(".passage", scope)) if (!pane.contains(source)) reveal(pane, all(marks, pane), turn);
}

// The texts are pinned over their rows, which the browser does not allow for.
function uncover(element) {
  const pinned = element.closest(".linked")?.querySelector(".pinned");
  if (!pinned || pinned.contains(element) || pinned.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING) return;
  const [cover, own] = [pinned.getBoundingClientRect(), element.getBoundingClientRect()];
  if (own.left < cover.right && own.top < cover.bottom) scrollBy(0, own.top - Math.max(cover.bottom, cover.height) - 8);
}

function showRow(mark) {
  const numbers = numbersOf(mark);
  const row = numbers.length && mark.closest(".linked").querySelector(numbers.map((number) => `tr.${number}`).join());
  if (!row) return;
  for (let fold = row; (fold = fold.parentElement.closest("details")); ) fold.open = true;
  all(".chosen").forEach((each) => each.classList.remove("chosen"));
  row.classList.add("chosen");
  row.scrollIntoView({ block: "nearest" });
  uncover(row);
}

function follow(event, step = 0) {
  const source = event.target.closest(".linked :is(tr, mark, g)") ?? event.target.querySelector?.(":scope > .node");
  if (!source || source.closest(".snippet")) return light(null, []);
  source.dataset.turn = Number(source.dataset.turn ?? 0) + step;
  const scope = source.closest(".linked");
  light(scope.parentElement.closest(".linked") ?? scope, numbersOf(source), source, Number(source.dataset.turn));
}

// A page that scrolls under a still pointer must not take the light from the row that has the focus.
let pointed = null;
document.addEventListener("pointermove", (event) => {
  if (event.target !== pointed) follow(event);
  pointed = event.target;
});
document.addEventListener("focusin", (event) => {
  if (event.target.matches(":focus-visible")) uncover(event.target);
  follow(event);
});
document.addEventListener("click", (event) => event.target.closest("tr") && follow(event, 1)); // the next occurrence
document.addEventListener("click", ({ target }) => target.matches(".passage mark") && getSelection().isCollapsed && showRow(target));
document.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("tr") && follow(event, 1));
for (const pane of all(".passage:has(.opened)")) {
  reveal(pane, all(".opened", pane));
  pane.scrollIntoView({ block: "nearest" });
}

// The status 202 says that the server has waited for a while, and is still at work.
async function fetched(address) {
  const reply = await fetch(address, { headers: { Accept: "text/html" } });
  const content = await reply.text();
  if (reply.status !== 202) return new DOMParser().parseFromString(content, "text/html");
  await new Promise((resume) => setTimeout(resume, 1000));
  return fetched(address);
}

all("[data-fetch]").forEach(async (place) => {
  const found = await fetched(place.dataset.fetch).catch(() => null);
  place.replaceChildren(found?.querySelector("[data-part], .error") ?? place.querySelector("a"));
});

// Names are offered as links under their box, which the arrow keys walk.
for (const box of all("[data-offers]")) {
  const list = box.form.querySelector(".offers");
  let timer;
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const typed = box.value;
      const found = await fetched(`${box.dataset.offers}&${new URLSearchParams({ typed })}`);
      if (typed === box.value) list.replaceChildren(...all(".choices", found));
    }, 80);
  });
  box.form.addEventListener("keydown", (event) => {
    const stops = [box, ...all("a", list)];
    const step = { ArrowDown: 1, ArrowUp: stops.length - 1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[(Math.max(stops.indexOf(event.target), 0) + step) % stops.length].focus();
    } else if (event.key === "Escape") {
      list.replaceChildren();
      box.focus();
    }
  });
  document.addEventListener("click", (event) => box.form.contains(event.target) || list.replaceChildren());
}

// A copied link leaves out the token, for which the server then asks its reader.
for (const button of navigator.clipboard ? all("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const address = new URL(location.href);
    address.searchParams.delete("token");
    await navigator.clipboard.writeText(address.href);
    button.textContent = /held=/.test(address.search) ? "Copied. It works until the server forgets the text" : "Copied";
  });
}

const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) target.classList.toggle("cut", target.scrollWidth > target.clientWidth);
});
for (const drawing of all(".drawing")) {
  widths.observe(drawing);
  // Too wide a drawing opens at its last column of labels, unless it has two sides to compare.
  const last = drawing.querySelector(".second") ? null : all(".node", drawing).at(-1);
  if (last) drawing.scrollLeft = last.getBoundingClientRect().right - drawing.getBoundingClientRect().right + 4;
}

// After Back, a form shows what the results below it answer, and not what was typed last.
addEventListener("pageshow", (event) => event.persisted && all("form").forEach((form) => form.reset()));
addEventListener("beforeprint", () => all("details").forEach((each) => (each.open = true)));

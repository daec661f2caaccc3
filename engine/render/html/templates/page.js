// Comforts only: every view works without this. It never builds markup from a visitor's text.
"use strict";
document.body.classList.add("scripted");
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Whatever shares a class m<number> lights up together, and each text scrolls to its end of the match.
function light(scope, numbers, source, turn = 0) {
  all(".lit").forEach((each) => each.classList.remove("lit"));
  if (!numbers.length) return;
  const marks = numbers.map((number) => `.${number}`).join();
  all(`${marks},${marks.replaceAll(".m", ".e")}`, scope).forEach((each) => each.classList.add("lit"));
  for (const pane of all(".passage", scope)) {
    const own = all(marks, pane);
    if (!own.length || pane.contains(source)) continue;
    const mark = own[turn % own.length];
    const above = mark.offsetTop - pane.scrollTop;
    if (above < 0 || above + mark.offsetHeight > pane.clientHeight) {
      pane.scrollTop = mark.offsetTop - Math.max(0, pane.clientHeight - mark.offsetHeight) / 2;
    }
  }
}

function follow(event, step = 0) {
  const source = event.target.closest(".linked :is(tr, mark, g)") ?? event.target.querySelector?.(":scope > .node");
  if (!source || source.closest(".snippet")) return light(null, []);
  const numbers = [...source.classList].filter((name) => /^m\d+$/.test(name));
  source.dataset.turn = Number(source.dataset.turn ?? 0) + step;
  const scope = source.closest(".linked");
  light(scope.parentElement.closest(".linked") ?? scope, numbers, source, Number(source.dataset.turn));
}

// A page that scrolls under a still pointer must not take the light from the row that has the focus.
let pointed = null;
document.addEventListener("pointermove", (event) => {
  if (event.target !== pointed) follow(event);
  pointed = event.target;
});
document.addEventListener("focusin", (event) => {
  const pinned = event.target.closest(".linked")?.querySelector(".pinned");
  if (pinned && !pinned.contains(event.target)) {
    const [cover, own] = [pinned.getBoundingClientRect(), event.target.getBoundingClientRect()];
    if (own.left < cover.right && own.top < cover.bottom) scrollBy(0, own.top - cover.bottom - 8);
  }
  follow(event);
});
document.addEventListener("click", (event) => event.target.closest("tr") && follow(event, 1)); // the next occurrence
document.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("tr") && follow(event, 1));
all("[data-open]").forEach((scope) => light(scope, [scope.dataset.open], null));

async function fetched(address) {
  const reply = await fetch(address, { headers: { Accept: "text/html" } });
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

all("[data-fetch]").forEach(async (place) => {
  const part = (await fetched(place.dataset.fetch)).querySelector("[data-part], .error");
  if (part) place.replaceChildren(part);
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
all(".drawing").forEach((drawing) => widths.observe(drawing));

// After Back, a form shows what the results below it answer, and not what was typed last.
addEventListener("pageshow", (event) => event.persisted && all("form").forEach((form) => form.reset()));
addEventListener("beforeprint", () => all("details").forEach((each) => (each.open = true)));

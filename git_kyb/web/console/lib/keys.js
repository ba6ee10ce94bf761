// The keyboard. A key presses the element that names it in `data-key`, so what is on the page is what works.

const FIELDS = "input:not([type=range], [type=checkbox], [type=radio]), textarea, select";
const STEPS = { j: 1, k: -1 };
const ARROWS = { ArrowDown: 1, ArrowUp: -1 };
let prefix = "";
// What is typed after `/` while the search is on its way. None of it may pass for a command.
let typedAhead = null;

export function listenForKeys() {
  addEventListener("keydown", (event) => handled(event) && event.preventDefault());
  addEventListener("focusin", ({ target }) => {
    if (typedAhead && target.matches("[type=search]")) {
      target.value = typedAhead;
      target.dispatchEvent(new Event("input"));
    }
    typedAhead = null;
  });
}

const isInField = () => document.activeElement.matches(FIELDS);

const hasDialog = () => Boolean(document.querySelector("dialog[open]"));

function handled(event) {
  const { key, target } = event;
  if (event.isComposing) return false;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.closest("form")) {
    target.closest("form").requestSubmit();
    return true;
  }
  if (hasDialog() || event.metaKey || (event.ctrlKey && !event.altKey)) return false;
  if (key in ARROWS && target.matches("[data-item], [type=search]")) return moveFocus(ARROWS[key]);
  if (target.matches(FIELDS)) {
    if (key === "Escape") target.closest("main, header")?.focus({ preventScroll: true });
    return key === "Escape";
  }
  if (typedAhead !== null && key.length === 1) {
    typedAhead += key;
    return true;
  }
  const pressed = prefix + key;
  prefix = pressed === "g" ? "g " : "";
  const element = [...document.querySelectorAll(`[data-key="${CSS.escape(pressed)}"]`)].at(-1);
  if (!element) return pressed in STEPS && moveFocus(STEPS[pressed]);
  // A key must not settle what is on its way off the screen, nor one entry after another if it is held down.
  if ((event.repeat || element.closest("[aria-busy]")) && !element.hasAttribute("data-repeats")) return true;
  if (element.matches(FIELDS)) {
    element.focus();
    element.select?.();
  } else {
    if (pressed === "/") typedAhead = "";
    element.click();
  }
  return true;
}

function moveFocus(step) {
  const items = [...document.querySelectorAll("main [data-item]")];
  const here = items.indexOf(document.activeElement);
  const next = here < 0 && step > 0 ? firstInView(items) : items[here + step];
  (next ?? (step < 0 ? document.querySelector("[type=search]") : null))?.focus();
  return items.length > 0;
}

function firstInView(items) {
  const top = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
  return items.find((item) => isInField() || item.getBoundingClientRect().top >= top) ?? items.at(-1);
}
